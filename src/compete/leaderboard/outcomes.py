"""Many matches as arrays: the duels that ratings are fitted to, and the graph of who met whom."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Ints: TypeAlias = NDArray[np.int64]
Floats: TypeAlias = NDArray[np.float64]
Bools: TypeAlias = NDArray[np.bool_]
_Record = TypeVar("_Record")


class Duels(NamedTuple):
    """Every two bots that shared a table, in the order of their seats."""

    first: Ints
    second: Ints
    score: Floats
    """1 if `first` finished ahead, 0 if behind, and a half for a tie."""
    opened: Bools
    """Whether `first` had the match's first seat."""
    rotation: Ints
    """Counted from 0, and never falling from one duel to the next."""


@dataclass(frozen=True, kw_only=True)
class Outcomes:
    """Finished matches among `size` bots, a row for each match and a column for each seat."""

    size: int
    bots: Ints
    ranks: Ints
    rotation: Ints
    """Matches with the same number shared a setup, so they are not independent."""

    @property
    def seats(self) -> int:
        return int(self.bots.shape[1])

    @cached_property
    def duels(self) -> Duels:
        bots, ranks, rotation = self.bots, self.ranks, self.rotation
        if (rotation[1:] < rotation[:-1]).any():
            order = np.argsort(rotation, kind="stable")
            bots, ranks, rotation = bots[order], ranks[order], rotation[order]
        earlier, later = np.triu_indices(self.seats, k=1)
        duels = Duels(
            first=bots[:, earlier].ravel(),
            second=bots[:, later].ravel(),
            score=(np.sign(ranks[:, later] - ranks[:, earlier]).ravel() + 1) / 2,
            opened=np.tile(earlier == 0, len(rotation)),
            rotation=(_starts(rotation).cumsum() - 1).repeat(len(earlier)),
        )
        rivals = duels.first != duels.second  # A bot may hold several seats.
        return duels if rivals.all() else Duels._make(column[rivals] for column in duels)

    @cached_property
    def by_score(self) -> Floats:
        """Three tables of `first` by `second`: the duels that `first` lost, drew and won."""
        first, second, score, *_ = self.duels
        keys = ((2 * score).astype(np.int64) * self.size + first) * self.size + second
        counts = np.bincount(keys, minlength=3 * self.size**2)
        return counts.reshape(3, self.size, self.size).astype(np.float64)

    @cached_property
    def wins(self) -> Floats:
        """How often the row's bot finished ahead of the column's."""
        wins: Floats = self.by_score[2] + self.by_score[0].T
        return wins

    @cached_property
    def draws(self) -> Floats:
        draws: Floats = self.by_score[1] + self.by_score[1].T
        return draws

    @cached_property
    def meetings(self) -> Floats:
        return self.wins + self.wins.T + self.draws

    def by_rotation(self, keys: Ints, amounts: Floats, *, size: int) -> tuple[Ints, Ints, Floats]:
        """Sum amounts by rotation and key. Each duel has a row of distinct keys, below `size`."""
        rotation = self.duels.rotation
        within = rotation.repeat(keys.shape[1])
        if rotation[-1] + 1 == len(rotation):  # Each duel stands alone, as imported ones do.
            return within, keys.ravel(), amounts.ravel()
        both, sums = sparse_total(within * size + keys.ravel(), amounts.ravel())
        return both // size, both % size, sums

    def tally(self, rows: Ints, columns: Ints, amounts: Floats | Bools) -> Floats:
        """Sum amounts into a table of bots by bots."""
        sums = total(rows * self.size + columns, amounts, size=self.size**2)
        return sums.reshape(self.size, self.size)


class ByOpponent(Mapping[str, Mapping[str, _Record]]):
    """A record for each two bots that met, made on demand: 1,000 bots have a million of them."""

    def __init__(
        self, places: Mapping[str, int], *, tables: Sequence[Floats], record: Callable[..., _Record]
    ) -> None:
        self._places, self._tables, self._record = places, tables, record
        self._order = np.array(list(places.values()), dtype=np.int64)

    def __getitem__(self, bot: str) -> Mapping[str, _Record]:
        cells = np.column_stack([table[self._places[bot], self._order] for table in self._tables])
        rows = zip(self._places, cells.tolist(), strict=True)
        return {opponent: self._record(*cell) for opponent, cell in rows if any(cell)}

    def in_order(self) -> Floats:
        """The tables, with a row and a column for each of these bots."""
        return np.stack([table[self._order][:, self._order] for table in self._tables])

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)


def total(keys: Ints, amounts: Floats | Bools, *, size: int = 0) -> Floats:
    """The sum of the amounts under each key."""
    return np.bincount(keys, weights=amounts, minlength=size).astype(np.float64, copy=False)


def sparse_total(keys: Ints, amounts: Floats) -> tuple[Ints, Floats]:
    """The distinct keys in order, and the sum under each. Quick if they are nearly in order."""
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    starts = np.flatnonzero(_starts(keys))
    return keys[starts], np.add.reduceat(amounts[order], starts)


def _starts(ordered: Ints) -> Bools:
    starts = np.ones(len(ordered), dtype=bool)
    starts[1:] = ordered[1:] != ordered[:-1]
    return starts


def distances(arrows: Bools, start: int, *, until: int | None = None) -> Ints:
    """The fewest arrows from `start` to each bot. A true cell is an arrow from row to column.

    It is -1 for a bot that cannot be reached, or that is further away than `until`.
    """
    steps = np.full(len(arrows), -1)
    frontier, step = np.array([start]), 0
    while len(frontier):
        steps[frontier] = step
        if until is not None and steps[until] >= 0:
            break
        frontier, step = np.flatnonzero(arrows[frontier].any(axis=0) & (steps < 0)), step + 1
    return steps


def components(arrows: Bools) -> Ints:
    """A number for each bot. Two bots share one if arrows lead from each to the other."""
    numbers = np.full(len(arrows), -1)
    arrows = arrows.copy()
    for bot in range(len(arrows)):
        if numbers[bot] < 0:
            members = (distances(arrows, bot) >= 0) & (distances(arrows.T, bot) >= 0)
            numbers[members] = numbers.max() + 1
            arrows[members] = arrows[:, members] = False
    return numbers
