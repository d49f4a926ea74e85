"""Elo ratings from all results at once."""

from dataclasses import dataclass, replace

import numpy as np

from compete.leaderboard.bradley_terry import Evidence, maximise
from compete.leaderboard.graph import components
from compete.leaderboard.outcomes import Floats, Ints, Outcomes
from compete.leaderboard.uncertainty import Uncertainty
from compete.platform.errors import CompeteError

MEAN_ELO = 1500

_LAST_RESORT = 1.0
"""Virtual draws where a smaller prior leaves a rating infinite."""
_FAINT = 1e-4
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

    for draws in (prior, max(prior, _LAST_RESORT)):
        evidence, weights = _with_prior(real, outcomes, prior=draws)
        weighed = replace(
            evidence, duels=evidence.duels * weights, points=evidence.points * weights
        )
        strengths = maximise(weighed, pull=pull)
        if strengths is not None and abs(strengths[-1]) < _ENDLESS:
            break
    else:
        raise CompeteError("The ratings do not converge. Try a larger --prior.")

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


def _with_prior(real: Evidence, outcomes: Outcomes, *, prior: float) -> tuple[Evidence, Floats]:
    """The evidence with its virtual draws, and a weight for each of its entries.

    A bot's draws are shared among the opponents that it met. Draws against an average bot would
    drag the ends of a wide field to the middle, and join groups that never met.
    """
    first, second = np.nonzero(np.triu(outcomes.meetings))
    played = outcomes.meetings.sum(axis=1)
    shares = outcomes.meetings[first, second] * (1 / played[first] + 1 / played[second]) / 2
    # With no prior, a tier of bots that never dropped a point to the rest is infinitely far above
    # them. Only such gaps get a draw, and so little weight that it moves nothing within a tier.
    tiers = np.zeros(real.size) if prior else components(outcomes.wins + outcomes.draws > 0)
    draws = np.where(tiers[first] == tiers[second], prior, _LAST_RESORT) * shares
    evidence = real.with_draws(first=first, second=second, draws=draws)
    itself = np.zeros(1, dtype=np.int64)  # A bot's draws with itself speak of the seat alone.
    evidence = evidence.with_draws(
        first=itself, second=itself, draws=np.array([prior]), opened=True
    )
    return evidence, np.where(tiers[evidence.first] == tiers[evidence.second], 1.0, _FAINT)
