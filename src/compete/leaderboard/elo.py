"""Elo ratings from all results at once."""

from dataclasses import dataclass, replace

import numpy as np

from compete.leaderboard.bradley_terry import LAST_STEP, Evidence, logistic, maximise
from compete.leaderboard.graph import components
from compete.leaderboard.outcomes import Floats, Ints, Outcomes, total
from compete.leaderboard.uncertainty import Uncertainty
from compete.platform.errors import CompeteError

MEAN_ELO = 1500

_LAST_RESORT = 1.0
"""Virtual draws where a smaller prior leaves a rating infinite."""
_FAINT = 1e-4
_ROUGH_STEP = 0.2
_ENDLESS = 15.0
"""A first-seat advantage of this many log-odds stopped growing only through rounding."""


@dataclass(frozen=True, kw_only=True)
class Fit:
    strengths: Floats
    """In log-odds: each bot's, with a mean of zero in each group, then the first seat's."""
    groups: Ints
    knows_first_seat: bool
    uncertainty: Uncertainty


def fit(outcomes: Outcomes, *, prior: float) -> Fit:
    """Rate bots that each met some other. Each gets `prior` virtual draws."""
    groups = components(outcomes.meetings > 0)
    real = Evidence.of(outcomes)
    pull = np.zeros((outcomes.size + 1, outcomes.size + 1))
    pull[:-1, :-1] = (groups[:, None] == groups) / np.bincount(groups)[groups]
    knows_first_seat = _tells_seat_from_strength(real, pull)
    if not knows_first_seat:
        real, pull[-1, -1] = replace(real, opened=np.zeros_like(real.opened)), 1

    found = _solve(real, outcomes, prior=prior, pull=pull)
    found = found or _solve(real, outcomes, prior=max(prior, _LAST_RESORT), pull=pull)
    if found is None:
        raise CompeteError("The ratings do not converge. Try a larger --prior.")
    evidence, strengths = found

    # Along what it fixes, `pull` is an identity that adds to the inverse and comes off again.
    covariance = np.linalg.inv(evidence.information(strengths) + pull) - pull
    return Fit(
        strengths=strengths,
        groups=groups,
        knows_first_seat=knows_first_seat,
        uncertainty=Uncertainty(outcomes, strengths=strengths, covariance=covariance),
    )


def _tells_seat_from_strength(real: Evidence, pull: Floats) -> bool:
    """Not so if, say, one bot always sat first against the other."""
    information = real.information(np.zeros(real.size + 1)) + pull
    shared, whole = information[-1, :-1], information[-1, -1]
    left = whole - shared @ np.linalg.solve(information[:-1, :-1], shared)
    return bool(left > 1e-9 * whole)


def _solve(
    real: Evidence, outcomes: Outcomes, *, prior: float, pull: Floats
) -> tuple[Evidence, Floats] | None:
    """The evidence with its virtual draws and the strengths that fit it, if those are finite.

    A bot's draws are shared among the opponents that it met, most going to those nearest to it,
    as in Firth's correction of bias. Draws against far or average opponents would drag the ends of
    a wide field to the middle. Nearness takes a rough fit to know.
    """
    first, second = np.nonzero(np.triu(outcomes.meetings))
    # With no prior, a tier of bots that never dropped a point to the rest is infinitely far above
    # them. Only such gaps get a draw, and so little weight that it moves nothing within a tier.
    tiers = np.zeros(real.size) if prior else components(outcomes.wins + outcomes.draws > 0)
    draws = np.where(tiers[first] == tiers[second], prior, _LAST_RESORT)
    itself = np.zeros(1, dtype=np.int64)  # A bot's draws with itself speak of the seat alone.
    seated = real.with_draws(first=itself, second=itself, draws=np.array([prior]), opened=True)

    scored = (outcomes.wins + outcomes.draws / 2).sum(axis=1) + 1
    odds = np.log(scored / (outcomes.meetings.sum(axis=1) + 2 - scored))
    strengths = np.append(odds, 0)  # A first guess, from each bot's score alone.
    for last_step in (_ROUGH_STEP, LAST_STEP):
        expected = logistic(strengths[first] - strengths[second])
        nearness = outcomes.meetings[first, second] * np.maximum(expected * (1 - expected), 1e-9)
        sums = total(first, nearness, size=real.size) + total(second, nearness, size=real.size)
        shares = nearness * (1 / sums[first] + 1 / sums[second]) / 2
        evidence = seated.with_draws(first=first, second=second, draws=draws * shares)
        weights = np.where(tiers[evidence.first] == tiers[evidence.second], 1.0, _FAINT)
        weighed = replace(
            evidence, duels=evidence.duels * weights, points=evidence.points * weights
        )
        found = maximise(weighed, pull=pull, start=strengths, last_step=last_step)
        if found is None or abs(found[-1]) > _ENDLESS:
            return None
        strengths = found
    return evidence, strengths
