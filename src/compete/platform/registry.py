"""Everything that the installed plugins offer."""

import logging
from collections.abc import Iterable, Mapping
from functools import cache, cached_property
from importlib.metadata import entry_points
from inspect import getfile
from typing import TYPE_CHECKING, Any

import pluggy

from compete.platform import hooks
from compete.platform.dialect import Dialect
from compete.platform.errors import CompeteError, InputError, unknown
from compete.platform.game import Game
from compete.platform.hooks import BotEntry, MatchFormat
from compete.platform.options import read_options
from compete.platform.records import Limits, Pool
from compete.platform.values import clone

if TYPE_CHECKING:
    import click

log = logging.getLogger(__name__)


@cache
def _warn_once(problem: str) -> None:
    log.warning("%s", problem)


class Registry:
    """The plugins in the entry-point group `compete`, and any given `plugins`.

    A plugin that fails is named in `problems` and logged. It does not stop the others.
    """

    def __init__(self, *, plugins: Iterable[object] = ()) -> None:
        self.problems: list[str] = []
        self._manager = pluggy.PluginManager("compete")
        self._manager.add_hookspecs(hooks)
        for point in sorted(entry_points(group="compete"), key=lambda point: point.name):
            try:
                self._manager.register(plugin := point.load(), name=point.name)
                self._check_hooks(plugin)
            except (Exception, SystemExit) as error:
                self._report(point.name, error)
        for plugin in plugins:
            self._manager.register(plugin)

    def register(self, plugin: object) -> None:
        """Add a plugin that offers bots."""
        self._manager.register(plugin)
        vars(self).pop("bots", None)

    def _check_hooks(self, plugin: object) -> None:
        """Refuse a misspelt hook, which would otherwise never be called."""
        known = [name for name in vars(hooks) if name.startswith("compete_")]
        for hook in self._manager.get_hookcallers(plugin) or ():
            for each in hook.get_hookimpls():
                if each.plugin is plugin and hook.name not in known and not each.optionalhook:
                    raise InputError(
                        f"{getfile(each.function)}: {unknown('hook', hook.name, known)}"
                    )

    def _report(self, plugin: str, error: BaseException) -> None:
        self.problems.append(f"Plugin {plugin!r} failed to load: {type(error).__name__}: {error}")
        _warn_once(self.problems[-1])

    def _collect(self, hook: str) -> list[Any]:
        found: list[Any] = []
        for implementation in getattr(self._manager.hook, hook).get_hookimpls():
            try:
                found += implementation.function() or ()
            except CompeteError:
                raise
            except Exception as error:
                self._report(implementation.plugin_name, error)
        return found

    @cached_property
    def games(self) -> dict[str, type[Game]]:
        return dict(sorted({game.name: game for game in self._collect("compete_games")}.items()))

    @cached_property
    def bots(self) -> list[BotEntry]:
        return self._collect("compete_bots")

    @cached_property
    def formats(self) -> dict[str, MatchFormat]:
        return {each.name: each for each in self._collect("compete_formats")}

    @cached_property
    def dialects(self) -> dict[str, type[Dialect]]:
        return {each.name: each for each in self._collect("compete_dialects")}

    @cached_property
    def commands(self) -> "dict[str, click.Command]":
        return {each.name: each for each in self._collect("compete_commands")}

    def installed_bots(self, game: str) -> dict[str, BotEntry]:
        """The installed bots that play a game. Its own bots hide generic ones of the same name."""
        installed = [entry for entry in self.bots if entry.path is None]
        generic = {entry.name: entry for entry in installed if entry.game is None}
        return generic | {entry.name: entry for entry in installed if entry.game == game}

    def game_name(self, typed: str) -> str:
        """An installed game's name, from the same in any case."""
        if typed in self.games:
            return typed
        names = {name.lower(): name for name in self.games}
        if typed.lower() not in names:
            raise unknown("game", typed, self.games)
        return names[typed.lower()]

    def game(self, name: str, options: Mapping[str, Any] | None = None) -> Game:
        """A game by name, with options that may still be text."""
        name = self.game_name(name)
        kind = self.games[name]
        values = read_options(kind, options or {}, label=name)
        try:
            return kind(**values)
        except InputError:
            raise
        except ValueError as error:
            raise InputError(f"{name}: {error}") from None

    def game_of(self, pool: Pool) -> Game:
        """The rules under which a stored pool was played."""
        if pool.version == 0:
            raise CompeteError(f"{pool.game} holds imported results, which have no moves.")
        if pool.game not in self.games:
            raise CompeteError(f"The game {pool.game!r} is not installed.")
        if (installed := self.games[pool.game].version) != pool.version:
            raise CompeteError(
                f"This was played under version {pool.version} of {pool.game}'s rules, "
                f"and version {installed} is installed."
            )
        return self.game(pool.game, pool.options)


def target_of(kind: type) -> str:
    """A class as `module:Class`, by which another process can import it."""
    return f"{kind.__module__}:{kind.__qualname__}"


def pool_of(game: Game, seats: int, limits: Limits | None = None) -> Pool:
    """The pool in which matches of this game, as configured and on this clock, are rated."""
    return Pool(
        game=game.name,
        version=game.version,
        seats=seats,
        options=clone(game.options),
        fingerprint=game.fingerprint(),
        # Rounded, because 700ms and 0.7s are not read as quite the same number.
        move_time=None if limits is None else round(limits.move_time, 6),
        bank=None if limits is None else round(limits.bank, 6),
        ranked_by="points" if seats == 1 else game.ranked_by,  # A lone bot has nobody to beat.
    )
