"""An engine that is a lone executable with no bot.toml: its protocol, and which files it takes."""

import os
import shutil
import zipfile
from collections.abc import Mapping
from pathlib import Path

from compete.entrants.handins.handin import is_packed
from compete.entrants.runnable import dialect_of
from compete.entrants.snapshot import Snapshot, snapshot_of
from compete.platform.dialect import Dialect
from compete.platform.errors import InputError
from compete.platform.text.words import show_bytes
from compete.referee.launcher import LoadError
from compete.settings.manifest import Manifest

LARGEST_ENGINE = 900 << 20
"""With its networks. SQLite holds no larger value."""


def find_engine(name: str, dialects: Mapping[str, type[Dialect]]) -> Path | None:
    """Find an engine in the working folder, on the PATH, or where Debian puts them."""
    folders = os.pathsep.join([os.curdir, *os.get_exec_path(), "/usr/games"])
    found = shutil.which(name, path=folders)
    return Path(found).absolute() if found and dialect_of(Path(found), dialects) else None


def engine_dialect(
    path: Path, dialects: Mapping[str, type[Dialect]], *, game: str | None
) -> type[Dialect] | None:
    """Give the protocol that a file shows signs of, or else the game's usual one, if it has one."""
    if not path.is_file() or is_packed(path):
        return None
    if dialect := dialect_of(path, dialects):
        return dialect if dialect.signature else None
    usual = (each for each in dialects.values() if each.signature and each.game == game)
    return None if path.suffix.lower() == ".py" else next(usual, None)


def snapshot_engine(
    path: Path,
    dialect: type[Dialect],
    options: Mapping[str, str],
    *,
    confined: bool,
    is_among_rivals: bool,
) -> tuple[Snapshot, dict[str, str]]:
    """Freeze an engine as a folder with a bot.toml, and give its options as they read in there.

    It takes the files that its options name, and the data files beside it that it names itself.
    In the drop folder such a file may be a rival's, so naming one raises LoadError.
    """
    program = path.resolve()
    for key, text in options.items():
        _refuse_hidden_folders(key, text, confined=confined)
    named = {key: _named_file(key, text, program, dialect) for key, text in options.items()}
    files = {path.name: program}
    for file in filter(None, named.values()):
        if not files.setdefault(file.name, file).samefile(file):
            raise InputError(f"Two files of {path.name} are both called {file.name}. Rename one.")
    try:
        for file in _data_files(program, dialect):
            if is_among_rivals and file.name not in files:
                raise LoadError(
                    f"it names {file.name}, which may be another bot's. "
                    "If that is its own, put the two in a folder"
                )
            files.setdefault(file.name, file)
        if sum(file.stat().st_size for file in files.values()) > LARGEST_ENGINE:
            raise LoadError(f"it is too large: the limit is {show_bytes(LARGEST_ENGINE)}")
    except OSError as error:
        raise LoadError(f"{error.filename} cannot be read: {error.strerror}") from None
    command = [f"./{path.name}", *dialect.arguments_for(program)]
    manifest = Manifest(command=command, protocol=dialect.name, public_notes=True).as_toml()
    contents: dict[str, Path | bytes] = {**files, "bot.toml": manifest}
    # Networks hardly shrink, and trying takes seconds at each run.
    snapshot = snapshot_of(
        {f"{path.name}/{name}": contents[name] for name in sorted(contents)},
        compression=zipfile.ZIP_STORED,
    )
    return snapshot, {**options, **{key: file.name for key, file in named.items() if file}}


def _refuse_hidden_folders(key: str, text: str, *, confined: bool) -> None:
    """Refuse tables that the engine could not read. It would play on without them, in silence."""
    for folder in text.split(os.pathsep) if "/" in text else ():
        is_readable = os.path.realpath(folder).startswith("/usr/") or not confined
        if os.path.isdir(folder) and not (os.path.isabs(folder) and is_readable):
            raise InputError(
                f"{key} names the folder {folder}, which the engine cannot see. "
                "Give its whole path, and either move it under /usr or pass --unconfined."
            )


def _named_file(key: str, text: str, program: Path, dialect: type[Dialect]) -> Path | None:
    """Find the file that an option names: from the working folder, or else beside the engine."""
    if "." not in text and "/" not in text:
        return None
    for file in (Path(os.path.expanduser(text)), program.parent / text):
        if os.path.isfile(file):
            return file
    # An engine that misses its network may play on with another, and say nothing.
    if text.lower().endswith(dialect.data_files):
        raise InputError(f"{key} names {text}, which is neither here nor beside {program.name}.")
    return None


def _data_files(program: Path, dialect: type[Dialect]) -> list[Path]:
    """List the files beside a program whose names it contains. An archive is never one."""
    beside = [
        file
        for file in sorted(program.parent.iterdir())
        if file.resolve().name.lower().endswith(dialect.data_files)
        and file.is_file()
        and not is_packed(file.resolve())
    ]
    code = program.read_bytes() if beside else b""
    return [file for file in beside if os.fsencode(file.name) in code]
