"""Choosing which values to try next, from very noisy results.

A duel compares two points, and a point gives each option one of its levels, numbered from 0. As in
SPSA, a duel's points lie on opposite sides of the best guess, in every option at once. As in CLOP,
that guess comes from a logistic fit to all the duels so far. The fit is Bayesian: strength is a
smooth curve in each option, plus a term for each pair of options. A *place* is a level on the
scale from -1 to 1.

The constants were chosen on the practice landscapes of benchmarks/tune.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from compete.leaderboard.ratings.outcomes import Bools, Floats, Ints

_SLOPE, _BEND, _ROUGHNESS, _INTERACTION, _OPPONENT = 0.95, 0.4, 0.15, 0.4, 3.0
"""The prior's standard deviations, in log odds. The last is of the lead over the opponents."""
_USUAL_BEND = 0.6
"""The prior's mean is a hill, on which the middle of a range beats its ends by this much."""
_SHAPES = 5
"""How many shapes make up an option's curve."""
_FIRST_DUELS = 16
_FAILURES_TO_CUT = 4
_EVEN_SPREAD = 0.125
"""The variance of the score in a pair of even matches with no draws."""


def round_sizes(duels: int, *, least: int = _FIRST_DUELS) -> Iterator[int]:
    """Split the duels into rounds, between which the fit is made again. Each adds a fifth."""
    done = 0
    while done < duels:
        yield (size := min(max(least, done // 5), duels - done))
        done += size


class Search:
    """Call `ask` for duels, play them, and `fit` all that have been played. Then ask again."""

    def __init__(self, levels: Sequence[int], *, seed: int) -> None:
        self._rng = np.random.default_rng(seed)
        self._steps = np.array(levels) - 1
        self._bounds = self._whole_ranges = np.array([0 * self._steps, self._steps])
        """The lowest and the highest level of each option that is still tried."""
        self._axes = [np.linspace(-1, 1, count) for count in levels]
        self._shapes = [_shapes(axis) for axis in self._axes]
        self._ends = np.cumsum([shapes.shape[1] for shapes in self._shapes])
        """Where each option's weights end. Then come the pairs', and last the opponents'."""
        self._pairs = np.triu_indices(len(levels), 1)
        self._pair_size = _INTERACTION / len(levels) ** 0.5
        hills = [
            np.linalg.lstsq(shapes, -_USUAL_BEND * axis**2, rcond=None)[0]
            for shapes, axis in zip(self._shapes, self._axes, strict=True)
        ]
        self._prior_mean: Floats = np.concatenate([*hills, np.zeros(len(self._pairs[0]) + 1)])
        self._weights, self._root = self._prior_mean, np.eye(len(self._prior_mean))
        """The posterior's mean, and a square root of its covariance."""
        self._noise = 4 * _EVEN_SPREAD
        """The variance of a duel's score, as a share of that of a single match."""
        self._fitted = 0
        self._centre = np.zeros(len(levels))
        """The best guess, as a place for each option."""

    def ask(self, count: int) -> Ints:
        """Choose duels: an array with an axis for the duels, their two points, and the options."""
        rng, shape = self._rng, (count, len(self._steps))
        if not self._fitted:  # Look everywhere once, since much of a range may make the bot fail.
            return rng.integers(self._steps + 1, size=(count, 2, len(self._steps)))
        peaks, widths = self._peaks(48)
        # Wide duels see through noise, and narrow ones are less misled by a skewed hill.
        widths = 0.36 * (widths / 0.4) ** 0.6 * (self._fitted / 500) ** -0.08
        away = np.maximum(widths, 0.2 / self._steps) * rng.choice([-1, 1], shape)
        # Each duel's middle leans towards one likely peak, so that rival hills are tried too.
        middle = self._centre + 0.28 * (rng.choice(peaks, count) - self._centre)
        middle += 0.15 * away * rng.standard_normal(shape)
        middle += rng.uniform(-1, 1, shape) / self._steps  # This rounds to a level at random.
        return self._nearest(np.stack([middle + away, middle - away], axis=1))

    def fit(self, duels: Ints, scores: Floats, *, failed: Bools | None = None) -> None:
        """Take in every duel so far, and its first point's score from 0 to 1.

        If the points played an opponent and not each other, `scores` has a column for each.
        `failed` marks the points at which the bot forfeited.
        """
        self._fitted = len(scores)
        losses = duels[:0]
        if failed is not None and failed.any():
            kept, losses = self._around_failures(duels, failed)
            duels, scores = duels[kept], scores[kept]
        # A row of the fit is one score, and the features by which its point leads its rival.
        sides, lost = self._features(duels), self._features(losses)
        leads = sides.reshape(-1, sides.shape[2]) if scores.ndim == 2 else sides[:, 0] - sides[:, 1]
        self._leads = np.concatenate([leads, lost[:, 0] - lost[:, 1]])
        self._scores = np.append(scores, np.zeros(len(lost)))
        self._weights, self._root, self._noise = self._posterior(self._prior_mean, breadth=1)

    def best(self) -> Ints:
        """Give the mean of where the peak may be, which is steadier than the fit's own peak."""
        for _ in range(2):
            self._peaks(200)
        return self._nearest(self._centre)

    def effects(self, at: Ints) -> Iterator[dict[int, tuple[float, float]]]:
        """Give, for each level of each option, the gain in log odds and its standard error.

        The search expects a hill in every option. This fit does not, so a useless one looks flat.
        """
        weights, root, _ = self._posterior(0 * self._prior_mean, breadth=2.5)
        for option, (low, high) in enumerate(self._bounds.T):
            points = np.tile(at, (high - low + 1, 1))
            points[:, option] = range(low, high + 1)
            leads = self._features(points) - self._features(at)
            # The search followed its own noise, so a 95% interval holds only if it is widened.
            errors = (1.15 * np.linalg.norm(leads @ root.T, axis=1)).tolist()
            yield dict(enumerate(zip((leads @ weights).tolist(), errors, strict=True), int(low)))

    def _posterior(self, prior_mean: Floats, *, breadth: float) -> tuple[Floats, Floats, float]:
        """Give the weights, their `_root` and the `_noise`. `breadth` widens the prior."""
        leads, scores, weights = self._leads, self._scores, self._weights
        count = max(len(scores), 1)
        # Where most duels are drawn or close, the effects are likely to be small as well.
        spread = (np.sum((scores - 0.5) ** 2) + _EVEN_SPREAD / count) / count
        scale = breadth * (spread / _EVEN_SPREAD) ** 0.5
        for _ in range(4):  # Newton's method, from the last fit.
            expected = 0.5 + 0.5 * np.tanh(leads @ weights / 2)
            misses, variances = scores - expected, expected * (1 - expected)
            noise = (misses @ misses + 4 * spread) / (variances.sum() + 1)
            curvature = (leads.T * variances) @ leads / noise + np.eye(len(weights)) / scale**2
            slope = leads.T @ misses / noise - (weights - scale * prior_mean) / scale**2
            step = np.linalg.solve(curvature, slope)
            # No row may move by more than 2 in log odds, or a lopsided fit would overshoot.
            weights = weights + step / max(1, np.abs(leads @ step).max(initial=0) / 2)
        return weights, np.linalg.inv(np.linalg.cholesky(curvature)), noise

    def _around_failures(self, duels: Ints, failed: Bools) -> tuple[Bools, Ints]:
        """Cut off the ends of ranges at which the bot only fails. Other failures are losses.

        The best depth is often the last that does not time out, and a smooth curve would miss it.
        Give which duels count as they are, and pairs of a point that lost and one that beat it.
        """
        is_sound: Bools = ~(failed[:, 0] | failed[:, 1])
        if not is_sound.any():  # Keep looking everywhere.
            self._fitted = 0
            return is_sound, duels[:0]
        sound, outward = duels[is_sound].reshape(-1, len(self._steps)), np.array([[-1], [1]])
        # Each row is a failure, with its levels negated for the low ends and plain for the high.
        failures = outward * duels[failed][:, None]
        is_beyond = failures > (outward * sound[:, None]).max(axis=0)
        self._bounds = self._whole_ranges.copy()
        # Cut the end beyond which most failures lie, and count again without those.
        while (counts := is_beyond.sum(axis=0)).max() >= _FAILURES_TO_CUT:
            end, option = np.unravel_index(counts.argmax(), counts.shape)
            cut = is_beyond[:, end, option]
            self._bounds[end, option] = outward[end, 0] * (failures[cut, end, option].min() - 1)
            failures, is_beyond = failures[~cut], is_beyond[~cut]
        is_inside = (duels == duels.clip(*self._bounds)).all(axis=2)
        # Its rival may have failed too, so a failure loses to one of the latest sound points.
        losers = duels[failed & is_inside]
        return is_sound, np.stack([losers, np.resize(sound[::-1], losers.shape)], axis=1)

    def _features(self, points: Ints) -> Floats:
        """Give the numbers whose sum, by the weights, is each point's strength in log odds."""
        places, (first, second) = 2 * points / self._steps - 1, self._pairs
        curves = [shapes[points[..., option]] for option, shapes in enumerate(self._shapes)]
        together = self._pair_size * places[..., first] * places[..., second]
        lead_over_opponent = np.full_like(places[..., :1], _OPPONENT)
        return np.concatenate([*curves, together, lead_over_opponent], axis=-1)

    def _peaks(self, count: int) -> tuple[Floats, Floats]:
        """Climb each of some likely fits, and move the centre to the mean of their peaks.

        Also give, for each option, how far it can stray from there at little cost.
        """
        size = len(self._steps)
        fits = self._weights + 0.7 * self._rng.normal(size=(count, len(self._root))) @ self._root
        *alone, together = np.split(fits[:, :-1], self._ends, axis=1)
        interactions = np.zeros((count, size, size))
        interactions[:, *self._pairs] = interactions[:, *self._pairs[::-1]] = (
            self._pair_size * together
        )
        peaks, widths = np.tile(self._centre, (count, 1)), np.zeros(size)
        for option in [*range(size)] * 2:  # Move one option at a time to its best, twice over.
            tried = slice(self._bounds[0, option], self._bounds[1, option] + 1)
            axis, pull = self._axes[option][tried], (peaks * interactions[:, option]).sum(axis=1)
            curves = alone[option] @ self._shapes[option][tried].T + np.outer(pull, axis)
            peaks[:, option] = axis[curves.argmax(axis=1)]
            heights = curves.mean(axis=0) / (0.3 * self._noise**0.5)
            squares = (axis - peaks[:, option].mean()) ** 2
            widths[option] = np.average(squares, weights=np.exp(heights - heights.max())) ** 0.5
        self._centre = peaks.mean(axis=0)
        return peaks, widths

    def _nearest(self, places: Floats) -> Ints:
        levels: Ints = np.round((places + 1) / 2 * self._steps).clip(*self._bounds).astype(int)
        return levels


def _shapes(axis: Floats) -> Floats:
    """Give the main shapes of a curve under the prior, as columns whose weights are standard."""
    gaps = 1.3 * np.abs(axis[:, None] - axis)
    kernel = _ROUGHNESS**2 * (1 + gaps) * np.exp(-gaps)  # Matérn's, with a smoothness of 3/2.
    kernel += _SLOPE**2 * np.outer(axis, axis) + _BEND**2 * np.outer(axis**2, axis**2)
    centring = np.eye(len(axis)) - 1 / len(axis)  # A duel cannot see a constant.
    sizes, shapes = np.linalg.eigh(centring @ kernel @ centring)
    main: Floats = (shapes * np.abs(sizes) ** 0.5)[:, -min(_SHAPES, len(axis) - 1) :]
    return main
