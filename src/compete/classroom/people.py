"""Telling whose each row of a sheet is, by a whole id or a whole name, and who is in which team."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from enum import Enum, auto
from pathlib import Path

from msgspec.structs import replace

from compete.classroom.downloads import Student, System
from compete.platform.errors import InputError
from compete.platform.text.files import read_text
from compete.platform.text.tables import Row, Table, cell, words

log = logging.getLogger(__name__)

Key = tuple[int, ...]
"""A column, or those of a first and a last name."""


class Holds(Enum):
    NAME = auto()
    FIRST_NAME = auto()
    LAST_NAME = auto()
    ID = auto()
    """May be a course system's own number, which in any other column would match by chance."""
    ACCOUNT = auto()
    TEAM = auto()


_WHO = "(student|participant|member|user)"
_HEADINGS = {
    Holds.NAME: f"{_WHO}?(full)?names?|students?|participants?|members?|person",
    Holds.FIRST_NAME: f"{_WHO}?(first|given|fore)names?",
    Holds.LAST_NAME: f"{_WHO}?(last|family|sur)name",
    Holds.ID: "id|identifier|canvasuserid",
    Holds.ACCOUNT: f"(sis|github|{_WHO})?(e?mail(address)?|(user|login)(name|id)?)"
    f"|{_WHO}(id|no|number)|idnumber|sid|netid|orgdefinedid",
    Holds.TEAM: "(team|group)(name)?|gruppe|groupe|grupp?o|groep|группа|グループ",
}
_NUMBERED = (System.MOODLE, System.CANVAS, System.GRADESCOPE, System.BRIGHTSPACE)
_PARTICIPANT = re.compile(r"\D+?(\d+)")
_ADD_IDS = "add a column id to the file of teams, with the ids that collect shows."
MOODLE_DATE = re.compile(r"-|.*\d[:h.]\d\d.{0,12}")


def holds(heading: str) -> Holds | None:
    """Say what a column's heading promises. Any other column, such as Partner, is nobody's key."""
    text = words(heading).replace(" ", "")
    kinds = (kind for kind, pattern in reversed(_HEADINGS.items()) if re.fullmatch(pattern, text))
    return next(kinds, None)


def columns_of(table: Table, *kinds: Holds) -> list[int]:
    return [at for at, heading in enumerate(table.header) if holds(heading) in kinds]


def name_columns(table: Table) -> list[Key]:
    """List the ways to read a whole name: one column, or those of the first and the last name."""
    whole, last = columns_of(table, Holds.NAME), columns_of(table, Holds.LAST_NAME)
    first = columns_of(table, Holds.FIRST_NAME)
    if last and not first:  # Beside a surname, Name is the rest.
        first = [at for at in whole if words(table.header[at]) == "name"]
    parts = [(one, other) for one in first for other in last]
    return [*parts, *((at,) for at in whole if at not in first)]


def joined(row: Row, columns: Sequence[int]) -> str:
    return " ".join(cell(row, at) for at in columns).strip()


def people_rows(table: Table) -> list[Row]:
    """List the rows of a list of people, less a total below them and Canvas's rows above them."""
    rows = table.records()
    firsts = [words(next(filter(str.strip, row))) for row in rows]
    if firsts and re.fullmatch(r"(grand )?total[ \d]*", firsts[-1]):
        log.warning("Note: the last row of %s is a total, and is left out.", table.source)
        rows.pop()
    return rows[firsts.index("points possible") + 1 :] if "points possible" in firsts else rows


def is_worksheet(table: Table, rows: Sequence[Row]) -> bool:
    """Tell Moodle's grading worksheet, by its shape if its headings are translated."""
    numbered = [row for row in rows if _PARTICIPANT.fullmatch(cell(row, 0))]
    dates = range(4, len(table.header))
    return 2 * len(numbered) > len(rows) and (
        words(table.header[0]) == "identifier"
        or any(all(MOODLE_DATE.fullmatch(cell(row, at)) for row in numbered) for at in dates)
    )


@dataclass(frozen=True)
class Matching:
    owners: list[int | None]
    """For each row, its student's place in the list."""
    columns: list[int]
    """Those by which rows were matched."""
    named: list[int]
    """The students who were matched by a name alone."""


