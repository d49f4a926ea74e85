"""Alpha-beta over a board whose score is kept up to date stone by stone.

The score is a sum over every window of seven cells in a row, at two bits a cell. The search is
compiled, all but its top, where moves are shared out among threads.
"""

from concurrent.futures import ThreadPoolExecutor
from functools import cache
from threading import Lock
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from compete.bots.gomoku.native import exported, inlined, internal
from compete.bots.gomoku.native.clock import Budget, Deadline, count_node
from compete.bots.gomoku.native.struct import Struct, array, number, part, pointer
from compete.plugins.gomoku import Board, Cell
from compete.plugins.gomoku.board import CARO_RULES

WINDOW = 7
EMPTY, BLACK, WHITE, WALL = range(4)

# By the stones that a line still lacks. The side that is to move gets there first.
_TO_MOVE = (0, 200_000, 900, 45, 3)
_WAITING = (0, 2_500, 400, 30, 2)


@cache
def score_table(*, line: int, exact: tuple[bool, ...], mover: int) -> NDArray[np.int32]:
    """Black's score less white's for each window, when the seat `mover` is to move.

    A window stands for the stretch of `line` cells in its middle, which is worth something to a
    side if the other has no stone in it, and more if the cells at both ends are empty. A longer
    line than five is judged by its stretches of five. `exact` says for each seat whether a longer
    line fails to win.
    """
    cells = np.arange(4**WINDOW)[:, None] >> 2 * np.arange(WINDOW) & 3
    span = min(line, WINDOW - 2)
    first = (WINDOW - span) // 2
    stretch, ends = cells[:, first : first + span], cells[:, [first - 1, first + span]]
    table = np.zeros(len(cells), np.int32)
    for seat, stone in enumerate((BLACK, WHITE)):
        stones = (stretch == stone).sum(axis=1)
        alive = (stones > 0) & (stones + (stretch == EMPTY).sum(axis=1) == span)
        if exact[seat] and span == line:
            alive &= (ends != stone).all(axis=1)
        worth = np.array([*(_TO_MOVE if seat == mover else _WAITING), 0])
        if span < line:
            worth[:2] = 8 * worth[2], 3 * worth[2]
        score = alive * worth[span - stones] * (2 + (ends == EMPTY).all(axis=1))
        table += score if stone == BLACK else -score
    return table


WIN = 1 << 40
MAX_DEPTH = 12

_HALF = WINDOW // 2
_MARGIN = 2 * _HALF
_STRIDE = 26 + _MARGIN
_CELLS = _STRIDE * (26 + 2 * _MARGIN + 1)
_CELL_BITS = 11
_STEPS = (1, _STRIDE, _STRIDE + 1, _STRIDE - 1)


class Grid(Struct):
    """A position for one thread to search. Cells are indices, with a margin of wall around them."""

    size = number()
    line = number()
    exact = number()
    """A bit for each seat whose line must be no longer than `line`."""
    caro = number()
    reach = number()
    turn = number()
    score = number()
    """Black's less white's: the sum of `table` over all windows."""
    budget = part(Budget)
    table = pointer(np.int32)
    hints = pointer(np.int32)
    """A table that favours neither side, by which moves are put in order."""
    stones = array(np.int8, _CELLS)
    windows = array(np.int16, 4 * _CELLS)
    """For each cell and direction, the window that has the cell in its middle."""
    neighbours = array(np.int16, _CELLS)
    moves = array(np.int64, (MAX_DEPTH + 1) * _CELLS)

    def __init__(
        self, board: Board, *, reach: int, depth: int, deadline: Deadline | None = None
    ) -> None:
        super().__init__()
        exact = board.must_be_exact(0), board.must_be_exact(1)
        self.size, self.line, self.caro = board.size, board.line, board.rule in CARO_RULES
        self.exact = exact[0] | exact[1] << 1
        self.reach, self.budget = reach, Budget(interval=32)
        self.budget.open(deadline)
        tables = [score_table(line=board.line, exact=exact, mover=seat) for seat in (0, 1)]
        self.table = tables[(board.turn + depth) & 1]
        self.hints = tables[0] + tables[1]
        _clear(self)
        for cell in board.stones:
            place(self, index_of(cell))

    def candidates(self) -> list[int]:
        """The cells worth trying, best first."""
        count = _rank_moves(self, 0)
        moves: list[int] = (self.moves[:count] & (1 << _CELL_BITS) - 1).tolist()
        return moves


