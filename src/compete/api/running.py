"""Running matches from Python."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from compete.platform.records import Match, Skipped
from compete.platform.store import MatchFilter, Reader
from compete.tournament.opening import new_contest
from compete.tournament.settings import Settings
from compete.tournament.venue import Venue


@dataclass(frozen=True, kw_only=True)
class RunResult:
    id: int
    matches: Sequence[Match]
    """Listings: `compete.replay` gives one match with its moves."""
    skipped: Sequence[Skipped]


def run(
    game: str,
    *,
    bots: Sequence[str] = (),
    against: Sequence[str] = (),
    matches: int | None = None,
    seats: int | None = None,
    options: Mapping[str, Any] | None = None,
    move_time: str | float | None = None,
    bank: str | float | None = None,
    memory: str | int | None = None,
    load_time: str | float | None = None,
    clock: str | None = None,
    seed: int | None = None,
    format: str | None = None,
    rounds: int | None = None,
    budget: int | None = None,
    top_up: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    unconfined: bool = False,
    bots_dir: str | PathLike[str] | None = "bots",
    db: str | PathLike[str] | None = "compete.db",
) -> RunResult:
    """Play a run, as `compete run` does, but print nothing and write no site.

    Times are text such as `100ms`, or seconds; memory is text such as `512M`, or bytes. With
    `db=None` nothing is stored. Bad input raises InputError.
    """
    settings = Settings(
        game=game,
        bots=[bots] if isinstance(bots, str) else bots,
        against=[against] if isinstance(against, str) else against,
        matches=matches,
        seats=seats,
        options=options or {},
        move_time=move_time,
        bank=bank,
        memory=memory,
        load_time=load_time,
        clock=clock,
        seed=seed,
        format=format,
        rounds=rounds,
        budget=budget,
        top_up=top_up,
    )
    venue = Venue(
        bots=None if bots_dir is None else Path(bots_dir),
        db=None if db is None else Path(db),
        unconfined=unconfined,
        jobs=jobs,
        scheduler=scheduler,
    )
    with new_contest(settings, venue) as contest:
        contest.play()
        played = list(Reader(contest.store).matches(MatchFilter(run=contest.run)))
        return RunResult(id=contest.run, matches=played, skipped=contest.skipped)
