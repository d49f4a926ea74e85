"""How to start a dropped bot: as a Python file, or as a program that speaks a dialect."""

import os
import re
import shutil
import tomllib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from compete.platform.dialect import Dialect
from compete.platform.errors import InputError, unknown
from compete.platform.textfiles import read_text
from compete.referee.snapshot import UnfitBotError

# Libraries that are slow to import, and what to load in the template of a bot that names one.
# Only these: a template is not confined while it imports.
_WARMED = {
    "numpy": ("numpy", "numpy.random"),
    "numba": ("numpy.random", "numba"),
    "pandas": ("numpy.random", "pandas"),
    "scipy": ("numpy.random", "scipy"),
    "sklearn": ("numpy.random", "sklearn"),
    "torch": ("numpy.random", "torch", "torch._dynamo"),
    "xgboost": ("numpy.random", "xgboost"),
}
_IMPORT = re.compile(rb"\b(?:import|from)[ \t]+([\w., \t]{1,200})")
_KEYS = ("command", "game", "protocol", "info")


@dataclass(frozen=True, kw_only=True)
class Script:
    path: Path
    is_package: bool
    libraries: tuple[str, ...]


@dataclass(frozen=True, kw_only=True)
class Program:
    command: Sequence[str]
    """Its first word is an absolute path."""
    dialect: type[Dialect]
    game: str | None
    settings: Mapping[str, Any] = field(default_factory=dict)


def read_manifest(path: Path, dialects: Mapping[str, type[Dialect]]) -> Script | Program:
    """What the bot's file or folder is. None of its code is run."""
    if path.is_file() and path.suffix.lower() == ".py":
        return Script(path=path, is_package=False, libraries=_libraries([path]))
    files = {file.name.lower(): file for file in path.iterdir()} if path.is_dir() else {}
    if "bot.toml" in files:
        try:
            return _read_toml(files["bot.toml"], dialects)
        except (InputError, tomllib.TOMLDecodeError, RecursionError) as error:
            raise UnfitBotError(f"bot.toml: {error}".removesuffix(".")) from None
    if "bot.py" in files:
        libraries = _libraries([file for file in path.rglob("*.py") if file.is_file()])
        return Script(path=files["bot.py"], is_package=True, libraries=libraries)
    programs = [
        Program(command=[_runnable(file)], dialect=dialect, game=dialect.game)
        for dialect in dialects.values()
        for file in files.values() or [path]
        if dialect.executables and file.match(dialect.executables) and file.is_file()
    ]
    if len(programs) != 1:
        raise UnfitBotError("its folder has no bot.py and no bot.toml")
    return programs[0]


def _libraries(files: Sequence[Path]) -> tuple[str, ...]:
    named = {
        word.decode()
        for file in files
        for words in _IMPORT.findall(file.read_bytes())
        for word in re.findall(rb"\w+", words)
    }
    return tuple(sorted({module for name in named for module in _WARMED.get(name, ())}))


def _read_toml(file: Path, dialects: Mapping[str, type[Dialect]]) -> Program:
    table = tomllib.loads(read_text(file))
    for key in table:
        if key not in _KEYS:
            raise unknown("key", key, _KEYS)
    command, protocol = table.get("command"), str(table.get("protocol", "jsonl")).strip().lower()
    game, settings = table.get("game"), table.get("info", {})
    if not (isinstance(command, list) and command and all(map(_is_word, command))):
        raise InputError('command must be a list of words, such as ["node", "bot.js"]')
    if protocol not in dialects:
        raise unknown("protocol", protocol, dialects)
    if not isinstance(game, str | None):
        raise InputError(f"game must be a game's name in quotes, not {game!r}")
    dialect = dialects[protocol]
    if game and dialect.game and game != dialect.game:
        raise InputError(f"the protocol {protocol} plays only {dialect.game}, not {game}")
    if not isinstance(settings, dict) or not all(map(_is_setting, settings.values())):
        raise InputError("[info] must be a table of numbers and text")
    return Program(
        command=[_find(command[0], file.parent), *command[1:]],
        dialect=dialect,
        game=game or dialect.game,
        settings=settings,
    )


def _is_word(word: object) -> bool:
    return isinstance(word, str) and "\0" not in word


def _is_setting(value: object) -> bool:
    return isinstance(value, int | float | str)


def _find(program: str, folder: Path) -> str:
    """A program in the bot's folder, or else one on the PATH."""
    own = Path(os.path.normpath(folder / program))
    if folder in own.parents and os.path.isfile(own):
        return _runnable(own)
    # Never any file that it cares to name: the sandbox lets a bot read its own program.
    found = shutil.which(os.path.basename(program))
    if found and ("/" not in program or os.path.realpath(program) == os.path.realpath(found)):
        return os.path.abspath(found)
    raise InputError(f"the command {program!r} is neither in the bot's folder nor on the PATH")


def _runnable(file: Path) -> str:
    if not os.access(file, os.X_OK):
        raise UnfitBotError(f"{file.name} is not executable. Run: chmod +x {file.name}")
    return str(file)
