"""Splitting a course system's download, or a plain folder or archive, into students' hand-ins."""

import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import takewhile
from pathlib import Path

import msgspec
from msgspec.structs import replace

from compete.classroom.course_files import (
    GRADESCOPE_INDEX,
    as_first_named,
    read_index,
    read_receipt,
    read_time,
)
from compete.entrants.catalogue import MAIN_FILES
from compete.entrants.handins.archives import ArchiveReader, Member
from compete.entrants.handins.handin import handin_stem
from compete.platform.errors import InputError
from compete.referee.launcher import LoadError

_HIDDEN = re.compile(r"^(\.[^./][^/]*|__MACOSX)(/|$)|/\.DS_Store$")
_ORGANISERS = re.compile(r"(?i)(readme|license)[^/]*|[^/]*\.(csv|xlsx?|ods|html|json|ya?ml|ini|db)")


class System(StrEnum):
    MOODLE = "moodle"
    CANVAS = "canvas"
    GRADESCOPE = "gradescope"
    BLACKBOARD = "blackboard"
    BRIGHTSPACE = "brightspace"
    PLAIN = "plain"


# What follows a pattern is the file's path within the hand-in.
_PATTERNS = {
    # From mod/assign/classes/downloader.php. Only the "Default group" has no number.
    System.MOODLE: r"(?P<name>[^/]*?)(_(?P<id>\d+))?_assignsubmission_[a-z]+(_?/|_)",
    # The name is the assignment's title and the username. The bare .txt is the receipt.
    System.BLACKBOARD: r"(?P<name>[^/]+?)_attempt_(?P<time>\d{4}(-\d\d){5})(_|(?=\.txt$))",
    System.BRIGHTSPACE: r"(?P<id>\d+)-\d+ ?- (?P<name>[^/]+?) ?- "
    r"(?P<time>((?! - )[^/])*\d\d,? \d\d?[:_h]?\d\d( ?[AP]M)?)(/| - )",
    System.GRADESCOPE: r"(?P<name>submission_(?P<id>\d+))/",
    # From lib/content_zipper.rb. A group's name may end in a number, as in team_101 or red_1.
    System.CANVAS: r"(?P<name>[^/]*?(_\d+(?=_LATE_)|((?<=team)_\d+|(?<=group)_\d+|_\d\d?)"
    r"(?=_\d{3,}_(\d{3,}_|text|link)))?)_(?P<late>LATE_)?"
    r"(?P<id>\d+|(?<=anon_)[^\W_]+)_((?P<attachment>\d+)_|(?=(text|link)\.html$))",
}


class Student(msgspec.Struct, frozen=True, kw_only=True):
    """Who handed something in: one person, or a team."""

    system: System
    id: str
    """Their number or username in the download. In a plain one, the name of their entry."""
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


def read_download(path: Path, reader: ArchiveReader, *, system: System | None = None) -> Download:
    """Split a file or a folder into hand-ins. Their files can be read until `reader` is closed."""
    try:
        members = reader.members(path)
        if not path.is_dir() and members[0].is_archive:
            members = reader.open(members[0])
        elif not path.is_dir():
            system = system or System.PLAIN
        members = [m for m in members if m.leaves_folder or not _HIDDEN.search(m.path)]
        name = handin_stem(path.resolve().name)
        while not (found := _recognise(members, system)):  # Look inside wrapping folders.
            tops = {member.path.partition("/")[0] for member in members}
            if any(top.lower() in MAIN_FILES for top in tops):
                members = [member.at(f"{name}/{member.path}") for member in members]
                break
            name, *others = [top for top in tops if not _ORGANISERS.fullmatch(top)] or [""]
            inside = [m for m in members if m.path.startswith(f"{name}/")]
            if others or not inside:
                break
            members = [member.at(member.path[len(name) + 1 :]) for member in inside]
        if not found and system not in (None, System.PLAIN):
            raise LoadError(f"nothing in it is named as {system} names hand-ins")
        return _split(members, found, reader) if found else _plain(members)
    except LoadError as error:
        problem = str(error).partition(". Hand ")[0]
        raise InputError(f"Cannot read the download {path}: {problem}.") from None


def _recognise(members: Sequence[Member], chosen: System | None) -> System | None:
    tops = {"".join(member.path.partition("/")[:2]) for member in members}
    for system, pattern in _PATTERNS.items():
        found = [match for top in tops if (match := re.match(pattern, top))]
        if not found or chosen not in (None, system):
            continue
        if chosen or system not in (System.CANVAS, System.GRADESCOPE) or GRADESCOPE_INDEX in tops:
            return system
        # These two patterns are loose enough for a student's own choice of name to fit.
        if 2 * len(found) <= sum(not _ORGANISERS.fullmatch(top) for top in tops):
            continue
        if system is System.CANVAS and len(found) > 1 and not _is_canvas(found):
            continue
        return system
    return None