def legal_candidates(grid: Grid, board: Board) -> list[int]:
    """The grid's candidates that the rules allow, or else any legal cell."""
    forbidden = board.forbidden() if board.turn == 0 else {}
    cells = [cell for cell in grid.candidates() if cell_of(cell) not in forbidden]
    return cells or [index_of(board.legal_moves(board.turn)[0])]


def index_of(cell: Cell) -> int:
    return (cell[1] + _MARGIN) * _STRIDE + cell[0] + _MARGIN


def cell_of(index: int) -> Cell:
    y, x = divmod(index - _MARGIN, _STRIDE)
    return x, y - _MARGIN


@internal
def _write(grid: Grid, cell: int, change: int) -> None:
    """Add `change` to a cell's two bits, in every window that holds it."""
    grid.stones[cell] += change
    score = grid.score
    for direction in range(4):
        for slot in range(WINDOW):
            at = 4 * (cell + (_HALF - slot) * _STEPS[direction]) + direction
            old = grid.windows[at]
            grid.windows[at] = new = old + (change << 2 * slot)
            score += grid.table[new] - grid.table[old]
    grid.score = score


@exported
def _clear(grid: Grid) -> None:
    for cell in range(_CELLS):
        grid.stones[cell] = WALL
    for at in range(4 * _CELLS):
        grid.windows[at] = 4**WINDOW - 1
    for y in range(grid.size):
        for x in range(grid.size):
            _write(grid, (y + _MARGIN) * _STRIDE + x + _MARGIN, EMPTY - WALL)


@internal
def _count_neighbour(grid: Grid, cell: int, change: int) -> None:
    reach = grid.reach
    for y in range(-reach, reach + 1):
        for x in range(-reach, reach + 1):
            grid.neighbours[cell + y * _STRIDE + x] += change
    grid.turn ^= 1


@exported
def place(grid: Grid, cell: int) -> None:
    _write(grid, cell, grid.turn + 1)
    _count_neighbour(grid, cell, 1)


@exported
def lift(grid: Grid, cell: int) -> None:
    _count_neighbour(grid, cell, -1)
    _write(grid, cell, -grid.turn - 1)


@internal
def _wins(grid: Grid, cell: int, stone: int) -> bool:
    for step in _STEPS:
        before, after, length = cell - step, cell + step, 1
        while grid.stones[before] == stone:
            before, length = before - step, length + 1
        while grid.stones[after] == stone:
            after, length = after + step, length + 1
        if length >= grid.line:
            blocked = grid.caro != 0 and grid.stones[before] == grid.stones[after] == 3 - stone
            if not (blocked if length == grid.line else grid.exact & stone != 0):
                return True
    return False


@inlined
def _gain(grid: Grid, cell: int, stone: int, hinted: bool) -> int:
    """What a stone would add to its side's score."""
    table, gain = grid.hints if hinted else grid.table, 0
    for direction in range(4):
        for slot in range(WINDOW):
            old = grid.windows[4 * (cell + (_HALF - slot) * _STEPS[direction]) + direction]
            gain += table[old + (stone << 2 * slot)] - table[old]
    return gain if stone == 1 else -gain


@internal
def _list_moves(grid: Grid, first: int) -> int:
    """List the empty cells within reach of a stone from `moves[first]`, and return the end."""
    end = first
    for cell in range(_MARGIN * _STRIDE, (_MARGIN + grid.size) * _STRIDE + _MARGIN):
        grid.moves[end] = cell
        end += (grid.stones[cell] == EMPTY) & (grid.neighbours[cell] > 0)
    return end


