"""What a match that is yet to be played would teach."""

import numpy as np

from compete.leaderboard.ratings.elo import ELO_PER_LOG_ODDS, Evidence, logistic, maximise
from compete.leaderboard.ratings.outcomes import Floats, Outcomes

_DEVIATION = 400 / ELO_PER_LOG_ODDS
"""How far from the field's mean an unseen bot is taken to be."""
_REACH = 1.5
"""Gaps are taken to be this much smaller. A ladder of only the closest matches promotes each lucky
winner, and in simulation stretched the whole scale by 8%."""


class RatingForecast:
    """A normal belief about every bot's strength, which narrows as matches are planned."""

    def __init__(self, outcomes: Outcomes) -> None:
        evidence, precision = Evidence.of(outcomes), np.eye(outcomes.size + 1) / _DEVIATION**2
        strengths = maximise(evidence, precision=precision)
        assert strengths is not None, "a normal prior keeps every strength finite"
        covariance = np.linalg.inv(evidence.information(strengths) + precision)[:-1, :-1]
        centring = np.eye(outcomes.size) - 1 / outcomes.size
        self._covariance = centring @ covariance @ centring
        self._squared = self._covariance @ self._covariance
        # An uncertain gap is likely to be smaller or larger than it looks: this averages over it.
        softening = np.sqrt(1 + _gap_variances(self._covariance) * np.pi / 8)
        expected = logistic((strengths[:-1, None] - strengths[:-1]) / softening / _REACH)
        self._information = expected * (1 - expected) / softening * 3 / (outcomes.seats + 1)
        self._seats = outcomes.seats

    def gains(self) -> Floats:
        """By how much a rotation between each two bots would cut the sum of all variances."""
        noise = 1 / np.maximum(self._information * self._seats, 1e-12)
        return _gap_variances(self._squared) / (noise + _gap_variances(self._covariance))

    def expect(self, one: int, other: int, *, matches: int) -> None:
        """Count on some matches between two bots, whose results are not yet known."""
        shift = self._covariance[one] - self._covariance[other]
        noise = 1 / max(self._information[one, other] * matches, 1e-12)
        shift = shift / np.sqrt(noise + shift[one] - shift[other])
        # The square of the new covariance, without multiplying two matrices again.
        cross = np.outer(self._covariance @ shift - shift * (shift @ shift) / 2, shift)
        self._squared -= cross + cross.T
        self._covariance -= np.outer(shift, shift)


def _gap_variances(covariance: Floats) -> Floats:
    variances: Floats = covariance.diagonal()[:, None] + covariance.diagonal() - 2 * covariance
    return np.maximum(variances, 0)
