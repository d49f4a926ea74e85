"""Which bot a name or a path means. Nothing here runs a dropped bot's code."""

import os
import re
from collections.abc import Container, Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from compete.entrants.engines import find_engine
from compete.entrants.handins.handin import handin_stem, is_packed
from compete.entrants.runnable import dialect_of
from compete.platform.errors import InputError, unknown
from compete.platform.hooks import BotEntry, hookimpl
from compete.platform.records import split_version
from compete.platform.registry import Registry
from compete.platform.text.terminal import escaped
from compete.referee.launcher import LoadError

BUILTIN = "builtin/"
"""Before a name, it means the installed bot even where a dropped one has that name."""
MAIN_FILES = ("bot.py", "bot.toml", "makefile")
"""A folder with one of these is one bot's."""


class Spec(NamedTuple):
    name: str
    alias: str = ""
    version: str = ""
    options: Mapping[str, str] = {}

    def label(self, name: str) -> str:
        """Give the name that a bot plays under: its alias, or else its name with its options."""
        options = ",".join(f"{key}={value}" for key, value in sorted(self.options.items()))
        return self.alias or (f"{name}:{options}" if options else name)


def read_spec(text: str, *, names: Container[str] = ()) -> Spec:
    """Read `[alias=]name[:key=value,...]`, or `[alias=]name@version` for a stored bot.

    `names` are taken as they are, even with `=`, `:` or `@` in them.
    """
    text = normalize("NFC", escaped(text).replace("\n", "\\n"))
    if text in names:
        return Spec(text)
    head, colon, tail, *_ = *re.split(r"(:)(?![\\/])", text, maxsplit=1), "", ""  # Not C:\\ or C:/
    alias, equals, name = (part.strip() for part in head.rpartition("="))
    if not name or (equals and not alias):
        raise InputError(f"{text!r} is not a bot. Write [alias=]name[:key=value,...].")
    # A stored name may have options in it, so the version is looked for at the very end.
    stored, version = split_version(f"{name}{colon}{tail}")
    if version and name not in names:
        return Spec(stored, alias=alias, version=version)
    options = {}
    # A comma starts a new option only before `key=`, so that a value may be a list.
    for pair in re.split(r",(?=\s*\w[\w ()./-]*=)", tail) if colon else ():
        key, equals, value = (part.strip() for part in pair.partition("="))
        if not key or not equals:
            raise InputError(f"In {text!r}, {pair!r} is not an option. Write key=value.")
        if key in options:
            raise InputError(f"In {text!r}, the option {key} is given twice.")
        options[key] = value
    return Spec(name, alias=alias, options=options)


class Candidate(NamedTuple):
    """A bot that has been named, and not yet admitted."""

    spec: Spec
    entry: BotEntry | None
    """None for a version that is stored in the database."""


