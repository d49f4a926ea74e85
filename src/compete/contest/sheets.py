"""Filling marks into a copy of a course system's grade sheet, which keeps all else as it was."""

import csv
import html
import io
import re
from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from compete.contest.downloads import Student, System
from compete.platform.errors import InputError, unknown
from compete.platform.textfiles import encoding_of, read_bytes

COMMENT_START = "Bot contest: "
"""Marks our part of a comment, so that filling in a sheet again replaces that part alone."""

_DELIMITERS = ",;\t|"
_BOM = "\ufeff"
_NUMBER = re.compile(r"\d+([.,]\d+)?")
_PARTICIPANT = re.compile(r"\D+?(\d+)")
_ASSIGNMENT = re.compile(r"(?s)(.*\S) \(\d+\)")
_MOODLE_DATE = re.compile(r"-|.*\d[:h.]\d\d.{0,12}")
# For a sheet whose layout does not show where the marks go.
_GRADE_HEADINGS = ("grade", "mark", "score", "bewertung", "note", "nota", "calificación", "cijfer")

Row = list[str]


class Grade(NamedTuple):
    student: Student
    mark: float
    comment: str


@dataclass(frozen=True, kw_only=True)
class FilledSheet:
    data: bytes
    column: str
    """The heading of the column that was filled in."""
    filled: int
    replaced: int
    """How many of those cells held something else."""
    maximum: float | None
    """The most that the course system takes in that column, if the sheet says."""
    blank_rows: list[str]
    """The rows that match no hand-in, each as its first cells."""
    missing: list[Student]
    """Those who have a mark, but no row."""


@dataclass(frozen=True, kw_only=True)
class _Layout:
    header: Row
    rows: list[Row]
    """Those of students."""
    match: Callable[[Row], Grade | None]
    grade: int | None = None
    comment: int | None = None
    maxima: Sequence[str] = ()
    """The row that gives each column's most."""


def fill_sheet(path: Path, grades: Sequence[Grade], *, column: str | None = None) -> FilledSheet:
    """The sheet with these grades, in its own encoding, separator, line ends and decimal mark."""
    data = read_bytes(path, limit=64 << 20)
    if data.startswith((b"PK\3\4", b"\xd0\xcf\x11")):
        raise InputError(f"{path} is a workbook or an archive. Give the sheet as CSV.")
    encoding = encoding_of(data)
    text = data.decode(encoding, errors="surrogateescape")
    table, delimiter = _read_table(text.removeprefix(_BOM), path)
    layout = _layout([row for row in table if any(map(str.strip, row))], grades)
    at = _grade_column(layout, column, path)
    maximum = layout.maxima[at].strip() if at < len(layout.maxima) else ""
    numbers = [maximum, *(cell for row in layout.rows for cell in row)]
    decimal = next(
        (found[1][0] for c in numbers if (found := _NUMBER.fullmatch(c)) and found[1]), "."
    )

    used, blank_rows, replaced = [], [], 0
    for row in layout.rows:
        if (grade := layout.match(row)) is None:
            blank_rows.append(", ".join(cell.strip() for cell in row[:2] if cell.strip()))
            continue
        used.append(grade.student)
        row += [""] * (len(layout.header) - len(row))
        before, row[at] = row[at].strip(), f"{grade.mark:.2f}".replace(".", decimal)
        replaced += before not in ("", row[at])
        if layout.comment is not None and layout.comment != at:
            row[layout.comment] = _with_comment(row[layout.comment], grade.comment)
    if not used:
        raise InputError(
            f"No row of {path} matches a hand-in. Is it the sheet of the assignment that was "
            "collected?"
        )

    out = io.StringIO()
    out.write(_BOM if text.startswith(_BOM) else "")
    line_end = re.search(r"\r\n|\n|\r", text)
    csv.writer(
        out, delimiter=delimiter, lineterminator=line_end[0] if line_end else "\n"
    ).writerows(table)
    return FilledSheet(
        data=out.getvalue().encode(encoding, errors="surrogateescape"),
        column=layout.header[at],
        filled=len(used),
        replaced=replaced,
        maximum=float(maximum.replace(",", ".")) if _NUMBER.fullmatch(maximum) else None,
        blank_rows=blank_rows,
        missing=[grade.student for grade in grades if grade.student not in used],
    )


