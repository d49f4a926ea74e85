"""The score of every window of seven cells in a row, at two bits a cell."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

WINDOW = 7
EMPTY, BLACK, WHITE, WALL = range(4)

# By the stones that a line still lacks. The side that is to move gets there first.
_TO_MOVE = (0, 200_000, 900, 45, 3)
_WAITING = (0, 2_500, 400, 30, 2)


@cache
def score_table(*, line: int, exact: bool, mover: int) -> NDArray[np.int32]:
    """Black's score less white's for each window, when the seat `mover` is to move.

    A window stands for the stretch of `line` cells in its middle, which is worth something to a
    side if the other has no stone in it, and more if the cells at both ends are empty. A longer
    line than five is judged by its stretches of five.
    """
    cells = np.arange(4**WINDOW)[:, None] >> 2 * np.arange(WINDOW) & 3
    span = min(line, WINDOW - 2)
    first = (WINDOW - span) // 2
    stretch, ends = cells[:, first : first + span], cells[:, [first - 1, first + span]]
    table = np.zeros(len(cells), np.int32)
    for seat, stone in enumerate((BLACK, WHITE)):
        stones = (stretch == stone).sum(axis=1)
        alive = (stones > 0) & (stones + (stretch == EMPTY).sum(axis=1) == span)
        if exact and span == line:
            alive &= (ends != stone).all(axis=1)
        worth = np.array([*(_TO_MOVE if seat == mover else _WAITING), 0])
        if span < line:
            worth[:2] = 8 * worth[2], 3 * worth[2]
        score = alive * worth[span - stones] * (2 + (ends == EMPTY).all(axis=1))
        table += score if stone == BLACK else -score
    return table
