"""The site's folder: writing only what changed, and touching no file that is not ours."""

import os
import re
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

import msgspec
from filelock import FileLock

from compete.platform.errors import CompeteError, InputError

# Each file says in its first line that it is ours. A list kept elsewhere could be lost, or
# outlive a file that someone has since replaced.
_MARKS = {
    ".html": b"<!-- Written by compete, which replaces this file. -->\n",
    ".css": b"/* Written by compete, which replaces this file. */\n",
    ".js": b"/* Written by compete, which replaces this file. */\n",
}
_SUBFOLDERS = ("bots", "replays", "static")
_OUR_NAMES = re.compile(
    r"(pool-\d+|matches-\d+|replays/\d+|(game|bots/\d+)-(\w+|[\w-]+-[0-9a-f]{10}))\.html"
    r"|static/\w+\.(css|js)"
)
_INDEX = ".compete-site.json"
_DRAFT = ".compete-draft"
_LOCK = ".compete-lock"


class _Part(msgspec.Struct):
    stamp: str
    files: list[str]


class SiteFolder:
    """One refresh of a site. Pages come in parts, each stamped with what it was made from."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._wanted: set[str] = set()
        self._parts: dict[str, _Part] = {}
        self._known: dict[str, _Part] = {}
        self._index = b""
        with suppress(FileNotFoundError, msgspec.DecodeError):
            self._index = (path / _INDEX).read_bytes()
            self._known = msgspec.json.decode(self._index, type=dict[str, _Part])

    def keep(self, part: str, stamp: str) -> bool:
        """Keep a part, if it was written with this stamp and is all still there."""
        known = self._known.get(part)
        if not known or known.stamp != stamp or not all(map(self._is_ours, known.files)):
            return False
        # A part may hold smaller ones, each named for its file.
        self._parts |= {name: self._known[name] for name in known.files if name in self._known}
        self._parts[part] = known
        self._wanted.update(known.files)
        return True

    def remember(self, part: str, stamp: str, files: list[str]) -> None:
        self._parts[part] = _Part(stamp, files)

    def refuse_foreign(self, name: str) -> None:
        """Raise if someone else's file stands where one of ours must go."""
        if os.path.lexists(self.path / name) and not self._is_ours(name):
            raise InputError(
                f"{self.path / name} was not written by compete, so the site cannot go there. "
                "Move it, or choose another folder with --out."
            )

    def read(self, name: str) -> bytes:
        """Read a page of ours. Empty if there is none."""
        return (self.path / name).read_bytes() if self._is_ours(name) else b""

    def write(self, name: str, text: str) -> None:
        path = self.path / name
        self._put(name, _MARKS[path.suffix] + text.encode(errors="backslashreplace"))

    def copy(self, source: str, name: str) -> None:
        self._put(name, (self.path / source).read_bytes())

    def finish(self) -> None:
        """Remove the pages of ours that are no longer wanted, and list what is here."""
        for folder in ("", *_SUBFOLDERS):
            for path in (self.path / folder).glob("*"):
                name = path.relative_to(self.path).as_posix()
                if name not in self._wanted and self._was_written(name):
                    path.unlink()
        index = msgspec.json.encode(self._parts, order="sorted")
        if index != self._index:
            self._replace(self.path / _INDEX, index)

    def _put(self, name: str, content: bytes) -> None:
        path = self.path / name
        self._wanted.add(name)
        with suppress(OSError):
            if path.read_bytes() == content:
                return
        self.refuse_foreign(name)
        if self._index:  # If this refresh were cut short, the old stamps would be wrong.
            (self.path / _INDEX).unlink(missing_ok=True)
            self._index = b""
        path.parent.mkdir(exist_ok=True)
        self._replace(path, content)

    def _replace(self, path: Path, content: bytes) -> None:
        """All at once, so that a reader never meets half a page."""
        draft = self.path / _DRAFT
        draft.write_bytes(content)
        try:
            draft.replace(path)
        except PermissionError:  # Windows cannot replace a file that another program has open.
            path.write_bytes(content)
            draft.unlink()

    def _was_written(self, name: str) -> bool:
        """Whether we wrote this file. A copy that someone renamed has our mark, but is theirs."""
        return bool(_OUR_NAMES.fullmatch(name)) and self._is_ours(name)

    def _is_ours(self, name: str) -> bool:
        path = self.path / name
        try:
            with path.open("rb") as file:
                mark = _MARKS[path.suffix]
                return file.read(len(mark)) == mark
        except (OSError, KeyError):
            return False


@contextmanager
def refreshing(path: Path) -> Iterator[SiteFolder]:
    """The folder, locked: a second refresh waits, and then reads the newer results."""
    try:
        path.mkdir(parents=True, exist_ok=True)
        (path / _LOCK).open("ab").close()
    except OSError as error:
        reason = "it is a file" if isinstance(error, FileExistsError) else error.strerror
        raise InputError(f"Cannot write the site to {path}: {reason}.") from None
    try:
        with ExitStack() as stack:
            with suppress(OSError, NotImplementedError):  # Some network drives have no locks.
                stack.enter_context(FileLock(path / _LOCK))
            folder = SiteFolder(path)
            yield folder
            folder.finish()
    except OSError as error:
        with suppress(OSError):
            (path / _DRAFT).unlink()
        raise CompeteError(f"Cannot write the site to {path}: {error.strerror}.") from None
