"""Models that say: the opponent's move is a function of one feature, give or take some noise.

Thousands of tables are updated in every round, so a cell is one byte: a move, and how it has
fared. A cell's level rises when its move is played, and falls when another is.
"""

import numpy as np

from compete.bots.rpsls.predictor.compiled import Array, compiled
from compete.bots.rpsls.predictor.features import FeatureSet

# For each level: the chance that the cell is right, and its level after a hit and after a miss.
# A miss that leads to level 0 puts the move that was played in the cell, at level _REPLACED.
_LEVELS = (
    (0.0, 1, 1),  # Empty.
    (0.84, 2, 0),  # Never wrong so far.
    (0.92, 3, 6),
    (0.95, 4, 7),
    (0.98, 4, 9),
    (0.25, 6, 0),  # Has been wrong.
    (0.35, 7, 0),
    (0.55, 8, 6),
    (0.70, 9, 7),
    (0.80, 10, 8),
    (0.88, 11, 8),
    (0.93, 4, 9),
)
_REPLACED = 5
_SWITCH = 0.002
"""The chance in each round that the opponent changes its strategy."""
_MOST_CREDIT, _LEAST_CREDIT = 300.0, 0.02
"""A table whose likelihood against chance falls from the one to the other is wiped clean."""
_LEADING = 3e-4
"""A table with less weight than this is not worth consulting."""


class Tables:
    """A table for every feature of a catalogue, mixed by Bayes' rule.

    There is a whole set of tables for each value of each gate, since an opponent may branch
    between strategies. Each gate gives a forecast of its own.
    """

    def __init__(self, catalogue: FeatureSet, *, gates: FeatureSet, moves: int) -> None:
        self._catalogue, self._gates = catalogue, gates
        branches = gates.starts[-1]
        self._prior = catalogue.prior.astype(np.float32)
        self._cells = np.zeros((branches, catalogue.starts[-1]), np.uint8)
        self._weights = np.tile(self._prior, (branches, 1))
        self._credit = np.ones_like(self._weights)
        # A cell's state is its level times the number of moves, plus its move.
        self._trust = np.repeat([chance for chance, _, _ in _LEVELS], moves)
        self._after = np.array(
            [
                [_after(level, held=held, move=move, moves=moves) for level, held in _states(moves)]
                for move in range(moves)
            ],
            np.uint8,
        )
        self._usual = np.full((branches, moves), 1 / moves)
        self._likelihoods = np.zeros(len(self._trust), np.float32)
        self._leaders = np.zeros(1, np.uint32)

    def predict(self, rows: Array) -> Array:
        branches = self._gates.cells(rows)
        chances = np.zeros((branches.shape[1], len(rows), self._usual.shape[1]))
        cells = self._catalogue.cells_under(self._leaders, rows)
        _predict(
            self._cells, self._weights, self._trust, self._usual,
            self._leaders, branches, cells, chances,
        )  # fmt: skip
        return chances

    def notice_change(self, rounds_ago: int) -> None:
        """Each table notices for itself."""

    def learn(self, now: Array, move: int, *, surprised: bool) -> None:
        branches, cells = self._gates.cells(now)[0], self._catalogue.cells(now)[0]
        _learn(
            self._cells, self._weights, self._trust, self._usual, self._credit, self._prior,
            self._catalogue.starts, self._after[move], self._likelihoods, branches, cells, move,
        )  # fmt: skip
        self._leaders = (self._weights.max(axis=0) > _LEADING).nonzero()[0].astype(np.uint32)


def _states(moves: int) -> list[tuple[int, int]]:
    return [(level, held) for level in range(len(_LEVELS)) for held in range(moves)]


def _after(level: int, *, held: int, move: int, moves: int) -> int:
    _, if_right, if_wrong = _LEVELS[level]
    if level == 0 or held == move:
        return if_right * moves + move
    return if_wrong * moves + held if if_wrong else _REPLACED * moves + move


@compiled
def _predict(
    table: Array, weights: Array, trust: Array, usual: Array,
    leaders: Array, branches: Array, cells: Array, chances: Array,
) -> None:  # fmt: skip
    gates, rows, moves = chances.shape
    for gate in range(gates):
        for row in range(rows):
            branch, rest = branches[row, gate], 1.0
            for column in range(len(leaders)):
                weight = weights[branch, leaders[column]]
                if weight > _LEADING:
                    state = table[branch, cells[row, column]]
                    chances[gate, row, np.uint32(state) % np.uint32(moves)] += weight * trust[state]
                    rest -= weight * trust[state]
            for move in range(moves):
                chances[gate, row, move] += rest * usual[branch, move]


@compiled
def _learn(
    table: Array, weights: Array, trust: Array, usual: Array, credit: Array, prior: Array,
    starts: Array, after: Array, likelihoods: Array, branches: Array, cells: Array, move: int,
) -> None:  # fmt: skip
    moves = usual.shape[1]
    for branch in branches:
        for state in range(len(trust)):
            hit = trust[state] * (state % moves == move)
            likelihoods[state] = moves * (hit + (1 - trust[state]) * usual[branch, move])
        total = np.float32(0)
        for feature in range(len(cells)):
            state = table[branch, cells[feature]]
            table[branch, cells[feature]] = after[state]
            weights[branch, feature] *= likelihoods[state]
            total += weights[branch, feature]
            left = min(credit[branch, feature] * likelihoods[state], np.float32(_MOST_CREDIT))
            credit[branch, feature] = left
            if left < _LEAST_CREDIT:
                credit[branch, feature] = 1
                for stale in range(starts[feature], starts[feature + 1]):
                    table[branch, stale] = 0
        keep, share = np.float32((1 - _SWITCH) / total), np.float32(_SWITCH)
        for feature in range(len(cells)):
            weights[branch, feature] = weights[branch, feature] * keep + prior[feature] * share
        for each in range(moves):
            usual[branch, each] = 0.95 * usual[branch, each] + 0.02 / moves + 0.03 * (each == move)
