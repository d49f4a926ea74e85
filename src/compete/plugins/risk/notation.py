"""Moves as people read and type them: `attack Alaska > Kamchatka`, `place Peru 3`."""

import re

from compete.platform.errors import unknown
from compete.platform.values import Move, brief, decode, freeze
from compete.plugins.risk import moves
from compete.plugins.risk.board import Territory, name_key
from compete.plugins.risk.dice import ATTACK_DICE
from compete.plugins.risk.legality import VERBS, malformed
from compete.plugins.risk.position import Card, Phase, Position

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
