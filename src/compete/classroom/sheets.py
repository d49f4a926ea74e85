"""Filling marks into a copy of a course system's grade sheet, which keeps all else as it was."""

import html
import re
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple
from unicodedata import normalize

from compete.classroom import people
from compete.classroom.downloads import Student
from compete.platform.errors import InputError
from compete.platform.text.files import encoding_of, read_bytes
from compete.platform.text.tables import Row, Table, cell, words

_OUR_COMMENT = re.compile(r" ?\[Bot contest: [^]]*\]")
_NUMBER = re.compile(r"\d+([.,]\d+)?")
_CANVAS = re.compile(r"(?s)(?P<title>.*\S) \(\d+\)")
# Blackboard's totals are "up to" their points, and neither system takes marks in those.
_BLACKBOARD = re.compile(
    r"(?is)(?P<title>.*\S) \[[^:]*: *(?P<most>[\d.,]+)(?! Text)[^][]*\] *\|\d+"
)
_BRIGHTSPACE = re.compile(
    r"(?is)(?P<title>.*\S) Points Grade( <\w+ Max ?Points: ?(?P<most>[\d.,]+).*)?"
)
_MARKS = re.compile(r"(grade|mark|score)s?|points|bewertung|nota|calificación|cijfer")
_REMARKS = re.compile(r"(feedback )?(comment|remark|note|feedback)s?|")


class Grade(NamedTuple):
    student: Student
    mark: float | None
    """A student with no mark is still somebody's namesake."""
    comment: str


@dataclass(frozen=True, kw_only=True)
class FilledSheet:
    data: bytes
    column: str
    """The heading of the column that was filled in."""
    key: str
    """The headings of those that said whose each row is."""
    filled: int
    replaced: int
    """How many of those cells held something else."""
    maximum: float | None
    """The most that the course system takes in that column, if the sheet says."""
    blank_rows: list[str]
    """The rows that match no hand-in, each as its first cells."""
    missing: list[Student]
    """Those who have a mark, but no row."""


def fill_sheet(
    path: Path,
    grades: Sequence[Grade],
    *,
    column: str | None = None,
    key: str | None = None,
    encoding: str | None = None,
    unique_names: Sequence[str] = (),
) -> FilledSheet:
    """Put these grades in the sheet, in its own encoding, separator, line ends and decimal mark."""
    data = read_bytes(path, limit=64 << 20)
    encoding = encoding or encoding_of(data)
    try:
        text = data.decode(encoding, errors="surrogateescape")
    except UnicodeError:
        raise InputError(f"{path} is not in {encoding}. Give another --encoding.") from None
    table = Table(text, source=str(path), rate=_rate_header, wanted=[column, key])
    everything = list(table)
    rows = list(filter(table.is_filled, everything))
    if len(table.header) < 2 or not rows:
        raise InputError(f"{path} is not a sheet: it needs a header with two columns, and a row.")
    # Canvas's lib/gradebook_exporter.rb writes rows with no ID above those of the students.
    above: list[Row] = []
    while rows and words(table.header[1]) == "id" and not cell(rows[0], 1):
        above.append(rows.pop(0))
    at, most = _marks_column(table, rows, above=above, wanted=column)
    maximum = float(most.replace(",", ".")) if _NUMBER.fullmatch(most) else None
    numbers = map(_NUMBER.fullmatch, [most, *(each.strip() for row in rows for each in row)])
    usual = "," if table.delimiter == ";" else "."
    decimal = next((found[1][0] for found in numbers if found and found[1]), usual)
    comment = _comment_column(table, rows) if people.is_worksheet(table, rows) else None

    people.refuse_namesakes(table, rows, unique_names)
    matching = people.match_rows(table, rows, [grade.student for grade in grades], key=key)
    if not matching.columns:
        advice = table.unclear("tells whose row it is", flag="--key")
        raise InputError(f"No row of {path} matches a hand-in. Is it this class's sheet? {advice}")
    if at in matching.columns:
        raise InputError(f"{table.named([at])} says whose row it is, so it cannot take the marks.")
    blank_rows, replaced = [], 0
    for row, owner in zip(rows, matching.owners, strict=True):
        if owner is None or (mark := grades[owner].mark) is None:
            blank_rows.append(people.describe_row(row))
            continue
        if maximum is not None and round(mark, 2) > maximum:
            raise InputError(
                f"In {path}, {table.named([at])} is out of {maximum:g}, but a mark is {mark:g}. "
                "Make the scheme and the column agree."
            )
        row += [""] * (len(table.header) - len(row))
        before, row[at] = row[at].strip(), f"{mark:.2f}".replace(".", decimal)
        replaced += before not in ("", row[at])
        if comment is not None and comment != at:
            row[comment] = _with_comment(row[comment], grades[owner].comment)
    absent = (each for place, each in enumerate(grades) if place not in matching.owners)
    return FilledSheet(
        data=table.written(everything).encode(encoding, errors="surrogateescape"),
        column=table.named([at]),
        key=table.named(matching.columns),
        filled=len(rows) - len(blank_rows),
        replaced=replaced,
        maximum=maximum,
        blank_rows=blank_rows,
        missing=[grade.student for grade in absent if grade.mark is not None],
    )


