"""What a stone would make on an empty cell: a *run* in each direction, and their *shape* together.

The names are those of five in a row. For any `line`, a four lacks one stone and a three lacks two.
"""

from itertools import combinations_with_replacement, permutations

import numpy as np
from numpy.typing import NDArray

from compete.bots.gomoku.native.compiler import internal
from compete.bots.gomoku.native.vectors import count_bits

# Runs, at four bits each. A run is open if one more stone makes an open run of the next length;
# an open four can be completed on two cells. The wider a run, the more ways it has to grow.
(
    OCCUPIED,
    DEAD,
    CLOSED_ONE,
    OPEN_ONE,
    WIDE_ONE,
    CLOSED_TWO,
    OPEN_TWO,
    WIDE_TWO,
    WIDEST_TWO,
    CLOSED_THREE,
    OPEN_THREE,
    WIDE_THREE,
    CLOSED_FOUR,
    OPEN_FOUR,
    FIVE,
) = range(15)


@internal
def classify(own: int, blocked: int, at: int, line: int, exact: bool) -> int:
    """The run that a stone at bit `at` would make, given a bit for each cell of its row."""
    own |= 1 << at
    fewest, ways, previous = line, 0, 0
    for start in range(max(1, at - line + 1), at + 1):
        stretch = (1 << line) - 1 << start
        if stretch & blocked or (exact and own & (1 << start - 1 | 1 << start + line)):
            continue
        gaps = stretch & ~own
        lacking = count_bits(gaps)
        if lacking < fewest:
            fewest, ways, previous = lacking, 0, gaps
        elif lacking == fewest:
            ways += count_bits(gaps & previous) == lacking - 1
            previous = gaps
    if fewest == line:
        return DEAD
    if fewest == 0:
        return FIVE
    if fewest == 1:
        return CLOSED_FOUR + min(ways, 1)
    if fewest == 2:
        return CLOSED_THREE + min(ways, 2)
    if fewest == line - 1:
        return CLOSED_ONE + min((ways + 1) // 2, 2)
    if fewest == 3:
        return CLOSED_TWO + min(ways, 3)
    return CLOSED_TWO + (ways > 0 and line - fewest > 2)


def _urgency(runs: tuple[int, ...]) -> int:
    """How forcing a shape is, given its runs from best to worst."""
    best, second = runs[:2]
    ladder = (
        best >= CLOSED_TWO,
        best >= OPEN_THREE,
        best >= CLOSED_FOUR,
        best >= CLOSED_FOUR and second >= OPEN_TWO,
        second >= OPEN_THREE,
        best >= CLOSED_FOUR and second >= OPEN_THREE,
        best >= OPEN_FOUR or second >= CLOSED_FOUR,
        best >= FIVE,
    )
    return max((step for step, reached in enumerate(ladder, start=1) if reached), default=0)


def _number_shapes() -> NDArray[np.int16]:
    table = np.zeros(1 << 16, np.int16)
    for order in permutations(range(4)):
        table[np.array(SHAPES)[:, order] @ (1 << 4 * np.arange(4))] = np.arange(len(SHAPES))
    return table


# Shapes are numbered from least to most forcing, so "at least a four" is one comparison.
# Shape 0 stands for an occupied cell, and for any cell with no stone of that colour in line.
SHAPES = [
    (OCCUPIED,) * 4,
    *sorted(filter(_urgency, combinations_with_replacement(range(FIVE, 0, -1), 4)), key=_urgency),
]
URGENCY = np.array([_urgency(runs) for runs in SHAPES], np.int8)
URGENCIES = int(URGENCY[-1]) + 1
SHAPE_OF = _number_shapes()
"""The shape of four runs, packed into sixteen bits in any order."""

# The first shape of each urgency. UNSTOPPABLE is an open four or two fours at once.
THREE, FOUR, FOUR_AND_MORE, TWO_THREES, FOUR_AND_THREE, UNSTOPPABLE, WINNING = (
    int(np.searchsorted(URGENCY, urgency)) for urgency in range(2, URGENCIES)
)
