"""How to start a bot: as Python code, or as a program that speaks a dialect."""

import inspect
import os
import shutil
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from importlib.util import find_spec
from mmap import ACCESS_READ, mmap
from pathlib import Path

from compete.entrants.handins.sources import FUNCTION_BOT, files_with_bots, read_source
from compete.platform.dialect import Dialect
from compete.platform.errors import InputError, unknown
from compete.platform.game import Game
from compete.platform.hooks import BotEntry
from compete.platform.imports import read_imports
from compete.platform.registry import Registry, target_of
from compete.platform.text.toml import read_toml
from compete.referee.in_bot import wire
from compete.referee.launcher import LoadError, Runnable
from compete.referee.protocols.program import Program
from compete.referee.sandbox import system
from compete.settings.manifest import Manifest, check_manifest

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
_BUILT_FOR = {b"MZ": "Windows", b"\x7fELF": "Linux", b"\xcf\xfa\xed\xfe": "macOS"}
_LONGEST_SHEBANG = 256
_MOST_SEARCHED, _LARGEST_MANIFEST = 4 << 20, 64 << 10


def read_manifest(file: Path) -> Manifest:
    try:
        return check_manifest(read_toml(file, limit=_LARGEST_MANIFEST))
    except InputError as error:
        raise LoadError(f"bot.toml: {error}".removesuffix(".")) from None


def read_bot(path: Path, registry: Registry) -> Runnable:
    """Work out how to start the bot at a path, without running it. Raises LoadError."""
    found = _find_start(path, registry.dialects)
    if isinstance(found, Program):
        return Runnable(code=found, path=path)
    adapters = [target_of(game) for game in registry.games.values() if _adapts(game)]
    above = [str(folder) for folder in found.parents[1:] if folder.is_relative_to(path)]
    code = wire.Code(script=str(found), is_package=path.is_dir(), above=above, adapters=adapters)
    scripts = [file for file in path.rglob("*.py") if file.is_file()] if path.is_dir() else [path]
    imports = _imports(scripts)
    libraries = tuple(sorted({module for name in imports for module in _WARMED.get(name, ())}))
    return Runnable(code=code, path=path, libraries=libraries, prepare=_prepared(imports, registry))


def read_installed(entry: BotEntry) -> Runnable:
    """Work out how to start an installed bot. Raises InputError if its extra is missing."""
    entry.require_extra()
    return Runnable(code=wire.Code(target=entry.target), prepare=(entry.target.partition(":")[0],))


def _adapts(game: type[Game]) -> bool:
    return inspect.getattr_static(game, "adapt") is not inspect.getattr_static(Game, "adapt")


def _find_start(path: Path, dialects: Mapping[str, type[Dialect]]) -> Path | Program:
    """Find the Python script to load, or the program to run."""
    if path.is_file():
        is_program = dialect_of(path, dialects) and _first_line(path).startswith(b"#!")
        if path.suffix.lower() == ".py" and not is_program:
            return path
        if program := _bare_program([path], dialects):
            return program
        raise LoadError("it is not a Python file. Put it in a folder with a bot.toml")
    files = {file.name.lower(): file for file in sorted(path.iterdir()) if file.is_file()}
    if "bot.toml" in files:
        try:
            return _start_in(files["bot.toml"], dialects)
        except InputError as error:
            raise LoadError(f"bot.toml: {error}".removesuffix(".")) from None
    if "bot.py" in files:
        return files["bot.py"]
    if program := _bare_program([*files.values()], dialects):
        return program
    if "main.py" in files and _is_for_kaggle([*files.values()]):
        return files["main.py"]
    raise LoadError(f"its folder has no bot.py and no bot.toml{_near_miss(path)}")


def _is_for_kaggle(files: Sequence[Path]) -> bool:
    """Tell whether these files have an agent and no `Bot`. Kaggle starts those at main.py."""
    text = _start_of([file for file in files if file.suffix == ".py"])
    return bool(FUNCTION_BOT.search(text)) and not files_with_bots({"": read_source(text)})


def _near_miss(folder: Path) -> str:
    """Say what the author of a folder with no bot probably meant, as a sentence to add."""
    files = sorted(filter(Path.is_file, folder.rglob("*")), key=lambda f: (len(f.parts), f))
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


def dialect_of(file: Path, dialects: Mapping[str, type[Dialect]]) -> type[Dialect] | None:
    """Tell a program's dialect from its name, as in `pbrain-*`, or else from a word in it."""
    for each in dialects.values():
        if each.executables and file.match(each.executables):
            return each
    with suppress(OSError, ValueError):  # It cannot be read, or is empty.
        if not (file.is_file() and file.stat().st_mode & 0o100 and _may_be_engine(file)):
            return None
        with file.open("rb") as opened, mmap(opened.fileno(), 0, access=ACCESS_READ) as code:
            signed = (each for each in dialects.values() if each.signature)
            return next((each for each in signed if code.find(each.signature) >= 0), None)
    return None


def _may_be_engine(file: Path) -> bool:
    """Rule out sources, documents and Python bots. On some disks every file has its run bit."""
    start = _first_line(file)
    return start.startswith(tuple(_BUILT_FOR)) or (
        start.startswith(b"#!") and "compete" not in _imports([file])
    )


