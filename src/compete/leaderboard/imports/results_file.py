"""Reading results from a sheet, as people head it and as spreadsheets save it."""

import logging
import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from functools import cache
from itertools import islice, product
from operator import itemgetter
from typing import Literal, NamedTuple, TypeAlias

from compete.leaderboard.reports import from_cell
from compete.platform.errors import InputError
from compete.platform.text.tables import Row, Table, words
from compete.platform.text.words import counted
from compete.platform.values import brief

log = logging.getLogger(__name__)

ResultRow: TypeAlias = tuple[str, str, float]
"""Two names, and the first one's score: 1, 0.5 or 0."""

_Kind: TypeAlias = Literal["first_score", "result", "winner", "scores"]

COLUMNS = ("first", "second", "first_score")
LONGEST_NAME = 200

_BLANK = re.compile(r"[\s\u200b\ufeff]*")
_WORD = re.compile(r"[^\W\d_]+|\d+")
_DASH = re.compile("(?<![eE])[-:‐–—−]")

# A heading is made of these words, such as "Home team" or "Score 2". Any other is passed over.
_SIDES = dict.fromkeys(["first", "white", "home", "1", "one", "a"], 0)
_SIDES |= dict.fromkeys(["second", "black", "away", "2", "two", "b", "opponent"], 1)
_KINDS = dict.fromkeys(["player", "p", "bot", "team", "engine", "agent", "name"], "name")
_KINDS |= dict.fromkeys(["score", "points", "pts", "goals"], "score")
_KINDS |= {"result": "result", "outcome": "result", "winner": "winner", "s": "name"}

_DRAWS = dict.fromkeys(["draw", "drawn", "tie", "tied", "d", "=", "1/2", "1/2-1/2"], 0.5)
_VERDICTS = dict.fromkeys(["win", "won", "w"], 1.0) | dict.fromkeys(["loss", "lost", "l"], 0.0)


class _Layout(NamedTuple):
    """The columns that count: the two names, and then one or two that give the result."""

    kind: _Kind
    columns: tuple[int, ...]


def read_results_file(text: str, *, source: str, columns: Sequence[str] = ()) -> list[ResultRow]:
    """Read every result in a file's text. The first bad row is an error that names its line.

    `columns` are the headings of the two names, and then of the result or of the two scores.
    """
    table = Table(text, source=source, rate=_rate_header, wanted=columns)
    names = _headings(table.header)
    layouts = _layouts(names)
    if columns:
        chosen = tuple(map(table.column, columns))
        layouts = [_Layout("result" if len(chosen) == 3 else "scores", chosen)]
    if len(layouts) != 1:
        lacking = ", ".join(each for each in COLUMNS if each not in names)
        rivals = sorted({*layouts[0].columns} ^ {*layouts[1].columns}) if layouts else []
        problem = (
            f"has two columns for one thing: {table.named(rivals)}"
            if layouts
            else f"needs a header with the columns {', '.join(COLUMNS)}: it lacks {lacking}"
        )
        raise InputError(f"{source} {problem}. Name each side and the result with --column.")
    layout = layouts[0]
    parser = _RowParser(table, layout)
    try:
        rows = parser.read()
    except ValueError as error:
        place = "" if isinstance(error, InputError) else f"{source}, line {table.line}: "
        raise InputError(f"{place}{str(error).rstrip('.')}. Nothing was imported.") from None
    if parser.unfinished:
        log.warning(
            "Note: left out %s of %s: unfinished.", counted(parser.unfinished, "row"), source
        )
    if layout.kind == "result" and layout.columns[0] > layout.columns[1]:
        first = names[layout.columns[0]].replace("_", " ")
        log.warning("Note: in %s, 1-0 is taken to mean that %s won.", source, first)
    if not rows:
        raise InputError(f"{source} has no results under its header.")
    return rows


def _rate_header(cells: Row) -> int:
    names = _headings(cells)
    return len(COLUMNS) if _layouts(names) else len({*COLUMNS} & {*names})


