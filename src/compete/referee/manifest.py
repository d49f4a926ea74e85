"""How to start a dropped bot: as a Python file, or as a program that speaks a dialect."""

import re
import tomllib
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from compete.platform.dialect import Dialect
from compete.platform.errors import InputError, unknown
from compete.platform.textfiles import decode_text, read_text
from compete.platform.values import decode
from compete.referee.executables import command_for, has_shebang, resolve_command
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
_IMPORT = re.compile(r"\b(?:import|from)[ \t]+([\w., \t]{1,200})")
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

    def settings_with(self, options: Mapping[str, str]) -> dict[str, Any]:
        """Its `[info]` table under a spec's options, which stay text only where the table's is."""
        settings = {**self.settings, **options}
        for key, text in options.items():
            with suppress(ValueError, RecursionError):
                value = decode(text)
                if isinstance(value, int | float) and not isinstance(self.settings.get(key), str):
                    settings[key] = value
        return settings


def read_manifest(path: Path, dialects: Mapping[str, type[Dialect]]) -> Script | Program:
    """What the bot's file or folder is. None of its code is run."""
    if path.is_file():
        if path.suffix.lower() == ".py" and not (_dialect_of(path, dialects) and has_shebang(path)):
            return Script(path=path, is_package=False, libraries=_libraries([path]))
        if program := _bare_program([path], dialects):
            return program
        raise UnfitBotError("it is not a Python file. Put it in a folder with a bot.toml")
    files = {file.name.lower(): file for file in sorted(path.iterdir()) if file.is_file()}
    if "bot.toml" in files:
        try:
            return _read_toml(files["bot.toml"], dialects)
        except (ValueError, RecursionError) as error:
            raise UnfitBotError(f"bot.toml: {error}".removesuffix(".")) from None
    if "bot.py" in files:
        libraries = _libraries([file for file in path.rglob("*.py") if file.is_file()])
        return Script(path=files["bot.py"], is_package=True, libraries=libraries)
    if program := _bare_program([*files.values()], dialects):
        return program
    raise UnfitBotError(f"its folder has no bot.py and no bot.toml{_near_miss(path)}")


def _near_miss(folder: Path) -> str:
    """What its author probably meant, as a sentence to add."""
    files = sorted((file for file in folder.rglob("*") if file.is_file()), key=_depth_then_name)
    for file in files:
        if file.name.lower() in ("bot.py", "bot.toml"):
            return f". Move {file.relative_to(folder.parent)} up, with the files beside it"
    top = [file.name for file in files if file.parent == folder]
    for name in top:
        if name.lower() in ("bot.py.txt", "bot.toml.txt", "bot.py.py"):  # Windows hides endings.
            return f". Rename {name} to {name.rpartition('.')[0]}"
    if scripts := [name for name in top if name.lower().endswith(".py")]:
        return f". Rename {scripts[0] if len(scripts) == 1 else 'the file with the Bot'} to bot.py"
    return ""


def _depth_then_name(file: Path) -> tuple[int, Path]:
    return len(file.parts), file


def _dialect_of(file: Path, dialects: Mapping[str, type[Dialect]]) -> type[Dialect] | None:
    known = (
        each for each in dialects.values() if each.executables and file.match(each.executables)
    )
    return next(known, None)


def _bare_program(files: Sequence[Path], dialects: Mapping[str, type[Dialect]]) -> Program | None:
    """The one file whose name says what it speaks."""
    named = {file: dialect for file in files if (dialect := _dialect_of(file, dialects))}
    # An engine's settings and weights are often named after it.
    chosen = [file for file in named if file.stat().st_mode & 0o100] or [*named]
    if not chosen:
        return None
    if len(chosen) > 1:
        names = " and ".join(file.name for file in chosen[:3])
        raise UnfitBotError(f"it could start with {names}. Name the command in a bot.toml")
    dialect = named[chosen[0]]
    return Program(command=command_for(chosen[0]), dialect=dialect, game=dialect.game)


def _libraries(files: Sequence[Path]) -> tuple[str, ...]:
    named = {
        word
        for file in files
        for words in _IMPORT.findall(decode_text(file.read_bytes()))
        for word in re.findall(r"\w+", words)
    }
    return tuple(sorted({module for name in named for module in _WARMED.get(name, ())}))


def _read_toml(file: Path, dialects: Mapping[str, type[Dialect]]) -> Program:
    table = tomllib.loads(read_text(file))
    for key in table:
        if key not in _KEYS:
            raise unknown("key", key, _KEYS)
    command, protocol = table.get("command"), table.get("protocol", "jsonl")
    game, settings = table.get("game"), table.get("info", {})
    if not isinstance(settings, dict) or not all(map(_is_setting, settings.values())):
        raise InputError("[info] must be a table of numbers and text, after every other key")
    if misplaced := sorted(settings.keys() & {"command", "game", "protocol"}):
        raise InputError(f"{misplaced[0]} must come before the line [info]")
    if not (isinstance(command, list) and command and all(map(_is_word, command))):
        raise InputError('command must be a list of words, such as ["node", "bot.js"]')
    if not (isinstance(protocol, str) and isinstance(game, str | None)):
        raise InputError("game and protocol must be names in quotes")
    if (protocol := protocol.strip().lower()) not in dialects:
        raise unknown("protocol", protocol, dialects)
    dialect, game = dialects[protocol], game and game.strip()
    if game and dialect.game and game != dialect.game:
        raise InputError(f"the protocol {protocol} plays only {dialect.game!r}, not {game!r}")
    return Program(
        command=resolve_command(command, folder=file.parent),
        dialect=dialect,
        game=game or dialect.game,
        settings=settings,
    )


def _is_word(word: object) -> bool:
    return isinstance(word, str) and "\0" not in word


def _is_setting(value: object) -> bool:
    return abs(value) < 2**64 if isinstance(value, int) else isinstance(value, float | str)
