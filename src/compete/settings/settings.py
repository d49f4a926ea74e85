"""Every setting, the conditions of play that follow from them, and reading `compete.toml`.

To add one, declare it in `Settings`. It is then a key of `compete.toml`, a keyword of
`compete.run` and, if it has a line of help, a flag of `compete run`.
"""

import logging
import os
import secrets
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import cached_property, partial
from pathlib import Path
from random import Random
from typing import Any, Literal

from msgspec.structs import asdict, replace

from compete.platform.cores import allowed_cores
from compete.platform.errors import InputError
from compete.platform.game import Game, usual_seats
from compete.platform.game_files import GameFile
from compete.platform.game_modules import MAIN, describe_error, raised_at
from compete.platform.options import show_value
from compete.platform.records import DEFAULT_PRIOR, Limits, Pool
from compete.platform.registry import Registry, pool_of
from compete.platform.text.toml import read_toml
from compete.settings.declaring import Scope, Section, Setting, table_of
from compete.settings.kinds import (
    NAME,
    OPTIONS,
    PATH,
    SPECS,
    TEXT,
    TIME_CONTROL,
    TRUTH,
    WORD,
    Kind,
    duration,
    number,
    one_of,
    read_time_control,
    size,
    whole,
)
from compete.settings.manifest import Manifest, check_manifest
from compete.settings.sections import MOST_MATCHES, ContestSettings, Scheme

_MATCH, _FIELD, _RUN = Scope.MATCH, Scope.FIELD, Scope.RUN
_COUNT = whole(1, MOST_MATCHES)
_FOLDER_OF_BOTS = Kind("a folder's path (the list of who plays is `bot`)", PATH.convert, "PATH")
_LIBRARIES = Kind('a list of names, such as ["scipy"]', SPECS.convert, flag_type=list)
_USUAL = Limits(move_time=Game.move_time, bank=Game.bank)
_ROTATIONS_BY_POINTS = 10
"""For each table, unless a run says otherwise. One would say nothing of the luck."""
_PLAIN_CLOCK = {"move_time", "bank"}
_DEPENDENTS = {
    "game": {"options", "seats", "bots", "against"},
    "format": {"rounds", "budget", "top_up"},
}
"""Keys of the file that lose their meaning when the one that they were written for is replaced."""


def _game(given: Any) -> Any:
    """Tell a path from a name, and spell a game as it is installed.

    Any other name may be the label of imported results.
    """
    if isinstance(given, GameFile):
        return given
    if isinstance(given, os.PathLike) or _is_path(name := NAME.convert(given)):
        return GameFile(PATH.convert(given))
    if not name.islower():
        with suppress(InputError):
            return Registry().game_name(name)
    return name


def _is_path(text: str) -> bool:
    first, slash, _ = text.replace(os.sep, "/").partition("/")
    if (
        text.lower().endswith((".py", "/", os.sep))
        or first in (".", "..", "~")
        or os.path.isabs(text)
    ):
        return True
    is_game = bool(slash) and os.path.isfile(f"{text}/{MAIN}")
    return is_game and first not in Registry().games.families


def typed_game(given: Any) -> Any:
    """Mark a game that the user has given in a flag or a call. Such a file needs no more trust."""
    game = given and Settings(game=given).game_file
    return GameFile(game.path, is_typed=True) if game else given


def _as_known(given: Any, own: GameFile) -> Any:
    """Give the game file that is already known, if `given` is its path or its game's name."""
    if given == own:
        own.is_typed |= given.is_typed
        return own
    is_its_name = isinstance(given, str) and given not in Registry().games and given == own.name
    return own if is_its_name else given


class _GameSetting(Setting[str]):
    """Reads as the game's name, even if it was given as a file."""

    def __get__(self, section: Section, owner: type) -> str:
        game: str | GameFile = section.given.get("game", "")
        return game if isinstance(game, str) else game.load().name