def _layouts(names: Sequence[str]) -> list[_Layout]:
    """List what a row of headings may mean. Two meanings are enough to refuse it."""
    is_own = set(COLUMNS) <= set(names)
    found: dict[tuple[str, int | None], list[int]] = defaultdict(list)
    for column, name in enumerate(names):
        if (role := _role(name)) and (not is_own or name in (*COLUMNS, "second_score")):
            found[role].append(column)
    if ("name", 0) not in found:  # Such as Player and Opponent.
        found["name", 0] = found["name", None]
    if len(found["score", None]) == 2 and not found["score", 0]:  # One beside each name.
        found["score", 0], found["score", 1] = ([each] for each in found.pop(("score", None)))
    choices: list[tuple[_Kind, list[tuple[str, int | None]]]] = [
        ("winner", [("winner", None)]),
        ("result", [("result", None)]),
        ("scores", [("score", 0), ("score", 1)]),
        ("first_score", [("score", 0)]),
        ("result", [("result", 0)]),
        ("result", [("score", None)]),
    ]
    for kind, roles in choices:
        columns = [found[role] for role in [("name", 0), ("name", 1), *roles]]
        if all(columns):
            return [_Layout(kind, each) for each in islice(product(*columns), 2)]
    return []


def _role(heading: str) -> tuple[str, int | None] | None:
    """Say what a column holds, and for which side."""
    parts = _WORD.findall(heading)
    sides = {_SIDES[word] for word in parts if word in _SIDES}
    kinds = {_KINDS.get(word, "") for word in parts if word not in _SIDES} - {"name"}
    if not parts or "" in kinds or len(sides) > 1 or len(kinds) > 1:
        return None
    return next(iter(kinds), "name"), next(iter(sides), None)


def _headings(cells: Sequence[str]) -> list[str]:
    return [words(each).replace(" ", "_").replace("firstscore", "first_score") for each in cells]


class _RowParser:
    """Raises ValueError, with what is wrong, for a row that is neither a result nor blank."""

    def __init__(self, table: Table, layout: _Layout) -> None:
        self.unfinished = 0
        self._table, self._names, self._layout = table, _headings(table.header), layout
        self._is_our_export = {"seat_0_bot", "rated", "status", "pool"} <= set(self._names)
        self._pool: str | None = None
        # A large file holds the same few names and scores over and over.
        self._bots: dict[str, str] = {}
        self._scores: dict[object, float] = {}
        self._result_cells = itemgetter(*layout.columns[2:])
        self._read_result = cache(self._result)

    def read(self) -> list[ResultRow]:
        rows = []
        one, other = self._layout.columns[:2]
        bots, scores, result_cells = self._bots, self._scores, self._result_cells
        width = len(self._names) if all(self._names) and not self._is_our_export else None
        for cells in self._table:
            if len(cells) == width:
                first, second = bots.get(cells[one]), bots.get(cells[other])
                score = scores.get(result_cells(cells))
                if first and second and first != second and score is not None:
                    rows.append((first, second, score))
                    continue
            try:
                if row := self._parse(cells):
                    rows.append(row)
            except ValueError:
                # Files that were joined together have a header each.
                is_header = _headings(cells[: len(self._names)]) == self._names
                if not (is_header or _BLANK.fullmatch("".join(cells))):
                    raise
        return rows

    def _parse(self, cells: Row) -> ResultRow | None:
        if not self._fit(cells):
            return None
        kind, columns = self._layout
        one, other, *result = (cells[at] for at in columns)
        first, second = self._name(one), self._name(other)
        if first == second:
            raise ValueError(f"{brief(first)} is on both sides")
        starts_with_letter = result[0].lstrip()[:1] > "9"  # In any alphabet.
        if may_be_a_name := kind == "winner" or (kind == "result" and starts_with_letter):
            winner = _plain(from_cell(result[0].strip()))
            named = [winner == _plain(first), winner == _plain(second)]
            if named[0] != named[1]:
                return first, second, float(named[0])
        if (score := self._read_result(*result)) is None:
            self.unfinished += 1
            return None
        if not may_be_a_name:
            self._scores[self._result_cells(cells)] = score
        return first, second, score

    def _name(self, cell: str) -> str:
        return self._bots.get(cell) or self._bots.setdefault(cell, read_name(cell))

    def _fit(self, cells: list[str]) -> bool:
        """Give a row the header's width, and say whether it counts."""
        width, beside = len(self._names), self._layout.columns[-1] + 1
        unnamed = len(cells) > width or (beside < width and not self._names[beside])
        if unnamed and [cell.strip().rstrip("0") for cell in cells[beside - 1 :][:2]] == ["", "5"]:
            raise ValueError('a decimal comma has split the score: write 0.5 or "0,5"')
        if len(cells) > width and not _BLANK.fullmatch("".join(cells[width:])):
            raise ValueError(f"it has {counted(len(cells), 'cell')}, and the header has {width}")
        cells += [""] * (width - len(cells))
        return not self._is_our_export or self._counts(dict(zip(self._names, cells, strict=False)))

    def _result(self, *cells: str) -> float | None:
        """The first side's score, or None for an unfinished match."""
        kind, columns = self._layout
        text, heading = _plain(cells[0]), self._names[columns[2]]
        if kind == "first_score":
            return read_score(cells[0], heading)
        if kind == "scores":
            return _higher(*cells)
        if text == "*" or (text == "0-0" and "white" in self._names):  # Neither player came.
            return None
        verdicts = _DRAWS | (_VERDICTS if kind == "result" else {})
        for column, score in zip(columns, (1.0, 0.0), strict=False):  # Such as "Home", or "H".
            name = _WORD.findall(self._names[column]) or ["?"]
            side = next((word for word in name if word in _SIDES), name[0])
            short = [side, side[0]] if kind == "winner" or not side.isdecimal() else []
            verdicts = dict.fromkeys(["".join(name), f"{side}wins", *short], score) | verdicts
        if text in verdicts:
            return verdicts[text]
        if kind == "winner":
            raise ValueError(f"the winner must be one of the two, or draw, not {brief(cells[0])}")
        return (
            _higher(*parts) if len(parts := _DASH.split(text)) == 2 else read_score(text, heading)
        )

    def _counts(self, row: dict[str, str]) -> bool:
        if row["status"] == "void" or row["rated"].lower() == "false":
            return False
        self._pool = self._pool or row["pool"]
        if row["pool"] != self._pool:
            raise ValueError("its pool is not that of the rows above, and pools are never mixed")
        return True