@exported
def _rank_moves(grid: Grid, first: int) -> int:
    """As `_list_moves`, but best first: wins, blocks, then by what a cell offers to both sides."""
    end, stone = _list_moves(grid, first), grid.turn + 1
    for at in range(first, end):
        cell = grid.moves[at]
        worth = 5 * _gain(grid, cell, stone, True) + 4 * _gain(grid, cell, 3 - stone, True)
        worth += WIN * (2 * _wins(grid, cell, stone) + _wins(grid, cell, 3 - stone))
        move = worth << _CELL_BITS | cell
        while at > first and grid.moves[at - 1] < move:
            grid.moves[at] = grid.moves[at - 1]
            at -= 1
        grid.moves[at] = move
    return end


@exported
def try_move(grid: Grid, cell: int, depth: int, alpha: int, beta: int) -> int:
    """What a move is worth to its player, looking `depth` plies ahead, the move included.

    Between `alpha` and `beta` the value is exact; beyond either it is a bound.
    """
    stone = grid.turn + 1
    if _wins(grid, cell, stone):
        return WIN + depth  # Sooner is better.
    if depth == 1:
        return (grid.score if stone == 1 else -grid.score) + _gain(grid, cell, stone, False)
    count_node(grid.budget)
    place(grid, cell)
    first = depth * _CELLS
    # Ranking the last ply's moves would cost more than scoring them.
    end = _rank_moves(grid, first) if depth > 2 else _list_moves(grid, first)
    value = 2 * WIN if end > first else 0
    for at in range(first, end):
        reply = grid.moves[at] & (1 << _CELL_BITS) - 1
        value = min(value, -try_move(grid, reply, depth - 1, -min(beta, value), -alpha))
        if value <= alpha or grid.budget.spent:
            break
    lift(grid, cell)
    return value


_INFINITY = 2 * WIN
_SHALLOWEST_SPLIT = 3


class BestMove(NamedTuple):
    move: Cell
    value: int
    """For the side to move. It is the same for any number of threads, and so is the move."""


def search(
    board: Board, *, depth: int, reach: int, threads: int = 1, deadline: Deadline | None = None
) -> BestMove:
    """The best move. If the deadline passes, the best of those that were searched to the end."""
    if not board.stones:
        return BestMove((board.size // 2, board.size // 2), 0)
    grids = [Grid(board, reach=reach, depth=depth, deadline=deadline) for _ in range(threads)]
    with ThreadPoolExecutor(threads) as pool:
        value, move = _split(grids, pool, depth, moves=legal_candidates(grids[0], board))
    return BestMove(cell_of(move), value)


def _split(
    grids: list[Grid], pool: ThreadPoolExecutor, depth: int, *, moves: list[int]
) -> tuple[int, int]:
    """SearchState the likeliest move first, for a bound, and then the others in parallel."""
    first, *others = moves
    best = (_search_first(grids, pool, move=first, depth=depth), 0)
    queue, lock = enumerate(others, start=1), Lock()

    def work(grid: Grid) -> None:
        nonlocal best
        while not grid.budget.spent:
            with lock:
                (rank, move), (alpha, _) = next(queue, (0, 0)), best
            if not rank:
                return
            value = try_move(grid, move, depth, alpha, _INFINITY)
            if value > alpha and not grid.budget.spent:
                with lock:
                    best = max(best, (value, -rank))

    helpers = [pool.submit(work, grid) for grid in grids[1:]]
    work(grids[0])
    for helper in helpers:
        helper.result()
    return best[0], moves[-best[1]]


def _search_first(grids: list[Grid], pool: ThreadPoolExecutor, *, move: int, depth: int) -> int:
    """With no bound yet, this move is much of the work, so its replies are split in turn."""
    if depth <= _SHALLOWEST_SPLIT or try_move(grids[0], move, 1, -_INFINITY, _INFINITY) > WIN:
        return try_move(grids[0], move, depth, -_INFINITY, _INFINITY)
    for grid in grids:
        place(grid, move)
    replies = grids[0].candidates()
    value = -_split(grids, pool, depth - 1, moves=replies)[0] if replies else 0
    for grid in grids:
        lift(grid, move)
    return value