class Settings(Section):
    """The keywords, or flags, laid over what the `file` has given.

    `typed` holds the keywords alone, and `given` holds both together.

    A setting that neither gives reads as its default. The game is loaded only when something
    that depends on it is read, such as `seats` or `pool`.
    """

    game = _GameSetting(
        Kind(NAME.wanted, _game, show=str), "", "A game from `compete games`, or your own file."
    )
    bots = Setting(
        SPECS,
        (),
        "A bot to enter, as [alias=]name[:key=value,...] or name@version. May be repeated. "
        "[default: every dropped bot, and the game's default built-ins]",
        _FIELD,
        key="bot",
    )
    against = Setting(
        SPECS, (), "An opponent. The other bots then meet only these. May be repeated.", _FIELD
    )
    matches = Setting(
        _COUNT,
        lambda s: s.seats * (_ROTATIONS_BY_POINTS if s.pool.ranked_by == "points" else 1),
        "Matches for each pairing or table. "
        "[default: one for each seat, or ten for each in a game ranked by points]",
        _RUN,
    )
    seats = Setting(
        whole(1, 1000),
        lambda s: usual_seats(s.rules),
        "Seats at a table. [default: the game's]",
        _MATCH,
    )
    options = Setting(
        OPTIONS,
        lambda _: {},
        "A game option, such as size=15. May be repeated.",
        _MATCH,
        flag="--option",
    )

    move_time = Setting(
        duration("100ms"),
        lambda s: s.rules.move_time,
        "Time for each move. [default: the game's]",
        _MATCH,
    )
    bank = Setting(
        duration("1s", least=0),
        lambda s: s.rules.bank,
        "Extra time for the whole match, which slow moves draw on. [default: the game's]",
        _MATCH,
    )
    time_control = Setting[str | None](
        TIME_CONTROL,
        None,
        "Seconds to start with, and seconds gained with each move. Unused time is kept.",
        _MATCH,
    )
    memory = Setting(size("512M"), _USUAL.memory, "Memory for each bot. [default: 512M]", _MATCH)
    load_time = Setting(
        duration("10s"), _USUAL.load_time, "Time to load a bot. [default: 10s]", _MATCH
    )
    clock = Setting(
        one_of("fair", "wall"),
        _USUAL.clock,
        "Charge bots for CPU time and sleep (fair), or for elapsed time (wall). [default: fair]",
        _MATCH,
    )
    adjudicate = Setting(TRUTH, False, "End a match once both bots agree on the result.", _MATCH)
    reuse = Setting(TRUTH, False, "Keep each program's process between matches.", _MATCH)

    # A bot could search a small space of seeds for the one that made its own.
    seed = Setting(
        whole(-(2**63), 2**63 - 1),
        lambda _: secrets.randbits(63),
        "The same seed gives the same dice, setups and random choices. [default: random]",
        _RUN,
    )
    luck = Setting(
        one_of("shared", "fresh"),
        lambda s: "shared" if s.pool.ranked_by == "points" else "fresh",
        "Whether the dice and cards stay the same when the bots swap seats. "
        "[default: shared in a game ranked by points]",
        _FIELD,
        public=True,
    )
    format = Setting(
        WORD,
        "round-robin",
        "round-robin, gauntlet, swiss, ladder or knockout. [default: round-robin]",
        _RUN,
    )
    rounds = Setting[int | None](_COUNT, None, "Rounds of a Swiss tournament.", _RUN)
    budget = Setting[int | None](_COUNT, None, "The most matches that a ladder may play.", _RUN)
    top_up = Setting(TRUTH, False, "Play only the matches that are not yet stored.", _RUN)
    jobs = Setting(
        whole(1, 1024),
        lambda _: len(allowed_cores()),
        "Matches to play at once. [default: one for each core]",
        _FIELD,
    )
    scheduler = Setting[str | None](TEXT, None, "The address of a Dask cluster to play on.", _FIELD)
    prior = Setting(
        number("a number of virtual draws", 0, 1000),
        DEFAULT_PRIOR,
        "Virtual draws for each bot, which keep the rating of a perfect score finite. "
        "Set `prior` in compete.toml to change it for every command. [default: 2]",
    )

    # A file that came with a folder of bots must not be able to switch their sandbox off.
    unconfined = Setting(
        TRUTH, False, "Run dropped bots with no sandbox. Only for code you trust.", Scope.FLAG
    )
    bots_dir = Setting(
        _FOLDER_OF_BOTS, Path("bots"), "The folder of dropped bots. [default: bots]", key="bots"
    )
    db = Setting(PATH, Path("compete.db"), "The database. [default: compete.db]")
    out = Setting(PATH, Path("site"), "The folder of the HTML site. [default: site]")

    allow_installed_bots = Setting(TRUTH, False, public=True)
    libraries = Setting[tuple[str, ...] | None](_LIBRARIES, None, public=True)
    build_time = Setting(duration("60s"), 60.0, public=True)
    build_memory = Setting(size("2G"), 2 << 30, public=True)
    build_disk = Setting(size("512M"), 512 << 20, public=True)
    submission = Setting[Manifest | None](
        table_of("submission", Manifest, check_manifest), None, public=True
    )
    marks = Setting[Scheme | None](table_of("marks", Scheme, Scheme.from_table), None)
    contest = Setting(
        table_of("contest", ContestSettings, ContestSettings.from_table), ContestSettings()
    )

    def __init__(
        self, file: Mapping[str, Any] = {}, /, *, plugins: Sequence[object] = (), **keywords: Any
    ) -> None:
        super().__init__(**keywords)
        self.file, self.typed, self.plugins = file, self.given, plugins
        if "game" in self.typed and isinstance(own := file.get("game"), GameFile):
            self.typed["game"] = _as_known(self.typed["game"], own)
        kept = dict(file)
        for name, dependents in _DEPENDENTS.items():
            if name in file and self.typed.get(name, file[name]) != file[name]:
                kept = {key: value for key, value in kept.items() if key not in dependents}
        if self.typed.keys() & _PLAIN_CLOCK:
            kept.pop("time_control", None)
            if "time_control" in self.typed:
                raise InputError(
                    "A time control replaces the move time and the bank. Give one or the other."
                )
        if "time_control" in self.typed:
            kept = {key: value for key, value in kept.items() if key not in _PLAIN_CLOCK}
        self.given = kept | self.typed
        if "options" in self.typed:  # These add to the file's, where others replace theirs whole.
            self.given["options"] = kept.get("options", {}) | self.typed["options"]
        if game := self.game_file:
            game.bots, game.private = self.bots_dir, game.private | {self.db, self.out}

    def __reduce__(self) -> tuple[Any, ...]:
        return partial(Settings, self.file, **self.typed), ()

    def replace(self, **keywords: Any) -> "Settings":
        """Give these settings with more keywords. Defaults, such as the seed, are chosen afresh."""
        if keywords.get("game") and self.game_file:
            keywords["game"] = _as_known(keywords["game"], self.game_file)
        return Settings(self.file, plugins=self.plugins, **self.typed | keywords)

    @property
    def game_file(self) -> GameFile | None:
        return game if isinstance(game := self.given.get("game"), GameFile) else None

    @cached_property
    def game_if_known(self) -> str:
        """The game's name, for work that needs no rules. If its file cannot run, say why."""
        if self.game_file and self.game_file.problem and not self.game_file.is_typed:
            logging.getLogger(__name__).warning("%s", self.game_file.problem)
            return ""
        return self.game

    def registry(self) -> Registry:
        """Make a registry that has the game's file too, if that can be run."""
        own = [self.game_file.frozen] if self.game_file and self.game_file.name else []
        return Registry(plugins=[*self.plugins, *own])

    @cached_property
    def rules(self) -> Game:
        """The game, with its options."""
        registry = self.registry()
        if not self.game:
            raise InputError(f"Name a game with --game: {', '.join(registry.games)}.")
        return registry.game(self.game, self.options)

    @cached_property
    def limits(self) -> Limits:
        return self.limits_for(self.rules)

    def limits_for(self, game: Game | type[Game], **defaults: Any) -> Limits:
        """Give the limits in any game. `defaults` stand in for the game's own."""
        given = {name: self.given[name] for name in Limits.__struct_fields__ if name in self.given}
        if self.time_control:
            given |= asdict(read_time_control(self.time_control))
        return replace(Limits(move_time=game.move_time, bank=game.bank), **defaults | given)

    @cached_property
    def pool(self) -> Pool:
        """The conditions of play. Reading them checks that the game can be played in them."""
        game = self.rules
        if self.seats not in game.seats:
            allowed = ", ".join(map(str, game.seats))
            raise InputError(
                f"{game.name} cannot be played with {self.seats} seats, only with {allowed}."
            )
        try:
            game.setup(self.seats, Random(0))
        except InputError:
            raise  # A bad map or book is refused now.
        except Exception as error:  # Any other failure will void only its own match.
            if isinstance(error, FileNotFoundError) and raised_at(error):
                raise InputError(f"The rules failed: {describe_error(error)}.") from None
        pool = pool_of(game, self.seats, self.limits)
        if self.adjudicate and (pool.seats, pool.ranked_by) != (2, "wins"):
            raise InputError("--adjudicate needs a game of two seats that is ranked by wins.")
        return pool

    def marks_in(self, game: str) -> Scheme | None:
        """Give the scheme for marks, unless the file is for another game."""
        own = self.file.get("game", game)
        return self.marks if (own if isinstance(own, str) else own.name or game) == game else None

    @property
    def barred(self) -> Literal["all", "entries", "none"]:
        """Which dropped bots may not use installed ones. Entries were collected or uploaded."""
        if self.allow_installed_bots:
            return "none"
        is_contest = self.given.keys() & {"allow_installed_bots", "marks", "contest"}
        return "all" if is_contest else "entries"

    def of_run(self) -> dict[str, Any]:
        """Give the settings that decide a run's matches, for its plan to keep."""
        given = {name: self.given[name] for name in OF_A_RUN if name in self.given}
        return {"bots": ()} | given | ({"game": str(self.game_file)} if self.game_file else {})

    def as_flags(self, names: Iterable[str]) -> Iterator[tuple[Any, ...]]:
        """Give the flag, with its text unless it is a switch, for each of these that was given."""
        for name in filter(self.given.__contains__, names):
            setting, value = self.declared[name], self.given[name]
            if isinstance(value, dict):
                value = tuple(f"{key}={show_value(each)}" for key, each in value.items())
            for each in value if isinstance(value, tuple) else [value]:
                if setting.kind is TRUTH:
                    yield (setting.flag if each else f"--no-{setting.flag[2:]}",)
                else:
                    yield setting.flag, setting.kind.show(each)