def _is_canvas(found: Sequence[re.Match[str]]) -> bool:
    """Tell whether names that fit Canvas's pattern are its own. Raises LoadError if unclear."""
    files = {(each["attachment"], each.string[each.end() :]) for each in found}
    numbers = [number for number, _ in files if number]
    if len({*numbers}) < len(numbers):  # Canvas gives each file a number of its own.
        return False
    # red_101_55_9001_a.py is from red, with the id 101, or from the group red_101, with the id 55.
    thirds = {each: re.match(r"(\d+)_", each.string[each.end() :]) for each in found}
    usual = {len(each["attachment"] or "") for each in found if not thirds[each]}
    ids: dict[str, str] = {}
    for each, third in thirds.items():
        if third and (name := each["name"]) != "anon":
            has_two_ids = ids.setdefault(name, each["id"]) != each["id"]
            is_files_number = len(third[1]) in usual and len(each["attachment"] or "") not in usual
            if has_two_ids or is_files_number:
                raise LoadError(
                    f"the number after {name}_ may be an id, or part of a group's name. "
                    "If it is an id, give --from canvas. If not, rename the files without that _"
                )
    names = {each["name"] for each in found}
    if len(names) == 1 and names != {"anon"} and [n for _, n in files].count("bot.py") != 1:
        raise LoadError(
            f"names such as {min(each.string for each in found)} may be Canvas's, or may each be a "
            "student's. Say which, with --from canvas or --from plain"
        )
    return True


def _split(members: Sequence[Member], system: System, reader: ArchiveReader) -> Download:
    """Group the files by student, and keep each student's last attempt."""
    matches = [(re.match(_PATTERNS[system], member.path), member) for member in members]
    strays = {member.path.partition("/")[0] for found, member in matches if not found}
    fitting = [(found.groupdict(""), m.at(m.path[found.end() :])) for found, m in matches if found]
    index = next((read_index(reader.data(m)) for m in members if m.path == GRADESCOPE_INDEX), {})
    parts = zip(*(found["name"].split("_")[:-1] for found, _ in fitting), strict=False)
    title = "".join(f"{each[0]}_" for each in takewhile(lambda each: len({*each}) == 1, parts))
    students: dict[str, dict[tuple[str, str], Handin]] = defaultdict(dict)
    for found, member in sorted(fitting, key=lambda each: int(each[0].get("attachment") or 0)):
        name = found["name"].removeprefix("LATE_")
        if system is System.BLACKBOARD:
            name = name.removeprefix(title)
        student = Student(system=system, id=found.get("id") or name, name=name)
        attempt = (found.get("time", ""), name)
        handin = students[student.id].setdefault(attempt, Handin(student=student))
        handin.late |= bool(found.get("late")) or found["name"] == "LATE_anon"
        if system is System.BLACKBOARD and member.path == ".txt":
            name, user = read_receipt(next(reader.chunks(member), b""))
            if f"_{user}".endswith(f"_{student.id}"):
                handin.student = replace(student, id=user, name=name)
        else:
            handin.files.append(member)
    handins = [_last_attempt(attempts) for attempts in students.values()]
    for handin in handins:
        if system is System.CANVAS:
            handin.files, handin.notes = as_first_named(handin.files)
        elif people := index.get(handin.student.name):
            name = " & ".join(each.name for each in people if each.name) or handin.student.name
            accounts = tuple(text for each in people for text in (each.sid, each.email) if text)
            handin.student = replace(handin.student, name=name, accounts=accounts)
    if system is System.GRADESCOPE:
        handins.sort(key=lambda handin: int(handin.student.id))
    return Download(handins, sorted(strays - {GRADESCOPE_INDEX}))


def _last_attempt(attempts: dict[tuple[str, str], Handin]) -> Handin:
    if len(attempts) == 1:
        return next(iter(attempts.values()))
    times = {read_time(time): (time, name) for time, name in attempts}
    if None in times or len(times) < len(attempts):
        both = " and ".join(f"{name} {time}".strip() for time, name in attempts)
        raise LoadError(f"{both} have one id, and it is not clear which is later. Remove one")
    *earlier, last = (times[time] for time in sorted(filter(None, times)))
    attempts[last].notes += [f"the attempt of {last[0]} replaces that of {t}" for t, _ in earlier]
    return attempts[last]


def _plain(members: Sequence[Member]) -> Download:
    """Take each folder or file for a student's. `ada.py` and `ada.zip` are one hand-in."""
    handins: dict[str, Handin] = {}
    entries: dict[str, set[str]] = defaultdict(set)
    strays = []
    for member in members:
        top, slash, rest = member.path.partition("/")
        if top in ("", "..") or (not slash and _ORGANISERS.fullmatch(top)):
            strays.append(member.path)
            continue
        name = top if slash else handin_stem(top.removesuffix(".txt"))
        student = Student(system=System.PLAIN, id=name, name=name)
        handins.setdefault(name, Handin(student=student)).files.append(member.at(rest or top))
        entries[name].add(top + slash)
    for name in (name for name, tops in entries.items() if len(tops) > 1):
        handins[name].notes.append(
            f"{' and '.join(sorted(entries[name]))} are taken as one hand-in"
        )
    return Download(list(handins.values()), strays)
