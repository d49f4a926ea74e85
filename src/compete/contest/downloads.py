"""Splitting a course system's download, or a plain folder or archive, into students' hand-ins."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from pathlib import Path, PurePosixPath

import msgspec

from compete.entrants.archives import ArchiveReader, Member
from compete.entrants.handin import handin_stem
from compete.platform.errors import InputError
from compete.referee.launcher import LoadError

# Moodle: mod/assign/classes/downloader.php. Canvas: lib/content_zipper.rb. Each pattern leaves
# the file's path within the hand-in after its end.
_MOODLE = re.compile(r"(?P<name>[^/]*?)(_(?P<id>\d+))?_assignsubmission_(?P<plugin>[a-z]+)(_?/|_)")
_CANVAS = re.compile(
    r"(?P<name>[^/]*?)_(?P<late>LATE_)?(?P<id>\d+|(?<=anon_)[^\W_]+)_"
    r"((?P<attachment>\d+)_|(?=(text|link)\.html$))"
)
_GRADESCOPE = re.compile(r"submission_(?P<id>\d+)/")
_GRADESCOPE_INDEX = "submission_metadata.yml"
_HANDED_AGAIN = re.compile(r"-\d{1,3}(?=(\.tar)?(\.\w+)?$)")
_CODE = (".py", ".ipynb", ".toml", ".c", ".cc", ".cpp", ".h", ".hpp", ".java", ".rs", ".go", "")
_HIDDEN = re.compile(r"(^|/)(\.[^./][^/]*|__MACOSX)(/|$)")
_ORGANISERS = re.compile(r"(?i)(readme|license)[^/]*|[^/]*\.(csv|xlsx?|ods|html|json|ya?ml|ini|db)")


class System(StrEnum):
    MOODLE = "moodle"
    CANVAS = "canvas"
    GRADESCOPE = "gradescope"
    PLAIN = "plain"


class Student(msgspec.Struct, frozen=True, kw_only=True):
    """Who handed something in: one person, or a team."""

    system: System
    id: str
    """Their number in the download. In a plain download, the name of their entry."""
    name: str
    accounts: tuple[str, ...] = ()
    """The student numbers and mail addresses that Gradescope lists."""

    @property
    def key(self) -> str:
        """The same in every download. Gradescope's number changes with each hand-in."""
        return f"{self.system}:{','.join(sorted(self.accounts)) or self.id}"


@dataclass(kw_only=True)
class Handin:
    student: Student
    late: bool = False
    files: list[Member] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Download:
    handins: list[Handin]
    strays: list[str]
    """Entries that are nobody's hand-in."""


class _Submitter(msgspec.Struct, rename=":{}".format):
    name: str = ""
    sid: str = ""
    email: str = ""


class _Submission(msgspec.Struct, rename=":{}".format):
    submitters: list[_Submitter] | str = ""
    """Empty text for a submission that nobody has claimed."""


def read_download(path: Path, reader: ArchiveReader) -> Download:
    """The hand-ins in a file or a folder. Their files can be read until `reader` is closed."""
    try:
        members = reader.members(path)
        if not path.is_dir() and members[0].is_archive:
            members = reader.open(members[0])
        elif not path.is_dir():
            return _plain(members)
        members = [m for m in members if m.leaves_folder or not _is_hidden_at_top(m.path)]
        return _split(members, reader, name=handin_stem(path.resolve().name))
    except LoadError as error:
        problem = str(error).partition(". Hand ")[0]
        raise InputError(f"Cannot read the download {path}: {problem}.") from None


def _is_hidden_at_top(path: str) -> bool:
    return path.startswith("__MACOSX/") or bool(_HIDDEN.match(path)) or path.endswith("/.DS_Store")


def _split(members: list[Member], reader: ArchiveReader, *, name: str) -> Download:
    """Recognise the layout, looking inside the folders that wrap the whole download."""
    while True:
        tops = {member.path.partition("/")[0] for member in members}
        if any(_MOODLE.match(member.path) for member in members):
            return _moodle(members)
        if _GRADESCOPE_INDEX in tops or _most(tops, _GRADESCOPE, ending="/"):
            return _gradescope(members, reader)
        if _most(tops, _CANVAS) and _attachments_differ(tops):
            return _canvas(members)
        if {"bot.py", "bot.toml", "makefile"} & {top.lower() for top in tops}:
            return _plain([member.at(f"{name}/{member.path}") for member in members])
        entries = {top for top in tops if not _ORGANISERS.fullmatch(top)}
        if len(entries) != 1:
            return _plain(members)
        (name,) = entries
        inside = [m.at(m.path[len(name) + 1 :]) for m in members if m.path.startswith(f"{name}/")]
        if not inside:
            return _plain(members)
        members = inside


