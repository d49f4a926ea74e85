"""The Bradley-Terry model with a first-seat term, and its maximum by Newton's method.

Strengths are log-odds. A vector of them has one for each bot, then the first seat's advantage.
"""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from compete.leaderboard.outcomes import Floats, Ints, Outcomes, total

ELO_PER_LOG_ODDS = 400 / math.log(10)

_MOST_STEPS = 60
LAST_STEP = 1e-4
"""Newton's method squares its error, so a step this small leaves none that matters."""
_SAFE_STEP = 0.25


def logistic(gap: Floats) -> Floats:
    """The expected score of a bot that is stronger by `gap`."""
    return 0.5 + 0.5 * np.tanh(gap / 2)


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """Duels summed by who met whom from which seat, which is why their order cannot matter."""

    size: int
    first: Ints
    second: Ints
    opened: Floats
    duels: Floats
    points: Floats
    """Scored by `first`."""

    @classmethod
    def of(cls, outcomes: Outcomes) -> Self:
        size, duels = outcomes.size, outcomes.duels
        keys = (duels.first * size + duels.second) * 2 + duels.opened
        counts = np.bincount(keys)
        seen = np.flatnonzero(counts)
        return cls(
            size=size,
            first=seen // 2 // size,
            second=seen // 2 % size,
            opened=(seen % 2).astype(float),
            duels=counts[seen].astype(float),
            points=total(keys, duels.score)[seen],
        )

    def with_draws(self, *, first: Ints, second: Ints, draws: Floats, opened: bool = False) -> Self:
        return type(self)(
            size=self.size,
            first=np.append(self.first, first),
            second=np.append(self.second, second),
            opened=np.append(self.opened, np.full(len(first), float(opened))),
            duels=np.append(self.duels, draws),
            points=np.append(self.points, draws / 2),
        )

    def gaps(self, strengths: Floats) -> Floats:
        gaps: Floats = strengths[self.first] - strengths[self.second] + strengths[-1] * self.opened
        return gaps

    def log_likelihood(self, strengths: Floats) -> float:
        gaps = self.gaps(strengths)
        return float(np.sum(self.points * gaps - self.duels * np.logaddexp(0, gaps)))

    def derivatives(self, strengths: Floats) -> tuple[Floats, Floats]:
        """The gradient of the log-likelihood, and its negative Hessian: the information."""
        expected, side = logistic(self.gaps(strengths)), self.size + 1
        weights = self.duels * expected * (1 - expected)
        links = total(self.first * side + self.second, weights, size=side**2).reshape(side, side)
        links = links + links.T
        information: Floats = np.diag(links.sum(axis=1)) - links
        information[-1, :] = information[:, -1] = self._by_strength(weights * self.opened)
        return self._by_strength(self.points - self.duels * expected), information

    def information(self, strengths: Floats) -> Floats:
        return self.derivatives(strengths)[1]

    def _by_strength(self, amounts: Floats) -> Floats:
        sums = total(self.first, amounts, size=self.size)
        sums -= total(self.second, amounts, size=self.size)
        return np.append(sums, np.sum(amounts * self.opened))


def maximise(
    evidence: Evidence, *, pull: Floats, start: Floats | None = None, last_step: float = LAST_STEP
) -> Floats | None:
    """The likeliest strengths, or None if they run off to infinity.

    `pull` is the precision of a normal prior at zero. It must fix whatever the evidence leaves
    free, such as the mean.
    """

    def merit(strengths: Floats) -> float:
        return evidence.log_likelihood(strengths) - float(strengths @ pull @ strengths) / 2

    strengths = np.zeros(evidence.size + 1) if start is None else start
    for _ in range(_MOST_STEPS):
        gradient, information = evidence.derivatives(strengths)
        try:
            step = np.linalg.solve(information + pull, gradient - pull @ strengths)
        except np.linalg.LinAlgError:
            return None
        if not np.isfinite(step).all():
            return None
        if np.abs(step).max() < last_step:
            return np.asarray(strengths + step)
        # Far from the top, a full step can overshoot.
        while np.abs(step).max() > _SAFE_STEP and merit(strengths + step) < merit(strengths):
            step /= 2
        strengths = strengths + step
    return None
