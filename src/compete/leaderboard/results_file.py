"""Reading results from a CSV file, as spreadsheets save it."""

import csv
import io
import re
import unicodedata
from collections.abc import Iterator, Sequence
from contextlib import suppress
from functools import cache
from itertools import islice
from typing import NamedTuple

from compete.leaderboard.reports import from_cell
from compete.platform.errors import InputError
from compete.platform.values import brief

COLUMNS = ("first", "second", "first_score")
LONGEST_NAME = 200

_DELIMITERS = ",;\t|"
_TITLE_LINES = 100
_BLANK = re.compile(r"[\s\u200b\ufeff]*")


class ResultRow(NamedTuple):
    first: str
    second: str
    first_score: float


class _Header(NamedTuple):
    line: int
    delimiter: str
    names: list[str]


def read_results(text: str, *, source: str) -> list[ResultRow]:
    """Every result in a file's text. The first bad row is an error that names its line."""
    header = _find_header(text, source)
    parser = _RowParser(header.names)
    lines = islice(io.StringIO(text), header.line, None)
    reader = csv.reader(lines, delimiter=header.delimiter, skipinitialspace=True)
    rows, line = [], header.line + 1
    try:
        for cells in reader:
            if row := parser.parse(cells):
                rows.append(row)
            line = header.line + reader.line_num + 1
    except (ValueError, csv.Error) as error:
        raise InputError(f"{source}, line {line}: {error}. Nothing was imported.") from None
    if not rows:
        raise InputError(f"{source} has no results under its header.")
    return rows


def _find_header(text: str, source: str) -> _Header:
    if text.startswith(("PK\x03\x04", "ÐÏ\x11")):
        raise InputError(f"{source} is a workbook or an archive. Save its sheet as CSV first.")
    header = max(
        _possible_headers(text),
        key=lambda each: sum(column in each.names for column in COLUMNS),
        default=_Header(0, "", []),
    )
    if missing := [column for column in COLUMNS if column not in header.names]:
        raise InputError(
            f"{source} needs a header with the columns {', '.join(COLUMNS)}: "
            f"it lacks {', '.join(missing)}."
        )
    if twice := [column for column in COLUMNS if header.names.count(column) > 1]:
        raise InputError(f"{source}, line {header.line}: two columns are named {twice[0]}.")
    return header


def _possible_headers(text: str) -> Iterator[_Header]:
    for number, line in enumerate(islice(io.StringIO(text), _TITLE_LINES), start=1):
        for delimiter in _DELIMITERS:
            with suppress(csv.Error):
                cells = next(csv.reader([line], delimiter=delimiter, skipinitialspace=True))
                yield _Header(number, delimiter, _headings(cells))


def _headings(cells: Sequence[str]) -> list[str]:
    words = ("_".join(re.findall(r"[^\W_]+", cell.casefold())) for cell in cells)
    return ["first_score" if each == "firstscore" else each for each in words]


class _RowParser:
    """Raises ValueError, with what is wrong, for a row that is neither a result nor blank."""

    def __init__(self, names: list[str]) -> None:
        self._names = names
        self._first, self._second, self._score = map(names.index, COLUMNS)
        self._is_our_export = {"seat_0_bot", "rated", "status", "pool"} <= set(names)
        self._pool: str | None = None
        # A large file holds the same few names and scores over and over.
        self._read_name, self._read_score = cache(_name), cache(_score)

    def parse(self, cells: list[str]) -> ResultRow | None:
        try:
            return self._result(cells)
        except ValueError:
            if _BLANK.fullmatch("".join(cells)) or set(COLUMNS) <= set(_headings(cells)):
                return None  # Files that were joined together have a header each.
            raise

    def _result(self, cells: list[str]) -> ResultRow | None:
        width = len(self._names)
        beside = self._score + 1
        unnamed = len(cells) > width or (beside < width and not self._names[beside])
        if unnamed and [cell.strip().rstrip("0") for cell in cells[beside - 1 :][:2]] == ["", "5"]:
            raise ValueError('a decimal comma has split the score: write 0.5 or "0,5"')
        if len(cells) > width and not _BLANK.fullmatch("".join(cells[width:])):
            raise ValueError(f"it has {len(cells)} cells, and the header has {width}")
        cells += [""] * (width - len(cells))
        if self._is_our_export and not self._counts(dict(zip(self._names, cells, strict=False))):
            return None
        first, second = self._read_name(cells[self._first]), self._read_name(cells[self._second])
        if first == second:
            raise ValueError(f"{brief(first)} is on both sides")
        return ResultRow(first, second, self._read_score(cells[self._score]))

    def _counts(self, row: dict[str, str]) -> bool:
        if row["status"] == "void" or row["rated"].lower() == "false":
            return False
        self._pool = self._pool or row["pool"]
        if row["pool"] != self._pool:
            raise ValueError("its pool is not that of the rows above, and pools are never mixed")
        return True


def _name(cell: str) -> str:
    name = from_cell(unicodedata.normalize("NFC", cell).strip().strip("\u200b\ufeff"))
    if not name:
        raise ValueError("a bot's name is missing")
    if len(name) > LONGEST_NAME or "\n" in name or "\0" in name:
        raise ValueError(f"{brief(name)} is not a name: one line, {LONGEST_NAME} letters at most")
    return name


def _score(cell: str) -> float:
    text = unicodedata.normalize("NFKC", cell).replace("⁄", "/").replace(",", ".")
    text = "".join(text.split()).lstrip("'=").strip('"')
    parts = [_points(part) for part in re.split("(?<![eE])[-:‐–—−]", text)]
    if parts[0] in (0, 0.5, 1) and parts[1:] in ([], [1 - parts[0]]):
        return parts[0]
    raise ValueError(f"first_score must be 1, 0.5, 0, 1-0, 1/2-1/2 or 0-1, not {brief(cell)}")


def _points(text: str) -> float:
    """One side's points, or -1 for anything else."""
    number = re.fullmatch(r"\+?((?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)(%?)", text)
    if number is None:
        return 0.5 if text == "1/2" else -1
    return float(number[1]) / (100 if number[2] else 1)