def _bare_program(files: Sequence[Path], dialects: Mapping[str, type[Dialect]]) -> Program | None:
    """Find the one program whose name or contents show its protocol."""
    named = {file: dialect for file in files if (dialect := dialect_of(file, dialects))}
    # An engine's settings and weights are often named after it.
    chosen = [file for file in named if file.stat().st_mode & 0o100] or [*named]
    if not chosen:
        return None
    if len(chosen) > 1:
        names = " and ".join(file.name for file in chosen[:3])
        raise LoadError(f"it could start with {names}. Name the command in a bot.toml")
    dialect = named[chosen[0]]
    command = [*_command_for(chosen[0]), *dialect.arguments_for(chosen[0])]
    return Program(command=command, dialect=dialect, game=dialect.game)


def _start_of(files: Sequence[Path]) -> str:
    """Read as much of these files as is worth searching."""
    source = bytearray()
    for file in files:
        with file.open("rb") as opened:
            source += opened.read(max(0, _MOST_SEARCHED - len(source))) + b"\n"
    # Without its zero bytes, UTF-16 can be searched like the other encodings.
    return source.replace(b"\0", b"").decode(errors="ignore")


def _imports(files: Sequence[Path]) -> set[str]:
    """Give the words of these files' imports. A module that is missed only loads later."""
    return {word for each in read_imports(_start_of(files)) for word in each.words}


def _prepared(imports: set[str], registry: Registry) -> tuple[str, ...]:
    """Name the modules of the installed bots that a bot imports, and that need a slow library.

    numba cannot use its cache in the sandbox, so these would compile on the clock of each match.
    """
    modules = {
        module
        for entry in registry.bots
        if entry.extra
        and imports.issuperset((module := entry.target.partition(":")[0]).split("."))
        and find_spec(entry.extra[1])
    }
    return tuple(sorted(modules))


def _start_in(file: Path, dialects: Mapping[str, type[Dialect]]) -> Path | Program:
    manifest = read_manifest(file)
    if manifest.script:
        script = Path(os.path.normpath(file.parent / manifest.script))
        if file.parent not in script.parents or not os.path.isfile(script):
            raise InputError(f"its script {manifest.script!r:.100} is not in the bot's folder")
        return script
    if (protocol := manifest.protocol.strip().lower()) not in dialects:
        raise unknown("protocol", protocol, dialects)
    dialect, game = dialects[protocol], manifest.game.strip()
    if game and dialect.game and game.lower() != dialect.game.lower():
        raise InputError(f"the protocol {protocol} plays only {dialect.game!r}, not {game!r}")
    return Program(
        command=_resolve_command(manifest.command, folder=file.parent),
        dialect=dialect,
        game=game or dialect.game,
        settings=manifest.info,
        # An engine's notes are scores and moves. Other protocols carry the bot's own text.
        public_notes=manifest.public_notes and bool(dialect.signature),
    )


def _resolve_command(command: Sequence[str], *, folder: Path) -> list[str]:
    """Find a command's program in the bot's folder, or else on the PATH."""
    program, *arguments = command
    own = Path(os.path.normpath(folder / program))
    for file in (own, Path(f"{own}{system.PROGRAM_SUFFIX}")):
        if folder in file.parents and os.path.isfile(file):
            return [*_command_for(file), *arguments]
    if installed := _installed(program):
        return [installed, *arguments]
    hint = ""
    if " " in program.strip():
        hint = '. Give each word apart, as in ["node", "bot.js"]'
    elif os.path.isabs(program):
        hint = ". Copy the program into the folder"
    raise LoadError(f"its command {program!r} is neither in the bot's folder nor on the PATH{hint}")


def _command_for(file: Path) -> list[str]:
    """Give the command that runs one of a bot's own files."""
    start = _first_line(file)
    if start.startswith(b"PK"):
        raise LoadError(f"{file.name} is an archive. Unpack it")
    for mark, name in _BUILT_FOR.items():
        if start.startswith(mark) and name != system.NAME:
            raise LoadError(f"{file.name} is a {name} program. It needs a build for {system.NAME}")
    is_script = start.startswith(b"#!")
    # A snapshot does not keep the run bit of a Python file.
    if not (file.stat().st_mode & 0o100 or (is_script and file.suffix == ".py")):
        hint = (
            'Name its interpreter too, as in ["python3", "bot.py"]'
            if file.suffix == ".py"
            else f"Run: chmod +x {file.name}"
        )
        raise LoadError(f"{file.name} is not executable. {hint}")
    return [*_interpreter(start, script=file.name), str(file)] if is_script else [str(file)]


def _first_line(file: Path) -> bytes:
    with file.open("rb") as opened:
        return opened.readline(_LONGEST_SHEBANG).removeprefix(b"\xef\xbb\xbf").replace(b"\0", b"")


def _interpreter(shebang: bytes, *, script: str) -> list[str]:
    """Find a script's interpreter now, since the sandbox must be told to let it be read."""
    words = os.fsdecode(shebang[2:]).split()
    if words and os.path.basename(words[0]) == "env":
        words = words[2:] if words[1:2] == ["-S"] else words[1:]
    program, *arguments = words or [""]
    if installed := _installed(program):
        return [installed, *arguments]
    raise LoadError(f"{script} needs the interpreter {program!r}, which is not on the PATH")


def _installed(program: str) -> str | None:
    # Never any file that it cares to name: the sandbox lets a bot read its own program.
    name = os.path.basename(program)
    if program in ("python", "python3"):
        return sys.executable  # The PATH's may be a version manager's script, which cannot run.
    ours = os.path.dirname(sys.executable) if name.startswith("python") else ""
    folders = [*os.get_exec_path(), *os.defpath.split(os.pathsep), ours]
    found = [shutil.which(name, path=folder) for folder in folders if os.path.isabs(folder)]
    found = [path for path in found if path and os.path.isabs(path)]  # Windows looks in . too.
    return next((path for path in found if path and program in (name, path)), None)
