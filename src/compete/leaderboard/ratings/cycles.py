"""Finding cycles, such as A beats B beats C beats A, which no single rating can express.

Two things must hold. Each bot beats the next by more than luck would give it, and the cycle as a
whole is unlikely under the ratings, even allowing for the number of cycles searched.
"""

import math
from statistics import NormalDist

import numpy as np

from compete.leaderboard.ratings.elo import logistic
from compete.leaderboard.ratings.outcomes import Bools, Floats, Outcomes, distances

_SIGNIFICANCE = 0.05
_MOST_CYCLES = 5
_MOST_UPSETS = 50


def find_cycles(outcomes: Outcomes, strengths: Floats) -> list[list[int]]:
    """Find the most surprising cycles, each from its strongest bot. No two share an arrow."""
    beats, surprise = _arrows(outcomes, strengths)
    bots = strengths[:-1].round(9)
    # Every cycle has an arrow that does not point down the standings.
    upsets = np.argwhere(beats & (bots[:, None] <= bots))
    upsets = upsets[np.argsort(-surprise[tuple(upsets.T)].round(9), kind="stable")]
    meetings = np.count_nonzero(outcomes.meetings)
    cycles: list[list[int]] = []
    for winner, loser in upsets[:_MOST_UPSETS].tolist():
        cycle = (
            _chain_of_wins(beats, surprise, start=loser, end=winner) if beats[winner, loser] else []
        )
        if not cycle:
            continue
        arrows = cycle, cycle[1:] + cycle[:1]
        searched = math.log(meetings / len(cycle))
        searched += (len(cycle) - 2) * math.log(meetings / outcomes.size)
        if surprise[arrows].sum() > searched - math.log(_SIGNIFICANCE):
            beats[arrows] = False
            top = cycle.index(min(cycle, key=lambda bot: (-bots[bot], bot)))
            cycles.append(cycle[top:] + cycle[:top])
            if len(cycles) == _MOST_CYCLES:
                break
    return cycles


def _arrows(outcomes: Outcomes, strengths: Floats) -> tuple[Bools, Floats]:
    """Find who beats whom, and by what log-likelihood each win exceeds what the ratings expect."""
    size = outcomes.size
    rotations, scatter = np.zeros((2, size, size))
    for duels in outcomes.duels():
        low, high = np.minimum(duels.first, duels.second), np.maximum(duels.first, duels.second)
        leads = np.where(duels.first == low, duels.weight, -duels.weight) * (duels.score - 0.5)
        _, pairs, leads = duels.by_rotation((low * size + high)[:, None], leads, size=size**2)
        np.add.at(rotations.reshape(-1), pairs, 1.0)
        np.add.at(scatter.reshape(-1), pairs, leads**2)
    lead = (outcomes.wins - outcomes.wins.T) / 2
    beats = lead > NormalDist().inv_cdf(1 - _SIGNIFICANCE) * np.sqrt(scatter + scatter.T)

    gaps = strengths[:-1, None] - strengths[:-1]
    edges = outcomes.opened * (logistic(gaps + strengths[-1]) - 0.5)
    edges += outcomes.others * (logistic(gaps) - 0.5)
    meetings = outcomes.meetings[beats]
    seen, expected = (
        np.clip(0.5 + each[beats] / meetings, 1e-9, 1 - 1e-9) for each in (lead, edges - edges.T)
    )
    divergence = seen * np.log(seen / expected) + (1 - seen) * np.log((1 - seen) / (1 - expected))
    surprise = np.zeros((size, size))
    surprise[beats] = (rotations + rotations.T)[beats] * divergence * (seen > expected)
    return beats, surprise


def _chain_of_wins(beats: Bools, surprise: Floats, *, start: int, end: int) -> list[int]:
    """Find a shortest chain of wins from `start` to `end`, or nothing."""
    steps = distances(beats.T, end, until=start)
    if steps[start] < 0:
        return []
    chain = [start]
    while (here := chain[-1]) != end:
        nearer = np.flatnonzero(beats[here] & (steps == steps[here] - 1))
        gain = surprise[here, nearer] + surprise[nearer, end]
        chain.append(int(nearer[gain.round(9).argmax()]))
    return chain
