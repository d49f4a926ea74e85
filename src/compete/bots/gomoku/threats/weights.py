"""The fitted weights for each rule, and the tables that the engine reads them as.

Most shapes are too rare to be fitted one by one. So weights belong to *traits*, and a shape's row
of a table is the sum over its traits. tools/gomoku_train.py writes the files.
"""

from itertools import combinations
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from compete.bots.gomoku.native.struct import aligned
from compete.bots.gomoku.native.vectors import ROW
from compete.bots.gomoku.threats.moves import ODDS
from compete.bots.gomoku.threats.position import CELLS
from compete.bots.gomoku.threats.search import SearchState
from compete.bots.gomoku.threats.shapes import FORBIDDEN, RUNS, SHAPES, URGENCIES, URGENCY

Tables: TypeAlias = dict[str, Any]
"""By a part of `SearchState` and its field, such as `network.hidden`."""

_FOLDER = Path(__file__).with_name("trained")
_NEAR = 5


def _shape_traits() -> Any:
    """How long each of a shape's runs is, each pair of them, and its urgency."""
    shapes, runs = np.arange(len(SHAPES)), np.array(SHAPES)
    lengths = (runs[:, :, None] >= np.arange(1, RUNS - 1)).sum(axis=1)
    pairs = np.zeros((len(SHAPES), RUNS * (RUNS - 1) // 2))
    for longer, shorter in combinations(runs.T, 2):
        pairs[shapes, longer * (longer + 1) // 2 + shorter] += 1
    traits = np.hstack([lengths / 2, pairs / 2, np.eye(URGENCIES)[URGENCY]])
    traits[0] = 0
    traits[FORBIDDEN, -URGENCIES] = 4  # No other shape has this trait, so it is learnt faster.
    return traits.astype(np.float32)


def _offset_traits() -> Any:
    """For each difference of two cells, a trait that its mirror images share. None if it is far."""
    traits = np.zeros((2 * CELLS, (_NEAR + 1) ** 2), np.float32)
    for x in range(-_NEAR, _NEAR + 1):
        for y in range(-_NEAR, _NEAR + 1):
            traits[CELLS + y * ROW + x, (_NEAR + 1) * max(abs(x), abs(y)) + min(abs(x), abs(y))] = 1
    return traits


BY_COLOUR = ("network.embeddings", "moves.by_shape", "policy.cells")
"""These have weights for each colour in Renju, and one set for both under the other rules."""
TRAITS = dict.fromkeys(BY_COLOUR, _shape_traits()) | {"moves.by_offset": _offset_traits()}


def read(path: Path) -> Tables:
    with np.load(path) as stored:
        return {name: weights.astype(np.float32) for name, weights in stored.items()}


def expand(weights: Tables) -> Tables:
    tables = {}
    for name, values in weights.items():
        table = TRAITS[name] @ values if name in TRAITS else values
        if name.startswith("moves."):
            table = (ODDS * table).round().astype(np.int16)
        tables[name] = aligned(table.size, table.dtype).reshape(table.shape)
        tables[name][:] = table
    return tables


TABLES = {path.stem: expand(read(path)) for path in _FOLDER.glob("*.npz")}
TABLES["freestyle-caro"] = TABLES["caro"]
"""They are made on import, which is off the clock."""


def install(tables: Tables, state: SearchState) -> None:
    for name, table in tables.items():
        part, field = name.split(".")
        setattr(getattr(state, part), field, table)
    for_white = (len(tables[BY_COLOUR[0]]) - 1) * len(SHAPES)
    state.network.for_white = state.moves.for_white = state.policy.for_white = for_white
