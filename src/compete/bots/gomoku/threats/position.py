"""The engine's board: the shape that each colour would make on every cell, kept up to date.

A cell is `y * ROW + x`, and a colour is a seat.
"""

from functools import cache
from typing import Any

import numpy as np

from compete.bots.gomoku.native import exported, inlined, internal
from compete.bots.gomoku.native.struct import Struct, array, number, pointer
from compete.bots.gomoku.native.vectors import ROW, at_least, greatest, trailing_zeros
from compete.bots.gomoku.threats.shapes import (
    BLOCKABLE,
    EXACT,
    FORBIDDEN,
    RESTRICTED,
    RESTRICTED_SHAPE_OF,
    SHAPE_OF,
    WINNING,
    classify,
)
from compete.plugins.gomoku import Board, Cell
from compete.plugins.gomoku.board import CARO_RULES

CELL_BITS = 10
CELLS = 1 << CELL_BITS
CELL_MASK = CELLS - 1
NOWHERE = CELLS - 1
MAX_PLY = 200
STEPS = (1, ROW, ROW + 1, 1 - ROW)

_WALL = 5
"""Bits of wall before a row's first cell. Runs that reach no further than this are remembered."""
_CHANGES_A_PLY = 4 * 26
_ROWS = CELLS // ROW


class ShapeBoard(Struct):
    size = number()
    line = number()
    black_rule = number()
    white_rule = number()
    reach = number()
    """How far along a row a stone can change a run."""
    turn = number()
    ply = number()
    key = number()
    shape_of = pointer(np.int16)
    black_shape_of = pointer(np.int16)
    forbidden = array(np.int8, CELLS)
    """The cells that the side to move may not play at ply 0, by the rules themselves."""
    known_runs = pointer(np.int16)
    """Both colours' runs for each neighbourhood of a cell in a row, or 0 until it is first met."""
    keys = pointer(np.int64)
    rows = array(np.int64, 2 * 4 * 64)
    """For each direction, row and colour: a bit for each stone, and for each cell of wall."""
    runs = array(np.int32, CELLS)
    """For each cell, black's four runs and then white's."""
    shapes = array(np.int16, 2 * CELLS)
    """For each colour and cell."""
    path = array(np.int64, MAX_PLY + 2)
    """The last two stones before the search began, and then those of the search."""
    marks = array(np.int64, MAX_PLY + 1)
    changes = array(np.int64, MAX_PLY * _CHANGES_A_PLY)
    """From `marks[ply]` on: each cell that a ply changed, below the runs that it had.

    `set_up` also reads its stones from here.
    """

    def load(self, board: Board) -> None:
        self.size, self.line = board.size, board.line
        renju, caro = board.rule == "renju", board.rule in CARO_RULES
        self.black_rule = EXACT * board.must_be_exact(0) | BLOCKABLE * caro | RESTRICTED * renju
        self.white_rule = EXACT * board.must_be_exact(1) | BLOCKABLE * caro
        self.reach = board.line - (board.rule == "freestyle")
        self.shape_of, self.keys = SHAPE_OF, _KEYS
        self.black_shape_of = RESTRICTED_SHAPE_OF if renju else SHAPE_OF
        self.known_runs = _known_runs(board.line, board.rule)
        cells = [y * ROW + x for x, y in board.stones]
        self.changes[: len(cells)] = cells
        set_up(self, len(cells))
        for cell in np.flatnonzero(self.shapes == FORBIDDEN) if renju and not board.turn else ():
            self.forbidden[cell] = bool(board.why_illegal(0, coordinates(cell)))


def coordinates(cell: Any) -> Cell:
    return int(cell) % ROW, int(cell) // ROW


_KEYS = np.random.default_rng(0).integers(-(1 << 63), 1 << 63, 2 * CELLS)


@cache
def _known_runs(line: int, rule: str) -> Any:
    return np.zeros(1 << 4 * min(line - (rule == "freestyle"), _WALL), np.int16)


@inlined
def _row_of(cell: int, direction: int) -> int:
    """Where in `rows` black's bits are for the row through a cell. White's follow."""
    x, y = cell % ROW, cell // ROW
    return 2 * (64 * direction + (y, x, x - y + ROW, x + y)[direction])


