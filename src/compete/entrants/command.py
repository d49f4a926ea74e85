"""Turning the command of a bot that is a program into one that this machine can run."""

import os
import shutil
import sys
from collections.abc import Sequence
from pathlib import Path

from compete.referee.launcher import LoadError
from compete.referee.sandbox import system

_BUILT_FOR = {b"MZ": "Windows", b"\x7fELF": "Linux", b"\xcf\xfa\xed\xfe": "macOS"}
_LONGEST_SHEBANG = 256


def resolve_command(command: Sequence[str], *, folder: Path) -> list[str]:
    """The command, starting with a program in the bot's folder or else one on the PATH."""
    program, *arguments = command
    own = Path(os.path.normpath(folder / program))
    for file in (own, Path(f"{own}{system.PROGRAM_SUFFIX}")):
        if folder in file.parents and os.path.isfile(file):
            return [*command_for(file), *arguments]
    if installed := _installed(program):
        return [installed, *arguments]
    hint = ""
    if " " in program.strip():
        hint = '. Give each word apart, as in ["node", "bot.js"]'
    elif os.path.isabs(program):
        hint = ". Copy the program into the folder"
    raise LoadError(f"its command {program!r} is neither in the bot's folder nor on the PATH{hint}")


def command_for(file: Path) -> list[str]:
    """How to run one of a bot's own files."""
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


def has_shebang(file: Path) -> bool:
    return _first_line(file).startswith(b"#!")


def _first_line(file: Path) -> bytes:
    with file.open("rb") as opened:
        return opened.readline(_LONGEST_SHEBANG).removeprefix(b"\xef\xbb\xbf").replace(b"\0", b"")


def _interpreter(shebang: bytes, *, script: str) -> list[str]:
    """Found here, not by the kernel: the sandbox must know of it, and has a PATH of its own."""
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
