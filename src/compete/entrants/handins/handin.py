"""From whatever somebody handed in to a bot's folder. None of it is run.

`unpack_handin` is the entrance for a file, an archive or a folder. It opens the archives, leaves
out what is no part of a bot, finds the one bot, and writes that bot's folder.
"""

import os
import re
import sys
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

from compete.entrants.handins.archives import ARCHIVE_ENDING, ArchiveReader, Member, in_memory
from compete.entrants.handins.notebooks import convert_notebook
from compete.entrants.handins.sources import (
    Source,
    files_run_directly,
    files_with_bots,
    is_bot_py,
    read_source,
    shared_folder,
)
from compete.entrants.manifest import Manifest
from compete.entrants.snapshot import MOST_BYTES, MOST_FILES, VENDORED, is_document, is_hidden
from compete.platform.text.files import decode_text
from compete.platform.text.words import show_bytes
from compete.referee.launcher import LoadError

_DEEPEST_ARCHIVE = 5
_LARGEST_SOURCE, _MOST_SOURCE = 1 << 20, 16 << 20
_LARGEST_LOG = 64 << 10
_CLUTTER = re.compile(
    r"(?i)(^|/)(__MACOSX|__pycache__|site-packages|CMakeFiles|cmake-build-[^/]*"
    r"|Thumbs\.db|desktop\.ini|[^/]*\.egg-info|[^/]*\.dSYM|[^/]*~|[^/]*:Zone\.Identifier)(/|$)"
)
# A folder that holds one of these is a virtual environment or a build's cache.
_MARKER = re.compile(r"(?<![^/])(pyvenv\.cfg|conda-meta/.*|CACHEDIR\.TAG|(bin|Scripts)/activate)$")
# Some students work inside a copy of this project, which is full of bots that are not theirs.
_OWN_COPY = re.compile(r"(?<![^/])(src/)?compete/platform/bot\.py$")
_OWN_FOLDERS = ("src/compete/", "tests/", "examples/", "benchmarks/", "docs/")
_ADDED_ENDING = re.compile(r"(?i)(\.ipynb|\.zip)\.(txt|json)$")
_BUILD_FILES = ("makefile", "gnumakefile", "cmakelists.txt", "cargo.toml", "go.mod")
_WRITE_MODE = re.compile(r"[aw][bt+]*|r[bt]?\+[bt]?")
_COPY_NUMBER = re.compile(r"( ?\(\d+\)| - Copy| copy)+$")


@dataclass(frozen=True, kw_only=True)
class ProgramPatterns:
    """How to recognise a bot that is a program and has no bot.toml."""

    executables: Sequence[str] = ()
    """Patterns such as `pbrain-*`, for the names that say what a program speaks."""
    words: Sequence[str] = ()
    """The words of the build and the command in the organiser's `[submission]`, if there is one."""


@dataclass(frozen=True, kw_only=True)
class _Found:
    root: str
    """The folder that becomes the bot's. Empty, or ending in `/`."""
    script: str = ""


def unpack_handin(
    source: Path | Sequence[Member], folder: Path, *, programs: ProgramPatterns
) -> list[str]:
    """Write the bot that is in `source` to `folder`, which must not exist yet.

    Gives notes on what was chosen or left out. Raises LoadError with what to tell the author,
    and may then leave a part of `folder` behind.
    """
    with ArchiveReader() as reader:
        handin = _Handin(reader, programs)
        handin.add(reader.members(source) if isinstance(source, Path) else source)
        found = handin.find_bot()
        _write(handin.files_of(found), folder, reader)
    return handin.notes


def is_packed(path: Path) -> bool:
    """Whether it is a file that must go through `unpack_handin` before it can play."""
    has_ending = bool(ARCHIVE_ENDING.search(path.name)) or path.suffix.lower() == ".ipynb"
    return has_ending and not os.path.isdir(path)


def holds_python_bot(folder: Path, programs: ProgramPatterns) -> bool:
    """Whether a folder is a Python bot's, and not a program's that happens to have Python in it."""
    tops = {path.name.lower() for path in folder.iterdir()}
    if "bot.py" in tops and "bot.py" not in programs.words and tops.isdisjoint(_BUILD_FILES):
        return True
    with ArchiveReader() as reader:
        handin = _Handin(reader, programs)
        members = reader.members(folder)
        handin.add(each for each in members if each.name.endswith(".py") and not each.problem)
        return bool(handin.python_bots(has_build_file=not tops.isdisjoint(_BUILD_FILES)))


