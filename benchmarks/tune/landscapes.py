"""Made-up bots whose strength in Elo is a known function of their options.

Each option runs from 0 to 1. One in four is useless, one in four is a whole number with 3 to 12
values, and one in five is best at an end of its range. Half a range away from its best value, a
useful option costs 40 to 300 Elo. Options interact, and the starting values are random.
"""

import numpy as np

PRACTICE = ("bowl", "skewed", "bell")
"""The search's constants were chosen on these."""
UNSEEN = ("lopsided", "saturating", "quartic", "bent")


class Landscapes:
    """Many landscapes of one shape. Arrays end in an axis for landscapes and one for options."""

    def __init__(self, shape: str, *, options: int, count: int) -> None:
        rng = np.random.default_rng([options, *shape.encode()])
        self.shape, self.count, size = shape, count, (count, options)
        self.levels = np.where(rng.random(size) < 1 / 4, rng.integers(3, 13, size), 101)
        edge = rng.integers(2, size=size)
        self.best = self.rounded(
            np.where(rng.random(size) < 1 / 5, edge, rng.uniform(0.1, 0.9, size))
        )
        self.start = self.rounded(rng.random(size))
        is_useful = (rng.random(size) > 1 / 4) | (np.arange(options) == 0)
        self._cost = is_useful * np.exp(rng.uniform(np.log(40), np.log(300), size))
        self._skew = rng.uniform(-1, 1, size)
        mixing = np.eye(options) + rng.normal(0, 0.5 / options**0.5, (*size, options))
        mixing *= is_useful[:, None, :] | np.eye(options, dtype=bool)
        self._mixing = mixing / np.linalg.norm(mixing, axis=2, keepdims=True)

    def rounded(self, points, which=slice(None)):
        steps = self.levels[which] - 1
        return np.round(np.clip(points, 0, 1) * steps) / steps

    def elo(self, points, which=slice(None)):
        """Give the strength at these points. It is 0 at the best one."""
        away, skew, cost = 2 * (points - self.best[which]), self._skew[which], self._cost[which]
        if self.shape == "bent":  # A curved ridge.
            away = away + 0.5 * skew * np.roll(away * (cost > 0), 1, axis=-1) ** 2
        away = np.einsum("...ij,...j->...i", self._mixing[which], away)
        match self.shape:
            case "bowl" | "bent":
                loss = away**2
            case "skewed":
                loss = (np.expm1(2 * skew * away) - 2 * skew * away) / (2 * skew**2)
            case "bell":
                loss = -1.5 * np.expm1(-(away**2) * np.exp(skew * np.tanh(away)))
            case "lopsided":  # Up to nine times as steep on one side.
                loss = away**2 * 3 ** (skew * np.sign(away))
            case "saturating":  # A sharp top, with long flat sides.
                loss = 0.6 * np.log1p(4 * away**2 * np.exp(skew * np.tanh(2 * away)))
            case "quartic":  # A flat top, with steep sides.
                loss = 0.3 * away**2 + away**4 * (1 + 0.8 * skew * np.sign(away))
        return -(cost * loss).sum(axis=-1)


def play(lead, rng, *, matches=2):
    """Give the share of these matches that a bot wins, if it is `lead` Elo the stronger."""
    return rng.binomial(matches, 1 / (1 + 10 ** np.clip(-lead / 400, -9, 9))) / matches
