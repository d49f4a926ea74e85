"""Matches as the duels that ratings are fitted to, and the graph of who met whom."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from operator import itemgetter
from typing import NamedTuple, Self, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

from compete.leaderboard.ratings.spool import Ints as Ints
from compete.leaderboard.ratings.spool import Rows, Spool, is_start

Floats: TypeAlias = NDArray[np.float64]
Bools: TypeAlias = NDArray[np.bool_]
_Cell = TypeVar("_Cell")

RANKED = ["rotation", "bot", "rank", "forfeited"]
"""The fields of a match that `Outcomes` reads, beside its `weight`."""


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

    @classmethod
    def of(cls, matches: Rows) -> Self:
        matches = matches.take(matches["rotation"].argsort())
        bots, ranks = matches["bot"].astype(np.int64), matches["rank"]
        earlier, later = np.triu_indices(bots.shape[1], k=1)
        duels = cls(
            first=bots[:, earlier].ravel(),
            second=bots[:, later].ravel(),
            score=(np.sign(ranks[:, later] - ranks[:, earlier]).ravel() + 1) / 2,
            opened=np.tile(earlier == 0, len(matches)),
            rotation=(is_start(matches["rotation"]).cumsum() - 1).repeat(len(earlier)),
            weight=matches["weight"].repeat(len(earlier)),
        )
        rivals = duels.first != duels.second  # A bot may hold several seats.
        if bots.shape[1] > 2:
            # Seats are level if a third one's forfeit ended their match, and that is no draw.
            rivals &= ~(bystanders(matches["forfeited"])[:, later].ravel() & (duels.score == 0.5))
        return duels if rivals.all() else cls._make(column[rivals] for column in duels)

    def by_rotation(self, keys: Ints, amounts: Floats, *, size: int) -> tuple[Ints, Ints, Floats]:
        """Sum amounts by rotation and key. Each duel has a row of distinct keys, below `size`."""
        within = self.rotation.repeat(keys.shape[1])
        if is_start(self.rotation).all():  # Each duel stands alone, as imported ones do.
            return within, keys.ravel(), amounts.ravel()
        both, sums = sparse_total(within * size + keys.ravel(), amounts.ravel())
        return both // size, both % size, sums


def by_rotation(matches: Iterable[Rows]) -> Spool:
    """Bring each rotation's matches together."""
    return Spool(matches, by=itemgetter("rotation"))


class Outcomes:
    """Finished matches among `size` bots, summed into tables of bots by bots.

    `matches` can be read many times, and no piece of them splits a `rotation`: such matches shared
    a setup, so they are not independent. Each has a `weight`, which is how many it counts for, and
    a `bot`, a `rank` and `forfeited` for each seat.
    """

    def __init__(self, matches: Iterable[Rows], *, size: int, seats: int) -> None:
        self._matches, self.size, self.seats = matches, size, seats
        # The duels that `first` lost, drew and won: from the first seat, and then from any other.
        sums = np.zeros((min(seats - 1, 2), 3, size, size))
        for first, second, score, opened, _, weight in self.duels():
            add_at(sums, (~opened, (2 * score).astype(np.int64), first, second), weight)
        lost, drawn, won = sums.sum(axis=0)
        self.wins: Floats = won + lost.T
        """How often the row's bot finished ahead of the column's."""
        self.draws: Floats = drawn + drawn.T
        self.meetings: Floats = self.wins + self.wins.T + self.draws
        self.opened: Floats = sums[0].sum(axis=0)
        """The duels in which the row's bot had the match's first seat."""
        self.opening_leads: Floats = (sums[0, 2] - sums[0, 0]) / 2
        """Its score in those, less half of them."""
        self.others: Floats = sums[1:].sum(axis=(0, 1))
        """The other duels, each counted in one of its two cells."""

    def duels(self) -> Iterator[Duels]:
        return map(Duels.of, self._matches)


class ByOpponent(Mapping[str, Mapping[str, _Cell]]):
    """A cell for each two bots that met, made on demand: 1,000 bots have a million of them."""

    def __init__(
        self,
        places: Mapping[str, int],
        *,
        meetings: Floats,
        tables: Sequence[Floats],
        make: Callable[..., _Cell],
    ) -> None:
        self._places, self._meetings, self._tables, self._make = places, meetings, tables, make
        self._bots, self._order = list(places), np.array(list(places.values()), dtype=np.int64)

    def __getitem__(self, bot: str) -> Mapping[str, _Cell]:
        return self.most_met(bot, None)[0]

    def most_met(self, bot: str, most: int | None) -> tuple[Mapping[str, _Cell], int]:
        """Give a bot's cells for the `most` bots that it met most, and count all that it met."""
        row = self._places[bot]
        meetings = self._meetings[row, self._order]
        met = np.flatnonzero(meetings)
        kept = np.sort(met[np.argsort(-meetings[met], kind="stable")[:most]])
        cells = map(self._make, *(each[row, self._order[kept]].tolist() for each in self._tables))
        return dict(zip(map(self._bots.__getitem__, kept), cells, strict=True)), len(met)

    def __iter__(self) -> Iterator[str]:
        return iter(self._places)

    def __len__(self) -> int:
        return len(self._places)


def bystanders(forfeited: Bools) -> Bools:
    """Find the seats whose match was cut short or upset by another seat's forfeit."""
    found: Bools = forfeited.any(axis=1, keepdims=True) & ~forfeited
    return found


def count_matches(matches: Iterable[Rows], *, size: int) -> Ints:
    """Count each bot's matches, however many seats it held in them. Last, count all the matches."""
    counts = np.zeros(size + 1, dtype=np.int64)
    for rows in matches:
        bots = rows["bot"].T.copy()
        for seat, bot in enumerate(bots):
            counts += np.bincount(bot[(bots[:seat] != bot).all(axis=0)], minlength=size + 1)
        counts[-1] += len(rows)
    return counts


def add_at(table: Floats, cells: tuple[Ints | Bools, ...], amounts: Floats | float) -> None:
    """Add amounts to cells of a table. `np.add.at` is quick only in one dimension."""
    np.add.at(table.reshape(-1), np.ravel_multi_index(cells, table.shape), amounts)


def total(keys: Ints, amounts: Floats | Ints | Bools, *, size: int = 0) -> Floats:
    """Add up the amounts under each key."""
    return np.bincount(keys, weights=amounts, minlength=size).astype(np.float64, copy=False)


def sparse_total(keys: Ints, amounts: Floats) -> tuple[Ints, Floats]:
    """Give the distinct keys in order, and the sum under each."""
    order = np.argsort(keys, kind="stable")
    keys = keys[order]
    starts = np.flatnonzero(is_start(keys))
    return keys[starts], np.add.reduceat(amounts[order], starts)


def distances(arrows: Bools, start: int, *, until: int | None = None) -> Ints:
    """Count the fewest arrows from `start` to each bot. A true cell points from row to column.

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
    """Number the bots. Two share a number if arrows lead from each to the other."""
    numbers = np.full(len(arrows), -1)
    arrows = arrows.copy()
    for bot in range(len(arrows)):
        if numbers[bot] < 0:
            members = (distances(arrows, bot) >= 0) & (distances(arrows.T, bot) >= 0)
            numbers[members] = numbers.max() + 1
            arrows[members] = arrows[:, members] = False
    return numbers
