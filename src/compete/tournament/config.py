"""What a user asks of a run: its settings, from flags or `compete.toml`, and checking them."""

import os
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from datetime import datetime
from pathlib import Path
from random import Random
from typing import Annotated, Any, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from compete.entrants.build import BuildSettings
from compete.entrants.manifest import check_manifest
from compete.leaderboard.rows import DEFAULT_PRIOR, MOST_PRIOR
from compete.platform.errors import InputError
from compete.platform.game import Game, usual_seats
from compete.platform.limits import read_duration, read_limits, read_size
from compete.platform.records import Limits, Pool
from compete.platform.registry import Registry, pool_of
from compete.platform.text.toml import convert_table, read_toml
from compete.referee.in_bot.wire import BuildLimits

MOST_MATCHES = 10_000_000


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The flags of `compete run`. None means the default."""

    game: str
    bots: Sequence[str] = ()
    against: Sequence[str] = ()
    required: Sequence[str] | None = None
    """The bots under `beats`, which every other must meet. None if the run is not for marks."""
    late: Sequence[str] | None = None
    """The bots that were handed in late. None if the run is not for marks."""
    matches: int | None = None
    seats: int | None = None
    options: Mapping[str, Any] = field(default_factory=dict)
    move_time: str | float | None = None
    bank: str | float | None = None
    memory: str | int | None = None
    load_time: str | float | None = None
    clock: str | None = None
    seed: int | None = None
    luck: str | None = None
    format: str | None = None
    rounds: int | None = None
    budget: int | None = None
    top_up: bool = False
    prior: float = DEFAULT_PRIOR
    """For the ratings that seed a knockout."""


@dataclass(frozen=True, kw_only=True)
class Conditions:
    """The settings that every match of a run shares, checked and with defaults filled in."""

    game: Game
    pool: Pool
    limits: Limits
    seed: int


def read_conditions(settings: Settings, registry: Registry) -> Conditions:
    game = registry.game(settings.game, settings.options)
    seats = usual_seats(game) if settings.seats is None else settings.seats
    if seats not in game.seats:
        allowed = ", ".join(map(str, game.seats))
        raise InputError(f"{game.name} cannot be played with {seats} seats, only with {allowed}.")
    if settings.matches is not None and not 1 <= settings.matches <= MOST_MATCHES:
        raise InputError(f"--matches must be from 1 to {MOST_MATCHES:,}, not {settings.matches}.")
    if settings.seed is not None and not -(2**63) <= settings.seed < 2**63:
        raise InputError("--seed must fit in 64 bits.")
    if settings.luck not in (None, "shared", "fresh"):
        raise InputError(f"--luck must be shared or fresh, not {settings.luck!r}.")
    limits = read_limits(
        game,
        move_time=settings.move_time,
        bank=settings.bank,
        memory=settings.memory,
        load_time=settings.load_time,
        clock=settings.clock,
    )
    _try_setup(game, seats)
    # A bot could search a small space of seeds for the one that made its own.
    seed = secrets.randbits(63) if settings.seed is None else settings.seed
    return Conditions(game=game, pool=pool_of(game, seats, limits), limits=limits, seed=seed)


def check_jobs(jobs: int | None) -> int | None:
    if jobs is not None and not 1 <= jobs <= 1024:
        raise InputError(f"--jobs must be from 1 to 1024, not {jobs}.")
    return jobs


def _try_setup(game: Game, seats: int) -> None:
    """Refuse a bad map or book now. Any other failure of `setup` will void only its own match."""
    try:
        game.setup(seats, Random(0))
    except InputError:
        raise
    except Exception:
        return


_Text = Annotated[str, Meta(pattern=r"^[^\0]*[^\0\s][^\0]*$")]
_Name = Annotated[_Text | None, "text in quotes"]
_Whole = Annotated[int | None, "a whole number"]
_Duration = Annotated[str | int | float | None, 'a duration, such as "100ms"']
_Size = Annotated[str | int | None, 'a size, such as "512M"']
_Specs = Annotated[
    list[_Text] | _Text | None, 'a list of bots, such as ["greedy", "deep=alphabeta:depth=4"]'
]
_Value = str | int | float | bool


_Points = Annotated[float, Meta(ge=0, le=1e6)]


class Scheme(Struct, frozen=True):
    """The keys of `[marks]`. `sound`, `beats` and `rank` are the most that each part is worth."""

    sound: Annotated[_Points, "a number of marks, 0 or more"] = 0
    beats: Annotated[dict[_Text, _Points], "marks by bot, such as { random = 20 }"] = {}
    rank: Annotated[_Points, "a number of marks, 0 or more"] = 0
    beats_share: Annotated[float, Meta(ge=0.05, le=0.95), "a score from 0.05 to 0.95"] = 0.5
    beats_matches: Annotated[int, Meta(ge=1, le=MOST_MATCHES), "a whole number, 1 or more"] = 200
    column: _Name = None
    """The grade sheet's column for the marks."""

    @property
    def total(self) -> float:
        return self.sound + sum(self.beats.values()) + self.rank