@inlined
def _bit_of(cell: int, direction: int) -> int:
    return _WALL + (cell // ROW if direction == 1 else cell % ROW)


@internal
def _classify_both(position: ShapeBoard, black: int, white: int, at: int) -> int:
    only_black, only_white = black & ~white, white & ~black  # A wall has the bits of both.
    return (
        classify(only_black, white, only_white, at, position.line, position.black_rule)
        | classify(only_white, black, only_black, at, position.line, position.white_rule) << 8
    )


@inlined
def _runs_at(position: ShapeBoard, black: int, white: int, at: int, reach: int) -> int:
    """Black's run at a bit of a row, with white's sixteen bits above it."""
    if reach > _WALL:
        pair = _classify_both(position, black, white, at)
    else:
        side = (1 << reach) - 1
        before = (black >> at - reach & side) << reach | white >> at - reach & side
        after = (black >> at + 1 & side) << reach | white >> at + 1 & side
        neighbourhood = before << 2 * reach | after
        pair = position.known_runs[neighbourhood]
        if pair == 0:
            pair = position.known_runs[neighbourhood] = _classify_both(position, black, white, at)
    return (pair | pair << 8) & 0x000F000F


@inlined
def _set_runs(position: ShapeBoard, cell: int, runs: int) -> None:
    position.runs[cell] = runs
    position.shapes[cell] = position.black_shape_of[runs & 0xFFFF]
    position.shapes[CELLS + cell] = position.shape_of[runs >> 16 & 0xFFFF]


@inlined
def _flip(position: ShapeBoard, cell: int, colour: int) -> None:
    position.key ^= position.keys[2 * cell + colour]
    for direction in range(4):
        position.rows[_row_of(cell, direction) + colour] ^= 1 << _bit_of(cell, direction)


@exported
def set_up(position: ShapeBoard, stones: int) -> None:
    """Start afresh from the stones whose cells are listed in `changes`."""
    for row in range(2 * 4 * 64):
        position.rows[row] = -1
    for cell in range(position.size * ROW):
        if cell % ROW < position.size:
            _flip(position, cell, 0)
            _flip(position, cell, 1)
    position.key, position.ply, position.turn = 0, 0, stones & 1
    position.path[0] = position.path[1] = NOWHERE
    for stone in range(stones):
        _flip(position, position.changes[stone], stone & 1)
        position.path[0], position.path[1] = position.path[1], position.changes[stone]
    for cell in range(CELLS):
        runs = position.forbidden[cell] = 0
        if max(cell % ROW, cell // ROW) < position.size:
            for direction in range(4):
                row, at = _row_of(cell, direction), _bit_of(cell, direction)
                black, white = position.rows[row], position.rows[row + 1]
                if not (black | white) >> at & 1:
                    runs |= _runs_at(position, black, white, at, position.reach) << 4 * direction
        _set_runs(position, cell, runs)


@inlined
def _update_neighbours(position: ShapeBoard, cell: int, end: int, reach: int) -> int:
    """Bring the empty cells in line with a new stone up to date, logging them from `end` on."""
    for direction in range(4):
        row, at = _row_of(cell, direction), _bit_of(cell, direction)
        black, white = position.rows[row], position.rows[row + 1]
        empty = ~(black | white) & (2 << at + reach) - (1 << max(at - reach, 0))
        step, others = STEPS[direction], ~(0x000F000F << 4 * direction)
        while empty:
            bit = trailing_zeros(empty)
            empty &= empty - 1
            near = cell + (bit - at) * step
            old = position.runs[near] & 0xFFFFFFFF
            new = old & others | _runs_at(position, black, white, bit, reach) << 4 * direction
            position.changes[end] = old << CELL_BITS | near
            end += new != old
            _set_runs(position, near, new)
    return end


@internal
def place(position: ShapeBoard, cell: int) -> None:
    """Put a stone of the side to move on an empty cell."""
    ply, reach = position.ply, position.reach
    end = position.marks[ply] + 1
    position.changes[end - 1] = position.runs[cell] << CELL_BITS | cell
    _set_runs(position, cell, 0)
    _flip(position, cell, position.turn)
    # The usual reach gets a copy of its own, in which the shifts are constants.
    if reach == 4:
        end = _update_neighbours(position, cell, end, 4)
    else:
        end = _update_neighbours(position, cell, end, reach)
    position.marks[ply + 1] = end
    position.path[ply + 2] = cell
    position.ply = ply + 1
    position.turn ^= 1


@internal
def lift(position: ShapeBoard) -> None:
    """Take back the last stone."""
    position.ply = ply = position.ply - 1
    position.turn ^= 1
    _flip(position, position.path[ply + 2], position.turn)
    for at in range(position.marks[ply], position.marks[ply + 1]):
        change = position.changes[at]
        _set_runs(position, change & CELL_MASK, change >> CELL_BITS)


@inlined
def key_after(position: ShapeBoard, cell: int) -> int:
    return position.key ^ int(position.keys[2 * cell + position.turn])


@inlined
def shape_at(position: ShapeBoard, cell: int, colour: int) -> int:
    return int(position.shapes[colour * CELLS + cell])


@inlined
def is_forbidden(position: ShapeBoard, cell: int) -> bool:
    """Whether Renju keeps the side to move from a cell. After ply 0, false threes count too."""
    if position.ply == 0:
        return bool(position.forbidden[cell])
    return shape_at(position, cell, position.turn) == FORBIDDEN


@inlined
def run_at(position: ShapeBoard, cell: int, colour: int, direction: int) -> int:
    return int(position.runs[cell]) >> 16 * colour + 4 * direction & 15


@exported
def best_shape(position: ShapeBoard, colour: int) -> int:
    """The most forcing shape that a colour could make with one stone."""
    return greatest(position.shapes, colour * _ROWS, position.size)


@inlined
def cells_with(position: ShapeBoard, colour: int, y: int, shape: int) -> int:
    """A bit for each x of a row where a colour would make this shape or a more forcing one."""
    return at_least(position.shapes, colour * _ROWS + y, shape)


@exported
def find(position: ShapeBoard, colour: int, shape: int) -> int:
    """The first cell where a colour would make this shape or a more forcing one."""
    for y in range(position.size):
        cells = cells_with(position, colour, y, shape)
        if cells:
            return y * ROW + trailing_zeros(cells)
    return NOWHERE


@exported
def block_of(position: ShapeBoard) -> int:
    """Where the side to move must answer a four. In Caro, just one end may stop both its fives."""
    them = 1 - position.turn
    block = find(position, them, WINNING)
    if position.white_rule & BLOCKABLE:
        place(position, block)
        other_end = find(position, them, WINNING)
        lift(position)
        if other_end != NOWHERE:
            return other_end
    return block


@inlined
def direction_between(one: int, other: int, reach: int) -> int:
    """The direction of the row that joins two cells, or -1 if none does within reach."""
    x, y = one % ROW - other % ROW, one // ROW - other // ROW
    if max(abs(x), abs(y)) > reach:
        return -1
    return 0 if y == 0 else 1 if x == 0 else 2 if x == y else 3 if x == -y else -1
