"""Which moves are open to the seat to move, and why the others are not."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate, permutations
from random import Random
from typing import NamedTuple, overload

from compete.platform.values import Move
from compete.plugins.risk import moves
from compete.plugins.risk.board import Territory
from compete.plugins.risk.moves import FIELDS, RiskMove
from compete.plugins.risk.odds import ATTACK_DICE
from compete.plugins.risk.position import Phase, Position, is_set


class Family(NamedTuple):
    """Moves that differ only in their last number. With no `amounts`, the stem is the one move."""

    stem: RiskMove
    amounts: Sequence[int] | None = None


class LegalMoves(Sequence[RiskMove]):
    """A sequence of moves, each made only when it is asked for."""

    def __init__(self, families: Iterable[Family]) -> None:
        self.families = list(families)
        sizes = (1 if amounts is None else len(amounts) for _, amounts in self.families)
        self._starts = list(accumulate(sizes, initial=0))

    def __len__(self) -> int:
        return self._starts[-1]

    @overload
    def __getitem__(self, index: int) -> RiskMove: ...
    @overload
    def __getitem__(self, index: slice) -> list[RiskMove]: ...
    def __getitem__(self, index: int | slice) -> RiskMove | list[RiskMove]:
        if isinstance(index, slice):
            return [self[each] for each in range(len(self))[index]]
        index = range(len(self))[index]
        family = bisect_right(self._starts, index) - 1
        stem, amounts = self.families[family]
        return stem if amounts is None else (*stem, amounts[index - self._starts[family]])

    def __iter__(self) -> Iterator[RiskMove]:
        for stem, amounts in self.families:
            yield from [stem] if amounts is None else ((*stem, amount) for amount in amounts)

    def __contains__(self, move: object) -> bool:
        return isinstance(move, tuple) and any(
            move == stem if amounts is None else move[:-1] == stem and move[-1] in amounts
            for stem, amounts in self.families
        )

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Sequence):
            return NotImplemented
        return len(self) == len(other) and all(a == b for a, b in zip(self, other, strict=True))

    def __repr__(self) -> str:
        return f"LegalMoves({self.families})"


VERBS = {
    Phase.CLAIM: ("claim",),
    Phase.DEPLOY: ("place",),
    Phase.TRADE: ("trade",),
    Phase.REINFORCE: ("place", "trade"),
    Phase.ATTACK: ("attack", "roll", "end"),
    Phase.OCCUPY: ("occupy",),
    Phase.FORTIFY: ("fortify", "end"),
    Phase.OVER: (),
}


def families(position: Position) -> Iterator[Family]:
    """Every legal move."""
    armies = position.armies
    match position.phase:
        case Phase.CLAIM:
            yield from (Family(moves.claim(each)) for each in position.territories(None))
        case Phase.DEPLOY | Phase.REINFORCE:
            amounts = _placeable(position)
            for territory in position.territories(position.turn):
                yield Family(("place", territory), amounts)
        case Phase.ATTACK:
            for source, target in position.attacks():
                yield Family(("attack", source, target), range(1, armies[source]))
                yield Family(("roll", source, target), _dice(armies[source]))
        case Phase.OCCUPY if conquest := position.conquest:
            yield Family(("occupy",), range(conquest.least, conquest.most + 1))
        case Phase.FORTIFY:
            for source in position.territories(position.turn):
                for target in position.destinations(source) if armies[source] > 1 else ():
                    yield Family(("fortify", source, target), range(1, armies[source]))
    for cards in position.sets():
        yield from (Family(moves.trade(order)) for order in permutations(cards))
    if "end" in VERBS[position.phase]:
        yield Family(moves.end())


def random_move(position: Position, rng: Random) -> RiskMove:
    """A choice at random, within one policy: reinforce a front, attack while able, and move in.

    Without it armies pile up out of reach of the enemy, and hardly a match ends.
    """
    if position.phase is Phase.ATTACK:
        attacks = position.attacks()
        return moves.attack(*rng.choice(attacks)) if attacks else moves.end()
    if position.conquest:
        return moves.occupy(position.conquest.most)
    open_moves = list(families(position))
    if position.phase in (Phase.DEPLOY, Phase.REINFORCE):
        open_moves = [each for each in open_moves if not _is_inland(position, each.stem)]
    stem, amounts = rng.choice(open_moves)
    return stem if amounts is None else (*stem, rng.choice(amounts))


def _is_inland(position: Position, stem: RiskMove) -> bool:
    verb, *numbers = stem
    return verb == "place" and not position.enemies(numbers[0])


def _placeable(position: Position) -> range:
    return range(1, 2 if position.phase is Phase.DEPLOY else position.reserve + 1)


def _dice(armies: int) -> range:
    return range(1, min(ATTACK_DICE, armies - 1) + 1)


def why_illegal(position: Position, move: Move) -> str | None:
    """Why a move is illegal, or None. `move` may be any JSON value."""
    if reason := malformed(move):
        return reason
    verb, *numbers = move
    if verb not in VERBS[position.phase]:
        return f"the {position.phase} phase allows only {' or '.join(VERBS[position.phase])}"
    for field, number in zip(FIELDS[verb], numbers, strict=True):
        if field in ("territory", "source", "target") and number not in position.board.territories:
            return _outside(f"the {field}", number, position.board.territories)
    match move:
        case ("claim", territory) if position.owners[territory] is not None:
            return f"{position.board.names[territory]} is already claimed"
        case ("place", territory, armies):
            amounts = _placeable(position)
            return _not_own(position, territory) or _outside("the armies", armies, amounts)
        case ("trade", *cards):
            return _against_trade(position, cards)
        case ("attack" | "roll" | "fortify", source, target, amount):
            spare = range(1, position.armies[source])
            amounts = _dice(position.armies[source]) if verb == "roll" else spare
            label = {"attack": "the armies to keep", "roll": "the dice"}.get(verb, "the armies")
            reason = _against_route(position, verb=verb, source=source, target=target)
            return reason or _outside(label, amount, amounts)
        case ("occupy", armies) if conquest := position.conquest:
            return _outside("the armies", armies, range(conquest.least, conquest.most + 1))
    return None


def malformed(move: Move) -> str | None:
    """Why a JSON value is not a move in any position, or None."""
    verb = move[0] if isinstance(move, tuple | list) and move else None
    if not isinstance(verb, str) or verb not in FIELDS:
        return f"a move is a list that starts with one of {', '.join(FIELDS)}"
    if len(move) != 1 + len(FIELDS[verb]) or any(type(each) is not int for each in move[1:]):
        form = ", ".join([f'"{verb}"', *FIELDS[verb]])
        return f"the form is [{form}]" + (", with whole numbers" if FIELDS[verb] else "")
    return None


def _outside(label: str, number: int, allowed: range) -> str | None:
    if number in allowed:
        return None
    return f"{label} must be {allowed[0]}" + (f" to {allowed[-1]}" if len(allowed) > 1 else "")


def _not_own(position: Position, territory: Territory) -> str | None:
    if position.owners[territory] == position.turn:
        return None
    return f"{position.board.names[territory]} is not yours"


def _against_route(
    position: Position, *, verb: str, source: Territory, target: Territory
) -> str | None:
    names = position.board.names
    if reason := _not_own(position, source):
        return reason
    if position.armies[source] == 1:
        return f"{names[source]} has one army, which must stay"
    if verb == "fortify":
        if target in position.destinations(source):
            return None
        return _not_own(position, target) or f"{names[source]} has no way to {names[target]}"
    if position.owners[target] == position.turn:
        return f"{names[target]} is your own"
    if target not in position.board.neighbours[source]:
        return f"no border leads from {names[source]} to {names[target]}"
    return None


def _against_trade(position: Position, numbers: list[int]) -> str | None:
    if not position.may_trade:
        return "after an elimination, trading stops at four cards or fewer"
    cards = [card for card in position.hand if card.number in numbers]
    if len(cards) != len(numbers):
        return "a trade takes three different cards from your hand"
    return None if is_set(cards) else "a set is three alike, one of each, or two and a wild"
