"""How far fitted strengths may be from the truth."""

import numpy as np

from compete.leaderboard.bradley_terry import logistic
from compete.leaderboard.outcomes import Floats, Ints, Outcomes, sparse_total, total

_MODEL_WEIGHT = 20.0
"""The model's own variance counts for this many rotations of observed scatter."""
_FITTED = 2.0
"""The rotations' worth of scatter that fitting a duel's two strengths absorbs."""


class Uncertainty:
    """Standard errors in log-odds, for the strengths of bots and, last, of the first seat.

    The model takes duels to be independent, but those of one rotation share a setup, and those of
    one table share a result. So errors come from the scatter between rotations (the sandwich
    estimator). A few rotations, or a run of wins, show too little scatter to go by, and there the
    model's variance fills in, widened if the whole pool scatters more than it allows.
    """

    def __init__(self, outcomes: Outcomes, *, strengths: Floats, covariance: Floats) -> None:
        first, second, score, opened, rotation = outcomes.duels
        side = outcomes.size + 1
        expected = logistic(strengths[first] - strengths[second] + strengths[-1] * opened)
        surprise, weight = score - expected, expected * (1 - expected)

        # What a rotation leaves unexplained, for each bot in it and for the seat.
        keys, misses = sparse_total(
            np.concatenate([rotation * side + first, rotation * side + second]),
            np.concatenate([surprise, -surprise]),
        )
        within, bots = np.divmod(keys, side)
        seat_misses = total(rotation, surprise * opened)
        scatter = _outer_products(within, bots=bots, misses=misses, side=side)
        scatter[-1] = scatter[:, -1] = total(bots, misses * seat_misses[within], size=side)
        scatter[-1, -1] = np.sum(seat_misses**2)

        self._observed = covariance @ scatter @ covariance
        # The variance of a place among n, over that of n - 1 independent duels.
        by_table = (outcomes.seats + 1) / 3
        samples = len(seat_misses) * (outcomes.seats - 1)
        absorbed = min(outcomes.size / samples, 0.5)
        overall = np.sum(covariance * scatter) / outcomes.size / (1 - absorbed)
        self._modelled = covariance * max(by_table, overall)
        even_duels = 4 * (total(first, weight, size=side) + total(second, weight, size=side))
        self._rotations = np.minimum(np.bincount(bots, minlength=side), even_duels)
        self._rotations[-1] = min(len(seat_misses), 4 * np.sum(weight * opened))

    def errors(self) -> Floats:
        """Of each strength."""
        return _blend(self._observed.diagonal(), self._modelled.diagonal(), self._rotations)

    def gap_errors(self, one: Ints, other: Ints) -> Floats:
        """Of the differences between strengths."""
        observed, modelled = (
            matrix[one, one] + matrix[other, other] - 2 * matrix[one, other]
            for matrix in (self._observed, self._modelled)
        )
        return _blend(observed, modelled, np.minimum(self._rotations[one], self._rotations[other]))


def _blend(observed: Floats, modelled: Floats, rotations: Floats) -> Floats:
    weights = np.maximum(rotations - _FITTED, 0) + _MODEL_WEIGHT
    variance = (rotations * observed + _MODEL_WEIGHT * modelled) / weights
    errors: Floats = np.sqrt(np.maximum(variance, 0))
    return errors


def _outer_products(rotation: Ints, *, bots: Ints, misses: Floats, side: int) -> Floats:
    """The sum over rotations of each one's sparse vector times itself. Entries come sorted."""
    above = np.zeros(side**2)
    for apart in range(1, len(rotation)):
        left = np.flatnonzero(rotation[:-apart] == rotation[apart:])
        if not len(left):
            break
        right = left + apart
        above += total(bots[left] * side + bots[right], misses[left] * misses[right], size=side**2)
    products = above.reshape(side, side)
    return products + products.T + np.diag(total(bots, misses**2, size=side))
