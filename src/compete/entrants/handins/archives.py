"""Reading a stranger's zip and tar archives and folders, at a bounded cost.

Nothing is ever extracted by name. An archive is read as a list of members, whose paths are only
text until `Member.check` has passed them.
"""

import bz2
import gzip
import lzma
import os
import re
import stat
import tarfile
import time
import zipfile
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from tempfile import SpooledTemporaryFile
from typing import IO
from unicodedata import normalize

from compete.entrants.snapshot import MOST_BYTES
from compete.platform.binaries import ARCHIVE_ENDING
from compete.platform.text.words import show_bytes
from compete.referee.launcher import LoadError

MOST_UNPACKED = 4 * MOST_BYTES
"""Bytes read from one hand-in. It is more than a bot may hold, as much of it may be left out."""
MOST_ENTRIES = 100_000
"""Names in one hand-in, counting those that are left out, such as a virtual environment's."""
TOO_SLOW_TO_LIST = "its archive's list of files is too large"

_COMPRESSED: dict[bytes, Callable[..., IO[bytes]]] = {
    b"\x1f\x8b": gzip.open,  # type: ignore[dict-item]
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_UNSUPPORTED = {b"Rar!": "RAR", b"7z\xbc\xaf": "7-Zip", b"\x28\xb5\x2f\xfd": "Zstandard"}
_ENCRYPTED, _UTF8_NAME = 0x1, 0x800
_LARGEST_ZIP_INDEX, _LARGEST_TAR_HEADER, _LISTING_SECONDS = 24 << 20, 16 << 10, 10
_LONGEST_NAME, _LONGEST_PATH, _DEEPEST = 255, 1000, 40
_CHUNK = 1 << 20


@dataclass(frozen=True, kw_only=True)
class Member:
    """One file of an archive or a folder."""

    path: str
    """With `/` between its parts. It may lead anywhere."""
    size: int
    read: Callable[[], Iterator[bytes]]
    """Gives its contents piece by piece."""
    runs: bool = False
    problem: str = ""
    """Why it cannot be unpacked, such as "is a link"."""
    is_vendored: bool = False
    """Whether it belongs to a library that came with the bot, and must be kept as it is."""

    @property
    def name(self) -> str:
        return self.path.rpartition("/")[2]

    @property
    def folder(self) -> str:
        """Empty, or ending in `/`."""
        return self.path.removesuffix(self.name)

    @property
    def is_archive(self) -> bool:
        return bool(ARCHIVE_ENDING.search(self.name))

    def at(self, path: str) -> "Member":
        return replace(self, path=path)

    def check(self) -> None:
        """Raise LoadError unless it is an ordinary file that stays inside its folder."""
        parts = self.path.split("/")
        if self.leaves_folder:
            raise LoadError(f"it has a path that leads outside its folder: {self.path:.100}")
        if self.problem:
            raise LoadError(f"{self.path:.100} {self.problem}")
        longest = max(len(part.encode()) for part in parts)
        if longest > _LONGEST_NAME or len(self.path) > _LONGEST_PATH or len(parts) > _DEEPEST:
            raise LoadError(f"it has a path that is too long: {self.path:.100}")

    @property
    def leaves_folder(self) -> bool:
        return bool(re.search(r"^[A-Za-z]:/|(^|/)(\.\.)?(/|$)", self.path))


def in_memory(path: str, data: bytes) -> Member:
    return Member(path=path, size=len(data), read=lambda: iter([data]))


class ArchiveReader(ExitStack):
    """Lists and reads members within one budget. They can be read until it is closed."""

    def __init__(self, *, most_bytes: int = MOST_UNPACKED, most_entries: int = MOST_ENTRIES):
        super().__init__()
        self._most_bytes, self._most_entries = most_bytes, most_entries
        self._bytes = self._entries = 0

    def members(self, path: Path) -> list[Member]:
        """List a folder's files, or the one file at `path`. Links inside it are not followed."""
        try:
            if not path.is_dir():
                return [_on_disk(path.resolve(), name=path.name)]
            found, waiting = [], [path]
            while waiting:
                for each in waiting.pop().iterdir():
                    self._spend(entries=1)
                    if each.is_dir() and not each.is_symlink():
                        waiting.append(each)
                    else:
                        found.append(_on_disk(each, name=each.relative_to(path).as_posix()))
        except OSError as error:
            raise LoadError(f"{error.filename} cannot be read: {error.strerror}") from None
        return sorted(found, key=lambda member: member.path)

    def chunks(self, member: Member) -> Iterator[bytes]:
        self._spend(size=member.size)
        with _damage_reported(member.name):
            yield from member.read()

    def data(self, member: Member) -> bytes:
        return b"".join(self.chunks(member))

    def open(self, archive: Member) -> list[Member]:
        """List an archive's members. Its contents tell its kind, since students rename files."""
        file = self._copy(self.chunks(archive))
        start = file.read(8)
        for mark, kind in _UNSUPPORTED.items():
            if start.startswith(mark):
                raise LoadError(f"{archive.name} is a {kind} archive. Hand in a zip instead")
        for mark, decompress in _COMPRESSED.items():
            if start.startswith(mark):
                file.seek(0)
                file = self._copy(self._decompressed(decompress(file), name=archive.name))
        members = []
        with _damage_reported(archive.name):
            for member in _zip_members(file) if start.startswith(b"PK") else _tar_members(file):
                self._spend(entries=1)
                if member is not None:
                    members.append(member)
        return members

    def _decompressed(self, stream: IO[bytes], *, name: str) -> Iterator[bytes]:
        with _damage_reported(name):
            while chunk := stream.read(_CHUNK):
                self._spend(size=len(chunk))
                yield chunk

    def _copy(self, chunks: Iterator[bytes]) -> "_ArchiveFile":
        file = self.enter_context(_ArchiveFile(max_size=8 * _CHUNK))
        for chunk in chunks:
            file.write(chunk)
        file.seek(0)
        return file

    def _spend(self, *, size: int = 0, entries: int = 0) -> None:
        self._bytes, self._entries = self._bytes + size, self._entries + entries
        if self._bytes > self._most_bytes:
            limit = show_bytes(self._most_bytes)
            raise LoadError(f"it is too large when unpacked: the limit is {limit}")
        if self._entries > self._most_entries:
            raise LoadError(f"it lists more than {self._most_entries:,} files")


class _ArchiveFile(SpooledTemporaryFile[bytes]):
    """A copy of an archive that bounds what a parser may spend on listing it.

    `zipfile` and `tarfile` read an index or a header whole, at whatever size it claims.
    """

    _largest = _deadline = 0.0

    @contextmanager
    def listing(self, *, largest: int) -> Iterator[None]:
        self.seek(0)
        self._largest, self._deadline = largest, time.thread_time() + _LISTING_SECONDS
        yield
        self._largest = 0

    def read(self, size: int = -1) -> bytes:
        if self._largest and (size > self._largest or time.thread_time() > self._deadline):
            raise LoadError(TOO_SLOW_TO_LIST)
        return super().read(size)


@contextmanager
def _damage_reported(name: str) -> Iterator[None]:
    try:
        yield
    except LoadError:
        raise
    except PermissionError as error:
        raise LoadError(f"{name} cannot be read: {error.strerror}") from None
    except Exception:  # The parsers raise a dozen kinds of error on bad bytes.
        raise LoadError(f"{name} is damaged or cut short. Hand it in again") from None


def _on_disk(path: Path, *, name: str) -> Member:
    status = path.lstat()
    return Member(
        path=_path(name),
        size=status.st_size,
        read=partial(_pieces, lambda: path.open("rb")),
        runs=bool(status.st_mode & stat.S_IXUSR),
        problem=_problem(status.st_mode),
    )


def _zip_members(file: _ArchiveFile) -> Iterator[Member | None]:
    """Give a member for each file, and None for each folder."""
    with file.listing(largest=_LARGEST_ZIP_INDEX):
        archive = zipfile.ZipFile(file)
    for entry in archive.infolist():
        name, mode = entry.filename, entry.external_attr >> 16
        if not entry.flag_bits & _UTF8_NAME:
            with suppress(UnicodeError):  # macOS writes UTF-8 without saying so.
                name = name.encode("cp437").decode()
        problem = _problem(mode) if stat.S_IFMT(mode) else ""
        if entry.flag_bits & _ENCRYPTED:
            problem = "is encrypted. Hand in a zip with no password"
        elif entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            # `zipfile` puts no bound on what the other methods expand to.
            problem = "is compressed in an unusual way. Zip it again with the default method"
        member = Member(
            path=_path(name),
            size=entry.file_size,
            read=partial(_pieces, partial(archive.open, entry)),
            runs=bool(mode & stat.S_IXUSR),
            problem=problem,
        )
        yield None if name.endswith(("/", "\\")) else member


def _tar_members(file: _ArchiveFile) -> Iterator[Member | None]:
    with file.listing(largest=_LARGEST_TAR_HEADER):
        archive = tarfile.TarFile(fileobj=file, encoding="utf-8")
        for entry in archive:
            kind = stat.S_IFLNK if entry.issym() or entry.islnk() else 0
            is_plain = entry.isfile() and not entry.issparse() and entry.size >= 0
            member = Member(
                path=_path(entry.name),
                size=entry.size,
                read=partial(_pieces, partial(archive.extractfile, entry)),
                runs=bool(entry.mode & stat.S_IXUSR),
                problem=_problem(stat.S_IFREG if is_plain else kind),
            )
            yield None if entry.isdir() else member


def _pieces(open_: Callable[[], IO[bytes] | None]) -> Iterator[bytes]:
    stream = open_()
    assert stream is not None
    with stream:
        yield from iter(partial(stream.read, _CHUNK), b"")


def _problem(mode: int) -> str:
    if stat.S_ISLNK(mode):
        return "is a link. Hand in the file itself"
    return "" if stat.S_ISREG(mode) else "is not an ordinary file"


def _path(name: str) -> str:
    """Spell a path in one way, whichever system wrote it."""
    text = normalize("NFC", os.fsencode(name).decode(errors="replace"))
    first, *others = re.sub(r"[\0-\x1f]", "_", text).replace("\\", "/").split("/")
    return "/".join(part for part in [first, *filter(None, others)] if part != ".")
