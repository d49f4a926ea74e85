"""A game that is a file or a folder: freezing its files, and running them once they are trusted."""

import io
import os
import re
import shutil
import signal
import sys
import tempfile
import threading
import zipfile
from atexit import register
from collections.abc import Iterable, Iterator
from contextlib import redirect_stdout, suppress
from dataclasses import dataclass, field
from functools import cache, cached_property
from hashlib import sha256
from pathlib import Path
from typing import Any

from compete.platform import trust
from compete.platform.binaries import ARCHIVE_ENDING, PROGRAM_STARTS, zipped
from compete.platform.errors import InputError
from compete.platform.game import Game
from compete.platform.game_modules import MAIN, PREFIX, describe_error, folder_of, import_rules
from compete.platform.hooks import hookimpl
from compete.platform.imports import read_imports
from compete.platform.text.files import decode_text, read_bytes
from compete.platform.text.words import as_typed, show_bytes

MOST_BYTES, MOST_FILES = 32 << 20, 2000
_OF_A_CONTEST = ("compete.toml", "compete.db", "bots")
_LEFT_OUT = re.compile(
    r"(?is)\..*|__pycache__|__MACOSX|#.*#|.*(~|\.bak|\.orig)"
    r"|.*\.students\.json|.*compete.*\.(toml|db)\b.*"
)
"""Hidden files, editors' backups, and copies of a contest's files, which hold its secrets."""
_IS_A_DATABASE = re.compile(rb"(?s)SQLite format 3\0.{52}cmpt")
"""One of ours, under any name: the header has its application id."""
_HOLDS_A_SECRET = re.compile(rb"(?m)^[ \t]*(join[_-]key[ \t]*=|\[contest\]|\[marks\])")
"""A contest's settings, under any name."""
_STARTS_A_BOT = re.compile(r"(?i)(.+/)bot\.(toml|py)")
_OTHER_BOT_ENDING = re.compile(r"(?i)\.(ipynb|exe|jar)$")
_KINDS_OF_SCRIPT = [
    ("bot", re.compile(r"(?m)^class +\w+\([^)]*Bot\b|^BOT *=")),
    ("game", re.compile(r"(?m)^class +\w+\([^)]*\bGame\b")),
    ("bot", re.compile(r"(?m)\bdef +choose\b|^def +agent\b")),
]
"""The first that fits decides. So rules may have a method `choose` of their own."""

_known: dict[str, "FrozenRules"] = {}
"""All that this process has met, by hash. Being here is no leave to run."""
_loading = threading.RLock()


class UntrustedError(InputError):
    """Rules have arrived that the user has not agreed to run."""


class FrozenRules:
    """One version of a game's files, as a zip archive. It is a plugin that offers that game."""

    def __init__(self, archive: bytes, *, origin: Path) -> None:
        self.archive, self.hash, self.origin = archive, sha256(archive).hexdigest(), origin
        self.is_accepted = False
        """Whether this process may run them, whatever the user's list says."""

    @staticmethod
    def of(archive: bytes, *, origin: Path = Path(), accept: bool = False) -> "FrozenRules":
        """Make them known to this process, under the hash that they really have."""
        new = FrozenRules(archive, origin=origin)
        rules = _known.setdefault(new.hash, new)
        rules.is_accepted |= accept
        return rules

    def __reduce__(self) -> tuple[Any, ...]:
        return _unpickled, (self.archive, self.is_accepted)

    @property
    def files(self) -> dict[str, bytes]:
        """By path: a lone file under its own name, or `game.py` and all that goes with it."""
        with zipfile.ZipFile(io.BytesIO(self.archive)) as opened:
            return {name: opened.read(name) for name in opened.namelist()}

    @cached_property
    def folder(self) -> Path:
        """Where they are unpacked. Nothing is run."""
        folder = _temporary_folder() / f"{PREFIX}{self.hash[:24]}"
        with zipfile.ZipFile(io.BytesIO(self.archive)) as opened:
            opened.extractall(folder)
        return folder

    def load(self) -> type[Game]:
        """Run the rules, and give their class. Raises InputError if they fail or lack trust."""
        if not (self.is_accepted or trust.has_rules(self.hash)):
            raise _untrusted(self.origin, folder=self.origin.parent)
        self.is_accepted = True
        with _loading:
            return self._game

    @cached_property
    def _game(self) -> type[Game]:
        return game_in(self.folder)

    @hookimpl
    def compete_games(self) -> list[type[Game]]:
        return [self.load()]


def _unpickled(archive: bytes, is_accepted: bool) -> FrozenRules:
    return FrozenRules.of(archive, accept=is_accepted)


def known_rules(hash: str) -> FrozenRules | None:
    """Find rules that this process has frozen, read from a database or been sent."""
    return _known.get(hash)


def rules_of(kind: type[Game]) -> FrozenRules | None:
    """Find the frozen files that a game came from. An installed game has none."""
    digits = os.path.basename(folder_of(kind)).removeprefix(PREFIX)
    return next((_known[hash] for hash in [*_known] if digits and hash.startswith(digits)), None)


