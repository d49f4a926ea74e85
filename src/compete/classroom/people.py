"""Telling whose each row of a sheet is, by a whole id or a whole name, and who is in which team."""

import logging
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from enum import Enum, auto
from itertools import product
from pathlib import Path
from typing import NamedTuple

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
_LIST_ALL = (
    "list the whole class in the file of teams, with no team for those who work alone, "
    "and a column id that has the ids which collect shows."
)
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
    rows = list(filter(table.is_filled, table))
    firsts = [words(next(filter(str.strip, row))) for row in rows]
    if firsts and re.fullmatch(r"(grand )?total[ \d]*", firsts[-1]):
        log.warning("Note: the last row of %s is a total, and is left out.", table.source)
        rows.pop()
    return rows[firsts.index("points possible") + 1 :] if "points possible" in firsts else rows


def is_worksheet(table: Table, rows: Sequence[Row]) -> bool:
    """Tell Moodle's grading worksheet, by its shape if its headings are translated."""
    numbered = [row for row in rows if re.fullmatch(r"\D+\d+", cell(row, 0))]
    dates = range(4, len(table.header))
    return 2 * len(numbered) > len(rows) and (
        words(table.header[0]) == "identifier"
        or any(all(MOODLE_DATE.fullmatch(cell(row, at)) for row in numbered) for at in dates)
    )


class Matching(NamedTuple):
    owners: list[int | None]
    """For each row, its student's place in the list."""
    columns: list[int]
    """Those by which rows were matched."""
    named: set[int]
    """The students who were matched by a name alone."""


def match_rows(
    table: Table, rows: Sequence[Row], students: Sequence[Student], *, key: str | None = None
) -> Matching:
    """Match on `key`, or else on the columns that are headed as ids, names and teams.

    Raises InputError if two of those give one row to different students.
    """
    index, worksheet = _Index(students), is_worksheet(table, rows)
    keys = _keys(table, key, worksheet=worksheet)
    people = [at for columns, kind in keys.items() if kind is Holds.NAME for at in columns]

    def fits(student: Student, row: Row) -> bool:
        """Check a word of the name too, as Moodle gives a team and a person the same numbers."""
        if key is not None or not people or not (worksheet or student.system is System.MOODLE):
            return True
        shared = {*words(student.name).split()} & {*words(joined(row, [0, *people])).split()}
        return not all(map(str.isdecimal, shared))

    by_id: dict[Key, list[int | None]] = {}
    by_name: dict[Key, list[int | None]] = {}
    # Where the sheet has a system's ids, a row that has only the name is a namesake's.
    systems = {System.MOODLE} if worksheet and key is None else set()
    for columns, kind in keys.items():
        texts = [_text(row, columns) for row in rows]
        if kind in (Holds.NAME, Holds.TEAM) or key is not None:
            by_name[columns] = index.with_names(texts, shared=kind is Holds.TEAM)
        if worksheet and columns == (0,):
            texts = [re.sub(r"^\D+", "", text) for text in texts]
        by_id[columns] = places = index.with_ids(texts, kind)
        for number, at in enumerate(places):
            if at is None or (kind is Holds.ID and not fits(students[at], rows[number])):
                places[number] = None
            elif (own := students[at]).system is System.GRADESCOPE or _is_id(own, texts[number]):
                systems |= {own.system} - {System.PLAIN}
    with_id = {at for each in by_id.values() for at in each}
    placed = with_id | {at for at, student in enumerate(students) if student.system in systems}
    owners, used, taken = [], set[int](), Counter[int]()
    for number, row in enumerate(rows):
        found = [(at, each) for each in by_id if (at := by_id[each][number]) is not None]
        for each in by_name:
            at = by_name[each][number]
            if at is not None and (found or at not in placed or keys[each] is Holds.TEAM):
                found.append((at, each))
        owners.append(found[0][0] if found else None)
        used.update(found[0][1] if found else ())
        taken.update({at for at, each in found if keys[each] is not Holds.TEAM})
        rivals = [f"another's by {table.named(each)}" for at, each in found if at != owners[-1]]
        rivals += ["so is an earlier row" for at, _ in found if taken[at] > index.sizes[at]]
        if rivals:
            raise InputError(
                f"In {table.source}, the row {describe_row(row)!r} is one hand-in's by "
                f"{table.named(found[0][1])}, and {rivals[0]}. "
                "Remove a column. For the grade sheet, you can choose one with --key."
            )
    return Matching(owners, sorted(used), {at for at in owners if at is not None} - with_id)


