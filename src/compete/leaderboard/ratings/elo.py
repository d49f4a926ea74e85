"""Elo ratings from all results at once: a Bradley-Terry model, fitted by Newton's method.

Strengths are log-odds. A vector of them has one for each bot, then the first seat's advantage.
"""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from compete.leaderboard.ratings.intervals import Z_95
from compete.leaderboard.ratings.outcomes import (
    Duels,
    Floats,
    Ints,
    Outcomes,
    add_at,
    components,
    total,
)
from compete.platform.errors import CompeteError

ELO_PER_LOG_ODDS = 400 / math.log(10)

_MOST_STEPS = 60
_LAST_STEP = 1e-4
"""Newton's method squares its error, so a step this small leaves none that matters."""
_SAFE_STEP = 0.25

_MODEL_WEIGHT = 20.0
"""The model's own variance counts for this many rotations of observed scatter."""
_FITTED = 2.0
"""The rotations' worth of scatter that fitting a duel's two strengths absorbs."""

MEAN_ELO = 1500

_FALLBACK_PRIOR = 1.0
"""Virtual draws where a smaller prior leaves a rating infinite."""
_BETWEEN_TIERS = 1e-4
"""The weight of results between tiers, in a fit with no prior."""
_ROUGH_STEP = 0.2
_INFINITE_ADVANTAGE = 15.0
"""A first-seat advantage of this many log-odds is infinite, but for rounding."""


def logistic(gap: Floats) -> Floats:
    """Give the expected score of a bot that is stronger by `gap`."""
    return 0.5 + 0.5 * np.tanh(gap / 2)


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """Duels summed by who met whom from which seat, which is why their order cannot matter."""

    opened: Floats
    """Bots by bots: the duels in which the row's bot had the match's first seat."""
    others: Floats
    """The rest, each counted in one of its two cells."""
    points: Floats
    """For each bot and the first seat: the points that it scored, less half of its duels."""

    @classmethod
    def of(cls, outcomes: Outcomes) -> Self:
        points = np.append(_net(outcomes.wins) / 2, outcomes.opening_leads.sum())
        return cls(opened=outcomes.opened, others=outcomes.others, points=points)

    @property
    def size(self) -> int:
        return len(self.opened)

    def log_likelihood(self, strengths: Floats) -> float:
        halves = (strengths[:-1, None] - strengths[:-1]) / 2
        seated = halves + strengths[-1] / 2
        spent = np.vdot(self.others, _log_2cosh(halves)) + np.vdot(self.opened, _log_2cosh(seated))
        return float(self.points @ strengths - spent)

    def derivatives(self, strengths: Floats) -> tuple[Floats, Floats]:
        """Give the gradient of the log-likelihood, and its negative Hessian: the information."""
        halves = strengths[:-1] / 2
        leads, weights = _expected(self.opened, halves + strengths[-1] / 2, halves)
        of_seat = np.append(_net(weights), weights.sum()) / 4
        expected = np.append(_net(leads), leads.sum())
        leads, more_weights = _expected(self.others, halves, halves)
        expected[:-1] += _net(leads)
        weights += more_weights
        weights *= -1 / 4
        information = np.empty((self.size + 1, self.size + 1))
        links = np.add(weights, weights.T, out=information[:-1, :-1])
        links[np.diag_indices(self.size)] -= links.sum(axis=1)
        information[-1, :] = information[:, -1] = of_seat
        return self.points - expected / 2, information

    def information(self, strengths: Floats) -> Floats:
        return self.derivatives(strengths)[1]


def _expected(duels: Floats, rows: Floats, columns: Floats) -> tuple[Floats, Floats]:
    """Give the row's expected wins less losses, and their variance, given half of each strength."""
    table = np.subtract.outer(rows, columns)  # Used again at each step, because it is large.
    leads = duels * np.tanh(table, out=table)
    table *= leads
    return leads, np.subtract(duels, table, out=table)


def _net(table: Floats) -> Floats:
    net: Floats = table.sum(axis=1) - table.sum(axis=0)
    return net


def _log_2cosh(values: Floats) -> Floats:
    sizes = np.abs(values)
    logs: Floats = sizes + np.log1p(np.exp(-2 * sizes))
    return logs


