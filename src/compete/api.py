"""The Python interface, for notebooks and tests. `compete` re-exports it."""

import logging
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any

from compete.classroom.class_runs import admit_opponents, late_bots, play_beats
from compete.entrants.environment import Environment
from compete.leaderboard.rows import MeanScore, Rating, Standings
from compete.leaderboard.standings import latest_pools, standings
from compete.platform.errors import CompeteError, require_extra
from compete.platform.game import Game, State
from compete.platform.records import Match, Skipped
from compete.platform.registry import Registry
from compete.platform.replay import Replay
from compete.platform.store import MatchFilter, Reader, Store
from compete.platform.values import Move
from compete.settings import Settings, read_settings, typed_game
from compete.tournament.executors import make_executor
from compete.tournament.plan import plan_run
from compete.tournament.run import Tournament

if TYPE_CHECKING:
    from compete.authoring.learning.every_seat import EverySeatEnv
    from compete.authoring.learning.one_seat import OneSeatEnv

_FROM_THE_FILE = {"prior", "allow_installed_bots", "libraries", "marks", "contest", "game"}
"""`game` says only which game the marks are for, and `contest` that the folder is a contest's."""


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


def run(game: str, *, no_beats: bool = False, **keywords: Any) -> RunResult:
    """Play a run, as `compete run` does, but print nothing and write no site.

    The keywords are its flags, such as `matches=4`, `move_time="100ms"` and `bots=["random"]`.
    The folder of bots is `bots_dir`. With `bots_dir=None` none is read, and with `db=None`
    nothing is stored. Bad input raises InputError.
    """
    with (
        _environment(game, keywords) as environment,
        closing(make_executor(environment, pool=environment.settings.pool)) as executor,
    ):
        settings = environment.settings
        late = late_bots(settings) if environment.bots and environment.db else None
        planned = plan_run(settings, environment, late=late)
        opponents = {} if no_beats or late is None else admit_opponents(planned, environment)
        with Tournament(planned, environment, executor=executor) as tournament:
            tournament.play()
            played = list(Reader(tournament.store).matches(MatchFilter(run=tournament.id)))
        if opponents:
            play_beats(planned, opponents, environment, executor)
    return RunResult(id=tournament.id, matches=played, skipped=planned.skipped)


def _environment(game: str, keywords: Mapping[str, Any]) -> Environment:
    file = read_settings(Path(keywords.get("bots_dir") or "bots").parent).given
    taken = {name: file[name] for name in file.keys() & _FROM_THE_FILE}
    settings = Settings(taken, game=typed_game(game), **keywords)
    drops, stores = (keywords.get(name, True) is not None for name in ("bots_dir", "db"))
    return Environment.of(settings, drops=drops, stores=stores)


def gym_env(
    game: str,
    *,
    options: Mapping[str, Any] | None = None,
    against: str = "random",
    seats: int | None = None,
    **keywords: Any,
) -> "OneSeatEnv":
    """Make a `gymnasium.Env` for one seat, with the bot of the spec `against` in all the others.

    The other keywords are those of `run` that concern that bot, such as `move_time`.
    """
    require_extra("rl", module="gymnasium", needed_by="gym_env")
    from compete.authoring.learning.one_seat import OneSeatEnv

    keywords |= {"options": options, "seats": seats}
    return OneSeatEnv(_environment(game, keywords), against=against)


def pettingzoo_env(
    game: str, *, options: Mapping[str, Any] | None = None, seats: int | None = None
) -> "EverySeatEnv":
    """Make a PettingZoo `AECEnv`, in which the caller moves for every seat."""
    require_extra("rl", module="pettingzoo", needed_by="pettingzoo_env")
    from compete.authoring.learning.every_seat import EverySeatEnv

    return EverySeatEnv(Settings(game=typed_game(game), options=options, seats=seats))


def matches(game: str | None = None, *, db: str | PathLike[str] = "compete.db") -> list[Match]:
    """Every stored match, oldest first, without its moves."""
    with Store(Path(db)) as store:
        return list(Reader(store).matches(MatchFilter(game=_name_of(game) or None)))


def _name_of(game: str | None) -> str:
    return Settings(game=typed_game(game)).game


def replay(match_id: int, *, db: str | PathLike[str] = "compete.db") -> Match:
    """One match, whole: its setup, its `log` of moves, its events and the bots' output."""
    with Store(Path(db)) as store:
        return Reader(store).match(match_id)


def positions(game: str, *, db: str | PathLike[str] = "compete.db") -> Iterator[Position]:
    """Every move of a game's finished matches, oldest first. One match is in memory at a time."""
    name = _name_of(game)
    with Store(Path(db)) as store:
        is_known = Reader(store).pools(name) or name != game
    return _positions(name if is_known else Registry().game_name(game), Path(db))


def _positions(game: str, db: Path) -> Iterator[Position]:
    with Store(db) as store:
        reader, registry, games = Reader(store), Registry(), dict[object, Game | None]()
        for match in map(reader.whole, reader.matches(MatchFilter(game=game, status="finished"))):
            if (key := (match.pool.id, match.pool.rules_hash)) not in games:
                try:
                    games[key] = registry.game_of(match.pool)
                except CompeteError as error:
                    games[key] = None
                    logging.getLogger(__name__).warning("Some matches are left out. %s", error)
            if (rules := games[key]) is None:
                continue
            stepping = Replay(match, rules)
            for ply in stepping:
                for played in ply.moves:
                    seat = match.seats[played.seat]
                    yield Position(
                        state=stepping.state.copy(),
                        seat=played.seat,
                        move=played.move,
                        bot=seat.bot,
                        label=seat.label,
                        rank=seat.rank,
                        points=seat.points,
                        match=match.id,
                        ply=ply.number,
                    )


def ratings(
    game: str, *, prior: float | None = None, db: str | PathLike[str] = "compete.db"
) -> list[Rating]:
    """The ratings of a game's pool that was last played, best first.

    `prior` defaults to the one in `compete.toml`, as it does for the commands.
    """
    found = _latest_standings(read_settings().replace(game=typed_game(game), prior=prior, db=db))
    return list(found.ratings) if found else []


def scores(game: str, *, db: str | PathLike[str] = "compete.db") -> list[MeanScore]:
    """The same for a game that is ranked by points: each bot's mean, best first."""
    found = _latest_standings(Settings(game=typed_game(game), db=db))
    return list(found.scores) if found else []


def _latest_standings(settings: Settings) -> Standings | None:
    registry, prior = settings.registry(), settings.prior
    with Store(settings.db) as store:
        pools = latest_pools(Reader(store).pools(), game=settings.game, registry=registry)
        return standings(store, pools[0], prior=prior, registry=registry) if pools else None
