"""What a plugin can register. Plugins are found in the entry-point group `compete`.

Every plugin is imported by every command, so its module should import nothing heavy.
"""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import pluggy

from compete.platform.dialect import Dialect
from compete.platform.errors import require_extra
from compete.platform.game import Game
from compete.platform.records import Match

if TYPE_CHECKING:
    import click

hookspec = pluggy.HookspecMarker("compete")
hookimpl = pluggy.HookimplMarker("compete")


@dataclass(frozen=True, kw_only=True)
class BotEntry:
    """A bot on offer: an installed class (`target`), or a dropped file or folder (`path`).

    If the module of an installed bot defines `prepare()`, that is called once, outside the sandbox
    and off the clock, in the process from which the bot is forked. It is the place to compile.
    It must start no thread, and must not run torch or xgboost: a fork would then hang.
    """

    name: str
    target: str = ""
    """`package.module:Class`. It is imported only when the bot plays."""
    path: Path | None = None
    game: str | None = None
    default: bool = False
    """Whether an installed bot plays in a run that names no bots."""
    searches: bool = False
    """It plays moves on its state, so it cannot enter a game that has a `HiddenState`."""
    extra: tuple[str, str] | None = None
    """The optional dependency that it needs, as (the extra's name, a module that it brings)."""
    summary: str = ""
    version: str = ""
    """Hex digits that name how an installed bot plays. Change them whenever its play changes.

    With none, the version is a hash of every file in its module's package.
    """

    def require_extra(self) -> None:
        if self.extra:
            require_extra(self.extra[0], module=self.extra[1], needed_by=f"The bot {self.name}")


@dataclass(frozen=True, kw_only=True)
class GameFamily:
    """Games named `FAMILY/NAME`, which are too many or too slow to load for every command."""

    name: str
    module: str
    """It is imported when a game is asked for, and has three functions: `names()`, `game(name)`
    for one of those, and `refusal(name)`, the reason that any other is not offered, or None."""
    extra: tuple[str, str]
    """The optional dependency that it needs, as for a bot."""
    summary: str


@dataclass(frozen=True, kw_only=True)
class MatchFormat:
    """A game's own file format, for `compete export` and `compete import`."""

    name: str
    game: str
    write: Callable[[Match], str]
    suffix: str = ""
    read: Callable[[Path], Match] | None = None
    filename: str = ""
    """The name that the format's users expect the file to have, if there is one."""
    joins: bool = False
    """Whether one file may hold many matches, each as `write` gives it."""


@hookspec
def compete_games() -> Iterable[type[Game]]:
    """Games."""
    return ()


@hookspec
def compete_game_families() -> Iterable[GameFamily]:
    """Families of games."""
    return ()


@hookspec
def compete_bots() -> Iterable[BotEntry]:
    """Bots."""
    return ()


@hookspec
def compete_commands() -> "Iterable[click.Command]":
    """Subcommands of `compete`."""
    return ()


@hookspec
def compete_formats() -> Iterable[MatchFormat]:
    """File formats for matches."""
    return ()


@hookspec
def compete_dialects() -> Iterable[type[Dialect]]:
    """Line protocols for bots that are programs of their own."""
    return ()
