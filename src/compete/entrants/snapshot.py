"""A dropped bot's files, frozen as a zip archive and named by the hash of their contents."""

import hashlib
import io
import os
import re
import stat
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import NamedTuple

from compete.entrants.handins.sources import bot_classes, is_bot_py, read_source
from compete.platform.text.words import show_bytes
from compete.referee.launcher import LoadError
from compete.referee.sandbox.system import is_reserved

MOST_BYTES = 128 << 20
MOST_FILES = 2000
_LONGEST_PATH, _SAMPLE = 1000, 16 << 10
_DOCUMENT = re.compile(
    r"(?i)\.(pdf|docx?|odt|rtf|pages|pptx?|odp)$"
    r"|(^|/)(readme|licen[cs]e|report)(\.(md|txt|rst|tex|html))?$"
)
_GAME = re.compile(
    rb"""^[ \t]*+game[ \t]*+(?::[^=\n]{1,80})?=[ \t]*+["']([\w/-]{1,80})["']""", re.MULTILINE
)
_TOOLCHAIN_SETTINGS = (".cargo", ".mvn", ".babelrc", ".swcrc", ".bazelrc")
VENDORED = ".cargo-checksum.json"
"""A folder that has this file is kept whole and unchanged: cargo checks every file in it."""
_LAYOUT = b"2"
"""Written as a snapshot's zip comment. Snapshots from 0.2.0 and earlier have no comment."""


class Snapshot(NamedTuple):
    hash: str
    archive: bytes


def is_document(name: str) -> bool:
    """Tell whether a file is for people. It is left out, so editing it makes no new version."""
    return bool(_DOCUMENT.search(name))


def is_hidden(path: str) -> bool:
    """Tell whether a path has a part that starts with a dot, other than a toolchain's settings."""
    parts = path.split("/")
    if ".cargo" in parts and parts[-1] in ("credentials", "credentials.toml"):
        return True
    return any(part.startswith(".") and part not in _TOOLCHAIN_SETTINGS for part in parts)


def is_part_of_bot(path: Path) -> bool:
    """Tell whether something in a bot's folder goes into its snapshot."""
    name = f".cargo/{path.name}" if path.parent.name == ".cargo" else path.name
    if is_hidden(name) or name in ("__pycache__", "__MACOSX"):
        return False
    # A `report` with no ending may be a folder or a program.
    return (
        not is_document(path.name)
        or path.is_dir()
        or (not path.suffix and os.access(path, os.X_OK))
    )


def take_snapshot(path: Path, *, manifest: bytes = b"") -> Snapshot:
    """Freeze a bot's file or folder, which becomes the one entry at the top of the archive.

    A folder with no bot.toml gets `manifest` as one, if that is given.
    """
    try:
        files: dict[Path, Path | bytes] = {file: file for file in _files(path)}
    except OSError as error:
        raise LoadError(f"{error.filename} cannot be read: {error.strerror}") from None
    if manifest and "bot.toml" not in [file.name.lower() for file in files if file.parent == path]:
        files[path / "bot.toml"] = manifest
    return snapshot_of({at.relative_to(path.parent).as_posix(): each for at, each in files.items()})


def snapshot_of(
    files: Mapping[str, Path | bytes], *, compression: int = zipfile.ZIP_DEFLATED
) -> Snapshot:
    """Freeze files, or contents, under the names that they are to have in the archive."""
    digest, archive = hashlib.sha256(), io.BytesIO()
    try:
        with zipfile.ZipFile(archive, "w") as zipped:
            zipped.comment = _LAYOUT
            for relative, file in files.items():
                name = os.fsencode(relative).decode(errors="replace")
                if isinstance(file, bytes):
                    runs, data = False, file
                else:
                    runs = file.suffix != ".py" and bool(file.stat().st_mode & stat.S_IXUSR)
                    data = file.read_bytes()
                digest.update(f"{name}\0{runs}\0{len(data)}\0".encode())
                digest.update(data)
                entry = zipfile.ZipInfo(name)
                entry.external_attr = (stat.S_IFREG | (0o755 if runs else 0o644)) << 16
                method = compression if _shrinks(data) else zipfile.ZIP_STORED
                zipped.writestr(entry, data, method, compresslevel=1)
    except OSError as error:
        raise LoadError(f"{error.filename} cannot be read: {error.strerror}") from None
    if _played_another_class(archive.getvalue()):
        digest.update(_LAYOUT)  # Or it would share a version, and a rating, with that class.
    return Snapshot(digest.hexdigest(), archive.getvalue())