def _rate_header(cells: Row) -> tuple[int, int]:
    known = people.count_keys(cells) + sum(bool(_MARKS.fullmatch(words(each))) for each in cells)
    filled = sum(bool(each.strip()) for each in cells)
    return known * (filled > 1), filled


def _marks_column(
    table: Table, rows: Sequence[Row], *, above: Sequence[Row], wanted: str | None
) -> tuple[int, str]:
    """Choose the one column that can take marks, or raise. Give the most that it takes too."""
    maxima, titled, plain, spare = {}, [], [], []
    worksheet = people.is_worksheet(table, rows)
    for at, heading in enumerate(normalize("NFKC", each).strip() for each in table.header):
        found = _BLACKBOARD.fullmatch(heading) or _BRIGHTSPACE.fullmatch(heading)
        beside = {cell(row, at + 1) for row in rows if cell(row, 0)[-1:].isdecimal()}
        if found:
            maxima[at] = found["most"] or ""
        elif found := _CANVAS.fullmatch(heading):
            # A total's heading may end in a year, but it has no points of its own.
            points = [cell(row, at) for row in above if any(map(_NUMBER.fullmatch, row))]
            if all(map(_NUMBER.fullmatch, points)):
                maxima[at] = "".join(points[:1])
        elif (
            worksheet
            and at
            and len(beside) == 1
            and re.fullmatch(r"(?s)\d+[.,]\d+|.+\n.+", min(beside))
        ):
            maxima[at] = beside.pop()  # In gradingtable.php, the maximum or the scale comes next.
        if found and words(found["title"]) == words(wanted or ""):
            titled.append(at)
        if _MARKS.fullmatch(words(heading)):
            plain.append(at)
        elif not (people.holds(heading) or _REMARKS.fullmatch(words(heading)) or worksheet):
            spare += [at] * (not any(cell(row, at) for row in rows))
    if wanted is not None:
        choices = titled or [table.column(wanted)]
    elif worksheet and plain:
        choices = plain
    else:
        choices = sorted({*maxima, *plain, *(spare if plain else ())})
    if len(choices) != 1:
        raise table.unclear("takes the marks", flag="--column", among=choices)
    most = maxima.get(at := choices[0], "")
    if "\n" in most or words(cell(table.header, at + 1)) == "scale":
        raise InputError(
            f"In {table.source}, {table.named([at])} takes the words of a scale, and Moodle "
            "ignores a number there. Grade the assignment in points, and download the sheet again."
        )
    return at, most


def _comment_column(table: Table, rows: Sequence[Row]) -> int | None:
    """Find Moodle's comments, which follow the date of the grade unless they are switched off."""
    headings = list(map(words, table.header))
    if "feedback comments" in headings:
        return headings.index("feedback comments")
    last = len(headings) - 1
    dated = [
        all(people.MOODLE_DATE.fullmatch(cell(row, at)) for row in rows) for at in (last - 1, last)
    ]
    return last if dated == [True, False] and headings[0] != "identifier" else None


def _with_comment(present: str, comment: str) -> str:
    """Replace our part alone. Moodle takes HTML, which also lets any encoding hold any letter."""
    ours = html.escape(comment, quote=False).encode("ascii", "xmlcharrefreplace").decode()
    return f"{_OUR_COMMENT.sub('', present)} [Bot contest: {ours.replace(']', '&#93;')}]".lstrip()
