"""The moves worth trying, each with the log-odds that it is the best one."""

import numpy as np

from compete.bots.gomoku.native import exported, inlined, internal
from compete.bots.gomoku.native.struct import Struct, array, number, pointer
from compete.bots.gomoku.native.vectors import ROW, trailing_zeros
from compete.bots.gomoku.threats.position import (
    CELL_BITS,
    CELL_MASK,
    CELLS,
    MAX_PLY,
    ShapeBoard,
    cells_with,
    direction_between,
    is_forbidden,
    run_at,
    shape_at,
)
from compete.bots.gomoku.threats.shapes import (
    BLOCKABLE,
    CLOSED_FOUR,
    EXACT,
    FOUR,
    FOUR_AND_THREE,
    RESTRICTED,
    TWO_THREES,
    UNSTOPPABLE,
)

ODDS = 64
"""The priority of one unit of log-odds."""
DANGERS = 4
NO_MOVE = -(1 << 31)
UNLISTED = CELLS
"""Added to a cell, this makes a move that comes before any in a list."""
_REPLY = 48
"""What a move's priority gains if it was the best reply to the same stone elsewhere."""


class Moves(Struct):
    by_shape = pointer(np.int16)
    """For each shape and danger: its priority as ours, and as theirs."""
    for_white = number()
    """The first shape for when white is to move: 0 if the rules are the same for both colours."""
    by_offset = pointer(np.int16)
    """For each offset of a cell, and danger: its priority from our last stone, and from theirs."""
    history = array(np.int16, 2 * CELLS)
    """For each colour and cell, how well it has done in this search."""
    lists = array(np.int32, (MAX_PLY + 1) * CELLS)
    """For each ply, its moves: a priority above a cell. The likeliest has priority 0."""
    counts = array(np.int64, MAX_PLY + 1)
    replies = array(np.int16, 2 * CELLS)
    """For each colour, and each last stone of the other's: the move that last proved best."""


@inlined
def danger_of(theirs: int) -> int:
    """How hard the other side's best shape presses, from 0 to `DANGERS - 1`."""
    return int(theirs >= TWO_THREES) + int(theirs >= FOUR_AND_THREE) + int(theirs >= UNSTOPPABLE)


@inlined
def is_four(shape: int) -> bool:
    return shape >= FOUR and not TWO_THREES <= shape < FOUR_AND_THREE


@internal
def _defends(position: ShapeBoard, cell: int) -> bool:
    """Whether a stone here might spoil every unstoppable shape that the other side could make.

    It must take a cell of each one's fives. In Caro, a cell just past a five may do too.
    """
    them, caro = 1 - position.turn, position.white_rule & BLOCKABLE != 0
    for y in range(position.size):
        threats = cells_with(position, them, y, UNSTOPPABLE)
        while threats:
            threat = y * ROW + trailing_zeros(threats)
            threats &= threats - 1
            if threat == cell:
                continue
            direction = direction_between(cell, threat, position.line - 1 + caro)
            if direction < 0 or not (
                caro or run_at(position, cell, them, direction) >= CLOSED_FOUR
            ):
                return False
    return True


@inlined
def shape_entry(moves: Moves, position: ShapeBoard, cell: int, side: int, danger: int) -> int:
    """Where in `by_shape` a cell's shape is, for the side to move (0) or the other (1)."""
    shape = position.turn * moves.for_white + shape_at(position, cell, position.turn ^ side)
    return 2 * (DANGERS * shape + danger) + side


@inlined
def offset_entry(position: ShapeBoard, cell: int, side: int, danger: int) -> int:
    """The same in `by_offset`, for its offset from that side's last stone."""
    return 2 * (DANGERS * (CELLS + cell - int(position.path[position.ply + side])) + danger) + side


@inlined
def rebase(moves: Moves, ply: int) -> None:
    """Shift the priorities of a list so that the highest is 0."""
    listed, top = range(ply * CELLS, ply * CELLS + moves.counts[ply]), np.int32(NO_MOVE)
    for at in listed:
        top = max(top, moves.lists[at])
    for at in listed:
        moves.lists[at] -= top & ~CELL_MASK


@exported
def list_moves(moves: Moves, position: ShapeBoard, theirs: int) -> int:
    """Fill this ply's list and give its length. Against an open three: defences and fours."""
    us, them, ply = position.turn, 1 - position.turn, position.ply
    danger, facing_three = danger_of(theirs), theirs >= UNSTOPPABLE
    least = FOUR if facing_three and not position.white_rule & BLOCKABLE else 1
    if facing_three and position.white_rule == EXACT | BLOCKABLE:
        least = 0  # Where six do not win, the cell just past a five may have no shape.
    reply = moves.replies[us * CELLS + position.path[ply + 1]]
    by_shape, by_offset = moves.by_shape, moves.by_offset
    first = end = ply * CELLS
    restricted = us == 0 and position.black_rule & RESTRICTED != 0
    for y in range(0, position.size, 2):
        cells = cells_with(position, us, y, least) | cells_with(position, them, y, least)
        cells |= (
            cells_with(position, us, y + 1, least) | cells_with(position, them, y + 1, least)
        ) << ROW
        while cells:
            cell = y * ROW + trailing_zeros(cells)
            cells &= cells - 1
            shape = shape_at(position, cell, us)
            if least == 0 and position.runs[cell] == 0:  # It is taken, or off the board.
                continue
            if facing_three and not is_four(shape) and not _defends(position, cell):
                continue
            if restricted and is_forbidden(position, cell):
                continue
            priority = (
                by_shape[shape_entry(moves, position, cell, 0, danger)]
                + by_shape[shape_entry(moves, position, cell, 1, danger)]
                + by_offset[offset_entry(position, cell, 0, danger)]
                + by_offset[offset_entry(position, cell, 1, danger)]
                + moves.history[us * CELLS + cell]
                + moves.history[them * CELLS + cell] // 4
                + _REPLY * (cell == reply)
            )
            moves.lists[end] = priority << CELL_BITS | cell
            end += 1
    moves.counts[ply] = end - first
    rebase(moves, ply)
    return end - first


@internal
def next_move(moves: Moves, position: ShapeBoard, previous: int) -> int:
    """The best move after `previous`, or `NO_MOVE`. Most nodes try too few to repay a sort."""
    first, best = position.ply * CELLS, np.int32(NO_MOVE)
    for at in range(first, first + moves.counts[position.ply]):
        move = moves.lists[at]
        best = max(best, move if move < np.int32(previous) else np.int32(NO_MOVE))
    return int(best)


@internal
def reward(moves: Moves, position: ShapeBoard, move: int, bonus: int, ceiling: int) -> None:
    """Raise the history of the move that proved best, and lower that of those tried before it."""
    first, history = position.ply * CELLS, position.turn * CELLS
    moves.replies[history + position.path[position.ply + 1]] = move & CELL_MASK
    at = history + (move & CELL_MASK)
    moves.history[at] += bonus - moves.history[at] * bonus // ceiling
    if move >= UNLISTED:
        return
    for listed in range(first, first + moves.counts[position.ply]):
        if moves.lists[listed] > move:
            at = history + (moves.lists[listed] & CELL_MASK)
            moves.history[at] -= bonus + moves.history[at] * bonus // ceiling