def _most(tops: set[str], pattern: re.Pattern[str], *, ending: str = "") -> bool:
    entries = [top for top in tops if pattern.match(top + ending) or not _ORGANISERS.fullmatch(top)]
    return 2 * sum(bool(pattern.match(top + ending)) for top in entries) > len(entries)


def _attachments_differ(tops: set[str]) -> bool:
    """Canvas numbers each file. Names such as hw_2027_03_ada.py only look like its own."""
    found = [match for match in map(_CANVAS.match, tops) if match and match["attachment"]]
    return len({match["attachment"] for match in found}) == len(found)


def _matching(
    members: Sequence[Member], pattern: re.Pattern[str]
) -> tuple[list[tuple[re.Match[str], Member]], list[str]]:
    """The members that fit the pattern, with their paths cut to what follows it, and the rest."""
    fitting, strays = [], set()
    for member in members:
        if found := pattern.match(member.path):
            fitting.append((found, member.at(member.path[found.end() :])))
        else:
            strays.add(member.path.partition("/")[0])
    return fitting, sorted(strays)


def _moodle(members: Sequence[Member]) -> Download:
    fitting, strays = _matching(members, _MOODLE)
    handins: dict[str, Handin] = {}
    for found, member in fitting:
        # Only the "Default group" of a team assignment has no number.
        student = Student(system=System.MOODLE, id=found["id"] or found["name"], name=found["name"])
        handins.setdefault(student.id, Handin(student=student)).files.append(member)
    return Download(list(handins.values()), strays)


def _canvas(members: Sequence[Member]) -> Download:
    fitting, strays = _matching(members, _CANVAS)
    handins: dict[str, Handin] = {}
    for found, member in sorted(fitting, key=lambda each: int(each[0]["attachment"] or 0)):
        name = found["name"]
        student = Student(system=System.CANVAS, id=found["id"], name=name.removeprefix("LATE_"))
        handin = handins.setdefault(student.id, Handin(student=student))
        handin.late |= bool(found["late"]) or name == "LATE_anon"
        handin.files.append(member)
    for handin in handins.values():
        handin.files = list(_as_first_named(handin))
    return Download(list(handins.values()), strays)


def _as_first_named(handin: Handin) -> Iterator[Member]:
    """Undo Canvas's renaming of bot.py to bot-1.py. Of two such files, the later one counts."""
    by_name: dict[str, list[Member]] = {}
    for member in handin.files:
        by_name.setdefault(_HANDED_AGAIN.sub("", member.path), []).append(member)
    for name, (*earlier, last) in by_name.items():
        if last.is_archive or PurePosixPath(name).suffix.lower() in _CODE:
            handin.notes += [f"{last.path} replaces {each.path}" for each in earlier]
            yield last.at(name)
        else:  # The number in weights-2.npz may be its author's own.
            yield from [*earlier, last]


def _gradescope(members: Sequence[Member], reader: ArchiveReader) -> Download:
    fitting, strays = _matching(members, _GRADESCOPE)
    index: dict[str, _Submission] = {}
    for member in members:
        if member.path == _GRADESCOPE_INDEX:
            strays.remove(member.path)
            index = _read_index(reader.data(member))
    handins: dict[str, Handin] = {}
    for found, member in sorted(fitting, key=lambda each: int(each[0]["id"])):
        listed = index.get(found[0][:-1], _Submission()).submitters
        people = [] if isinstance(listed, str) else listed
        student = Student(
            system=System.GRADESCOPE,
            id=found["id"],
            name=" & ".join(each.name for each in people if each.name) or found[0][:-1],
            accounts=tuple(text for each in people for text in (each.sid, each.email) if text),
        )
        handins.setdefault(student.id, Handin(student=student)).files.append(member)
    return Download(list(handins.values()), strays)


def _read_index(data: bytes) -> dict[str, _Submission]:
    import yaml  # It is slow to import, and only this layout needs it.

    try:
        # This loader makes nothing but text, so a number keeps its zeros and Ruby's tags pass.
        return msgspec.convert(yaml.load(data, yaml.BaseLoader) or {}, dict[str, _Submission])
    except (yaml.YAMLError, ValueError, RecursionError) as error:
        raise LoadError(f"its {_GRADESCOPE_INDEX} is damaged: {error}") from None


def _plain(members: Sequence[Member]) -> Download:
    """Each folder is a student's. So is each file, with those that differ only in their ending."""
    handins: dict[str, Handin] = {}
    strays = []
    for member in members:
        top, slash, rest = member.path.partition("/")
        if top in ("", "..") or (not slash and _ORGANISERS.fullmatch(top)):
            strays.append(member.path)
            continue
        name = top if slash else handin_stem(top.removesuffix(".txt"))
        student = Student(system=System.PLAIN, id=name, name=name)
        handins.setdefault(name, Handin(student=student)).files.append(member.at(rest or top))
    return Download(list(handins.values()), strays)
