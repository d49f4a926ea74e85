"""The files of a hand-in, with its archives opened, its notebooks converted and no clutter."""

import re
from collections.abc import Iterable, Sequence
from dataclasses import replace
from fnmatch import fnmatch

from compete.entrants.handins.archives import ArchiveReader, Member, in_memory
from compete.entrants.handins.notebooks import convert_notebook
from compete.entrants.handins.sources import Source, files_with_bots, is_bot_py, read_source
from compete.entrants.snapshot import MOST_FILES, VENDORED, is_document, is_hidden
from compete.platform.text.files import decode_text
from compete.platform.text.words import listed, show_bytes
from compete.referee.launcher import LoadError

_LARGEST_SOURCE, _MOST_SOURCE = 1 << 20, 16 << 20
_CLUTTER = re.compile(
    r"(?i)(^|/)(__MACOSX|__pycache__|site-packages|CMakeFiles|cmake-build-[^/]*"
    r"|Thumbs\.db|desktop\.ini|[^/]*\.egg-info|[^/]*\.dSYM|[^/]*~|[^/]*:Zone\.Identifier)(/|$)"
)
# A folder that holds one of these is a virtual environment or a build's cache.
_MARKER = re.compile(r"(?<![^/])(pyvenv\.cfg|conda-meta/.*|CACHEDIR\.TAG|(bin|Scripts)/activate)$")
# Some students work inside a copy of this project, which is full of bots that are not theirs.
_OWN_COPY = re.compile(r"(?<![^/])(src/)?compete/platform/bot\.py$")
_OWN_FOLDERS = ("src/compete/", "tests/", "examples/", "benchmarks/", "tools/", "docs/")
_ADDED_ENDING = re.compile(r"(?i)(\.ipynb|\.zip)\.(txt|json)$")


