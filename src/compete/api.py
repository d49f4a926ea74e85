"""The Python interface, for notebooks and tests. `compete` re-exports it."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Any

from compete.entrants.environment import Environment
from compete.leaderboard.rows import DEFAULT_PRIOR, MeanScore, Rating, Standings
from compete.leaderboard.standings import latest_pools, standings
from compete.platform.errors import CompeteError
from compete.platform.game import State
from compete.platform.records import Match, Skipped
from compete.platform.registry import Registry
from compete.platform.replay import plies
from compete.platform.store import MatchFilter, Reader, Store
from compete.platform.values import Move
from compete.tournament.config import Settings, read_config
from compete.tournament.plan import plan_run
from compete.tournament.run import Tournament


@dataclass(frozen=True, kw_only=True)
class RunResult:
    id: int
    matches: Sequence[Match]
    """Listings: `compete.replay` gives one match with its moves."""
    skipped: Sequence[Skipped]


@dataclass(frozen=True, kw_only=True)
class Position:
    """One stored move, with the true state before it and its seat's result in the match."""

    state: State
    seat: int
    move: Move
    bot: str
    label: str
    rank: int | None
    points: float | None
    match: int
    ply: int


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
    luck: str | None = None,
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
    config = read_config(Path(bots_dir or "bots").parent / "compete.toml")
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
        luck=luck,
        format=format,
        rounds=rounds,
        budget=budget,
        top_up=top_up,
        prior=config.prior,
    )
    with Environment(
        bots=None if bots_dir is None else Path(bots_dir),
        db=None if db is None else Path(db),
        unconfined=unconfined,
        allow_installed_bots=config.installed_bots_rule,
    ) as environment:
        planned = plan_run(settings, environment)
        with Tournament(planned, environment, jobs=jobs, scheduler=scheduler) as tournament:
            tournament.play()
            played = list(Reader(tournament.store).matches(MatchFilter(run=tournament.id)))
    return RunResult(id=tournament.id, matches=played, skipped=planned.skipped)


def matches(game: str | None = None, *, db: str | PathLike[str] = "compete.db") -> list[Match]:
    """Every stored match, oldest first, without its moves."""
    with Store(Path(db)) as store:
        return list(Reader(store).matches(MatchFilter(game=game)))


def replay(match_id: int, *, db: str | PathLike[str] = "compete.db") -> Match:
    """One match, whole: its setup, its `log` of moves, its events and the bots' output."""
    with Store(Path(db)) as store:
        return Reader(store).match(match_id)


def positions(game: str, *, db: str | PathLike[str] = "compete.db") -> Iterator[Position]:
    """Every move of a game's finished matches, oldest first. One match is in memory at a time."""
    registry = Registry()
    game = registry.game_name(game)
    return _positions(game, registry, Path(db))


def _positions(game: str, registry: Registry, db: Path) -> Iterator[Position]:
    with Store(db) as store:
        reader, rules = Reader(store), {}
        for pool in reader.pools(game):
            try:
                rules[pool.id] = registry.game_of(pool)
            except CompeteError as error:
                logging.getLogger(__name__).warning("Some matches are left out. %s", error)
        for match in map(reader.match, reader.ids(MatchFilter(game=game, status="finished"))):
            if match.pool.id not in rules:
                continue
            state = rules[match.pool.id].start(match.setup)
            for ply in plies(match):
                for played in ply.moves:
                    seat = match.seats[played.seat]
                    yield Position(
                        state=state.copy(),
                        seat=played.seat,
                        move=played.move,
                        bot=seat.bot,
                        label=seat.label,
                        rank=seat.rank,
                        points=seat.points,
                        match=match.id,
                        ply=ply.number,
                    )
                ply.advance(state)


def ratings(
    game: str, *, prior: float | None = None, db: str | PathLike[str] = "compete.db"
) -> list[Rating]:
    """The ratings of a game's pool that was last played, best first.

    `prior` defaults to the one in `compete.toml`, as it does for the commands.
    """
    found = _latest_standings(
        game, prior=read_config().prior if prior is None else prior, db=Path(db)
    )
    return list(found.ratings) if found else []


def scores(game: str, *, db: str | PathLike[str] = "compete.db") -> list[MeanScore]:
    """The same for a game that is ranked by points: each bot's mean, best first."""
    found = _latest_standings(game, prior=DEFAULT_PRIOR, db=Path(db))
    return list(found.scores) if found else []


def _latest_standings(game: str, *, prior: float, db: Path) -> Standings | None:
    registry = Registry()
    with Store(db) as store:
        pools = latest_pools(Reader(store).pools(), game=game, registry=registry)
        return standings(store, pools[0], prior=prior, registry=registry) if pools else None
