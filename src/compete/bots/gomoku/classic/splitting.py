"""The top of the search, where moves are shared out among threads."""

from concurrent.futures import ThreadPoolExecutor
from threading import Lock
from typing import NamedTuple

from compete.bots.gomoku.classic.minimax import WIN, Grid, cell_of, lift, place, try_move
from compete.bots.gomoku.native.clock import Alarm
from compete.plugins.gomoku import Board, Cell

_INFINITY = 2 * WIN
_SHALLOWEST_SPLIT = 3


class Verdict(NamedTuple):
    move: Cell
    value: int
    """For the side to move. It is the same for any number of threads, and so is the move."""


def search(
    board: Board, *, depth: int, reach: int, threads: int = 1, alarm: Alarm | None = None
) -> Verdict:
    """The best move. If the alarm rings first, the best of those that were searched to the end."""
    if not board.stones:
        return Verdict((board.size // 2, board.size // 2), 0)
    grids = [Grid(board, reach=reach, depth=depth, alarm=alarm) for _ in range(threads)]
    with ThreadPoolExecutor(threads) as pool:
        value, move = _split(grids, pool, depth)
    return Verdict(cell_of(move), value)


def _split(grids: list[Grid], pool: ThreadPoolExecutor, depth: int) -> tuple[int, int]:
    """Search the likeliest move first, for a bound, and then the others in parallel."""
    eldest, *others = moves = grids[0].candidates()
    best = (_search_eldest(grids, pool, move=eldest, depth=depth), 0)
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


def _search_eldest(grids: list[Grid], pool: ThreadPoolExecutor, *, move: int, depth: int) -> int:
    """With no bound yet, this move is much of the work, so its replies are split in turn."""
    if depth <= _SHALLOWEST_SPLIT or try_move(grids[0], move, 1, -_INFINITY, _INFINITY) > WIN:
        return try_move(grids[0], move, depth, -_INFINITY, _INFINITY)
    for grid in grids:
        place(grid, move)
    value = -_split(grids, pool, depth - 1)[0] if grids[0].candidates() else 0
    for grid in grids:
        lift(grid, move)
    return value
