"""Reading the source of every entry, and of the starter code. None of it is run."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path, PurePosixPath

from compete.authoring.new import LANGUAGES, starter_files
from compete.classroom.register import read_register
from compete.entrants.environment import Environment
from compete.entrants.handins.archives import ArchiveReader, Member, in_memory
from compete.entrants.handins.contents import without_clutter
from compete.entrants.handins.notebooks import code_cells
from compete.entrants.handins.sources import shared_folder
from compete.platform.errors import InputError
from compete.platform.registry import Registry
from compete.platform.store import Reader, Store
from compete.platform.store.contest import ContestStore
from compete.platform.text.files import decode_text
from compete.platform.text.words import first_line
from compete.referee.launcher import LoadError

_ENDINGS = {
    "python": ".py .pyw .ipynb",
    "cpp": ".c .h .cc .cpp .cxx .c++ .hh .hpp .hxx .ipp .tpp .inl",
    "java": ".java",
    "javascript": ".js .mjs .cjs",
    "rust": ".rs",
}
_LANGUAGES = {ending: name for name, endings in _ENDINGS.items() for ending in endings.split()}
_NO_SOURCE = "it has no source in Python, C, C++, Java, JavaScript or Rust"
_LIBRARY = re.compile(
    r"(?i)(^|/)(node_modules|_?vendor(ed)?|(third|3rd)[-_]?party|extern(al)?|_?deps"
    r"|build|dist|out|target)/|[.-](min|bundle)\.js$"
)
_LICENCE = re.compile(
    r"SPDX-License-Identifier|Permission is hereby granted|Redistribution and use in source"
    r"|(?i:\b(MIT|BSD|Apache|Public|Software) Licen[cs]e|public domain)"
)
_INSTALLED = re.compile(r"(.*?)-[^/]*\.dist-info/")
# In characters.
_HEADER, _SMALLEST_LIBRARY, _LARGEST_OWN_FILE, _MOST_TEXT = 3000, 10_000, 200_000, 1_000_000
_DEEPEST_ARCHIVE = 5


@dataclass(frozen=True, kw_only=True)
class SourceFile:
    path: str
    text: str
    is_library: bool = False
    """Whether its place, size or licence says that it is a library, or a build's output."""

    @property
    def language(self) -> str:
        """The name of its lexer in Pygments."""
        return _language(self.path)

    @property
    def key(self) -> tuple[str, str]:
        """What decides its tokens."""
        return self.language, self.text


@dataclass(kw_only=True)
class Work:
    """What one entry holds."""

    bot: str
    files: list[SourceFile] = field(default_factory=list)
    unread: dict[str, str] = field(default_factory=dict)
    """Why source files were not read, by path."""
    problem: str = ""
    """Why its own code cannot be compared."""

    @property
    def libraries(self) -> list[str]:
        return [file.path for file in self.files if file.is_library]


def read_entries(environment: Environment, store: Store) -> list[Work]:
    """Read each participant's current version, and each dropped bot, whether or not it loads."""
    works = {work.bot: work for work in _hosted(store)}
    folder, catalogue = environment.bots, environment.catalogue
    assert folder is not None
    dropped = [(entry.name, entry.path) for entry in environment.registry.bots if entry.path]
    dropped += [(Path(name).stem, folder / name) for name in catalogue.strays if _language(name)]
    for name, path in dropped:
        work = Work(bot=str(path) if name in works else name)
        works[work.bot] = work
        try:
            catalogue.check_link(path, db=environment.db)
            _read(path, into=work)
        except LoadError as error:
            work.problem = first_line(str(error))
    for enrolment in read_register(folder).enrolments.values():
        cause = f" ({first_line(enrolment.problem)})" if enrolment.problem else ""
        problem = f"it has no files{cause}. To compare it, put them in {folder / enrolment.bot}"
        works.setdefault(enrolment.bot, Work(bot=enrolment.bot, problem=problem))
    return sorted(works.values(), key=lambda work: work.bot.casefold())