def _read_table(text: str, path: Path) -> tuple[list[Row], str]:
    """The rows, split at the separator that gives most of them the same, greatest width."""
    readings = []
    for delimiter in _DELIMITERS:
        try:
            table = list(
                csv.reader(io.StringIO(text, newline=""), delimiter=delimiter, strict=True)
            )
        except csv.Error:
            continue
        widths = Counter(len(row) for row in table if len(row) > 1)
        readings += [((count, width), table, delimiter) for width, count in widths.items()]
    if not readings:
        raise InputError(f"{path} is not a sheet in CSV, or has a quote that is never closed.")
    _, table, delimiter = max(readings, key=lambda reading: reading[0])
    return table, delimiter


def _layout(table: list[Row], grades: Sequence[Grade]) -> _Layout:
    """Tell whose sheet it is by its shape, since headings are translated."""
    # A title above the header fills few of its cells.
    counts = [sum(map(bool, row)) for row in table]
    least = max([2, *counts]) / 2
    start = next((at for at, count in enumerate(counts) if count > least), 0)
    header, *rows = table[start:] or [[]]
    rows = [row for row in rows if row != header]
    systems = {grade.student.system for grade in grades}
    if "id" in map(_plain, header) and (
        System.CANVAS in systems or "section" in map(_plain, header)
    ):
        return _canvas(header, rows, grades)
    participants = [row for row in rows if _PARTICIPANT.fullmatch(row[0].strip())]
    is_moodles = System.MOODLE in systems or "maximum grade" in map(_plain, header)
    if is_moodles and 2 * len(participants) > len(rows):
        return _moodle(header, participants, grades)
    return _Layout(header=header, rows=rows, match=_by_any_cell(rows, grades))


def _canvas(header: Row, rows: list[Row], grades: Sequence[Grade]) -> _Layout:
    """Canvas's lib/gradebook_exporter.rb writes rows with no ID above those of the students."""
    number = [_plain(cell) for cell in header].index("id")
    students = [row for row in rows if _cell(row, number)]
    above = [[cell.strip() for cell in row] for row in rows if not _cell(row, number)]
    maxima = [row for row in above if any(map(_NUMBER.fullmatch, row))]
    columns = [at for at, heading in enumerate(header) if _ASSIGNMENT.fullmatch(heading.strip())]
    if maxima:  # A total's heading may end in a year, but it has no points of its own.
        columns = [at for at in columns if _NUMBER.fullmatch(_cell(maxima[0], at))]
    empty = [at for at in columns if all(_cell(row, at) in ("", "N/A", "EX") for row in students)]
    columns = empty if len(columns) > 1 else columns
    by_id = {grade.student.id: grade for grade in grades if grade.student.system is System.CANVAS}
    return _Layout(
        header=header,
        rows=students,
        match=(lambda row: by_id.get(_cell(row, number).removesuffix(".0")))
        if by_id
        else _by_any_cell(students, grades),
        grade=columns[0] if len(columns) == 1 else None,
        maxima=maxima[0] if maxima else (),
    )


