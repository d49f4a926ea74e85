"""The contract between a tournament format and a run, and sharing the seats out.

A format must be a pure function of its `Field`: `--resume` asks it again from the first round,
and plays whatever the database lacks.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from random import Random
from typing import NamedTuple

from msgspec import Struct

from compete.platform.records import Result


class Table(NamedTuple):
    """Bots that meet, as indices into the field, one for each seat.

    The bots move round by one seat for each match. A full rotation shares one setup.
    """

    bots: tuple[int, ...]
    matches: int


class FormatTerms(Struct, frozen=True, kw_only=True):
    """The part of a run's plan that its format reads."""

    matches: int
    """For each pairing or table."""
    seed: int
    against: tuple[int, ...] = ()
    """If any, the other bots meet only these."""
    required: tuple[int, ...] = ()
    """Every other bot must meet these, even in a format that chooses opponents."""
    joining: int = 0
    """How many bots, at the end of the field, came late. Each meets every bot that did not."""
    only_joining: bool = False
    """Whether an earlier run has played the format already."""
    rounds: int | None = None
    budget: int | None = None
    top_up: bool = False
    """Play only what earlier runs lack."""


class Field(FormatTerms, frozen=True, kw_only=True):
    """All that a format may know."""

    size: int
    seats: int
    by_points: bool = False
    earlier: Callable[[], Sequence[Result]] = tuple
    """Rated matches among these same versions, in this pool, from before this run."""
    results: Callable[[], Sequence[Result]] = tuple
    """This run's finished matches from the rounds so far, in schedule order."""


class Schedule(NamedTuple):
    """A run plays every table of a round before it asks for the next round."""

    rounds: Iterator[Iterable[Table]]
    total: int
    """How many matches there will be: at most, but for a knockout's tie-breaks."""


def rotated(bots: Sequence[int], turns: int) -> tuple[int, ...]:
    """The seats of a table after some matches."""
    turns %= len(bots)
    return (*bots[turns:], *bots[:turns])


class SeatBalancer:
    """Shares the seats out evenly, where a table plays a part of a rotation.

    It starts each such table so that its bots get the seats that they have had least.
    """

    def __init__(self, earlier: Iterable[Sequence[int]] = ()) -> None:
        self._sat = Counter(place for bots in earlier for place in enumerate(bots))

    def table(self, bots: Sequence[int], matches: int) -> Table:
        def extra_seats(start: int) -> list[tuple[int, int]]:
            turns = range(start, start + matches % len(bots))
            return [place for turn in turns for place in enumerate(rotated(bots, turn))]

        start = min(range(len(bots)), key=lambda n: sum(self._sat[each] for each in extra_seats(n)))
        self._sat.update(extra_seats(start))
        return Table(rotated(bots, start), matches)


def shuffled_seats(tables: Iterable[Table], rng: Random) -> Iterator[Table]:
    """Shuffle a table for each full rotation, since rotating never changes who follows whom."""
    for bots, matches in tables:
        if len(bots) <= 2:
            yield Table(bots, matches)
            continue
        rotations, rest = divmod(matches, len(bots))
        for _ in range(rotations):
            yield Table(tuple(rng.sample(bots, len(bots))), len(bots))
        if rest:
            yield Table(bots, rest)