def read_starters(
    paths: Sequence[Path], registry: Registry, *, game: str | None
) -> list[SourceFile]:
    """Read these files, folders or archives, and add what `compete new bot` writes."""
    files = [
        SourceFile(path=path, text=text)
        for language in LANGUAGES
        for each in ({None, game, *registry.games} if language == "python" else [None])
        for path, text in starter_files("my", language, game=each, registry=registry).items()
        if _language(path)
    ]
    for path in paths:
        work = Work(bot="")
        try:
            _read(path, into=work, most_text=16 * _MOST_TEXT)
        except LoadError as error:
            raise InputError(f"Cannot use {path} as starter code: {error}.") from None
        if work.unread:
            name, reason = next(iter(work.unread.items()))
            raise InputError(f"Cannot use {name} in {path} as starter code: {reason}.")
        files += work.files
    return files


def _hosted(store: Store) -> Iterator[Work]:
    contest_store = ContestStore(store)
    sources = {each.entrant.name: each.entrant.source for each in contest_store.entries()}
    for name in contest_store.latest_submissions():
        work = Work(bot=name)
        try:
            if name not in sources:
                raise LoadError("none of its uploads was accepted")
            _read(in_memory("bot.zip", Reader(store).snapshot(sources[name])), into=work)
        except LoadError as error:
            work.problem = str(error)
        yield work


def _read(source: Path | Member, *, into: Work, most_text: int = _MOST_TEXT) -> None:
    """Add the source files, libraries last, up to `most_text` characters. Raises LoadError."""
    with ArchiveReader() as reader:
        members = reader.members(source) if isinstance(source, Path) else [source]
        found = list(_source_members(members, reader, unread=into.unread))
        top = len(shared_folder([member.path for member, _ in found]))
        marked = [
            (member, is_installed or bool(_LIBRARY.search(member.path[top:])))
            for member, is_installed in found
        ]
        for member, is_library in sorted(marked, key=lambda each: (each[1], each[0].size)):
            path = member.path[top:]
            try:
                member.check()
                # Most of a notebook may be pictures, and its reader has limits of its own.
                if (0 if _is_notebook(member) else member.size) >= most_text:
                    raise LoadError("the entry has too much source")
                text = _text(member, reader)
            except LoadError as error:
                into.unread[path] = str(error)
                continue
            most_text -= len(text)
            is_library = is_library or _reads_as_library(path, text)
            into.files.append(SourceFile(path=path, text=text, is_library=is_library))
    if not into.files:
        raise LoadError(next(iter(into.unread.values()), _NO_SOURCE))
    if all(file.is_library for file in into.files):
        into.files = [replace(file, is_library=False) for file in into.files]


def _source_members(
    members: Sequence[Member], reader: ArchiveReader, *, unread: dict[str, str], depth: int = 0
) -> Iterator[tuple[Member, bool]]:
    """Find source, also inside archives. With each file, say whether pip installed it there."""
    packages = {found[1].lower() for each in members if (found := _INSTALLED.match(each.path))}
    installed = tuple(package + ending for package in packages for ending in ("/", ".py"))
    for member in without_clutter(members):
        if _language(member.name):
            yield member, member.path.lower().startswith(installed)
        elif member.is_archive and depth < _DEEPEST_ARCHIVE:
            try:
                member.check()
                inside = [each.at(f"{member.path}/{each.path}") for each in reader.open(member)]
            except LoadError as error:
                unread[member.path] = str(error)
            else:
                yield from _source_members(inside, reader, unread=unread, depth=depth + 1)


def _reads_as_library(path: str, text: str) -> bool:
    """Tell by size or by licence. A bot's main file may have kept the starter code's licence."""
    is_main = PurePosixPath(path).stem.lower() in ("bot", "main")
    has_licence = len(text) > _SMALLEST_LIBRARY and bool(_LICENCE.search(text, 0, _HEADER))
    return not is_main and (has_licence or len(text) > _LARGEST_OWN_FILE)


def _text(member: Member, reader: ArchiveReader) -> str:
    data = reader.data(member)
    if _is_notebook(member):
        return "\n".join(text for _, text in code_cells(data, name=member.name))
    return decode_text(data)


def _is_notebook(member: Member) -> bool:
    return member.name.lower().endswith(".ipynb")


def _language(path: str) -> str:
    return _LANGUAGES.get(PurePosixPath(path).suffix.lower(), "")