def match_rows(
    table: Table, rows: Sequence[Row], students: Sequence[Student], *, key: str | None = None
) -> Matching:
    """Match on `key`, or else on the columns that are headed as ids, names and teams.

    Raises InputError if two of those give one row to different students.
    """
    index, worksheet = _Index(students), is_worksheet(table, rows)
    keys = _keys(table, key, worksheet=worksheet)
    by_id: dict[Key, list[int | None]] = {}
    by_name: dict[Key, list[int | None]] = {}
    for columns, kind in keys.items():
        texts = [", ".join(cell(row, at) for at in reversed(columns)) for row in rows]
        if worksheet and columns == (0,):
            by_id[columns] = [index.participant(row, trusted=key is not None) for row in rows]
        elif kind is not Holds.TEAM:
            by_id[columns] = index.with_ids(texts, kind)
        if kind in (Holds.NAME, Holds.TEAM) or key is not None:
            by_name[columns] = index.with_names(texts, shared=kind is Holds.TEAM)

    # Where the sheet has a system's ids, a row that has only the name is a namesake's.
    placed = {at for found in by_id.values() for at in found if at is not None}
    systems = {students[at].system for at in placed} & {System.GRADESCOPE}
    for columns, places in by_id.items():
        pairs = (
            (students[at], row) for at, row in zip(places, rows, strict=True) if at is not None
        )
        systems |= {s.system for s, row in pairs if _id_key(s.id) == _id_key(joined(row, columns))}
    systems -= {System.PLAIN}
    systems |= {System.MOODLE} if worksheet and key is None else set()
    placed |= {at for at, student in enumerate(students) if student.system in systems}
    owners, used = [], set[int]()
    for number, row in enumerate(rows):
        found = [(at, each) for each in by_id if (at := by_id[each][number]) is not None]
        for each in by_name:
            at = by_name[each][number]
            if at is not None and (found or at not in placed or keys[each] is Holds.TEAM):
                found.append((at, each))
        if rival := next((each for each in found if each[0] != found[0][0]), None):
            raise InputError(
                f"In {table.source}, the row {describe_row(row)!r} is one hand-in's by "
                f"{table.named(found[0][1])}, and another's by {table.named(rival[1])}. "
                "Say which column tells whose row it is, with --key."
            )
        owners.append(found[0][0] if found else None)
        used.update(found[0][1] if found else ())
    with_id = {at for each in by_id.values() for at in each}
    return Matching(
        owners, sorted(used), [at for at in owners if at is not None and at not in with_id]
    )


def _keys(table: Table, wanted: str | None, *, worksheet: bool) -> dict[Key, Holds]:
    """List the columns to match on, with what each holds."""
    if wanted is not None:
        kind = holds(table.header[at := table.column(wanted)])
        return {(at,): kind if kind in (Holds.NAME, Holds.TEAM) else Holds.ID}
    keys = dict.fromkeys(name_columns(table) or [(1,)] * worksheet, Holds.NAME)
    for kind in (Holds.ID, Holds.ACCOUNT, Holds.TEAM):
        keys |= {(at,): kind for at in columns_of(table, kind)}
    return keys | ({(0,): Holds.ID} if worksheet else {})


def describe_row(row: Row) -> str:
    return ", ".join([each.strip() for each in row if each.strip()][:2])


class _Index:
    """Finds a student's place in a list. What two students share finds neither."""

    def __init__(self, students: Sequence[Student]) -> None:
        self._students = students
        self._places: dict[tuple[str, str], set[int]] = defaultdict(set)
        for at, student in enumerate(students):
            kind = "number" if student.system in _NUMBERED else "account"
            kind = "entry" if student.system is System.PLAIN else kind
            self._places[kind, _id_key(student.id)].add(at)
            for account in student.accounts:
                self._places["account", _id_key(account)].add(at)
            for name in _name_keys(student.name):
                self._places["name", name].add(at)
                if student.system is System.CANVAS:
                    self._places["surname first", name].add(at)

    def _find(self, *keys: tuple[str, str]) -> int | None:
        places = {at for key in keys if key[1] for at in self._places.get(key, ())}
        return places.pop() if len(places) == 1 else None

    def with_ids(self, texts: Sequence[str], column: Holds) -> list[int | None]:
        """Find each id that is in one row alone."""
        kinds = [
            "account",
            *["entry"] * (column is not Holds.NAME),
            *["number"] * (column is Holds.ID),
        ]
        ids = list(map(_id_key, texts))
        counts = Counter(ids)
        return [self._find(*((kind, id_) for kind in kinds if counts[id_] == 1)) for id_ in ids]

    def participant(self, row: Row, *, trusted: bool) -> int | None:
        """Read Moodle's `Participant 12`. A team's folder may have 12 too, so the name must fit."""
        found = _PARTICIPANT.fullmatch(cell(row, 0))
        at = self._find(("number", found[1] if found else ""))
        if at is not None and (student := self._students[at]).system is System.MOODLE:
            shared = {*words(student.name).split()} & {*words(joined(row, (0, 1))).split()}
            if trusted or not all(map(str.isdecimal, shared)):
                return at
        return self._find(("account", _id_key(cell(row, 0))))

    def _with_name(self, text: str) -> int | None:
        parts = words(text).split()[:9]  # Canvas's download calls Ada King kingada.
        turned = ["".join(parts[cut:] + parts[:cut]) for cut in range(1, len(parts))]
        names = [("name", name) for name in _name_keys(text)]
        return self._find(*names, *(("surname first", name) for name in turned))

    def with_names(self, texts: Sequence[str], *, shared: bool) -> list[int | None]:
        """Find each name. Only a team's, which is `shared`, may be in several rows."""
        found = [self._with_name(text) for text in texts]
        claims = list(zip(found, map(words, texts), strict=True))
        counts = Counter(at for at, _ in (set(claims) if shared else claims))
        return [at if counts[at] == 1 else None for at in found]


