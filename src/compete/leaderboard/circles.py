"""Finding results that go in a circle, which no single rating can express.

Two things must hold. Each bot beats the next by more than luck would give it, and the circle as a
whole is less likely under the ratings than the number of circles searched can excuse.
"""

import math
from statistics import NormalDist

import numpy as np

from compete.leaderboard.bradley_terry import logistic
from compete.leaderboard.graph import distances
from compete.leaderboard.outcomes import Bools, Floats, Outcomes, sparse_total

_SIGNIFICANCE = 0.05
_MOST_CIRCLES = 5
_MOST_UPSETS = 50


def find_circles(outcomes: Outcomes, strengths: Floats) -> list[list[int]]:
    """The most surprising circles, each from its strongest bot. No two share an arrow."""
    beats, surprise = _arrows(outcomes, strengths)
    bots = strengths[:-1].round(9)
    # Every circle has an arrow that does not point down the standings.
    upsets = np.argwhere(beats & (bots[:, None] <= bots))
    upsets = upsets[np.argsort(-surprise[tuple(upsets.T)].round(9), kind="stable")]
    meetings = np.count_nonzero(outcomes.meetings)
    circles: list[list[int]] = []
    for winner, loser in upsets[:_MOST_UPSETS].tolist():
        circle = _way_back(beats, surprise, start=loser, end=winner) if beats[winner, loser] else []
        if not circle:
            continue
        arrows = circle, circle[1:] + circle[:1]
        searched = math.log(meetings / len(circle))
        searched += (len(circle) - 2) * math.log(meetings / outcomes.size)
        if surprise[arrows].sum() > searched - math.log(_SIGNIFICANCE):
            beats[arrows] = False
            top = circle.index(min(circle, key=lambda bot: (-bots[bot], bot)))
            circles.append(circle[top:] + circle[:top])
            if len(circles) == _MOST_CIRCLES:
                break
    return circles


def _arrows(outcomes: Outcomes, strengths: Floats) -> tuple[Bools, Floats]:
    """Who beats whom, and the log-likelihood by which each win exceeds what the ratings expect."""
    first, second, score, opened, rotation = outcomes.duels
    size = outcomes.size
    low, high = np.minimum(first, second), np.maximum(first, second)
    sign = np.where(first == low, 1.0, -1.0)
    keys, leads = sparse_total((rotation * size + low) * size + high, sign * (score - 0.5))
    pair = keys // size % size, keys % size
    rotations = outcomes.tally(*pair, np.ones(len(keys)))
    scatter = outcomes.tally(*pair, leads**2)
    lead = (outcomes.wins - outcomes.wins.T) / 2
    beats = lead > NormalDist().inv_cdf(1 - _SIGNIFICANCE) * np.sqrt(scatter + scatter.T)

    edge = logistic(strengths[first] - strengths[second] + strengths[-1] * opened) - 0.5
    edges = outcomes.tally(first, second, edge)
    meetings = outcomes.meetings[beats]
    seen, expected = (
        np.clip(0.5 + each[beats] / meetings, 1e-9, 1 - 1e-9) for each in (lead, edges - edges.T)
    )
    divergence = seen * np.log(seen / expected) + (1 - seen) * np.log((1 - seen) / (1 - expected))
    surprise = np.zeros((size, size))
    surprise[beats] = (rotations + rotations.T)[beats] * divergence * (seen > expected)
    return beats, surprise


def _way_back(beats: Bools, surprise: Floats, *, start: int, end: int) -> list[int]:
    """A shortest chain of wins from `start` to `end`, or nothing."""
    steps = distances(beats.T, end, until=start)
    if steps[start] < 0:
        return []
    chain = [start]
    while (here := chain[-1]) != end:
        nearer = np.flatnonzero(beats[here] & (steps == steps[here] - 1))
        gain = surprise[here, nearer] + surprise[nearer, end]
        chain.append(int(nearer[gain.round(9).argmax()]))
    return chain