def read_name(cell: str) -> str:
    name = from_cell(unicodedata.normalize("NFC", cell).strip().strip("\u200b\ufeff"))
    if not name:
        raise ValueError("a bot's name is missing")
    if len(name) > LONGEST_NAME or "\n" in name or "\0" in name:
        raise ValueError(f"{brief(name)} is not a name: one line, {LONGEST_NAME} letters at most")
    return name


def _plain(cell: str) -> str:
    """A cell in lower case, with no spaces and one way to write a number."""
    text = unicodedata.normalize("NFKC", cell).replace("⁄", "/").replace(",", ".")
    return "".join(text.casefold().split())


def read_score(cell: str, heading: str) -> float:
    """The first side's share of one point."""
    parts = [_points(part) for part in _DASH.split(_plain(cell).lstrip("'=").strip('"'))]
    if parts[0] in (0, 0.5, 1) and parts[1:] in ([], [1 - parts[0]]):
        return parts[0]
    raise ValueError(f"{heading} must be 1, 0.5, 0, 1-0, 1/2-1/2 or 0-1, not {brief(cell)}")


def _higher(*scores: str) -> float:
    """The first side's share of one point, given what each side scored."""
    numbers = []
    for cell in scores:
        text = _plain(cell).lstrip("'=").strip('"').replace("−", "-")
        if re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cell.strip()):
            raise ValueError(f"{brief(cell)} may be thousands or a decimal. Write it with no comma")
        if (size := _points(text.removeprefix("-"))) < 0:
            raise ValueError(f"a score must be a number, not {brief(cell)}")
        numbers.append(-size if text.startswith("-") else size)
    return 0.5 if numbers[0] == numbers[1] else float(numbers[0] > numbers[1])


def _points(text: str) -> float:
    """One side's points, or -1 for anything else."""
    number = re.fullmatch(r"\+?((?:[0-9]+\.?[0-9]*|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)(%?)", text)
    if number is None:
        return 0.5 if text == "1/2" else -1
    return float(number[1]) / (100 if number[2] else 1)