def _id_key(text: str) -> str:
    """Brightspace writes #123, and a spreadsheet may write 123.0."""
    return text.strip().casefold().removeprefix("#").removesuffix(".0")


def _name_keys(name: str) -> set[str]:
    """Drop what a file's name may have lost. `King, Ada` is also `Ada King`."""
    last, _, first = (name := re.sub(r"""[/\\:*?"<>|&'`]""", "", name)).partition(",")
    return {re.sub(r"(?<!\d) | (?!\d)", "", words(each)) for each in (name, f"{first} {last}")}


@dataclass(frozen=True)
class Teams:
    people: list[tuple[Student, int]]
    """Each person to be marked, and the place in the list of the hand-in that counts for them."""
    without_handin: list[Student]
    named: list[str]
    """The members whose name alone ties a hand-in to their team."""


def read_teams(
    path: Path, students: Sequence[Student], marks: Sequence[object], *, encoding: str | None
) -> Teams:
    """Put each team's members in place of its hand-in, which has the team's name or a member's."""
    table = Table(read_text(path, encoding=encoding), source=str(path), rate=count_keys)
    rows, teams = people_rows(table), columns_of(table, Holds.TEAM)
    accounts, names = columns_of(table, Holds.ID, Holds.ACCOUNT), name_columns(table)
    teams = [at for at in teams if "team" in words(table.header[at])] or teams
    if len(teams) != 1 or not (names or accounts):
        raise InputError(f"{path} needs one column headed team, and one headed name, id or email.")
    named = _Index(students).with_names([cell(row, teams[0]) for row in rows], shared=True)
    groups = columns_of(table, Holds.TEAM)
    solo = [["" if at in groups else each for at, each in enumerate(row)] for row in rows]
    own = (matching := match_rows(table, solo, students)).owners
    handins: dict[str, list[int]] = defaultdict(list)
    for row, *places in zip(rows, named, own, strict=True):
        handins[words(cell(row, teams[0]))] += [at for at in places if at is not None]

    people, without_handin, by_name = [], [], []
    for row, mine in zip(rows, own, strict=True):
        ids = tuple(cell(row, at) for at in accounts if cell(row, at))
        name, team = joined(row, names[0] if names else accounts[:1]), cell(row, teams[0])
        person = Student(system=System.PLAIN, id=ids[0] if ids else name, name=name, accounts=ids)
        if mine is not None and " & " not in students[mine].name:  # Or it is a whole team's.
            # A course system's number is no account: in the sheet it may be another's.
            others = (each for each in ids if each != students[mine].id)
            person = replace(
                students[mine], name=name, accounts=(*students[mine].accounts, *others)
            )
        by_name += [name] * (mine in matching.named and bool(team))
        found = handins[words(team)] if words(team) else [mine] if mine is not None else []
        if len({marks[at] for at in found} - {None}) > 1:
            whose = " and ".join(dict.fromkeys(students[at].name for at in found))
            raise InputError(
                f"The team {team} has hand-ins with different marks, from {whose}. "
                f"Take all but one out, with compete withdraw. If one is a namesake's, {_ADD_IDS}"
            )
        if found and name:
            people.append((person, min(found, key=lambda at: (marks[at] is None, at != mine))))
        elif name:
            without_handin.append(person)
    replaced = {*named, *own}
    people += [(each, at) for at, each in enumerate(students) if at not in replaced]
    return Teams(people, without_handin, by_name)


def refuse_namesakes(table: Table, rows: Sequence[Row], names: Sequence[str]) -> None:
    """Raise if a name that ties a hand-in to a team is in two rows: it may be the other's."""
    for key in name_columns(table):
        texts = (", ".join(cell(row, at) for at in reversed(key)) for row in rows)
        counts = Counter(each for text in texts for each in _name_keys(text))
        for name in names:
            if any(counts[each] > 1 for each in _name_keys(name)):
                raise InputError(
                    f"{table.source} has {name!r} twice, so it is not clear whether the one who "
                    f"handed in is in a team. To settle it, {_ADD_IDS}"
                )


def count_keys(cells: Row) -> int:
    return sum(holds(each) is not None for each in cells)