def _keys(table: Table, wanted: str | None, *, worksheet: bool) -> dict[Key, Holds]:
    """List the columns to match on, with what each holds."""
    if wanted is not None:
        kind = holds(table.header[at := table.column(wanted)])
        return {(at,): kind if kind in (Holds.NAME, Holds.TEAM) else Holds.ID}
    keys = dict.fromkeys(name_columns(table) or [(1,)] * worksheet, Holds.NAME)
    for kind in (Holds.ID, Holds.ACCOUNT, Holds.TEAM):
        keys |= {(at,): kind for at in columns_of(table, kind)}
    return keys | ({(0,): Holds.ID} if worksheet else {})


def _text(row: Row, columns: Key) -> str:
    return ", ".join(cell(row, at) for at in reversed(columns))


def describe_row(row: Row) -> str:
    return ", ".join([each.strip() for each in row if each.strip()][:2])


class _Index:
    """Finds a student's place in a list. What two students share finds neither."""

    def __init__(self, students: Sequence[Student]) -> None:
        self.sizes = [len(_members(student)) for student in students]
        self._places: dict[tuple[Holds | str, str], set[int]] = defaultdict(set)
        for at, student in enumerate(students):
            self._places[Holds.ID, _id_key(student.id)].add(at)
            is_chosen = student.system in (System.PLAIN, System.BLACKBOARD)  # Not a serial number.
            accounts = (*student.accounts, *[student.id] * is_chosen)
            for column, account in product((Holds.ID, Holds.ACCOUNT), accounts):
                self._places[column, _id_key(account)].add(at)
            for name in (key for each in _members(student) for key in _name_keys(each)):
                self._places["name", name].add(at)
                self._places[f"{student.system} name", name].add(at)

    def _find(self, *keys: tuple[Holds | str, str]) -> int | None:
        places = {at for key in keys if key[1] for at in self._places.get(key, ())}
        return places.pop() if len(places) == 1 else None

    def with_ids(self, texts: Sequence[str], column: Holds) -> list[int | None]:
        """Find each id that is in one row alone."""
        counts = Counter(ids := list(map(_id_key, texts)))
        return [self._find((column, id_)) if counts[id_] == 1 else None for id_ in ids]

    def _with_name(self, text: str) -> int | None:
        parts = words(text).split()[:9]  # Canvas's download calls Ada King kingada.
        turned = ["".join(parts[cut:] + parts[:cut]) for cut in range(1, len(parts))]
        names = [("name", name) for name in _name_keys(text)]
        return self._find(*names, *(("canvas name", name) for name in turned))

    def with_names(self, texts: Sequence[str], *, shared: bool) -> list[int | None]:
        """Find each name. Only a team's, which is `shared`, may be in several rows."""
        found = [self._with_name(text) for text in texts]
        claims = list(zip(found, map(words, texts), strict=True))
        counts = Counter(at for at, _ in (set(claims) if shared else claims))
        return [at if at is not None and counts[at] == self.sizes[at] else None for at in found]


def _members(student: Student) -> list[str]:
    return student.name.split(" & ") if student.system is System.GRADESCOPE else [student.name]


def _is_id(student: Student, text: str) -> bool:
    return _id_key(student.id) == _id_key(text)


def _id_key(text: str) -> str:
    """Read Brightspace's #123, Moodle's Participant 123, and a spreadsheet's 123.0 as 123."""
    return re.sub(r"^(#|participant )|\.0$", "", text.strip().casefold())