def _moodle(header: Row, rows: list[Row], grades: Sequence[Grade]) -> _Layout:
    """In mod/assign/gradingtable.php, the maximum follows the grade, and comments come last."""
    columns = [[_cell(row, at) for row in rows] for at in range(len(header))]
    headings = [_plain(heading) for heading in header]
    constant = [at for at, cells in enumerate(columns) if len(set(cells)) == 1]
    maxima = [at for at in constant if at > 1 and _NUMBER.fullmatch(columns[at][0])]
    grade = headings.index("grade") if "grade" in headings else maxima[-1] - 1 if maxima else None
    has_maximum = grade is not None and grade + 1 in maxima
    # With comments switched off, the last column is the date of the grade.
    dated = [all(map(_MOODLE_DATE.fullmatch, cells)) for cells in columns]
    comment = len(header) - 1 if dated[-2:] == [True, False] else None
    if "feedback comments" in headings:
        comment = headings.index("feedback comments")

    # A team's folder has the team's name and number, and that number may be a student's too.
    by_name = {_letters(grade.student.name): grade for grade in grades}
    found = [len(by_name.keys() & set(map(_letters, cells))) for cells in columns]
    teams = [at for at, count in enumerate(found) if at > 1 and 2 * count > len(by_name) > 0]
    by_id = {grade.student.id: grade for grade in grades if grade.student.system is System.MOODLE}

    def match(row: Row) -> Grade | None:
        if teams and found[teams[0]] > found[1]:
            return by_name.get(_letters(_cell(row, teams[0])))
        return by_id.get(re.split(r"\D", row[0].strip())[-1])

    return _Layout(
        header=header,
        rows=rows,
        match=match if by_id else _by_any_cell(rows, grades),
        grade=grade,
        comment=comment,
        maxima=rows[0][1:] if has_maximum else (),
    )


def _by_any_cell(rows: Sequence[Row], grades: Sequence[Grade]) -> Callable[[Row], Grade | None]:
    """Match on the column that names most students: by number, address or name."""
    known: dict[str, set[Grade]] = {}
    for grade in grades:
        student = grade.student
        for text in (student.id, student.name, *student.accounts):
            known.setdefault(_letters(text), set()).add(grade)
    unique = {text: each.pop() for text, each in known.items() if text and len(each) == 1}

    def matches(at: int) -> dict[str, Grade]:
        cells = Counter(_letters(_cell(row, at)) for row in rows)
        return {
            cell: unique[cell] for cell, count in cells.items() if count == 1 and cell in unique
        }

    at = max(range(max(map(len, rows), default=1)), key=lambda at: len(matches(at)))
    best = matches(at)
    return lambda row: best.get(_letters(_cell(row, at)))


def _grade_column(layout: _Layout, wanted: str | None, path: Path) -> int:
    headings = [_plain(heading) for heading in layout.header]
    if wanted is None:
        if layout.grade is not None:
            return layout.grade
        fitting = [at for at, heading in enumerate(headings) if heading in _GRADE_HEADINGS]
    else:
        titles = [found[1] if (found := _ASSIGNMENT.fullmatch(each)) else "" for each in headings]
        fitting = [at for at, each in enumerate(headings) if _plain(wanted) in (each, titles[at])]
        if not fitting:
            raise unknown("column", wanted, layout.header)
    if len(fitting) != 1:
        choices = [layout.header[at] for at in fitting]
        choices = choices or list(filter(_ASSIGNMENT.fullmatch, layout.header)) or layout.header
        raise InputError(
            f"Say which column of {path} takes the marks, with --column: "
            f"{', '.join(map(repr, choices))}."
        )
    return fitting[0]


def _with_comment(cell: str, comment: str) -> str:
    """Moodle takes a comment as HTML, which also lets any encoding hold any letter."""
    theirs = cell.partition(COMMENT_START)[0].rstrip()
    ours = html.escape(comment, quote=False).encode("ascii", "xmlcharrefreplace").decode()
    return f"{theirs} {COMMENT_START}{ours}".lstrip()


def _cell(row: Row, at: int) -> str:
    return row[at].strip() if at < len(row) else ""


def _plain(text: str) -> str:
    return " ".join(normalize("NFKC", text).casefold().split())


def _letters(text: str) -> str:
    """A name in any order, without the punctuation that a file's name may have lost."""
    words = re.findall(r"[^\W_]+", re.sub(r"['’]", "", _plain(text)))
    return " ".join(words if "@" in text else sorted(words))
