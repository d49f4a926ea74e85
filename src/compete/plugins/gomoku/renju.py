"""Renju's forbidden moves: black may not make two threes, two fours or more than five.

The grid is `Board`'s: one row after another, with a wall around it. A *four* needs one more stone
to be exactly five, and an *open four* is four in a row that can become five at either end. A
*three* needs one more stone to be an open four.
"""

BLACK, EMPTY = 0, 2


def foul(grid: bytearray, here: int, *, stride: int) -> str | None:
    """What forbids a black stone on an empty cell, or None."""
    steps = (1, stride, stride + 1, stride - 1)
    near = [
        grid[max(here - 4 * step, here % step) : here + 4 * step + 1 : step].count(BLACK)
        for step in steps
    ]
    # Most cells have too few stones in line for any foul.
    if max(near) < 4 and sorted(near)[-2] < 2:
        return None
    return _foul(grid[:], here, steps)


def run_through(grid: bytearray, seat: int, here: int, step: int) -> range:
    """The unbroken row of a seat's stones through a cell, if it had a stone there."""
    before, after = here - step, here + step
    while grid[before] == seat:
        before -= step
    while grid[after] == seat:
        after += step
    return range(before + step, after, step)


def _foul(grid: bytearray, here: int, steps: tuple[int, ...]) -> str | None:
    """It leaves the stone on the grid."""
    grid[here] = BLACK
    lengths = [len(run_through(grid, BLACK, here, step)) for step in steps]
    if 5 in lengths:
        return None
    if max(lengths) > 5:
        return "more than five in a row"
    if sum(_fours(grid, here, step) for step in steps) > 1:
        return "two fours"
    if sum(_is_three(grid, here, step, steps) for step in steps) > 1:
        return "two threes"
    return None


def _empty_ends(grid: bytearray, here: int, step: int) -> list[int]:
    run = run_through(grid, BLACK, here, step)
    return [end for end in (run.start - step, run.stop) if grid[end] == EMPTY]


def _ways_to_five(grid: bytearray, here: int, step: int) -> int:
    ends = _empty_ends(grid, here, step)
    return sum(len(run_through(grid, BLACK, end, step)) == 5 for end in ends)


def _is_open_four(grid: bytearray, here: int, step: int) -> bool:
    return len(run_through(grid, BLACK, here, step)) == 4 and _ways_to_five(grid, here, step) == 2


def _fours(grid: bytearray, here: int, step: int) -> int:
    """One row can hold two, as in `X.XXX.X`."""
    return 1 if _is_open_four(grid, here, step) else _ways_to_five(grid, here, step)


def _is_three(grid: bytearray, here: int, step: int, steps: tuple[int, ...]) -> bool:
    """The stone that would make the open four must be allowed, and must not make five instead."""
    for end in _empty_ends(grid, here, step):
        after = grid[:]
        after[end] = BLACK
        if (
            _is_open_four(after, end, step)
            and all(len(run_through(after, BLACK, end, each)) != 5 for each in steps)
            and not _foul(after, end, steps)
        ):
            return True
    return False