def _shrinks(data: bytes) -> bool:
    """Try a sample. Weights hardly shrink, and compressing them would slow every command."""
    sample = memoryview(data)[len(data) // 2 :][:_SAMPLE]
    return len(sample) < _SAMPLE or len(zlib.compress(sample, 1)) < 0.9 * _SAMPLE


def is_from_earlier_release(archive: bytes) -> bool:
    with zipfile.ZipFile(io.BytesIO(archive)) as zipped:
        return not zipped.comment


def check_same_class(archive: bytes) -> None:
    """Raise LoadError if another class of a stored snapshot would play now than played then."""
    if is_from_earlier_release(archive) and _played_another_class(archive):
        raise LoadError(
            "the release that stored it played its private class, and this one would play the "
            "public class that it imports. Enter its files again, with BOT = to say which plays"
        )


def _played_another_class(archive: bytes) -> bool:
    """Tell whether 0.2.0 would play a script's private class, and not the one that it imports."""
    with zipfile.ZipFile(io.BytesIO(archive)) as zipped:
        texts = {name: zipped.read(name) for name in zipped.namelist() if name.endswith(".py")}
        has_manifest = manifest_in(zipped)
    mains = [name for name in texts if has_manifest or (is_bot_py(name) and name.count("/") == 1)]
    if not any(re.search(rb"class +_", texts[name]) for name in mains):
        return False
    sources = {name: read_source(data[: 1 << 20].decode("latin-1")) for name, data in texts.items()}
    bots = bot_classes(sources)
    public = {name for name in bots if not name.startswith("_")}
    owns = (bots & sources[name].classes.keys() for name in mains)
    return any(own and public and not own & public for own in owns)


def manifest_in(zipped: zipfile.ZipFile) -> str:
    """Give the name of a snapshot's bot.toml, or nothing."""
    names = [name for name in zipped.namelist() if name.partition("/")[2].lower() == "bot.toml"]
    return names[-1] if names else ""


def unpack(archive: bytes, folder: Path) -> Path:
    """Write a snapshot into an empty folder, and give the path of the bot's file or folder."""
    with zipfile.ZipFile(io.BytesIO(archive)) as zipped:
        for entry in zipped.infolist():
            if any(map(is_reserved, entry.filename.split("/"))):
                raise LoadError(f"this system cannot have a file named {entry.filename}")
            os.chmod(zipped.extract(entry, folder), entry.external_attr >> 16 & 0o755)
    return next(folder.iterdir())


def games_named(source: bytes) -> set[str]:
    """Name the games that a script or a bot.toml seems to be for, in lower case."""
    # Without its zero bytes, UTF-16 can be searched like the other encodings.
    return {name.decode().lower() for name in _GAME.findall(source.replace(b"\0", b""))}


def named_game(archive: bytes) -> str:
    """Give the one game that a bot's source names, or nothing. It need not be able to load."""
    with zipfile.ZipFile(io.BytesIO(archive)) as files:
        sources = [name for name in files.namelist() if name.lower().endswith((".py", "bot.toml"))]
        names = {game for name in sources for game in games_named(files.read(name))}
    return names.pop() if len(names) == 1 else ""


def top_name(archive: bytes) -> str:
    """Give the name that the bot's file or folder had."""
    with zipfile.ZipFile(io.BytesIO(archive)) as zipped:
        return zipped.namelist()[0].partition("/")[0]


def _files(path: Path) -> list[Path]:
    files, size = [], 0
    for file in _walk(path) if path.is_dir() else [path]:
        status = file.stat()
        if not stat.S_ISREG(status.st_mode):
            raise LoadError(f"{file.name} is not an ordinary file")
        files.append(file)
        size += status.st_size
        if size > MOST_BYTES:
            raise LoadError(f"it is too large: the limit is {show_bytes(MOST_BYTES)}")
        if len(files) > MOST_FILES:
            raise LoadError(f"it has too many files: the limit is {MOST_FILES}")
    if not files:
        raise LoadError("its folder is empty")
    return sorted(files, key=lambda file: file.parts)  # Windows would ignore their case.


def _walk(folder: Path) -> Iterator[Path]:
    root, waiting, seen = folder.resolve(), [(folder, False)], 0
    while waiting:
        here, is_vendored = waiting.pop()
        is_vendored = is_vendored or (here != folder and (here / VENDORED).exists())
        for path in here.iterdir():
            if (seen := seen + 1) > 2 * MOST_FILES:
                raise LoadError(f"it has too many files and folders: the limit is {MOST_FILES}")
            if len(os.fsencode(name := path.relative_to(folder))) > _LONGEST_PATH:
                raise LoadError(f"the path {name!s:.60}... is longer than {_LONGEST_PATH} bytes")
            if not (is_vendored or is_part_of_bot(path)):
                continue
            # A link would bring a rival's source, or the database, into the sandbox.
            if path.is_symlink() and root not in Path(os.path.realpath(path)).parents:
                raise LoadError(f"{name} is a link that leaves its folder")
            if path.is_dir() and not path.is_symlink():
                waiting.append((path, is_vendored))
            else:
                yield path