class Contents:
    """The files of a hand-in, by path, as its archives are opened."""

    def __init__(self, reader: ArchiveReader) -> None:
        self._reader = reader
        self.files: dict[str, Member] = {}
        self.origins: dict[str, str] = {}
        """For a file that came out of an archive, the outermost one."""
        self.documents: list[str] = []
        self.vendored: dict[str, Member] = {}
        self.notes: list[str] = []
        self._source_size = 0
        self.sources: dict[str, Source] = {}

    def add(self, members: Iterable[Member], *, origin: str = "") -> None:
        for member in without_clutter(list(members)):
            member.check()
            if member.is_vendored:
                self.vendored[member.path] = member
                continue
            if is_document(member.name) or member.name.lower().endswith((".html", ".htm")):
                self.documents.append(member.name)
            if not is_document(member.name):
                # A browser saves bot.ipynb as bot.ipynb.json.
                self._put(member.at(_ADDED_ENDING.sub(r"\1", member.path)), origin=origin)
        if len(self.files) > 10 * MOST_FILES:
            raise LoadError(f"it has too many files: the limit is {MOST_FILES}")

    def _put(self, member: Member, *, origin: str) -> None:
        self.files[member.path], self.origins[member.path] = member, origin
        if member.name.lower().endswith((".py", ".pyw")):
            self.sources[member.path] = read_source(self.text(member))

    def text(self, member: Member) -> str:
        """Read the start of a file, which is enough to tell what it is."""
        self._source_size += min(member.size, _LARGEST_SOURCE)
        if self._source_size > _MOST_SOURCE:
            raise LoadError(f"it has more than {show_bytes(_MOST_SOURCE)} of source code")
        return decode_text(next(self._reader.chunks(member), b"")[:_LARGEST_SOURCE])

    def same(self, first: Member, second: Member) -> bool:
        return first.size == second.size and self._reader.data(first) == self._reader.data(second)

    def archives(self) -> list[Member]:
        # An archive that the code names is its data.
        named = {name for source in self.sources.values() for name in source.files}
        return [m for m in self.files.values() if m.is_archive and m.name not in named]

    def open_archives(self) -> bool:
        archives = self.archives()
        for archive in archives:
            del self.files[archive.path]
            members = without_clutter(self._reader.open(archive))
            for member in members:
                member.check()
            folder = archive.folder
            clashes = ((self.files.get(folder + each.path), each) for each in members)
            if any(old and not self.same(old, new) for old, new in clashes):
                folder = f"{archive.path}/"
            moved = [member.at(folder + member.path) for member in members]
            self.add(moved, origin=self.origins[archive.path] or archive.path)
        return bool(archives)

    def convert(self, notebook: Member) -> None:
        """Replace a notebook with the Python files that it stands for."""
        del self.files[notebook.path]
        try:
            files, notes = convert_notebook(self._reader.data(notebook), name=notebook.name)
        except LoadError as error:
            if not any(map(is_bot_py, files_with_bots(self.sources))):
                raise
            self.notes.append(f"{notebook.path} is left out: {error}")
            return
        self.notes += notes
        for name, text in files.items():
            member = in_memory(notebook.folder + name, text.encode(errors="replace"))
            if (saved := self.files.get(member.path)) is None:
                self.add([member], origin=self.origins[notebook.path])
            elif not _is_within(text, self.text(saved)):  # One was edited after it was exported.
                source = read_source(text)
                is_bot = source.has_function_bot or files_with_bots({name: source})
                if is_bot and not is_bot_py(name):
                    raise LoadError(say_several([saved.path, notebook.path], can_rename=True))
                self.notes.append(
                    f"{saved.path} is used, and not its other text in {notebook.path}"
                )

    def is_copy(self, path: str, of: str) -> bool:
        """Tell whether `path` equals `of`, and each file beside `path` has a twin beside `of`."""
        if not self.same(self.files[path], self.files[of]):
            return False
        here, there = folder_of(path), folder_of(of)
        pairs = (
            (file, self.files.get(there + file.path.removeprefix(here)))
            for file in self.files.values()
            if here != there and file.path.startswith(here)
        )
        return all(twin and self.same(file, twin) for file, twin in pairs)

    def named(self, patterns: Sequence[str]) -> list[str]:
        files = self.files.values()
        return [f.path for f in files if any(fnmatch(f.name.lower(), each) for each in patterns)]


def without_clutter(members: Sequence[Member]) -> list[Member]:
    """Leave out caches and hidden files. A path that leaves the folder stays, to be reported."""
    caches = {m.path[: found.start()] for m in members if (found := _MARKER.search(m.path))}
    for found in filter(None, (_OWN_COPY.search(member.path) for member in members)):
        folders = _OWN_FOLDERS if found[1] else ["compete/"]
        caches.update(found.string[: found.start()] + folder for folder in folders)

    crates = {member.folder for member in members if member.name == VENDORED} - {""}

    def sort(member: Member) -> Member | None:
        folders = [member.path[: slash.end()] for slash in re.finditer("/", member.path[:1000])]
        crate = next((folder for folder in folders if folder in crates), None)
        path = crate or member.path
        if _CLUTTER.search(path) or is_hidden(path) or not caches.isdisjoint(folders):
            return member if member.leaves_folder else None
        return replace(member, is_vendored=True) if crate else member

    return [*filter(None, map(sort, members))]


def folder_of(path: str) -> str:
    return path[: path.rfind("/") + 1]


def _is_within(code: str, export: str) -> bool:
    """Tell whether an export has the lines of this code, in order, whatever it adds to them."""
    theirs = map(str.rstrip, export.splitlines())
    ours = (line.rstrip() for line in code.splitlines() if line.strip()[:1] not in ("", "#"))
    return all(line in theirs for line in ours)


def say_several(paths: Sequence[str], *, can_rename: bool) -> str:
    advice = ", or name the one that plays bot.py" if can_rename else ""
    return f"it has more than one bot: {listed(paths)}. Hand in only one{advice}"