def _name_keys(name: str) -> set[str]:
    """Drop what a file's name may have lost. `King, Ada` is also `Ada King`."""
    last, _, first = (name := re.sub(r"""[/\\:*?"<>|&'`]""", "", name)).partition(",")
    return {re.sub(r"(?<!\d) | (?!\d)", "", words(each)) for each in (name, f"{first} {last}")}


class Teams(NamedTuple):
    people: list[tuple[Student, int]]
    """Each person to be marked, and the place in the list of the hand-in that counts for them."""
    without_handin: list[Student]
    named: list[str]
    """The members whose name alone ties a hand-in to their team."""


def read_teams(
    path: Path, marks: Sequence[tuple[Student, object]], *, encoding: str | None, has_sheet: bool
) -> Teams:
    """Put each team's members in place of its hand-in, which has the team's name or a member's."""
    table = Table(read_text(path, encoding=encoding), source=str(path), rate=count_keys)
    rows, groups = people_rows(table), columns_of(table, Holds.TEAM)
    accounts, names = columns_of(table, Holds.ID, Holds.ACCOUNT), name_columns(table)
    teams = [at for at in groups if "team" in words(table.header[at])] or groups
    if len(teams) != 1 or not (names or accounts):
        raise InputError(f"{path} needs one column headed team, and one headed name, id or email.")
    students, totals = zip(*marks, strict=True)
    named = _Index(students).with_names([joined(row, teams) for row in rows], shared=True)
    solo = [["" if at in groups else each for at, each in enumerate(row)] for row in rows]
    own, _, by_name = match_rows(table, solo, students)
    handins: dict[str, list[int]] = defaultdict(list)
    for row, *places in zip(rows, named, own, strict=True):
        handins[words(joined(row, teams))] += [at for at in places if at is not None]
    unlisted = [at for at in range(len(students)) if at not in {*named, *own}]

    result = Teams([(students[at], at) for at in unlisted], [], [])
    for row, mine in zip(rows, own, strict=True):
        ids = tuple(cell(row, at) for at in accounts if cell(row, at))
        written, team = joined(row, names[0] if names else ()), joined(row, teams)
        name = written or "".join(ids[:1])
        person = Student(system=System.PLAIN, id=ids[0] if ids else name, name=name, accounts=ids)
        if mine is not None and len(_members(sender := students[mine])) == 1:
            # A course system's number is no account: in the sheet it may be another's.
            others = (*sender.accounts, *(each for each in ids if not _is_id(sender, each)))
            person = replace(sender, name=written or sender.name, accounts=others)
        if team and mine in by_name:
            result.named.append(name)
            if unlisted and not has_sheet and person.system is not System.PLAIN:
                raise InputError(
                    f"{path} leaves out some of the class, so the {name!r} who handed in may be "
                    f"a namesake of the one in {team}. Give --sheet, or {_LIST_ALL}"
                )
        found = handins[words(team)] if words(team) else [mine] if mine is not None else []
        if len({totals[at] for at in found} - {None}) > 1:
            whose = " and ".join(dict.fromkeys(students[at].name for at in found))
            raise InputError(
                f"The team {team} has hand-ins with different marks, from {whose}. If one is "
                f"a namesake's, {_LIST_ALL} If not, take all but one out with compete withdraw."
            )
        if found and name:
            result.people.append((person, min(found, key=lambda n: (totals[n] is None, n != mine))))
        elif name:
            result.without_handin.append(person)
    return result


def refuse_namesakes(table: Table, rows: Sequence[Row], names: Sequence[str]) -> None:
    """Raise if a name that ties a hand-in to a team is in two rows: it may be the other's."""
    for key in name_columns(table):
        counts = Counter(each for row in rows for each in _name_keys(_text(row, key)))
        for name in names:
            if any(counts[each] > 1 for each in _name_keys(name)):
                raise InputError(
                    f"{table.source} has {name!r} twice, so it is not clear whether the one who "
                    f"handed in is in a team. To settle it, {_LIST_ALL}"
                )


def count_keys(cells: Row) -> int:
    return sum(holds(each) is not None for each in cells)