_Count = Annotated[int, Meta(ge=0, le=MOST_MATCHES), "a whole number, 0 or more"]


class ContestSettings(Struct, frozen=True):
    """The keys of `[contest]`, for `compete host`."""

    title: _Name = None
    rules: Annotated[str, "text in quotes"] = ""
    deadline: Annotated[
        Annotated[datetime, Meta(tz=True)] | None,
        "a date and time with its zone, such as 2027-03-01T12:00:00Z",
    ] = None
    join_key: _Name = None
    submissions_per_day: _Count = 10
    challenges_per_day: _Count = 20
    plays_per_day: _Count = 30
    joins_per_hour: _Count = 60
    most_participants: _Count = 1000
    ladder_matches: _Count = 200
    upload_size: _Size = None
    storage: _Size = None

    @property
    def upload_bytes(self) -> int:
        return read_size("upload size", self.upload_size or "16M", least=1 << 20)

    @property
    def storage_bytes(self) -> int:
        return read_size("storage", self.storage or "256M", least=1 << 20)


class ConfigFile(Struct, frozen=True):
    """The keys of `compete.toml`, named as their flags are. None means that a key is not set."""

    game: _Name = None
    bot: _Specs = None
    against: _Specs = None
    matches: _Whole = None
    seats: _Whole = None
    options: Annotated[
        dict[str, _Value | list[_Value]] | None,
        "a table of numbers, text or lists of them, such as { size = 15 }",
    ] = None
    move_time: _Duration = None
    bank: _Duration = None
    memory: _Size = None
    load_time: _Duration = None
    clock: Annotated[Literal["fair", "wall"] | None, '"fair" or "wall"'] = None
    seed: _Whole = None
    luck: Annotated[Literal["shared", "fresh"] | None, '"shared" or "fresh"'] = None
    prior: Annotated[
        float, Meta(ge=0, le=MOST_PRIOR), f"a number of virtual draws, from 0 to {MOST_PRIOR}"
    ] = DEFAULT_PRIOR
    jobs: _Whole = None
    scheduler: _Name = None
    format: _Name = None
    rounds: _Whole = None
    budget: _Whole = None
    top_up: Annotated[bool | None, "true or false"] = None
    bots: Annotated[_Text | None, "a folder's path (the list of who plays is `bot`)"] = None
    db: _Name = None
    out: _Name = None
    build_time: _Duration = None
    build_memory: _Size = None
    build_disk: _Size = None
    allow_installed_bots: Annotated[bool | None, "true or false"] = None
    submission: Annotated[dict[str, Any] | None, "a table with the keys of a bot.toml"] = None
    marks: Annotated[dict[str, Any] | None, "a table with sound, beats and rank"] = None
    contest: Annotated[dict[str, Any] | None, "a table with a title and a deadline"] = None

    @property
    def installed_bots_rule(self) -> bool | None:
        """Give `allow_installed_bots`, which is false by default in a class or a contest."""
        if self.allow_installed_bots is None and (self.marks, self.contest) != (None, None):
            return False
        return self.allow_installed_bots

    @property
    def builds(self) -> BuildSettings:
        with _in_table("submission"):
            submission = None if self.submission is None else check_manifest(self.submission)
        usual = BuildLimits()
        limits = BuildLimits(
            seconds=read_duration("build time", self.build_time or usual.seconds),
            memory=read_size("build memory", self.build_memory or usual.memory),
            disk=read_size("build disk", self.build_disk or usual.disk),
        )
        return BuildSettings(submission=submission, limits=limits, db=Path(self.db or "compete.db"))

    @property
    def scheme(self) -> Scheme | None:
        with _in_table("marks"):
            return None if self.marks is None else convert_table(self.marks, Scheme)

    @property
    def contest_settings(self) -> ContestSettings:
        with _in_table("contest"):
            settings = convert_table(self.contest or {}, ContestSettings)
            _ = settings.upload_bytes, settings.storage_bytes
        return settings


@contextmanager
def _in_table(name: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise InputError(f"under [{name}], {str(error).removesuffix('.')}.") from None


def read_config(path: Path = Path("compete.toml")) -> ConfigFile:
    """The settings in a file, if there is one. Its paths start from its own folder."""
    try:
        table = read_toml(path) if path.exists() else {}
        if "unconfined" in table:
            # A file that came with a folder of bots must not be able to switch their sandbox off.
            raise InputError("'unconfined' can be given only as a flag.")
        for key in ("clock", "format"):
            if isinstance(word := table.get(key), str):
                table[key] = word.strip().lower()
        config = convert_table(table, ConfigFile)
        # So that a mistake in them is found by any command.
        _ = config.builds, config.scheme, config.contest_settings
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    lists = {key: [spec] for key in ("bot", "against") if isinstance(spec := table.get(key), str)}
    places = table.keys() & {"bots", "db", "out"}
    paths = {key: str(path.parent / os.path.expanduser(table[key])) for key in places}
    return replace(config, **lists, **paths)