def maximise(
    evidence: Evidence,
    *,
    precision: Floats,
    start: Floats | None = None,
    last_step: float = _LAST_STEP,
) -> Floats | None:
    """Find the likeliest strengths, or None if they run off to infinity.

    `precision` is that of a normal prior at zero. It must fix whatever the evidence leaves
    free, such as the mean.
    """

    def log_posterior(strengths: Floats) -> float:
        return evidence.log_likelihood(strengths) - float(strengths @ precision @ strengths) / 2

    strengths = np.zeros(evidence.size + 1) if start is None else start
    for _ in range(_MOST_STEPS):
        gradient, information = evidence.derivatives(strengths)
        try:
            step = np.linalg.solve(information + precision, gradient - precision @ strengths)
        except np.linalg.LinAlgError:
            return None
        if not np.isfinite(step).all():
            return None
        if np.abs(step).max() < last_step:
            return np.asarray(strengths + step)
        # Far from the top, a full step can overshoot.
        while np.abs(step).max() > _SAFE_STEP and log_posterior(strengths + step) < log_posterior(
            strengths
        ):
            step /= 2
        strengths = strengths + step
    return None


class Uncertainty:
    """Standard errors in log-odds, for the strengths of bots and, last, of the first seat.

    The model takes duels to be independent, but those of one rotation share a setup, and those of
    one table share a result. So errors come from the scatter between rotations (the sandwich
    estimator). A few rotations, or a run of wins, show too little scatter to go by, and there the
    model's variance fills in, widened if the whole pool scatters more than it allows.
    """

    def __init__(self, outcomes: Outcomes, *, strengths: Floats, covariance: Floats) -> None:
        side = outcomes.size + 1
        scatter, rotations, even_duels = np.zeros((side, side)), np.zeros(side), np.zeros(side)
        for duels in outcomes.duels():
            first, second, score, opened, _, times = duels
            expected = logistic(strengths[first] - strengths[second] + strengths[-1] * opened)
            rotations += _add_scatter(scatter, duels, surprise=times * (score - expected))
            even = 4 * times * expected * (1 - expected)
            even_duels += total(first, even, size=side) + total(second, even, size=side)
            even_duels[-1] += np.sum(even * opened)
        scatter += scatter.T

        self._observed = covariance @ scatter @ covariance
        # The variance of a place among n, over that of n - 1 independent duels.
        by_table = (outcomes.seats + 1) / 3
        absorbed = min(outcomes.size / (rotations[-1] * (outcomes.seats - 1)), 0.5)
        overall = np.sum(covariance * scatter) / outcomes.size / (1 - absorbed)
        self._modelled = covariance * max(by_table, overall)
        self._rotations = np.minimum(rotations, even_duels)

    def errors(self) -> Floats:
        """Give the standard error of each strength."""
        return _blend(self._observed.diagonal(), self._modelled.diagonal(), self._rotations)

    def gap_errors(self, one: Ints, other: Ints) -> Floats:
        """Give the standard errors of the differences between strengths."""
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


def _add_scatter(half: Floats, duels: Duels, *, surprise: Floats) -> Ints:
    """Add up what each rotation leaves unexplained, times itself. Count each bot's rotations.

    That is a vector with an entry for each bot in the rotation, and one for the seat. `half` and
    its transpose add up to the sum.
    """
    side = len(half)
    within, bots, misses = duels.by_rotation(
        np.column_stack([duels.first, duels.second]),
        np.column_stack([surprise, -surprise]),
        size=side,
    )
    for apart in range(1, len(within)):
        if not len(left := np.flatnonzero(within[:-apart] == within[apart:])):
            break
        add_at(half, (bots[left], bots[left + apart]), misses[left] * misses[left + apart])
    half[np.diag_indices(side)] += total(bots, misses**2, size=side) / 2
    seat_misses = total(duels.rotation, surprise * duels.opened)
    half[-1] += total(bots, misses * seat_misses[within], size=side)
    half[-1, -1] += np.sum(seat_misses**2) / 2
    return np.append(np.bincount(bots, minlength=side - 1), len(seat_misses))


@dataclass(frozen=True, kw_only=True)
class Fit:
    strengths: Floats
    """In log-odds: each bot's, with a mean of zero in each group, then the first seat's."""
    groups: Ints
    knows_first_seat: bool
    uncertainty: Uncertainty

    def gap(self, one: int, other: int) -> tuple[float, float]:
        """One bot's lead over another in Elo, and half the width of its 95% interval."""
        [error] = self.uncertainty.gap_errors(np.array([one]), np.array([other]))
        lead = self.strengths[one] - self.strengths[other]
        return float(lead * ELO_PER_LOG_ODDS), float(Z_95 * error * ELO_PER_LOG_ODDS)


