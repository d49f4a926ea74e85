"""Choosing a move: the obvious ones at once, then a win by fours, then ever deeper searches."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from compete.bots.gomoku.native.clock import Budget, Deadline
from compete.bots.gomoku.native.struct import aligned
from compete.bots.gomoku.native.vectors import ROW
from compete.bots.gomoku.threats.fours import any_win
from compete.bots.gomoku.threats.moves import Moves, list_moves
from compete.bots.gomoku.threats.network import Network, start_sums
from compete.bots.gomoku.threats.position import (
    CELL_MASK,
    CELLS,
    NOWHERE,
    URGENCY,
    WINNING,
    ShapeBoard,
)
from compete.bots.gomoku.threats.search import (
    DECIDED,
    INFINITY,
    LOGARITHMS,
    PLY,
    PROVEN,
    WIN,
    SearchState,
    search,
)
from compete.bots.gomoku.threats.transpositions import MAX_DEPTH, Transpositions
from compete.plugins.gomoku import Board, Cell

WEIGHTS = Path(__file__).with_name("weights.npz")

_FOURS = (1, 2, 4, 8, 50)
"""Limits on a win by fours, tried in turn so that a short win is found before a long one."""
_SHARE_FOR_FOURS = 0.25
_ASPIRATION = 60
_INTERVAL = 256


class SearchResult(NamedTuple):
    move: Cell
    score: int
    """For the side to move."""
    depth: int
    """Of the last search to finish: 0 if the move needed none."""


class Engine:
    """What it learns in one search helps the next, so use one engine for one set of rules."""

    def __init__(self, *, memory_bits: int, weights: Path = WEIGHTS) -> None:
        self.search = state = SearchState()
        state.position, state.network, state.moves = ShapeBoard(), Network(), Moves()
        state.table, state.budget = Transpositions(memory_bits), Budget(interval=_INTERVAL)
        state.logarithms, state.network.urgency = LOGARITHMS, URGENCY
        for name, table in _tables(weights).items():
            setattr(state.moves if name.startswith("by_") else state.network, name, table)

    def think(
        self, board: Board, *, deadline: Deadline | None = None, nodes: int | None = None
    ) -> SearchResult:
        result = self._think(board, deadline=deadline, nodes=nodes)
        if board.why_illegal(board.turn, result.move):  # In Renju, the only defence is forbidden.
            return SearchResult(_most_central(board), -PROVEN, 0)
        return result

    def _think(self, board: Board, *, deadline: Deadline | None, nodes: int | None) -> SearchResult:
        state = self.search
        state.position.load(board)
        state.table.age += 1
        # Runs of a long line are worked out afresh each time, so its nodes are slow.
        state.budget.interval = _INTERVAL if board.line <= 5 else 8
        shapes = state.position.shapes.reshape(2, CELLS)
        ours, theirs = shapes[board.turn], shapes[1 - board.turn]
        if ours.max() >= WINNING:
            return SearchResult(_cell(ours.argmax()), WIN - 1, 0)
        if theirs.max() >= WINNING:
            return SearchResult(_cell(theirs.argmax()), 0, 0)

        state.budget.open(deadline, nodes=nodes, share=_SHARE_FOR_FOURS)
        for fours in _FOURS:
            cell = any_win(state.position, state.table, state.budget, fours)
            if cell != NOWHERE and not board.why_illegal(board.turn, _cell(cell)):
                return SearchResult(_cell(cell), WIN - 2 * fours - 1, 0)

        if not (count := list_moves(state.moves, state.position, int(theirs.max()))):
            return SearchResult(
                _cell(theirs.argmax()) if theirs.any() else _most_central(board), 0, 0
            )
        state.best = state.moves.lists[:count].max() & CELL_MASK
        state.moves.history //= 2
        start_sums(state.network, state.position)
        state.budget.open(deadline, nodes=nodes)
        score = finished = 0
        while abs(score) < PROVEN and (finished + 1) * PLY <= MAX_DEPTH:
            found = self._aspiration_search(finished + 1, guess=score)
            if state.budget.spent:
                break
            score, finished = found, finished + 1
        return SearchResult(_cell(state.best), score, finished)

    def _aspiration_search(self, depth: int, *, guess: int) -> int:
        """Search in a narrow window around the guess, and widen it until the score falls inside."""
        margin = _ASPIRATION if depth > 3 and abs(guess) < DECIDED else 2 * INFINITY
        alpha, beta = max(guess - margin, -INFINITY), min(guess + margin, INFINITY)
        while True:
            score = search(self.search, alpha, beta, depth * PLY, False)
            if self.search.budget.spent or alpha < score < beta:
                return score
            margin *= 2 if abs(score) < DECIDED else INFINITY
            if score <= alpha:
                alpha = max(score - margin, -INFINITY)
            else:
                beta = min(score + margin, INFINITY)


@cache
def _tables(path: Path) -> dict[str, Any]:
    tables = {}
    with np.load(path) as stored:
        for name, values in stored.items():
            tables[name] = aligned(
                values.size, np.int16 if values.dtype == np.int16 else np.float32
            )
            tables[name][:] = values.ravel()
    return tables


def _cell(index: Any) -> Cell:
    return int(index) % ROW, int(index) // ROW


def _most_central(board: Board) -> Cell:
    middle = board.size // 2
    cells = board.legal_moves(board.turn)
    return min(cells, key=lambda cell: (cell[0] - middle) ** 2 + (cell[1] - middle) ** 2)
