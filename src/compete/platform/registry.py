"""Everything that the installed plugins offer."""

import logging
import sys
from collections.abc import Iterable, Iterator, Mapping
from functools import cache, cached_property
from importlib import import_module
from importlib.metadata import EntryPoint, entry_points
from importlib.util import find_spec
from inspect import getfile
from os.path import isfile
from typing import TYPE_CHECKING, Any

import pluggy

from compete.platform import hooks
from compete.platform.dialect import Dialect
from compete.platform.errors import CompeteError, InputError, require_extra, unknown
from compete.platform.game import Game, ranked_by
from compete.platform.game_files import known_rules, rules_of
from compete.platform.game_modules import MAIN, describe_error, folder_of
from compete.platform.hooks import BotEntry, GameFamily, MatchFormat
from compete.platform.options import read_options
from compete.platform.records import Limits, Pool
from compete.platform.values import clone

if TYPE_CHECKING:
    import click

log = logging.getLogger(__name__)


@cache
def _entry_points(*import_path: str) -> list[EntryPoint]:
    """Finding them reads a file of every installed package, so it is done once for a path."""
    return sorted(entry_points(group="compete"), key=lambda point: point.name)


@cache
def _warn_once(problem: str) -> None:
    log.warning("%s", problem)


class Games(Mapping[str, type[Game]]):
    """The games by name. Those of a family can be looked up, but are not listed or loaded."""

    def __init__(self, games: Iterable[type[Game]], families: Iterable[GameFamily]) -> None:
        self._games: dict[str, type[Game]] = {}
        for game in sorted(games, key=lambda game: game.name):
            if game.name in self._games and folder_of(game):
                raise InputError(
                    f"A game named {game.name} is installed, so a game's file cannot have that "
                    "name too. Give it another `name`."
                )
            self._games[game.name] = game
        self.families = {family.name: family for family in families}

    def __iter__(self) -> Iterator[str]:
        return iter(self._games)

    def __len__(self) -> int:
        return len(self._games)

    def __getitem__(self, name: str) -> type[Game]:
        prefix, _, member = name.partition("/")
        if name in self._games or not member or name not in self.members(prefix):
            return self._games[name]
        game: type[Game] = import_module(self.families[prefix].module).game(member)
        return game

    def members(self, family: str) -> list[str]:
        """The names of a family's games. There are none until its extra is installed."""
        found = self.families.get(family)
        if found is None or find_spec(found.extra[1]) is None:
            return []
        return [f"{family}/{name}" for name in import_module(found.module).names()]

    def why_missing(self, name: str) -> InputError:
        """The error for a name that is no game here. A missing extra raises its own."""
        prefix, _, member = name.lower().partition("/")
        if family := self.families.get(prefix):
            require_extra(family.extra[0], module=family.extra[1], needed_by=name)
            if reason := import_module(family.module).refusal(member):
                return InputError(f"{name} cannot be played: {reason}.")
            near = unknown(f"{prefix} game", member, import_module(family.module).names())
            return InputError(f"{near} To list them, run: compete games")
        for full in (f"{each}/{name.lower()}" for each in self.families):
            if full in self:
                return InputError(f"Unknown game {name!r}. Did you mean {full!r}?")
        for path, file in ((f"{name}.py", f"{name}.py"), (f"{name}/", f"{name}/{MAIN}")):
            if isfile(file):
                return InputError(f"Unknown game {name!r}. For your own, give: --game {path}")
        return unknown("game", name, self)


class Registry:
    """The plugins in the entry-point group `compete`, and any given `plugins`.

    A plugin that fails is named in `problems` and logged. It does not stop the others.
    """

    def __init__(self, *, plugins: Iterable[object] = ()) -> None:
        self.problems: list[str] = []
        self._manager = pluggy.PluginManager("compete")
        self._manager.add_hookspecs(hooks)
        for point in _entry_points(*sys.path):
            try:
                self._manager.register(plugin := point.load(), name=point.name)
                self._check_hooks(plugin)
            except (Exception, SystemExit) as error:
                self._report(point.name, error)
        for plugin in plugins:
            self._manager.register(plugin)

    def register(self, plugin: object) -> None:
        """Add a plugin that offers bots or games."""
        if not self._manager.is_registered(plugin):
            self._manager.register(plugin)
            for cached in ("bots", "games"):
                vars(self).pop(cached, None)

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
    def games(self) -> Games:
        return Games(self._collect("compete_games"), self._collect("compete_game_families"))

    @cached_property
    def bots(self) -> list[BotEntry]:
        return self._collect("compete_bots")

    @cached_property
    def file_types(self) -> dict[str, MatchFormat]:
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
        name = {name.lower(): name for name in self.games}.get(typed.lower(), typed.lower())
        if name not in self.games:
            raise self.games.why_missing(typed)
        return name

    def game(self, name: str, options: Mapping[str, Any] | None = None) -> Game:
        """A game by name, with options that may still be text."""
        return with_options(self.games[self.game_name(name)], options or {})

    def kind_of(self, pool: Pool) -> type[Game] | None:
        """Find a pool's class, or None if its rules are missing or not trusted."""
        try:
            return self._stored(pool) if pool.rules_hash else self.games.get(pool.game)
        except CompeteError:
            return None

    def _stored(self, pool: Pool) -> type[Game]:
        if (rules := known_rules(pool.rules_hash)) is None:
            raise CompeteError(f"The stored rules of {pool.game} are damaged.")
        if (kind := rules.load()).name not in self.games:
            self.register(rules)  # Its bots name it.
        return kind

    def game_of(self, pool: Pool) -> Game:
        """The rules under which a stored pool, or the match that has it, was played."""
        if pool.rules_hash:
            return with_options(self._stored(pool), pool.options)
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


def with_options(kind: type[Game], options: Mapping[str, Any]) -> Game:
    """Make a game from options that may still be text."""
    values = read_options(kind, options, label=kind.name)
    try:
        return kind(**values)
    except InputError:
        raise
    except ValueError as error:
        raise InputError(f"{kind.name}: {error}") from None
    except Exception as error:
        if not folder_of(kind):
            raise
        raise InputError(f"The rules failed: {describe_error(error)}.") from None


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
        keeps_time=limits is not None and limits.keeps_time,
        ranked_by=ranked_by(game, seats=seats),
        least_points=game.least_points,
        rules_hash=rules.hash if (rules := rules_of(type(game))) else "",
    )
