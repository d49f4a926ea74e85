"""Gomoku's options, and the openings that a match starts from.

A book has one opening a line, black first, as offsets from the centre or as `h8i9`.
"""

import re
from collections.abc import Iterator
from functools import cache, cached_property
from pathlib import Path
from random import Random
from types import MappingProxyType
from typing import Annotated

from compete.platform.errors import InputError
from compete.platform.game import Game
from compete.platform.text.files import read_text
from compete.platform.values import Json, brief
from compete.plugins.gomoku.board import CARO_RULES, LETTERED, Board, Cell, Rule, lettered_cell
from compete.plugins.gomoku.picture import STONES

Opening = tuple[Cell, ...]

_BUILTIN = {"renju": "openings-renju.txt", **dict.fromkeys(CARO_RULES, "openings-caro.txt")}
SMALLEST_RENJU, LARGEST = 7, 26
_SEPARATORS = r"[\s,;\"]+"


def read_book(path: Path, blank: Board) -> tuple[Opening, ...]:
    """The openings of a file, each checked by playing it on a copy of an empty board."""
    openings = []
    for number, text in _lines(path):
        try:
            openings.append(_played(_stones(text, size=blank.size), blank.copy()))
        except ValueError as error:
            raise InputError(f"{path}, line {number}: {error}.") from None
    if not openings:
        raise InputError(f"{path} has no openings. For an empty board, use openings=none.")
    return tuple(openings)


@cache
def builtin_book(*, size: int, line: int, rule: Rule = "freestyle") -> tuple[Opening, ...]:
    """Our own openings that fit. A tiny board or a short line has none: they would decide it."""
    if size < 7 or line < 4:
        return ()
    book = Path(__file__).with_name(_BUILTIN.get(rule, "openings.txt"))
    openings = (tuple(cell for _, cell in _stones(text, size=size)) for _, text in _lines(book))
    return tuple(cells for cells in openings if all(_fits(cell, size) for cell in cells))


def _lines(path: Path) -> Iterator[tuple[int, str]]:
    for number, line in enumerate(read_text(path).split("\n"), start=1):
        text = line.partition("#")[0].replace("\N{MINUS SIGN}", "-").lower()
        if text := re.sub(_SEPARATORS, " ", text).strip():
            yield number, text


def _stones(text: str, *, size: int) -> list[tuple[str, Cell]]:
    """Each stone as it was written, with its cell."""
    if re.fullmatch(f"(?:{LETTERED} ?)+", text):
        return [(found[0], lettered_cell(*found.groups())) for found in re.finditer(LETTERED, text)]
    words = text.split()
    for word in words:
        if not re.fullmatch(r"[-+]?[0-9]{1,4}", word):
            raise ValueError(
                f"cannot read {brief(word, 30)}. An opening is offsets from the centre, "
                "such as 0,0, 1,-1, or letters and numbers, such as h8i7"
            )
    if len(words) % 2:
        raise ValueError(f"the last stone has an x, {words[-1]}, but no y")
    return [
        (f"{x},{y}", (size // 2 + int(x), size // 2 + int(y)))
        for x, y in zip(words[::2], words[1::2], strict=True)
    ]


def _played(stones: list[tuple[str, Cell]], board: Board) -> Opening:
    for written, cell in stones:
        if not _fits(cell, board.size):
            raise ValueError(f"the stone at {written} is off a {board.size}x{board.size} board")
        if board.at(*cell) is not None:
            raise ValueError(f"{written} is played twice")
        if reason := board.why_illegal(board.turn, cell):
            raise ValueError(f"{written} cannot be played: {reason}")
        board.apply(cell)
        if not board.to_move():
            raise ValueError(f"the match is already over after {written}")
    return tuple(board.stones)


def _fits(cell: Cell, size: int) -> bool:
    return min(cell) >= 0 and max(cell) < size


class Gomoku(Game):
    """Five in a row: black and white place stones in turn, and the first to make a line wins.

    Black moves first. A line runs across, down or diagonally, and a full board is a draw. A match
    may start from an opening: a few stones that are already placed.

    In freestyle, five or more in a row win. In exact, only five do. Caro is exact, but a five that
    is blocked at both ends does not win. In freestyle-caro, a longer line wins too.

    In renju, black may not make two threes, two fours or more than five, unless the move makes
    five. The board marks those cells.
    """

    name = "gomoku"
    least_points = 0
    seat_colours = STONES
    sides = ("Black", "White")
    options_for_people = MappingProxyType({"size": 15, "openings": "none"})

    def __init__(
        self,
        *,
        size: Annotated[int, range(3, LARGEST + 1), "Cells a side."] = 19,
        line: Annotated[int, range(2, LARGEST + 1), "Stones in a row that win."] = 5,
        rule: Annotated[Rule, "What wins. Exact is Gomocup's Standard."] = "freestyle",
        openings: Annotated[str, "builtin, none, or the path of a book."] = "builtin",
    ) -> None:
        if line > size:
            raise ValueError(f"a line of {line} does not fit a board of size {size}")
        if rule == "renju" and (line != 5 or size < SMALLEST_RENJU):
            raise ValueError(f"renju needs line=5, and a size of {SMALLEST_RENJU} or more")
        self.size = size
        self.line = line
        self.rule = rule
        self.openings = openings

    def setup(self, seats: int, rng: Random) -> Json:
        opening = rng.choice(self._book) if self._book else ()
        return {"opening": [list(cell) for cell in opening]}

    def start(self, setup: Json) -> Board:
        board = Board(size=self.size, line=self.line, rule=self.rule)
        for cell in setup["opening"]:
            board.play(cell)
        board.opening_stones = len(board.stones)
        return board

    def fingerprint(self) -> str:
        from hashlib import sha256

        if self.openings.lower() in ("builtin", "none"):
            return ""
        return sha256(repr(self._book).encode()).hexdigest()[:16]

    @cached_property
    def _book(self) -> tuple[Opening, ...]:
        if self.openings.lower() == "none":
            return ()
        if self.openings.lower() == "builtin":
            return builtin_book(size=self.size, line=self.line, rule=self.rule)
        return read_book(Path(self.openings).expanduser(), self.start({"opening": []}))