def read_settings(folder: Path = Path(), *, scope: Scope = Scope.RUN) -> Settings:
    """Read a folder's `compete.toml`, if it has one. Its paths start from that folder.

    The whole file is checked, so that any command finds a mistake, but only `scope` is kept.
    """
    path = folder / "compete.toml"
    try:
        given = Settings.from_table(read_toml(path) if path.exists() else {}).given
        for name in given:
            if Settings.declared[name].scope is Scope.FLAG:
                raise InputError(f"{name!r} can be given only as a flag.")
    except InputError as error:
        raise InputError(f"{path}: {error}") from None
    if isinstance(game := given.get("game"), GameFile):
        given["game"] = GameFile(folder / game.path, named_by=path)
    return Settings(
        {
            name: folder / value if isinstance(value, Path) else value
            for name, value in given.items()
            if Settings.declared[name].scope <= scope
        }
    )


LIMITS = ["move_time", "bank", "time_control", "memory", "load_time", "clock"]
CONDITIONS = [name for name, each in Settings.declared.items() if each.scope is _MATCH]
PUBLIC = [name for name, each in Settings.declared.items() if each.public or name in CONDITIONS]
OF_A_RUN = [
    name
    for name, each in Settings.declared.items()
    if name == "game" or (_MATCH <= each.scope <= _RUN and name not in ("jobs", "scheduler"))
]
