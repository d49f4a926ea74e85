"""Gomoku's options, and what a match starts from."""

from functools import cached_property
from pathlib import Path
from random import Random
from typing import Annotated

from compete.platform.game import Game
from compete.platform.values import Json
from compete.plugins.gomoku.board import Board, Cell, Rule
from compete.plugins.gomoku.picture import STONES


class Gomoku(Game):
    """Five in a row: black and white place stones in turn, and the first to make a line wins."""

    name = "gomoku"
    seat_colours = STONES

    def __init__(
        self,
        *,
        size: Annotated[int, range(3, 27), "Cells a side."] = 19,
        line: Annotated[int, range(2, 27), "Stones in a row that win."] = 5,
        rule: Annotated[Rule, "Under exact, a longer line does not win."] = "freestyle",
        openings: Annotated[str, "builtin, none, or the path of a book."] = "builtin",
    ) -> None:
        if line > size:
            raise ValueError(f"a line of {line} does not fit a board of size {size}")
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
        return board

    def fingerprint(self) -> str:
        from hashlib import sha256

        if self.openings.lower() in ("builtin", "none"):
            return ""
        return sha256(repr(self._book).encode()).hexdigest()[:16]

    @cached_property
    def _book(self) -> tuple[tuple[Cell, ...], ...]:
        from compete.plugins.gomoku.books import builtin_book, read_book

        if self.openings.lower() == "none":
            return ()
        if self.openings.lower() == "builtin":
            return builtin_book(size=self.size, line=self.line)
        return read_book(Path(self.openings).expanduser(), self.start({"opening": []}))
