"""The model that says: the opponent's move is a sum of multiples of signals, modulo the moves."""

import numpy as np

from compete.bots.rpsls.predictor import signals as s
from compete.bots.rpsls.predictor.compiled import Array, compiled

_UNKNOWN = -1


class Linear:
    """Solves for the multiples by Gaussian elimination, and starts afresh at a contradiction.

    Three and five are primes, so each round adds an equation over a field. That finds a sum of
    any number of terms in about as many rounds as there are unknowns.
    """

    def __init__(self, *, moves: int, lags: int, products: int) -> None:
        self._moves = moves
        lagged = [s.lag(side, back + 1) for back in range(lags) for side in s.SIDES]
        others = [s.ROUND, s.TALLY, s.TALLY + 2]
        others += [s.summary(side, s.WINDOWS[-1], s.SUM) for side in s.SIDES]
        factors = [s.ROUND, *lagged[: 2 * products]]
        # A term is a product of two signals, each plus one; ZERO thus stands for a factor of 1.
        terms = [(signal, s.ZERO) for signal in (s.ZERO, *others, *lagged)]
        terms += [(one, other) for n, one in enumerate(factors) for other in factors[n:]]
        self._terms = np.array(terms)
        self._equations = np.zeros((len(terms), len(terms) + 1), np.int32)
        sure = 0.99 * np.eye(moves) + 0.01 / moves
        self._chances = np.vstack([sure, np.full(moves, 1 / moves)])  # The last is _UNKNOWN's.

    def _implied(self, row: Array) -> tuple[int, Array]:
        rest = np.zeros(len(self._terms) + 1, np.int32)
        return _reduce(self._equations, self._terms, row, self._moves, rest), rest

    def predict(self, rows: Array) -> Array:
        return self._chances.take([[self._implied(row)[0] for row in rows]], axis=0)

    def notice_change(self, rounds_ago: int) -> None:
        """The first contradiction has already cleared the equations."""

    def learn(self, now: Array, move: int, *, surprised: bool) -> None:
        implied, rest = self._implied(now[0])
        if implied == _UNKNOWN:
            rest[-1] += move
            pivot = rest.nonzero()[0][0]
            self._equations[pivot] = rest * pow(int(rest[pivot]), -1, self._moves) % self._moves
        elif implied != move:
            self._equations[:] = 0


@compiled
def _reduce(equations: Array, terms: Array, row: Array, moves: int, rest: Array) -> int:
    """The move that the equations imply for a row, if any. `rest` gets what they cannot cancel."""
    unknowns, solved = len(terms), True
    for term in range(unknowns):
        rest[term] = (row[terms[term, 0]] + 1) * (row[terms[term, 1]] + 1) % moves
    for term in range(unknowns):
        left = rest[term] % moves
        if left and equations[term, term]:
            multiple = np.int32(moves - left)
            for later in range(unknowns + 1):
                rest[later] += multiple * equations[term, later]
        elif left:
            solved = False
    for term in range(unknowns + 1):
        rest[term] %= moves
    return -rest[unknowns] % moves if solved else _UNKNOWN
