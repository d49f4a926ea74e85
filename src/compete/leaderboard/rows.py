"""What a leaderboard shows of one pool. Every `bot` here is a label: `ada` or `ada@1f2e3d4c`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import groupby
from typing import Literal, NamedTuple

from compete.platform.records import Pool, name_without_version
from compete.platform.store import Labels, Reader, Store

MOST_BOTS = 5000
"""In one pool. The fit keeps several tables of bots by bots."""


class Score(NamedTuple):
    """One bot's results against another. At a table of many, a win is finishing ahead."""

    wins: int
    draws: int
    losses: int

    @property
    def matches(self) -> int:
        return sum(self)

    @property
    def share(self) -> float:
        """From 0 to 1, with a draw as half."""
        return (self.wins + self.draws / 2) / self.matches


class Estimate(NamedTuple):
    """A difference in Elo, or in points where those rank, with its 95% interval."""

    elo: float
    low: float
    high: float


@dataclass(frozen=True, kw_only=True)
class BotVersion:
    """One version of one bot, under its label in a pool."""

    bot: str
    name: str
    version: str
    latest: bool
    """Whether it is the current version of this name: the one last entered or put back."""
    ids: tuple[int, ...]
    """Its rows in the table `bots`: two, if it was entered again as `name@hash`."""
    repeats: int = 0
    """How many of its matches repeat an earlier one, move for move."""


@dataclass(frozen=True, kw_only=True)
class Standing(BotVersion, ABC):
    """One row of the standings, whether the pool is ranked by wins or by points."""

    group: int
    """From 1. Rows compare only within a group: no chain of matches joins two groups."""
    rank: int
    """From 1, within its group. Bots with equal results share a rank."""
    low: float
    high: float
    """The 95% interval of its `value`."""
    matches: int
    better_than_next: float | None
    """The chance that it is stronger than the next bot. None for the last of a group, and where
    forfeits set the two apart."""

    @property
    @abstractmethod
    def value(self) -> float:
        """What it is ranked by. More is better."""


@dataclass(frozen=True, kw_only=True)
class Rating(Standing):
    """One version of one bot, with its rating."""

    elo: float
    wins: int
    """Matches in which it came first alone. A shared first place is a draw, any other a loss."""
    draws: int
    losses: int
    score: float
    """Its share of the points against every opponent at its tables, from 0 to 1."""
    perfect: Literal["won", "lost"] | None
    """It won, or lost, everything: the prior is all that keeps its rating finite."""

    @property
    def value(self) -> float:
        return self.elo


@dataclass(frozen=True, kw_only=True)
class MeanScore(Standing):
    """One version of one bot, with its points in an average match."""

    mean: float
    forfeits: int

    @property
    def value(self) -> float:
        return self.mean


class Points(NamedTuple):
    """One bot's points at the tables that it shared with another."""

    matches: int
    total: float

    @property
    def mean(self) -> float:
        return self.total / self.matches


@dataclass(frozen=True)
class Cycle:
    """Each bot beats the next, and the last beats the first."""

    bots: tuple[str, ...]
    scores: tuple[Score, ...]
    """Each bot's results against the next."""


class Rounds(NamedTuple):
    """Rounds in an average match."""

    wins: float
    draws: float
    losses: float


@dataclass(frozen=True, kw_only=True)
class RoundsRow:
    """A bot's place by rounds won. Each opponent weighs the same, however often they met."""

    bot: str
    rank: int
    mean: Rounds
    matches: int
    forfeits: int
    against: Mapping[str, Rounds]


@dataclass(frozen=True, kw_only=True)
class Standings:
    pool: Pool
    prior: float
    matches: int = 0
    """How many were rated."""
    repeats: int = 0
    """How many of those repeat an earlier one move for move, and so add no certainty."""
    ratings: tuple[Rating, ...] = ()
    """Group by group, the largest first, and best first within each. Empty if by points."""
    scores: tuple[MeanScore, ...] = ()
    """Best first. Empty if by wins."""
    first_seat: Estimate | None = None
    """The first seat's advantage. None if the matches cannot tell it from the bots' strength."""
    cycles: tuple[Cycle, ...] = ()
    head_to_head: Mapping[str, Mapping[str, Score]] = field(default_factory=dict)
    """For each bot, its results against those that it met, in the order of `ratings`."""
    points_beside: Mapping[str, Mapping[str, Points]] = field(default_factory=dict)
    """The same for a pool that is ranked by points, in the order of `scores`."""
    most_met: Callable[[str, int], tuple[Mapping[str, Score | Points], int]] = field(
        default=lambda *_: ({}, 0), compare=False
    )
    """Gives `against` for only so many bots, those most met, and the number met in all."""
    rounds: tuple[RoundsRow, ...] = ()
    """The ranking by rounds won. Empty unless the game `scores_rounds`."""
    unlisted: tuple[Standing, ...] = ()
    """Earlier versions, if only current ones are listed. They are on the same scale as those."""
    withdrawn: Mapping[str, str] = field(default_factory=dict)
    """The withdrawn bots that played in the pool, each with the reason."""
    gap: Callable[[str, str], Estimate | None] = field(default=lambda *_: None, compare=False)
    """Gives one version's lead over another, listed or not. None if they do not compare."""

    @property
    def is_by_forfeits(self) -> bool:
        """Whether the share of forfeits ranks before the mean, for want of `least_points`."""
        return self.pool.least_points is None and any(row.forfeits for row in self.scores)

    @property
    def rows(self) -> tuple[Standing, ...]:
        """The ratings or the scores, for a reader that need not know which."""
        return self.ratings or self.scores

    @property
    def measure(self) -> str:
        """The heading over each row's `value`."""
        return "Points" if self.pool.ranked_by == "points" else "Elo"

    @property
    def groups(self) -> list[list[Standing]]:
        return [list(rows) for _, rows in groupby(self.rows, lambda row: row.group)]

    def against(self, bot: str) -> Mapping[str, Score | Points]:
        """Give a bot's results with each bot that it met, whether by wins or by points."""
        return self.points_beside[bot] if self.scores else self.head_to_head[bot]


def label_versions(store: Store, game: str) -> list[BotVersion]:
    """List the versions behind the rows of the table `bots`, by name."""
    rows: dict[tuple[str, str], list[int]] = {}
    for row in Reader(store).versions():
        name, version = row.entrant.name, row.entrant.version
        rows.setdefault((name_without_version(name, version), version), []).append(row.id)
    labels, versions = Labels(store), []
    for (name, version), its in sorted(rows.items()):
        label = labels.of(game, name, version)
        versions.append(
            BotVersion(bot=label, name=name, version=version, latest=label == name, ids=tuple(its))
        )
    return versions


def shared_ranks(keys: Iterable[object]) -> Iterator[int]:
    """Rank keys that come best first. Equal ones share a rank, as in 1, 1, 3."""
    rank, above = 0, None
    for place, key in enumerate(keys, start=1):
        if key != above:
            rank, above = place, key
        yield rank