def game_in(folder: Path) -> type[Game]:
    """Run unpacked rules, and give the one game that they hold."""
    try:
        with redirect_stdout(sys.stderr):  # What they print must not spoil --json.
            module = import_rules(folder)
    except (Exception, SystemExit) as error:
        raise InputError(f"The rules do not load: {describe_error(error)}.") from None
    classes = {each for each in vars(module).values() if isinstance(each, type)}
    games = {each for each in classes if issubclass(each, Game) and folder_of(each) == str(folder)}
    games -= {base for each in games for base in each.__mro__[1:] if not hasattr(base, "name")}
    file = os.path.basename(module.__file__ or MAIN)
    if len(games) != 1:
        found = " and ".join(sorted(each.__name__ for each in games)) or "none"
        raise InputError(f"{file} must hold one subclass of compete.Game, and has {found}.")
    [game] = games
    name = getattr(game, "name", None)
    if not (
        isinstance(name, str) and re.fullmatch(r"\w[\w-]{0,39}", name) and name == name.lower()
    ):
        raise InputError(
            f'{game.__name__} in {file} needs a name such as name = "tron", '
            "of up to 40 small letters, digits, - and _."
        )
    if type(game.version) is not int or game.version < 1:
        raise InputError(f"The version in {file} must be a whole number from 1.")
    if missing := sorted(game.__abstractmethods__):
        raise InputError(f"{game.__name__} in {file} has no method {missing[0]}.")
    return game


@dataclass(eq=False)
class GameFile:
    """The path that a user or a compete.toml gives as the game. It is read once, when needed."""

    path: Path
    is_typed: bool = False
    """Whether the user gave it, on the command line or in a call."""
    named_by: Path | None = None
    """The compete.toml that gives it."""
    bots: Path = Path("bots")
    private: set[Path] = field(default_factory=set)
    """The contest's other files, which are never part of the rules."""
    _is_trusted: bool = False

    def __str__(self) -> str:
        return self.path.as_posix() + "/" * (self.path.suffix.lower() != ".py")

    def __eq__(self, other: object) -> bool:
        return isinstance(other, GameFile) and self.path.resolve() == other.path.resolve()

    def __hash__(self) -> int:
        return hash(self.path.resolve())

    @cached_property
    def frozen(self) -> FrozenRules:
        """Its files as they were when this was first read. Nothing is run."""
        if self.path.resolve().is_relative_to(self.bots.resolve()):
            raise InputError(
                f"{self} is among the bots, where a hand-in could replace it. Move it."
            )
        if self.path.suffix.lower() == ".py":
            files = {f"{self.path.stem}.py": read_bytes(self.path, limit=MOST_BYTES)}
        else:
            files = _read_folder(self.path, private={self.bots, *self.private})
        return FrozenRules.of(zipped(files, compression=zipfile.ZIP_STORED), origin=self.path)

    def load(self) -> type[Game]:
        """Run the rules, and give their class. Raises InputError if they fail or lack trust."""
        rules = self.frozen
        if not (self._is_trusted or self.was_trusted()):
            folder = (self.named_by or self.path).parent
            raise _untrusted(self.path, folder=folder, is_edit=trust.has_rules_from(self.path))
        self._is_trusted = rules.is_accepted = True
        return rules.load()

    @cached_property
    def problem(self) -> str:
        """Why its rules cannot be run, if they cannot."""
        try:
            self.load()
        except InputError as error:
            return str(error)
        return ""

    @property
    def name(self) -> str:
        """The game's name, or nothing if there is a `problem`."""
        return "" if self.problem else self.load().name

    def remember(self) -> None:
        """Trust these files and, while the compete.toml that names them stays, edits to them."""
        trust.add_rules([self.frozen.hash, *self._edits()], origin=self.path)

    def was_trusted(self) -> bool:
        """Tell whether the user has agreed to these files, and keep that up to date."""
        is_known = trust.has_rules(self.frozen.hash)
        is_own = self.is_typed or any(map(trust.has_rules, self._edits()))
        if is_own or (is_known and trust.has_rules_from(self.path)):
            with suppress(OSError):  # With a read-only home, the user has to type it again.
                self.remember()
        return is_own or is_known

    def _edits(self) -> list[str]:
        """Name this path together with that very compete.toml. A copy put in its place differs."""
        if self.named_by is None:
            return []
        status = self.named_by.stat()
        identity = self.path.resolve(), status.st_ino, status.st_ctime_ns, status.st_mtime_ns
        return [sha256(ascii(identity).encode() + self.named_by.read_bytes()).hexdigest()]


def _untrusted(origin: Path, *, folder: Path, is_edit: bool = False) -> UntrustedError:
    where = "" if folder.resolve() == Path.cwd() else f" {as_typed(folder)}"
    return UntrustedError(
        f"The rules in {origin} are code, and would run outside the sandbox. "
        f"{'They and compete.toml have both changed since you trusted them. ' * is_edit}"
        f"If you trust whoever wrote them, run: compete trust{where}",
        public="The rules of this game are not trusted here. See: compete trust",
    )


