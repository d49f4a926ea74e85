"""One match of Gomoku: the stones, whose turn it is, who has won, and how cells are written."""

import re
from bisect import bisect_left, insort
from collections.abc import Mapping, Sequence
from functools import cache
from random import Random
from typing import Any, Literal, NamedTuple, Self, TypeAlias

from compete.platform.game import State
from compete.platform.scene import Shape
from compete.platform.values import Event, Json, Move, brief
from compete.plugins.gomoku import picture
from compete.plugins.gomoku.renju import EMPTY, foul, run_through

Cell: TypeAlias = tuple[int, int]
Rule = Literal["freestyle", "exact", "renju", "caro", "freestyle-caro"]
CARO_RULES = ("caro", "freestyle-caro")
"""Under these, a line of just `line` with the opponent's stones at both ends does not win."""
RENJU_SPARE_CELLS = 25
"""Gomocup's judge calls a Renju match a draw once only this many cells are empty."""

# The grid is one row after another, with a wall around it, so that a walk needs no bounds check.
# A cell's index in it is spelled out at each use, because a call would slow every move.
_WALL = 3
_TO_MOVE = ((0,), (1,))


class Board(State):
    """A square board. Seat 0 is black and owns the even `stones`; an event is the move played."""

    def __init__(self, *, size: int = 19, line: int = 5, rule: Rule = "freestyle") -> None:
        self.size = size
        self.line = line
        self.rule = rule
        self.stones: list[Cell] = []
        self.opening_stones = 0
        """How many of the stones were there before the first ply."""
        self.winner: int | None = None
        self._forfeited: tuple[int, ...] = ()
        grid, cells = _blank(size)
        self._grid = bytearray(grid)
        self._empty = list(cells)
        self._spare = RENJU_SPARE_CELLS if rule == "renju" else 0
        self._tally = _tally(size, line)
        self._counts = [self._tally.empty] * 2

    @property
    def turn(self) -> int:
        """The seat that places the next stone."""
        return len(self.stones) & 1

    def at(self, x: int, y: int) -> int | None:
        """The seat whose stone is on a cell: None if it is empty or off the board."""
        if not (0 <= x < self.size and 0 <= y < self.size):
            return None
        seat = self._grid[(y + 1) * (self.size + 1) + x + 1]
        return None if seat == EMPTY else seat

    def wins(self, seat: int, move: Cell) -> bool:
        """Whether a stone of this seat on this cell completes a line.

        It does not if the cell is off the board, or holds the other seat's stone.
        """
        on_board = min(move) >= 0 and max(move) < self.size
        return on_board and self.at(*move) != 1 - seat and bool(self._line_through(seat, move))

    def winning_line(self) -> list[Cell]:
        """The stones that won, from end to end. Empty unless a line has ended the match."""
        if self.winner is None:
            return []
        run, stride = self._line_through(self.winner, self.stones[-1]), self.size + 1
        return [((index - 1) % stride, (index - 1) // stride - 1) for index in run]

    def must_be_exact(self, seat: int) -> bool:
        """Whether a line of this seat that is longer than `line` fails to win."""
        return self.rule in ("exact", "caro") or (self.rule == "renju" and seat == 0)

    def forbidden(self) -> dict[Cell, str]:
        """Under Renju, each empty cell that black may not play, with what it would make."""
        cells = self._empty if self.rule == "renju" else ()
        return {cell: made for cell in cells if (made := self._foul(cell))}

    def _foul(self, cell: Cell) -> str | None:
        stride = self.size + 1
        return foul(self._grid, (cell[1] + 1) * stride + cell[0] + 1, stride=stride)

    def _line_through(self, seat: int, cell: Cell) -> Sequence[int]:
        grid, stride, line = self._grid, self.size + 1, self.line
        here = (cell[1] + 1) * stride + cell[0] + 1
        for step in (1, stride, stride + 1, stride - 1):
            if grid[here + step] == seat or grid[here - step] == seat:
                run = run_through(grid, seat, here, step)
                if len(run) > line and not self.must_be_exact(seat):
                    return run
                if len(run) == line and not (
                    self.rule in CARO_RULES and grid[run.start - step] == grid[run.stop] == 1 - seat
                ):
                    return run
        return ()

    def play(self, move: Cell) -> None:
        """Place the next stone. Raises ValueError if that is illegal."""
        if reason := self.why_illegal(self.turn, tuple(move)):
            raise ValueError(f"Cannot play {brief(move)}: {reason}.")
        self.apply(move)

    def undo(self) -> None:
        """Take back the last stone."""
        x, y = cell = self.stones.pop()
        here, tally = (y + 1) * (self.size + 1) + x + 1, self._tally
        self._grid[here] = EMPTY
        self._counts[self.turn] -= tally.stone << here * tally.bits_per_cell
        insort(self._empty, cell)
        self.winner = None

    def to_move(self) -> Sequence[int]:
        if self.winner is None and len(self._empty) > self._spare and not self._forfeited:
            return _TO_MOVE[len(self.stones) & 1]
        return ()

    def legal_moves(self, seat: int) -> list[Cell]:
        if self.rule == "renju" and seat == 0:
            return [cell for cell in self._empty if not self._foul(cell)]
        return self._empty.copy()

    def random_move(self, seat: int, rng: Random) -> Cell:
        move = rng.choice(self._empty)
        if self.rule == "renju" and seat == 0 and self._foul(move):
            return rng.choice(self.legal_moves(seat))
        return move

    def why_illegal(self, seat: int, move: Move) -> str | None:
        if type(move) not in (tuple, list) or len(move) != 2:
            return "a move is [x, y]"
        x, y = move
        size = self.size
        if type(x) is not int or type(y) is not int:
            return "x and y must be whole numbers"
        if not 0 <= x < size:
            return f"x must be 0 to {size - 1}"
        if not 0 <= y < size:
            return f"y must be 0 to {size - 1}"
        if (owner := self._grid[(y + 1) * (size + 1) + x + 1]) != EMPTY:
            return f"that cell already has a {picture.COLOURS[owner]} stone"
        if self.winner is not None:
            return f"{picture.COLOURS[self.winner]} has already won"
        if self.rule == "renju":
            if len(self._empty) <= self._spare:
                return "the match is already drawn"
            if seat == 0 and (made := self._foul((x, y))):
                return f"in Renju, black may not make {made}"
        return None

    def resolve(self, moves: Mapping[int, Move], rng: Random) -> Event:
        return moves[len(self.stones) & 1]

    def apply(self, event: Event) -> None:
        x, y = event
        cell, seat = (x, y), len(self.stones) & 1
        here = (y + 1) * (self.size + 1) + x + 1
        self._grid[here] = seat
        del self._empty[bisect_left(self._empty, cell)]
        self.stones.append(cell)
        _, stone, bits_per_cell, full = self._tally
        counts = self._counts[seat] = self._counts[seat] + (stone << here * bits_per_cell)
        if counts & full and self._line_through(seat, cell):
            self.winner = seat
        elif seat and self.rule == "renju" and self.to_move() and all(map(self._foul, self._empty)):
            self.winner = seat  # Black may not pass, so its next move would lose.

    def forfeit(self, seat: int) -> None:
        self._forfeited += (seat,)

    def ranks(self) -> Sequence[int]:
        losers = set(self._forfeited) if self.winner is None else {1 - self.winner}
        return [2 if losers == {seat} else 1 for seat in (0, 1)]

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        twin.size = self.size
        twin.line = self.line
        twin.rule = self.rule
        twin.stones = self.stones.copy()
        twin.opening_stones = self.opening_stones
        twin.winner = self.winner
        twin._forfeited = self._forfeited
        twin._grid = self._grid[:]
        twin._empty = self._empty.copy()
        twin._spare = self._spare
        twin._tally = self._tally
        twin._counts = self._counts.copy()
        return twin

    def value(self, seat: int) -> float:
        return _chance_to_win(self, seat)

    def view(self, seat: int) -> Json:
        span = range(self.size)
        view = {
            "size": self.size,
            "line": self.line,
            "rule": self.rule,
            "board": [[self.at(x, y) for x in span] for y in span],
            "stones": list(self.stones),
        }
        return view | {"forbidden": list(self.forbidden())} if self.rule == "renju" else view

    def all_moves(self) -> Sequence[Cell]:
        return _blank(self.size)[1]

    def observation(self, seat: int) -> Any:
        """Three planes, each by x and then y: own stones, the other's, and all ones for black."""
        import numpy

        size = self.size
        rows = numpy.frombuffer(self._grid, numpy.uint8, size * (size + 1), offset=size + 2)
        cells = rows.reshape(size, size + 1)[:, :size].T
        planes = numpy.empty((3, size, size), numpy.float32)
        planes[0], planes[1], planes[2] = cells == seat, cells == 1 - seat, seat == 0
        return planes

    def text(self, seat: int | None = None) -> str:
        return picture.text(self)

    def scene(self, seat: int | None = None) -> Sequence[Shape]:
        return picture.scene(self, clickable=seat in self.to_move())

    def format_move(self, move: Move) -> str:
        return f"{move[0]},{move[1]}"

    def parse_move(self, text: str) -> Move:
        return read_cell(text)


class _Tally(NamedTuple):
    """One integer holds a counter of a seat's stones for each stretch that could be a line.

    A stone then takes one addition, and only a counter that has filled calls for a closer look.
    """

    empty: int
    stone: int
    """What a stone on the grid's first cell would add."""
    bits_per_cell: int
    full: int


@cache
def _tally(size: int, line: int) -> _Tally:
    # Each cell has four counters, for the stretches that end there. One is full at its top bit.
    width, cells = line.bit_length() + 1, (size + 2) * (size + line)
    stone = sum(
        1 << (4 * along * step + direction) * width
        for direction, step in enumerate((1, size, size + 1, size + 2))
        for along in range(line)
    )
    ones = int("1".zfill(width) * 4 * cells, 2)
    full = ones << (width - 1)
    return _Tally(empty=full - line * ones, stone=stone, bits_per_cell=4 * width, full=full)


@cache
def _blank(size: int) -> tuple[bytes, tuple[Cell, ...]]:
    wall = bytes([_WALL])
    grid = wall * (size + 2) + (bytes([EMPTY]) * size + wall) * size + wall * (size + 1)
    return grid, tuple((x, y) for x in range(size) for y in range(size))


def _chance_to_win(board: Board, seat: int) -> float:
    """A guess from 0 to 1, by the stretches of `line` cells that only one side has stones in."""
    if not board.to_move():
        ranks = board.ranks()
        return 0.5 + (ranks[1 - seat] - ranks[seat]) / 2
    through = _stretches_through(board.size, board.line)
    counts: tuple[dict[int, int], dict[int, int]] = ({}, {})
    for number, (x, y) in enumerate(board.stones):
        count = counts[number & 1]
        for stretch in through[y * board.size + x]:
            count[stretch] = count.get(stretch, 0) + 1
    mover, waiter = counts[board.turn], counts[1 - board.turn]
    ours = [board.line - stones for stretch, stones in mover.items() if stretch not in waiter]
    theirs = [board.line - stones for stretch, stones in waiter.items() if stretch not in mover]
    if 1 in ours:
        chance = 0.99
    else:
        # The side to move is a stone ahead, and the constant keeps an empty board even.
        ahead = 0.05 + 1.5 * sum(0.2**missing for missing in ours)
        chance = ahead / (ahead + 0.05 + sum(0.2**missing for missing in theirs))
    return chance if seat == board.turn else 1 - chance


@cache
def _stretches_through(size: int, line: int) -> list[list[int]]:
    """For each cell, row by row, the numbers of the stretches that it lies in."""
    through: list[list[int]] = [[] for _ in range(size * size)]
    stretches = (
        [(y + dy * step) * size + x + dx * step for step in range(line)]
        for dx, dy in ((1, 0), (0, 1), (1, 1), (1, -1))
        for y in range(size)
        for x in range(size)
        if x + dx * (line - 1) < size and 0 <= y + dy * (line - 1) < size
    )
    for number, cells in enumerate(stretches):
        for cell in cells:
            through[cell].append(number)
    return through


LETTERED = r"([a-z])\s*([0-9]{1,4})"
_NUMBERED = r"[(\[]?\s*(-?[0-9]{1,4})\s*[,\s]\s*(-?[0-9]{1,4})\s*[)\]]?"


def lettered_cell(letter: str, number: str) -> Cell:
    """The cell of a letter and a one-based number: `a1` is the top left."""
    return ord(letter) - ord("a"), int(number) - 1


def read_cell(text: str) -> Cell:
    """A cell from `7,7`, `7 7`, `[7, 7]` or `h8`."""
    text = text.strip().lower()
    if found := re.fullmatch(_NUMBERED, text):
        return int(found[1]), int(found[2])
    if found := re.fullmatch(LETTERED, text):
        return lettered_cell(found[1], found[2])
    raise ValueError("a move is x,y counted from 0 at the top left, such as 7,7")
