"""A list of moves that stays small however large the armies grow."""

from bisect import bisect_right
from collections.abc import Iterable, Iterator, Sequence
from itertools import accumulate
from typing import NamedTuple, overload

from compete.plugins.risk.moves import RiskMove


class Family(NamedTuple):
    """Moves that differ only in their last number. With no `amounts`, the stem is the one move."""

    stem: RiskMove
    amounts: Sequence[int] | None = None

    def moves(self) -> list[RiskMove]:
        if self.amounts is None:
            return [self.stem]
        return [(*self.stem, amount) for amount in self.amounts]


class MoveList(Sequence[RiskMove]):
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
        return f"MoveList({self.families})"
