"""A dropped bot's files, frozen as a zip archive and named by the hash of their contents."""

import hashlib
import io
import os
import stat
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from compete.platform.limits import show_bytes
from compete.referee.launcher import LoadError

MOST_BYTES = 128 << 20
MOST_FILES = 2000


class Snapshot(NamedTuple):
    hash: str
    archive: bytes


def is_document(name: str) -> bool:
    return name.lower().endswith((".pdf", ".docx"))


def take_snapshot(path: Path, *, manifest: bytes = b"") -> Snapshot:
    """The archive holds one entry at its top: the bot's file, or its folder.

    A folder with no bot.toml gets `manifest` as one, if that is given.
    """
    digest, archive = hashlib.sha256(), io.BytesIO()
    try:
        files = _files(path)
        with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as zipped:
            tops = [file.name.lower() for file in files if file.parent == path]
            added = [path / "bot.toml"] if manifest and "bot.toml" not in tops else []
            for file in [*files, *added]:
                name = os.fsencode(file.relative_to(path.parent)).decode(errors="replace")
                runs = (
                    file.suffix != ".py"
                    and file not in added
                    and file.stat().st_mode & stat.S_IXUSR
                )
                data = manifest if file in added else file.read_bytes()
                digest.update(f"{name}\0{bool(runs)}\0{len(data)}\0".encode() + data)
                entry = zipfile.ZipInfo(name)
                entry.external_attr = (stat.S_IFREG | (0o755 if runs else 0o644)) << 16
                zipped.writestr(entry, data, zipfile.ZIP_DEFLATED, compresslevel=1)
    except OSError as error:
        raise LoadError(f"{error.filename} cannot be read: {error.strerror}") from None
    return Snapshot(digest.hexdigest(), archive.getvalue())


def unpack(archive: bytes, folder: Path) -> Path:
    """Write a snapshot into an empty folder, and give the path of the bot's file or folder."""
    with zipfile.ZipFile(io.BytesIO(archive)) as zipped:
        for entry in zipped.infolist():
            os.chmod(zipped.extract(entry, folder), entry.external_attr >> 16 & 0o755)
    return next(folder.iterdir())


def top_name(archive: bytes) -> str:
    """What the bot's file or folder was called."""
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
    return sorted(files)


def _walk(folder: Path) -> Iterator[Path]:
    root, waiting = folder.resolve(), [folder]
    while waiting:
        for path in waiting.pop().iterdir():
            if path.name.startswith(".") or path.name in ("__pycache__", "__MACOSX"):
                continue
            # A link would bring a rival's source, or the database, into the sandbox.
            if path.is_symlink() and root not in Path(os.path.realpath(path)).parents:
                raise LoadError(f"{path.relative_to(folder)} is a link that leaves its folder")
            if path.is_dir() and not path.is_symlink():
                waiting.append(path)
            else:
                yield path