class _Handin:
    """The files of a hand-in, by path, as its archives are opened."""

    def __init__(self, reader: ArchiveReader, programs: ProgramPatterns) -> None:
        self._reader, self._programs = reader, programs
        self._files: dict[str, Member] = {}
        self._origins: dict[str, str] = {}
        """For a file that came out of an archive, the outermost one."""
        self._documents: list[str] = []
        self._vendored: dict[str, Member] = {}
        self.notes: list[str] = []
        self._source_size = 0
        self.sources: dict[str, Source] = {}

    def add(self, members: Iterable[Member], *, origin: str = "") -> None:
        for member in without_clutter(list(members)):
            member.check()
            if member.is_vendored:
                self._vendored[member.path] = member
                continue
            if is_document(member.name) or member.name.lower().endswith((".html", ".htm")):
                self._documents.append(member.name)
            if not is_document(member.name):
                # A browser saves bot.ipynb as bot.ipynb.json.
                self._put(member.at(_ADDED_ENDING.sub(r"\1", member.path)), origin=origin)
        if len(self._files) > 10 * MOST_FILES:
            raise LoadError(f"it has too many files: the limit is {MOST_FILES}")

    def _put(self, member: Member, *, origin: str) -> None:
        self._files[member.path], self._origins[member.path] = member, origin
        if member.name.lower().endswith((".py", ".pyw")):
            self.sources[member.path] = read_source(self._text(member))

    def _text(self, member: Member) -> str:
        """Its start, which is enough to tell what it is."""
        self._source_size += min(member.size, _LARGEST_SOURCE)
        if self._source_size > _MOST_SOURCE:
            raise LoadError(f"it has more than {show_bytes(_MOST_SOURCE)} of source code")
        return decode_text(next(self._reader.chunks(member), b"")[:_LARGEST_SOURCE])

    def _same(self, first: Member, second: Member) -> bool:
        return first.size == second.size and self._reader.data(first) == self._reader.data(second)

    def find_bot(self) -> _Found:
        """Archives inside archives are opened only while no bot has been found."""
        for _ in range(_DEEPEST_ARCHIVE):
            opened = self._open_archives()
            if found := self._manifest() or self._python_bot():
                if closed := [each.path for each in self._archives()]:
                    self.notes.append(f"the bot was found without opening {_listed(closed)}")
                return found
            if not opened:
                break
        else:
            raise LoadError(f"it has archives within archives, {_DEEPEST_ARCHIVE} deep")
        if found := self._program() or self._misnamed_bot() or self._function_bot():
            return found
        raise LoadError(self._why_no_bot())

    def _archives(self) -> list[Member]:
        # An archive that the code names is its data.
        named = {name for source in self.sources.values() for name in source.files}
        return [m for m in self._files.values() if m.is_archive and m.name not in named]

    def _open_archives(self) -> bool:
        archives = self._archives()
        for archive in archives:
            del self._files[archive.path]
            members = without_clutter(self._reader.open(archive))
            for member in members:
                member.check()
            folder = archive.folder
            clashes = ((self._files.get(folder + each.path), each) for each in members)
            if any(old and not self._same(old, new) for old, new in clashes):
                folder = f"{archive.path}/"
            moved = [member.at(folder + member.path) for member in members]
            self.add(moved, origin=self._origins[archive.path] or archive.path)
        return bool(archives)

    def _manifest(self) -> _Found | None:
        paths = [path for path, file in self._files.items() if file.name.lower() == "bot.toml"]
        if not paths:
            return None
        bots = [path for path in files_with_bots(self.sources) if is_bot_py(path)]
        chosen = self._only([*paths, *bots], preferred=[*paths, *bots], settles=paths)
        return _Found(root=_folder(chosen)) if chosen in paths else None

    def _python_bot(self) -> _Found | None:
        for notebook in self._named(["*.ipynb"]):
            self._convert(self._files[notebook])
        return self._script_among(self.python_bots(has_build_file=bool(self._named(_BUILD_FILES))))

    def python_bots(self, *, has_build_file: bool) -> list[str]:
        """A program that is written in Python may have a class `Bot` of its own."""
        is_program = has_build_file and self._programs.words
        if is_program and not any("compete" in each.modules for each in self.sources.values()):
            return []
        return files_with_bots(self.sources)

    def _convert(self, notebook: Member) -> None:
        del self._files[notebook.path]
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
            if (saved := self._files.get(member.path)) is None:
                self.add([member], origin=self._origins[notebook.path])
            elif not _is_within(text, self._text(saved)):  # One was edited after it was exported.
                source = read_source(text)
                is_bot = source.has_function_bot or files_with_bots({name: source})
                if is_bot and not is_bot_py(name):
                    raise LoadError(_say_several([saved.path, notebook.path], can_rename=True))
                self.notes.append(
                    f"{saved.path} is used, and not its other text in {notebook.path}"
                )

    def _misnamed_bot(self) -> _Found | None:
        """Windows hides endings, so bot.py is saved as bot.py.txt, or with none."""
        for file in list(self._files.values()):
            if PurePosixPath(file.name).suffix.lower() in ("", ".txt") and file.size < 1 << 18:
                source = read_source(self._text(file))
                if files_with_bots({file.path: source}):
                    self.sources[file.path] = source
        return self._script_among(files_with_bots(self.sources))

    def _function_bot(self) -> _Found | None:
        if self._named(_BUILD_FILES) and not any(map(is_bot_py, self.sources)):
            return None
        return self._script_among(files_run_directly(self.sources))

    def _script_among(self, paths: list[str]) -> _Found | None:
        if not paths:
            return None
        script = self._only(paths, preferred=[path for path in paths if is_bot_py(path)])
        others = [path for path in paths if not self._same(self._files[path], self._files[script])]
        if others:
            self.notes.append(f"{script} plays, and not {_listed(others)}")
        return _Found(root=self._root_of(script), script=script)

    def _only(
        self, paths: Sequence[str], *, preferred: Sequence[str], settles: Sequence[str] = ()
    ) -> str:
        """The path that the others are copies of, or the preferred one that is above them all."""
        first = min(
            paths, key=lambda p: (p.count("/"), p not in settles, p not in preferred, len(p))
        )
        for path in paths:
            is_below = path.startswith(_folder(first)) and first in preferred
            if is_below and self._origins[path] == self._origins[first]:
                continue
            if path != first and not self._is_copy(path, first):
                raise LoadError(_say_several(paths, can_rename=not preferred))
        return first

    def _is_copy(self, path: str, of: str) -> bool:
        """Whether the two files are the same, and all that is beside the first is too."""
        if not self._same(self._files[path], self._files[of]):
            return False
        here, there = _folder(path), _folder(of)
        pairs = (
            (file, self._files.get(there + file.path.removeprefix(here)))
            for file in self._files.values()
            if here != there and file.path.startswith(here)
        )
        return all(twin and self._same(file, twin) for file, twin in pairs)

    def _root_of(self, script: str) -> str:
        """The script's folder, or one above it if its code imports or names something there."""
        root = _folder(script)
        while True:
            inside = [path for path in self._files if path.startswith(root)]
            sources = [self.sources[path] for path in inside if path in self.sources]
            own = {word for path in inside for word in _words(path.removeprefix(root))}
            files = {name for source in sources for name in source.files} - own
            modules = {name for source in sources for name in source.modules} - own
            modules -= {"compete", *sys.stdlib_module_names}
            needed = [path for path, file in self._files.items() if file.name in files]
            needed += [
                path[: match.start()]
                for path in self.sources
                for match in re.finditer(r"(?<![^/])\w+(?=/|\.py$)", path)
                if match[0] in modules
            ]
            if not needed:
                return root
            root = shared_folder([root, *needed])
            if not root or all(path.startswith(root) for path in self._files):
                return root

    def _program(self) -> _Found | None:
        words = self._programs.words
        if not words:
            paths = self._named(self._programs.executables)
            folders = {_folder(path): path for path in paths}
            paths = list(folders.values())
            return _Found(root=_folder(self._only(paths, preferred=paths))) if paths else None
        if paths := self._named(_BUILD_FILES):
            # A report may have a Makefile too.
            target = [PurePosixPath(word).name for word in words if word.startswith("./")]
            making = [p for p in paths if any(w in self._text(self._files[p]) for w in target)]
            above = [p for p in paths if any(m.startswith(_folder(p)) for m in making)]
            paths = above or paths
            return _Found(root=_folder(self._only(paths, preferred=paths)))
        endings = [f"/{word.removeprefix('./')}" for word in words]
        roots = {
            path.removesuffix(ending[1:]): path
            for path in self._files
            for ending in endings
            if f"/{path}".endswith(ending)
        }
        if paths := list(roots.values()):
            chosen = self._only(paths, preferred=paths)
            return _Found(root=next(root for root, path in roots.items() if path == chosen))
        if self.sources or len(self._files) <= sum(map(_is_page, self._files)):
            return None
        return _Found(root=shared_folder(list(self._files)))

    def _named(self, patterns: Sequence[str]) -> list[str]:
        files = self._files.values()
        return [f.path for f in files if any(fnmatch(f.name.lower(), each) for each in patterns)]

    def _why_no_bot(self) -> str:
        names = sorted({*(file.name for file in self._files.values()), *self._documents})
        if not names:
            return "it is empty"
        if self._named([*_BUILD_FILES, "*.c", "*.cpp", "*.cc", "*.java", "*.rs", "*.go", "*.js"]):
            return (
                "it has no Python bot, and no bot.toml to say how to build and start its program. "
                "The organiser can say that for everyone, under [submission] in compete.toml"
            )
        return f"it has no bot, only {_listed(names)}. Hand in the source code"

    def files_of(self, found: _Found) -> Iterator[Member]:
        """The files of the bot's folder."""
        root, script = found.root, found.script
        files = {p.removeprefix(root): m for p, m in self._files.items() if p.startswith(root)}
        imported = {word for source in self.sources.values() for word in source.imported}
        if script:
            script = script.removeprefix(root)
            files = {path: m for path, m in files.items() if "node_modules/" not in path}
            is_free = "/" not in script and not any(map(is_bot_py, files))
            if is_free and PurePosixPath(script).stem not in imported:
                files["bot.py"] = files.pop(script)
            elif script.lower() != "bot.py":
                files["bot.toml"] = in_memory("bot.toml", Manifest(script=script).as_toml())
        for path, member in self._vendored.items():
            if path.startswith(root):
                yield member.at(path.removeprefix(root))
        renamed: dict[str, Member] = {}
        texts = {text for source in self.sources.values() for text in source.files}
        writes_files = not script or "logging" in imported or any(map(_WRITE_MODE.fullmatch, texts))
        spellings = {word.lower(): word for word in imported}
        for path, member in files.items():
            file = PurePosixPath(path)
            if file.suffix == ".py" and file.stem not in imported and path != script:
                # A browser saves "helper (1).py", and Windows finds Helper.py as helper.
                stem = spellings.get(_COPY_NUMBER.sub("", file.stem).lower())
                plain = f"{_folder(path)}{stem}.py"
                if stem and path != "bot.py" and plain not in files:
                    if not self._same(twin := renamed.setdefault(plain, member), member):
                        names = f"{twin.name} and {member.name}"
                        raise LoadError(f"{names} could each be {stem}.py. Hand in only one")
                    path = plain
            if writes_files and file.suffix == ".log" and member.size > _LARGEST_LOG:
                # Only a small file is copied into a match, and so can be added to.
                self.notes.append(f"{path} is emptied, as an old log. If it is data, rename it")
                member = in_memory(path, b"")
            yield member.at(path)


