"""A match in words: moves as people type them, captions for events, and the board as a table.

A move reads as `attack Alaska > Kamchatka` or `place Peru 3`.
"""

import re

from compete.platform.errors import unknown
from compete.platform.text.words import counted
from compete.platform.values import Event, Move, brief, decode, freeze
from compete.plugins.risk import moves
from compete.plugins.risk.board import Territory, name_key
from compete.plugins.risk.legality import VERBS, malformed
from compete.plugins.risk.odds import ATTACK_DICE
from compete.plugins.risk.play import victim_of
from compete.plugins.risk.position import PICTURE_BONUS, Card, Phase, Position, rising_worth

FORMS = {
    "claim": "claim TERRITORY",
    "place": "place TERRITORY [ARMIES]",
    "trade": "trade [CARD, CARD, CARD]",
    "attack": "attack SOURCE > TARGET [keep ARMIES]",
    "roll": "roll SOURCE > TARGET [DICE]",
    "occupy": "occupy [ARMIES]",
    "fortify": "fortify SOURCE > TARGET [ARMIES]",
    "end": "end",
}
_LONGEST = 500


def card_name(position: Position, card: Card) -> str:
    if card.territory is None:
        return f"wild {card.number - len(position.owners) + 1}"
    return position.board.names[card.territory]


def format_move(position: Position, move: Move) -> str:
    if malformed(move):
        return brief(move)
    names = dict(enumerate(position.board.names))
    match move:
        case ("claim", territory) if territory in names:
            return f"claim {names[territory]}"
        case ("place", territory, armies) if territory in names:
            return f"place {names[territory]} {armies}"
        case ("trade", *numbers) if all(0 <= each < len(position.cards) for each in numbers):
            return "trade " + ", ".join(card_name(position, position.cards[n]) for n in numbers)
        case ("attack", source, target, keep) if source in names and target in names:
            route = f"attack {names[source]} > {names[target]}"
            # After a name that ends in a number, the same words could be read another way.
            return route if keep == 1 and not route[-1].isdigit() else f"{route} keep {keep}"
        case ("roll" | "fortify", source, target, amount) if source in names and target in names:
            return f"{move[0]} {names[source]} > {names[target]} {amount}"
    return " ".join(map(str, move))


def parse_move(position: Position, text: str) -> Move:
    """Names may be in any case and cut short. An amount left out is the most allowed."""
    if text.lstrip().startswith("["):
        return freeze(decode(text))
    verb, _, rest = name_key(text).partition(" ")
    if verb not in FORMS or len(text) > _LONGEST:
        forms = [FORMS[each] for each in VERBS[position.phase] or FORMS]
        raise ValueError(f"type {' or '.join(forms)}")
    errors = []
    for subject, amount in _readings(rest):
        try:
            return _read(position, verb=verb, subject=subject, amount=amount)
        except ValueError as error:
            errors.append(error)
    raise errors[0]


def _readings(rest: str) -> list[tuple[str, int | None]]:
    """A last number is an amount if the rest makes sense without it, or else part of a name."""
    found = re.fullmatch(r"(?:(.*?),? )?(?:keep )?([0-9]+)", rest)
    return [(found[1] or "", int(found[2])), (rest, None)] if found else [(rest, None)]


def _read(position: Position, *, verb: str, subject: str, amount: int | None) -> Move:
    names = list(position.board.names)
    match verb, subject, amount:
        case "end", "", None:
            return (verb,)
        case "occupy", "", _:
            most = position.conquest.most if position.conquest else 0
            return (verb, most if amount is None else amount)
        case "claim", _, None if subject:
            return (verb, _find(subject, names))
        case "place", _, _ if subject:
            most = 1 if position.phase is Phase.DEPLOY else position.reserve
            return (verb, _find(subject, names), most if amount is None else amount)
        case "trade", "", None if best := position.best_set():
            return moves.trade(best)
        case "trade", "", None:
            raise ValueError("you have no set to trade now")
        case "trade", _, None if subject.count(",") == 2:
            cards = [card_name(position, card) for card in position.cards]
            return (verb, *(_find(each, cards, kind="card") for each in subject.split(",")))
        case (("attack" | "roll" | "fortify"), _, _) if route := _route(subject, names):
            spare = position.armies[route[0]] - 1
            usual = {"attack": 1, "roll": min(ATTACK_DICE, spare), "fortify": spare}[verb]
            return (verb, *route, usual if amount is None else amount)
    raise ValueError(f"type {FORMS[verb]}")


def _route(subject: str, names: list[str]) -> tuple[Territory, Territory] | None:
    """The two ends of `A > B`. A name may itself hold a separator, so each is tried."""
    problem = None
    for gap in (*re.finditer(r"-?>|,| to ", subject), *re.finditer(" ", subject)):
        try:
            return _find(subject[: gap.start()], names), _find(subject[gap.end() :], names)
        except ValueError as error:
            problem = problem or (error if gap[0] != " " else None)
    if problem:
        raise problem
    return None