class Catalogue:
    """The installed bots and the dropped ones. It is also the plugin that lists the drop folder."""

    def __init__(self, registry: Registry, folder: Path | None) -> None:
        self.folder = folder
        self.strays: list[str] = []
        """Files in the folder that are no bots, but may have been handed in as one."""
        self.links: dict[str, Path] = {}
        """Where each link in the folder that has been followed leads."""
        self._registry = registry
        registry.register(self)

    @hookimpl
    def compete_bots(self) -> Iterator[BotEntry]:
        try:
            paths = sorted(self.folder.iterdir()) if self.folder else []
        except FileNotFoundError:
            return
        except OSError as error:
            raise InputError(f"Cannot read bots from {self.folder}: {error.strerror}.") from None
        for path in paths:
            if path.name.startswith((".", "__")):
                continue
            if self._may_be_bot(path):
                yield dropped_entry(path)
            elif not path.name.lower().startswith(("readme", "license")):
                self.strays.append(path.name)

    @cached_property
    def _by_name(self) -> dict[str, list[BotEntry]]:
        found: dict[str, list[BotEntry]] = {}
        for entry in filter(lambda entry: entry.path, self._registry.bots):
            found.setdefault(entry.name, []).append(entry)
        return found

    @cached_property
    def dropped(self) -> dict[str, BotEntry]:
        return {name: entries[-1] for name, entries in self._by_name.items()}

    def namesakes(self, entry: BotEntry) -> list[Path]:
        """List the files that a bot's name could mean, such as `ada` and `ada.py`.

        A bot that was given by its path has none.
        """
        entries = self._by_name.get(entry.name, [])
        is_listed = any(each is entry for each in entries)
        return [each.path for each in entries if is_listed and each.path]

    def on_offer(self, game: str) -> dict[str, BotEntry]:
        """List every dropped bot and the game's installed ones, by the name that enters each."""
        installed = self._registry.installed_bots(game).items()
        return self.dropped | {BUILTIN * (name in self.dropped) + name: e for name, e in installed}

    def find(self, text: str, *, game: str | None) -> list[Candidate]:
        """List what a spec may mean, in order: a dropped bot, an installed one or a path."""
        spec = read_spec(text, names=self.dropped)
        if spec.version:
            return [Candidate(spec, None)]
        installed = self._registry.installed_bots(game) if game else {}
        entries = [self.dropped.get(spec.name), installed.get(spec.name.removeprefix(BUILTIN))]
        if found := [Candidate(spec, entry) for entry in entries if entry]:
            return found
        is_path = "/" in spec.name or os.sep in spec.name or spec.name.endswith(".py")
        if is_path and os.path.exists(path := os.path.expanduser(spec.name)):
            return [Candidate(spec, dropped_entry(Path(path).absolute()))]
        if engine := find_engine(spec.name, self._registry.dialects):
            return [Candidate(spec, dropped_entry(engine))]
        if os.path.isabs(spec.name) or spec.name.startswith((".", "~")):
            raise InputError(f"There is no file or folder {spec.name}.")
        raise unknown("bot", spec.name, [*self.dropped, *installed])

    def find_file(self, text: str) -> Candidate:
        """Find the bot that an author means by a path, or else by a dropped bot's name."""
        spec = Spec(text) if os.path.exists(text) else read_spec(text, names=self.dropped)
        if os.path.exists(spec.name):
            path = self._whole_bot(Path(os.path.abspath(spec.name)))
        elif (entry := self.dropped.get(spec.name)) and entry.path:
            path = entry.path.absolute()
        else:
            raise InputError(
                f"There is no file or folder {spec.name}, and no such bot in {self.folder}."
            )
        if self.is_drop_folder(path):
            raise InputError(
                f"{spec.name} holds all the bots. Name one, or list them: compete bots"
            )
        if not (self._may_be_bot(path) or os.access(path, os.X_OK)):
            raise InputError(
                f"{spec.name} is not a bot. "
                "Name a .py file, a zip, or a folder with a bot.py or a bot.toml."
            )
        return Candidate(spec, dropped_entry(path))

    def check_link(self, path: Path, *, db: Path | None) -> None:
        """Refuse a link in the drop folder, unless it leads to a bot outside. Raises LoadError."""
        if not (self.folder and path.is_symlink() and self.is_drop_folder(path.parent)):
            return
        target, folder = Path(os.path.realpath(path)), self.folder.resolve()
        if target.is_relative_to(folder):
            raise LoadError(f"{path.name} is a link to something else in {self.folder}")
        holds = (each.resolve().is_relative_to(target) for each in (folder, db) if each)
        if any(holds) or not self._is_bot(target):
            raise LoadError(f"{path.name} is a link, and not to a bot's own file or folder")
        self.links[path.name] = target

    def _is_bot(self, path: Path) -> bool:
        if not os.path.isdir(path):
            return os.path.isfile(path) and self._may_be_bot(path)
        files = filter(os.path.isfile, path.glob("*"))
        return any(file.name.lower() in MAIN_FILES or self._is_program(file) for file in files)

    def _is_program(self, path: Path) -> bool:
        return dialect_of(path, self._registry.dialects) is not None

    def _whole_bot(self, path: Path) -> Path:
        """Give `ada` for `ada/bot.py`, unless that folder holds the user's other files too."""
        folder, name = path.parent, path.name.lower()
        is_shared = self.is_drop_folder(folder) or Path.cwd().is_relative_to(folder)
        return folder if name == "bot.toml" or (name == "bot.py" and not is_shared) else path

    def is_drop_folder(self, path: Path) -> bool:
        return self.folder is not None and path.resolve() == self.folder.resolve()

    def _may_be_bot(self, path: Path) -> bool:
        is_python = path.suffix.lower() == ".py"
        return os.path.isdir(path) or is_python or is_packed(path) or self._is_program(path)


def dropped_entry(path: Path) -> BotEntry:
    """Name the bot at a path after its file or its folder."""
    is_script = path.suffix.lower() == ".py" and not os.path.isdir(path)
    # macOS stores accents decomposed, and keyboards type them composed.
    name = normalize("NFC", handin_stem(path.name) if is_script or is_packed(path) else path.name)
    return BotEntry(name=escaped(name).replace("\n", "\\n"), path=path)