def fit(outcomes: Outcomes, *, prior: float) -> Fit:
    """Rate bots that each met some other. Each gets `prior` virtual draws."""
    groups = components(outcomes.meetings > 0)
    real = Evidence.of(outcomes)
    precision = np.zeros((outcomes.size + 1, outcomes.size + 1))
    precision[:-1, :-1] = (groups[:, None] == groups) / np.bincount(groups)[groups]
    knows_first_seat = _tells_seat_from_strength(real, precision)
    if not knows_first_seat:
        real = Evidence(
            opened=np.zeros_like(real.opened),
            others=real.opened + real.others,
            points=np.append(real.points[:-1], 0),
        )
        precision[-1, -1] = 1

    found = _solve(real, outcomes, prior=prior, precision=precision)
    found = found or _solve(real, outcomes, prior=max(prior, _FALLBACK_PRIOR), precision=precision)
    if found is None:
        raise CompeteError("The ratings do not converge. Try a larger --prior.")
    evidence, strengths = found

    # The information alone has no inverse, since each group's mean is free. Adding `precision`
    # fixes those means, and subtracting it afterwards takes its share out of the covariance.
    covariance = np.linalg.inv(evidence.information(strengths) + precision) - precision
    return Fit(
        strengths=strengths,
        groups=groups,
        knows_first_seat=knows_first_seat,
        uncertainty=Uncertainty(outcomes, strengths=strengths, covariance=covariance),
    )


def _tells_seat_from_strength(real: Evidence, precision: Floats) -> bool:
    """Tell whether the seat's advantage can be measured. It cannot if one bot always sat first."""
    if np.logical_and(real.opened, real.opened.T).any():  # Two bots met with their seats swapped.
        return True
    information = real.information(np.zeros(real.size + 1)) + precision
    shared, whole = information[-1, :-1], information[-1, -1]
    left = whole - shared @ np.linalg.solve(information[:-1, :-1], shared)
    return bool(left > 1e-9 * whole)


def _solve(
    real: Evidence, outcomes: Outcomes, *, prior: float, precision: Floats
) -> tuple[Evidence, Floats] | None:
    """Add the virtual draws to the evidence, and fit strengths to it. None if they are infinite.

    A bot's draws are shared among the opponents that it met, most going to those nearest to it,
    as in Firth's correction of bias. Draws against far or average opponents would drag the ends of
    a wide field to the middle. A rough fit comes first, to find who is near.
    """
    opened = real.opened.copy()
    opened[0, 0] += prior  # Draws against itself are a prior on the seat alone.
    # The fit uses `weighed`. The caller gets `whole`, because intervals need every result in full.
    whole = weighed = replace(real, opened=opened)
    draws: Floats | float = prior
    weights: Floats | float = 1.0
    # With no prior, a tier of bots that never dropped a point to the rest is infinitely far above
    # them. Only such gaps get a draw, and so little weight that it moves nothing within a tier.
    if not prior and (tiers := components(outcomes.wins + outcomes.draws > 0)).any():
        draws = np.where(tiers[:, None] == tiers, 0.0, _FALLBACK_PRIOR)
        weights = np.where(tiers[:, None] == tiers, 1.0, _BETWEEN_TIERS)
        weighed = _weighed(whole, outcomes, weights)

    scored = (outcomes.wins + outcomes.draws / 2).sum(axis=1) + 1
    odds = np.log(scored / (outcomes.meetings.sum(axis=1) + 2 - scored))
    strengths = np.append(odds, 0)  # A first guess, from each bot's score alone.
    for last_step in (_ROUGH_STEP, _LAST_STEP):
        _, nearness = _expected(outcomes.meetings, strengths[:-1] / 2, strengths[:-1] / 2)
        nearness += 4e-9 * outcomes.meetings  # Rounding leaves none where a gap is vast.
        virtual = nearness * (draws / (2 * nearness.sum(axis=1, keepdims=True)))
        evidence = replace(weighed, others=weighed.others + virtual * weights)
        found = maximise(evidence, precision=precision, start=strengths, last_step=last_step)
        if found is None or abs(found[-1]) > _INFINITE_ADVANTAGE:
            return None
        strengths = found
    return replace(whole, others=whole.others + virtual), strengths


def _weighed(evidence: Evidence, outcomes: Outcomes, weights: Floats) -> Evidence:
    """Count the duels of each two bots by their weight."""
    seat = np.vdot(outcomes.opening_leads, weights) if evidence.opened.any() else 0
    return Evidence(
        opened=evidence.opened * weights,
        others=evidence.others * weights,
        points=np.append(_net(outcomes.wins * weights) / 2, seat),
    )
