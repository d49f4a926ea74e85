"""Reading the names of the people to invite, from a list or a sheet."""

import csv
from collections import Counter
from pathlib import Path

from compete.contest.participants import read_name
from compete.platform.errors import InputError
from compete.platform.textfiles import read_text

_TEAMS = ("team", "teamname")
_WHOLE_NAMES = ("name", "names", "fullname", "student", "participant")
_PARTS = [(first, last) for first in ("firstname", "givenname") for last in ("lastname", "surname")]
_MOST_TITLE_ROWS = 10
_CANVAS_MAXIMA = "Points Possible"


def read_roster(path: Path) -> list[str]:
    try:
        names = _names(read_text(path), is_sheet=path.suffix.lower() in (".csv", ".tsv"))
        names = [read_name(name) for name in names if name.strip() not in ("", _CANVAS_MAXIMA)]
    except (InputError, csv.Error) as error:
        raise InputError(f"{path}: {error}") from None
    if not names:
        raise InputError(f"There is no name in {path}.")
    [(name, count)] = Counter(names).most_common(1)
    if count > 1:
        raise InputError(f"{path} has {name!r} more than once. Give each a name of their own.")
    return names


def _names(text: str, *, is_sheet: bool) -> list[str]:
    lines = [line for line in text.splitlines(keepends=True) if line.strip(",; \t\r\n")]
    for start in range(min(len(lines), _MOST_TITLE_ROWS + 1 if is_sheet else 1)):
        header, *rows = _rows(lines[start:])
        headings = ["".join(filter(str.isalpha, cell.lower())) for cell in header]
        is_table = start == 0 or len(headings) > 1  # Or else it could be somebody's name.
        for wanted in [*zip(_TEAMS), *_PARTS, *zip(_WHOLE_NAMES)]:
            if is_table and set(wanted) <= set(headings):
                columns = [headings.index(heading) for heading in wanted]
                names = [" ".join(row[at] for at in columns if at < len(row)) for row in rows]
                return list(dict.fromkeys(names)) if wanted[0] in _TEAMS else names
    if not (is_sheet and lines):
        return lines
    if any(cell.strip() for row in _rows(lines) for cell in row[1:]):
        raise InputError("it has several columns. Head the one with the names `name` or `team`.")
    return [row[0] for row in _rows(lines) if row]


def _rows(lines: list[str]) -> list[list[str]]:
    delimiter = max(",;\t", key=lines[0].count)
    return list(csv.reader(lines, delimiter=delimiter, skipinitialspace=True))