def _read_folder(folder: Path, *, private: set[Path]) -> dict[str, bytes]:
    """Read a game's folder. Of one that is a contest's too, read only what the rules name."""
    if not (folder / MAIN).is_file():
        raise InputError(
            f"There is no {folder / MAIN}. A game is a .py file, or a folder with one."
        )
    root = folder.resolve()
    private = {each.resolve() for each in private} | {root / name for name in _OF_A_CONTEST}
    is_shared = Path.cwd() == root or any(root.glob("*.db"))
    is_shared |= any(
        each.is_relative_to(root) and (each.exists() or each.name not in _OF_A_CONTEST)
        for each in private
    )
    files: dict[str, bytes] = {}
    left = {each.name for each in root.iterdir()} - {MAIN}
    waiting, size = [MAIN], 0
    while waiting:
        for file in _walk(root / waiting.pop(), root=root, private=private):
            data = read_bytes(file, limit=MOST_BYTES)
            if _IS_A_DATABASE.match(data) or (
                file.suffix != ".py" and _HOLDS_A_SECRET.search(data)
            ):
                continue
            files[file.relative_to(root).as_posix()] = data
            if (size := size + len(data)) > MOST_BYTES or len(files) > MOST_FILES:
                limit = f"{show_bytes(MOST_BYTES)} in {MOST_FILES} files"
                raise InputError(f"The game's folder {folder} is too large: the limit is {limit}.")
            if file.suffix == ".py":
                named = _named_in(data, map(root.joinpath, left)) if is_shared else left
                waiting, left = [*waiting, *named], left - named
    return _without_bots(files)


def kind_of_script(source: str) -> str:
    """Tell a "bot" from a "game" by its text alone. Give "" for any other script."""
    return next((kind for kind, sign in _KINDS_OF_SCRIPT if sign.search(source)), "")


def _without_bots(files: dict[str, bytes]) -> dict[str, bytes]:
    """Leave out the staff's bots, which entries could read, unless the rules import them."""
    helpers = (name for name in files if name.endswith(".py") and name != MAIN)
    bots = {name for name in helpers if kind_of_script(decode_text(files[name])) == "bot"}
    bots |= {found[1] for found in map(_STARTS_A_BOT.fullmatch, files) if found}
    while True:
        kept = {name: data for name, data in files.items() if not name.startswith((*bots,))}
        scripts = b"\n".join(data for name, data in kept.items() if name.endswith(".py"))
        imports = read_imports(scripts.decode(errors="replace"))
        imported = {word for each in imports for word in each.words}
        if not (named := {each for each in bots if Path(each).stem in imported}):
            break
        bots -= named
    return {
        name: data
        for name, data in kept.items()
        if not _may_hold_a_bot(name, data) or any(_quotes(scripts, e) for e in name.split("/"))
    }


def _may_hold_a_bot(name: str, data: bytes) -> bool:
    """Tell an archive, a notebook or a program. Rules that need one name it, or its folder."""
    is_program = data.startswith((*PROGRAM_STARTS, b"#!")) and not name.endswith(".py")
    return is_program or bool(ARCHIVE_ENDING.search(name) or _OTHER_BOT_ENDING.search(name))


def _quotes(source: bytes, name: str) -> bool:
    return bool(re.search(rb"""["']%s["'/]""" % re.escape(os.fsencode(name)), source))


def _named_in(source: bytes, paths: Iterable[Path]) -> set[str]:
    """Name the files and folders that a script imports, or has the name of in quotes."""
    modules = {each.words[0] for each in read_imports(source.decode(errors="replace"))}
    return {
        path.name
        for path in paths
        if _quotes(source, path.name)
        or (path.stem in modules and (path.suffix == ".py" or path.is_dir()))
    }


def _walk(path: Path, *, root: Path, private: set[Path]) -> Iterator[Path]:
    real = path.resolve()
    if _LEFT_OUT.fullmatch(path.name):
        return
    if any(real.is_relative_to(each) for each in private if not root.is_relative_to(each)):
        return
    if path.is_symlink() and (path.is_dir() or not real.is_relative_to(root)):
        raise InputError(f"{path} is a link. Put a copy in the game's folder.")
    if path.is_dir() and not any(os.path.exists(path / name) for name in _OF_A_CONTEST):
        for each in path.iterdir():
            yield from _walk(each, root=root, private=private)
    elif path.is_file():
        yield path


@cache
def _temporary_folder() -> Path:
    register(remove_unpacked)
    if signal.getsignal(signal.SIGTERM) is signal.SIG_DFL:
        with suppress(ValueError):  # Only the main thread may.
            signal.signal(signal.SIGTERM, _terminate)
    return Path(tempfile.mkdtemp(prefix="compete-rules-")).resolve()


def remove_unpacked() -> None:
    """Remove all that this process has unpacked, as it ends."""
    if _temporary_folder.cache_info().currsize:
        shutil.rmtree(_temporary_folder(), ignore_errors=True)


def _terminate(number: int, _: object) -> None:
    remove_unpacked()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