def _find(typed: str, names: list[str], *, kind: str = "territory") -> int:
    key, keys = name_key(typed), [name_key(name) for name in names]
    if key in keys:
        return keys.index(key)
    matches = [index for index, each in enumerate(keys) if key and each.startswith(key)]
    if len(matches) > 1:
        raise ValueError(f"{key!r} could be {' or '.join(names[each] for each in matches[:6])}")
    if not matches:
        raise unknown(kind, key, names)
    return matches[0]


_ROLLS_SHOWN = 8


def caption(position: Position, event: Event) -> str:
    """What an event did. It names no hidden card, so any seat may be shown it."""
    names = position.board.names
    draw = " Draws a card." if "cards" in event else ""
    match event["move"]:
        case ("claim", territory):
            return f"Claims {names[territory]}."
        case ("place", territory, armies):
            return f"Places {armies} on {names[territory]}."
        case ("trade", *numbers):
            return _trade(position, tuple(position.cards[number] for number in numbers))
        case ("attack" | "roll", _, _, _):
            return _battle(position, event)
        case ("occupy", armies) if position.conquest:
            return f"Moves {armies} into {names[position.conquest.target]}."
        case ("fortify", source, target, armies):
            return f"Moves {armies} from {names[source]} to {names[target]}.{draw}"
    return "Stops attacking." if position.phase is Phase.ATTACK else f"Ends the turn.{draw}"


def _trade(position: Position, cards: tuple[Card, ...]) -> str:
    text = f"Trades {_cards(position, list(cards))} for {position.worth(cards)} armies"
    if (pictured := position.pictured(cards)) is None:
        return f"{text}."
    return f"{text}, and {PICTURE_BONUS} more on {position.board.names[pictured]}."


def _battle(position: Position, event: Event) -> str:
    names, armies = position.board.names, position.armies
    _, source, target, _ = event["move"]
    lost, killed = event["losses"]
    verb = "takes" if killed == armies[target] else "attacks"
    rolls = [
        " v ".join("-".join(map(str, throw)) for throw in roll)
        for roll in event["rolls"][-_ROLLS_SHOWN:]
    ]
    count = len(event["rolls"])
    dice = "Dice" if count == len(rolls) else f"Last {len(rolls)} of {count} rolls"
    text = (
        f"{names[source]} ({armies[source]}) {verb} {names[target]} ({armies[target]}), "
        f"losing {lost} to {killed}. {dice}: {', '.join(rolls)}."
    )
    if (victim := victim_of(position, event)) is None:
        return text
    spoils = counted(len(position.hands[victim]), "card")
    return f"{text} The defender is eliminated and hands over {spoils}."


def _cards(position: Position, cards: list[Card]) -> str:
    return ", ".join(
        card_name(position, card) + ("" if card.territory is None else f" ({card.kind})")
        for card in cards
    )


def task(position: Position) -> str:
    """What the seat to move has to do."""
    match position.phase:
        case Phase.OVER:
            return "the match is over"
        case Phase.DEPLOY | Phase.REINFORCE:
            return f"{position.phase}, {counted(position.reserve, 'army')} to place"
        case Phase.OCCUPY if conquest := position.conquest:
            target = position.board.names[conquest.target]
            return f"occupy {target} with {conquest.least} to {conquest.most}"
    return position.phase.value


def progress(position: Position) -> str:
    if not position.round:
        return "Setup"
    return f"Round {position.round} of {position.variant.max_rounds}"


def next_set(position: Position) -> str:
    if position.variant.cards == "fixed":
        return "Sets pay 4, 6, 8 or 10"
    return f"Next set pays {rising_worth(position.sets_traded)}"


def table(position: Position, viewer: int | None) -> str:
    """The whole position for a terminal. Only a spectator is shown every hand."""
    names, owners, armies = position.board.names, position.owners, position.armies
    width = max(map(len, names))
    lines = []
    for continent in position.board.continents:
        lines.append(f"{continent.name} (+{continent.bonus})")
        for each in continent.territories:
            nobody = "neutral" if armies[each] else "empty"
            owner = nobody if owners[each] is None else f"seat {owners[each]}"
            line = f"  {names[each]:{width}}  {owner:7} {armies[each]:4}"
            if viewer is not None and owners[each] == viewer:
                targets = [f"{names[it]} {armies[it]}" for it in position.enemies(each)]
                line += f"  * {', '.join(targets)}".rstrip()
            lines.append(line)
    lines += ["", *(_seat_line(position, seat=seat, viewer=viewer) for seat in position.seats)]
    mover = "" if position.phase is Phase.OVER else f"seat {position.turn} to "
    lines.append(f"{progress(position)}: {mover}{task(position)}. {next_set(position)}.")
    if viewer == position.turn and position.phase is not Phase.OVER:
        lines.append("Moves: " + " | ".join(FORMS[verb] for verb in VERBS[position.phase]))
    return "\n".join(lines)


def _seat_line(position: Position, *, seat: int, viewer: int | None) -> str:
    hand = position.hands[seat]
    facts = [
        counted(position.owners.count(seat), "territory"),
        counted(position.total_armies(seat), "army"),
        counted(len(hand), "card"),
    ]
    line = f"Seat {seat}{'' if seat in position.playing else ' (out)'}: {', '.join(facts)}"
    shown = [card for card in hand if card and viewer in (None, seat)]
    return f"{line}: {_cards(position, shown)}" if shown else line
