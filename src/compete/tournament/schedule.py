"""The contract between a tournament format and the runner.

A format must be a pure function of its `Field`: `--resume` asks it again from the first round,
and plays whatever the database lacks.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple


class Table(NamedTuple):
    """Bots that meet, as indices into the field, one for each seat.

    The runner turns the table by one seat for each match. A full turn shares one setup.
    """

    bots: tuple[int, ...]
    matches: int


class Result(NamedTuple):
    """A finished match, seat by seat."""

    bots: tuple[int, ...]
    ranks: tuple[int, ...]
    faulted: tuple[bool, ...]


@dataclass(frozen=True, kw_only=True)
class Field:
    """All that a format may know."""

    size: int
    seats: int
    matches: int
    """For each pairing or table."""
    seed: int
    against: tuple[int, ...] = ()
    """If any, the other bots meet only these."""
    rounds: int | None = None
    budget: int | None = None
    top_up: bool = False
    """Play only what `earlier` lacks."""
    earlier: Callable[[], Sequence[Result]] = tuple
    """Rated matches among these same versions, in this pool, from before this run."""
    results: Callable[[], Sequence[Result]] = tuple
    """This run's finished matches from the rounds so far, in schedule order."""


class Schedule(NamedTuple):
    """The runner plays every table of a round before it asks for the next round."""

    rounds: Iterator[Iterable[Table]]
    total: int
    """How many matches there will be, at most."""
