"""How the search rations its effort. The figures were tuned by self-play at short clocks."""

import numpy as np

from compete.bots.gomoku.native.compiler import inlined
from compete.bots.gomoku.threats.moves import ODDS, danger_of, is_four
from compete.bots.gomoku.threats.patterns import FOUR
from compete.bots.gomoku.threats.position import CELLS

PLY = 8
"""The depth of one quiet move. Forcing moves cost less."""
OVERTIME = PLY
"""How far beyond its depth a search goes on while an open three has to be answered."""
QUICK_FOURS = 8
HISTORY_CEILING = 104

_LOG_UNIT = 64
LOGARITHMS = (_LOG_UNIT * np.log(np.arange(CELLS).clip(1))).astype(np.int16)


@inlined
def cost_of(shape: int, pressed: bool) -> int:
    """The depth that a move uses up. The block of a four is free."""
    return 6 if is_four(shape) else 4 if pressed else PLY


@inlined
def safe_lead(depth: int, theirs: int) -> int:
    """A lead over beta that a search of this depth is unlikely to lose."""
    return 53 + 66 * max(depth, 0) // PLY + 48 * danger_of(theirs)


@inlined
def hopeless_lag(depth: int) -> int:
    """A lag behind alpha that a search of this depth is unlikely to make up."""
    depth = max(depth, 0)
    return 125 + 126 * depth // PLY + 10 * depth * depth // (PLY * PLY)


@inlined
def unguided_depth(depth: int) -> int:
    """A position with no best move on record is searched less deeply, which finds it one."""
    return depth - 7 if depth > 4 * PLY else depth


@inlined
def tried_enough(tried: int, priority: int, depth: int, losing: bool) -> bool:
    """Whether to skip this move and all after it. While every move loses, more are tried."""
    quota = 3 + 3 * depth // PLY + depth * depth // (2 * PLY * PLY)
    if losing:
        return tried >= 5 + 5 * quota // 4
    return tried >= quota or -priority > 215 + 39 * depth // PLY


@inlined
def only_delays(ours: int, theirs: int, depth: int) -> bool:
    """Whether a move against an open three is a four that just pushes it past the horizon."""
    return depth <= PLY // 2 and is_four(ours) and theirs < FOUR


@inlined
def reduction_of(lateness: int, priority: int, principal: bool, cutting: bool) -> int:
    """The depth taken from a move that is not the first.

    `lateness` is the product of the `LOGARITHMS` of its rank and of the depth.
    """
    reduction = 5 * lateness // _LOG_UNIT**2 - 13 * priority // (4 * ODDS)
    return reduction + 3 * cutting - 5 * principal
