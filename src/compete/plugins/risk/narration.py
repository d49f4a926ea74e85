"""A match in words: captions for events, and the board as a table."""

from compete.platform.values import Event
from compete.plugins.risk.legality import VERBS
from compete.plugins.risk.notation import FORMS, card_name
from compete.plugins.risk.play import victim_of
from compete.plugins.risk.position import PICTURE_BONUS, Card, Phase, Position, rising_worth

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


def counted(count: int, noun: str) -> str:
    plural = f"{noun[:-1]}ies" if noun.endswith("y") else f"{noun}s"
    return f"{count} {noun if count == 1 else plural}"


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
