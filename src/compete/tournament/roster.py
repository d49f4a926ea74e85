"""From names to entrants: finding each bot, freezing its files and seeing that it loads."""

from collections import Counter
from collections.abc import Sequence
from pathlib import Path
from typing import Self

from msgspec.structs import replace

from compete.platform.dropped import dropped_entry
from compete.platform.errors import InputError, unknown
from compete.platform.game import Game
from compete.platform.hooks import BotEntry
from compete.platform.records import Entrant, Limits, Skipped
from compete.platform.registry import Registry
from compete.platform.store import Reader, Store
from compete.referee.errands import inspect_bot
from compete.referee.host.wire import Description
from compete.referee.snapshot import UnfitBotError, take_snapshot
from compete.tournament.specs import Spec, read_spec
from compete.tournament.venue import Venue
from compete.tournament.versions import require_same_code, version_of

BUILTIN = "builtin/"


class _OtherGameError(InputError):
    """A bot loads, but plays another game."""


class Roster:
    """The bots on offer for a game, with the launcher in which they are inspected and may play."""

    def __init__(
        self, registry: Registry, venue: Venue, *, game: Game | None, limits: Limits
    ) -> None:
        self._venue = venue
        self._game = game
        self._limits = limits
        self._installed = registry.installed_bots(game.name) if game else {}
        self._dropped: dict[str, list[BotEntry]] = {}
        for entry in registry.bots:
            if entry.path is not None:
                self._dropped.setdefault(entry.name, []).append(entry)
        self.snapshots: dict[str, bytes] = {}
        self.skipped: list[Skipped] = []
        self.notes: list[str] = []
        """What else an organiser should know about who is missing."""
        self.launcher = venue.launcher(registry, snapshots=self.snapshots.__getitem__, game=game)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.launcher.close()

    def named(self, specs: Sequence[str]) -> list[Entrant]:
        """These bots, less any that do not load. Those go to `skipped`."""
        entrants = []
        for spec in [read_spec(text, names=self._dropped) for text in specs]:
            try:
                entrants.append(self._stored(spec) if spec.version else self._current(spec))
            except UnfitBotError as error:
                self._skip(spec.label(spec.name), error)
        return entrants

    def everyone(self) -> list[Entrant]:
        """Every dropped bot for the game, and its default installed bots."""
        entrants, taken, elsewhere = [], set(), []
        for name in self._dropped:
            try:
                entrants.append(self.enter(self._only_dropped(name), Spec(name)))
            except _OtherGameError:
                elsewhere.append(name)
                continue
            except UnfitBotError as error:
                self._skip(name, error)
            taken.add(name)
        if elsewhere:
            self.notes.append(f"Left out, as they play other games: {', '.join(elsewhere)}.")
        if (folder := self.launcher.registry.drop_folder) and folder.strays:
            strays = ", ".join(folder.strays)
            self.notes.append(f"Left out, as a bot is a .py file or a folder: {strays}.")
        # A game that brings no bots of its own gets every generic one.
        is_bare = all(entry.game is None for entry in self._installed.values())
        defaults = [name for name, entry in self._installed.items() if entry.default or is_bare]
        return entrants + self.named([BUILTIN * (name in taken) + name for name in defaults])

    def describe(self, entry: BotEntry, spec: Spec) -> tuple[Entrant, Description]:
        """Load a bot in the sandbox. Raises UnfitBotError, with its traceback, if that fails."""
        entry.require_extra()
        source = ""
        if entry.path is not None:
            source, archive = take_snapshot(entry.path)
            self.snapshots[source] = archive
        entrant = Entrant(
            name=spec.label(BUILTIN * spec.name.startswith(BUILTIN) + entry.name),
            version=version_of(target=entry.target, source=source, options=spec.options),
            target=entry.target,
            source=source,
            options=spec.options,
        )
        return entrant, self._inspect(entrant, name=entry.name)

    def _inspect(self, entrant: Entrant, *, name: str) -> Description:
        if entrant.source:
            self._venue.admit_dropped_bots(self.launcher)
        return inspect_bot(self.launcher, entrant, name=name, limits=self._limits, game=self._game)

    def enter(self, entry: BotEntry, spec: Spec) -> Entrant:
        entrant, description = self.describe(entry, spec)
        self.check(entrant, description)
        return entrant

    def check(self, entrant: Entrant, description: Description) -> None:
        """Raise UnfitBotError for its author's mistakes, and InputError for the user's."""
        games = self.launcher.registry.games
        if description.game is not None and description.game not in games:
            raise UnfitBotError(str(unknown("game", description.game, games)))
        if self._game and description.game not in (None, self._game.name):
            raise _OtherGameError(
                f"{entrant.name} plays {description.game}, not {self._game.name}."
            )
        if description.bad_option:
            # Only options that the user typed are the user's mistake.
            is_ours = entrant.options or entrant.target
            raise (InputError if is_ours else UnfitBotError)(description.bad_option[:300])

    def _current(self, spec: Spec) -> Entrant:
        installed = self._installed.get(spec.name.removeprefix(BUILTIN))
        if spec.name in self._dropped:
            try:
                return self.enter(self._only_dropped(spec.name), spec)
            except _OtherGameError:
                if installed is None:
                    raise
        if installed is not None:
            return self.enter(installed, spec)
        if ("/" in spec.name or spec.name.endswith(".py")) and Path(spec.name).exists():
            return self.enter(dropped_entry(Path(spec.name).absolute()), spec)
        raise unknown("bot", spec.name, [*self._dropped, *self._installed])

    def _stored(self, spec: Spec) -> Entrant:
        with Store(self._venue.db) as store:
            reader = Reader(store)
            known = [each.entrant for each in reader.versions() if each.entrant.version]
            known = [each for each in known if each.name == spec.name]
            found = [each for each in known if each.version.startswith(spec.version)]
            if len(found) != 1:
                names = [f"{each.name}@{each.version[:8]}" for each in known]
                raise unknown("stored version", f"{spec.name}@{spec.version}", names)
            entrant = found[0]
            if entrant.source:
                self.snapshots[entrant.source] = reader.snapshot(entrant.source)
        require_same_code(entrant)
        self.check(entrant, self._inspect(entrant, name=spec.name))
        return replace(entrant, name=spec.alias or f"{entrant.name}@{entrant.version[:8]}")

    def _only_dropped(self, name: str) -> BotEntry:
        first, *others = self._dropped[name]
        if others:
            paths = " and ".join(entry.path.name for entry in [first, *others] if entry.path)
            raise UnfitBotError(f"{paths} have the same name. Keep one")
        return first

    def _skip(self, name: str, error: UnfitBotError) -> None:
        if all(each.bot != name for each in self.skipped):
            self.skipped.append(Skipped(name, str(error).encode(errors="replace").decode()))


def told_apart(entrants: Sequence[Entrant]) -> list[Entrant]:
    """A bot that is entered again becomes `name#2`, `name#3` and so on."""
    seen: Counter[str] = Counter()
    renamed = []
    for entrant in entrants:
        name = entrant.name
        seen[name] += 1
        renamed.append(replace(entrant, name=f"{name}#{seen[name]}") if seen[name] > 1 else entrant)
    return renamed
