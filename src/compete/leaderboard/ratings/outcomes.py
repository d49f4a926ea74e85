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
_Cell = TypeVar("_Cell")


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
    weight: Floats


@dataclass(frozen=True, kw_only=True)
class Outcomes:
    """Finished matches among `size` bots, a row for each match and a column for each seat."""

    size: int
    bots: Ints
    ranks: Ints
    rotation: Ints
    """Matches with the same number shared a setup, so they are not independent."""
    forfeited: Bools | None = None
    weight: Floats | None = None
    """How many matches each counts for, if not one. See `without_repeats`."""

    @property
    def seats(self) -> int:
        return int(self.bots.shape[1])

    @cached_property
    def duels(self) -> Duels:
        is_in_order = (self.rotation[1:] >= self.rotation[:-1]).all()
        order = slice(None) if is_in_order else np.argsort(self.rotation, kind="stable")
        bots, ranks, rotation = self.bots[order], self.ranks[order], self.rotation[order]
        weight = np.ones(len(bots)) if self.weight is None else self.weight[order]
        earlier, later = np.triu_indices(self.seats, k=1)
        duels = Duels(
            first=bots[:, earlier].ravel(),
            second=bots[:, later].ravel(),
            score=(np.sign(ranks[:, later] - ranks[:, earlier]).ravel() + 1) / 2,
            opened=np.tile(earlier == 0, len(rotation)),
            rotation=(_starts(rotation).cumsum() - 1).repeat(len(earlier)),
            weight=weight.repeat(len(earlier)),
        )
        rivals = duels.first != duels.second  # A bot may hold several seats.
        if self.seats > 2 and self.forfeited is not None:
            # Seats are level if a third one's forfeit ended their match, and that is no draw.
            unplayed = bystanders(self.forfeited[order])[:, later].ravel() & (duels.score == 0.5)
            rivals &= ~unplayed
        return duels if rivals.all() else Duels._make(column[rivals] for column in duels)

    @cached_property
    def by_score(self) -> Floats:
        """Three tables of `first` by `second`: the duels that `first` lost, drew and won."""
        first, second, score, *_ = self.duels
        keys = ((2 * score).astype(np.int64) * self.size + first) * self.size + second
        return total(keys, self.duels.weight, size=3 * self.size**2).reshape(3, self.size, -1)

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

    def without_repeats(self, first: Ints) -> "Outcomes":
        """Keep one of each set of like matches, given `first_alike`.

        Each seating keeps its score, but counts for only as many matches as differ. Dropping the
        repeats would not do: a bot that wins 90 in one way and loses 10 in ten ways is ahead.
        """
        kept, times = np.unique(first, return_counts=True)
        seating = row_numbers(self.bots[kept])
        weight = times * (np.bincount(seating) / total(seating, times))[seating]
        return Outcomes(
            size=self.size,
            bots=self.bots[kept],
            ranks=self.ranks[kept],
            rotation=self.rotation[kept],
            forfeited=None if self.forfeited is None else self.forfeited[kept],
            weight=weight,
        )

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


class ByOpponent(Mapping[str, Mapping[str, _Cell]]):
    """A cell for each two bots that met, made on demand: 1,000 bots have a million of them."""

    def __init__(
        self, places: Mapping[str, int], *, tables: Sequence[Floats], make: Callable[..., _Cell]
    ) -> None:
        self._places, self._tables, self._make = places, tables, make
        self._order = np.array(list(places.values()), dtype=np.int64)

    def __getitem__(self, bot: str) -> Mapping[str, _Cell]:
        cells = np.column_stack([table[self._places[bot], self._order] for table in self._tables])
        rows = zip(self._places, cells.tolist(), strict=True)
        return {opponent: self._make(*cell) for opponent, cell in rows if any(cell)}

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)


def bystanders(forfeited: Bools) -> Bools:
    """Find the seats whose match was cut short or upset by another seat's forfeit."""
    found: Bools = forfeited.any(axis=1, keepdims=True) & ~forfeited
    return found


def first_alike(bots: Ints, digests: Ints) -> Ints:
    """For each match, the first with the same bots in the same seats and the same digest."""
    first = np.arange(len(digests))
    ordered = np.sort(digests[digests != 0])
    if len(shared := ordered[1:][ordered[1:] == ordered[:-1]]):
        rows = np.flatnonzero(np.isin(digests, shared))
        kinds = row_numbers(np.column_stack([bots[rows], digests[rows]]))
        first[rows] = rows[np.unique(kinds, return_index=True)[1][kinds]]
    return first


def count_matches(bots: Ints, *, size: int) -> Ints:
    """Count each bot's matches, however many seats it held in them."""
    is_first_seat = np.ones(bots.shape, dtype=bool)
    for seat in range(1, bots.shape[1]):
        is_first_seat[:, seat] = (bots[:, :seat] != bots[:, [seat]]).all(axis=1)
    return np.bincount(bots[is_first_seat], minlength=size)


def row_numbers(rows: Ints) -> Ints:
    """Number the rows from 0, with one number for equal rows."""
    numbers = np.zeros(len(rows), dtype=np.int64)
    for column in rows.T:
        values, places = np.unique(column, return_inverse=True)
        numbers = np.unique(numbers * len(values) + places, return_inverse=True)[1]
    return numbers


def total(keys: Ints, amounts: Floats | Ints | Bools, *, size: int = 0) -> Floats:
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