def without_clutter(members: Sequence[Member]) -> list[Member]:
    """A path that leaves the folder is never clutter, so that it is reported."""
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


def _write(members: Iterable[Member], folder: Path, reader: ArchiveReader) -> None:
    files = {member.path: member for member in members}
    if sum(member.size for member in files.values()) > MOST_BYTES:
        largest = max(files.values(), key=lambda member: member.size)
        raise LoadError(
            f"it is too large when unpacked: the limit is {show_bytes(MOST_BYTES)}, "
            f"and {largest.name} alone is {show_bytes(largest.size)}"
        )
    if len(files) > MOST_FILES:
        raise LoadError(f"it has too many files: the limit is {MOST_FILES}")
    folder.mkdir()
    for member in files.values():
        member.check()
        path, start = folder / member.path, b""
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                for chunk in reader.chunks(member):
                    start = start or chunk[:4]
                    file.write(chunk)
        except (FileExistsError, NotADirectoryError):
            raise LoadError(f"it has both a file and a folder at {member.path}") from None
        # Course systems and Windows lose the bit that lets a program run.
        path.chmod(0o755 if member.runs or start.startswith((b"#!", b"\x7fELF")) else 0o644)


def handin_stem(name: str) -> str:
    """`ada`, for `ada.tar.gz`, `ada.ipynb` or `ada.py`."""
    return ARCHIVE_ENDING.sub("", name) if ARCHIVE_ENDING.search(name) else PurePosixPath(name).stem


def _folder(path: str) -> str:
    return path[: path.rfind("/") + 1]


def _words(path: str) -> list[str]:
    """The names by which code could import or open a file, or a folder on the way to it."""
    return [*path.split("/"), PurePosixPath(path).stem]


def _is_page(path: str) -> bool:
    return path.lower().endswith((".html", ".htm", ".txt", ".md"))


def _is_within(code: str, export: str) -> bool:
    """Tell whether an export has the lines of this code, in order, whatever it adds to them."""
    theirs = map(str.rstrip, export.splitlines())
    ours = (line.rstrip() for line in code.splitlines() if line.strip()[:1] not in ("", "#"))
    return all(line in theirs for line in ours)


def _say_several(paths: Sequence[str], *, can_rename: bool) -> str:
    advice = ", or name the one that plays bot.py" if can_rename else ""
    return f"it has more than one bot: {_listed(paths)}. Hand in only one{advice}"


def _listed(names: Sequence[str]) -> str:
    shown = [f"{name:.80}" for name in names[:4]]
    if len(names) > 4:
        shown.append(f"{len(names) - 4} more")
    return f"{', '.join(shown[:-1])} and {shown[-1]}" if len(shown) > 1 else shown[0]
