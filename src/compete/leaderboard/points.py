"""The ranking by points: each bot's mean, with an interval that allows for shared luck."""

import math
from collections.abc import Sequence
from itertools import permutations
from statistics import NormalDist

import numpy as np

from compete.leaderboard.intervals import Z_95, mean_interval, t_95
from compete.leaderboard.outcomes import Bools, Floats, Ints, sparse_total, total
from compete.leaderboard.records import BotVersion, MeanScore, shared_ranks


def counted_points(points: Floats, *, forfeited: Bools) -> Floats:
    """The points that count, given a row for each match and a column for each seat.

    A seat that forfeits gets the fewest that any seat has had. If the seats of every match got
    equal points, they are a team, and its partners get the fewest too.
    """
    is_team = (points == points[:, :1]).all()
    gets_fewest = forfeited.any(axis=1, keepdims=True) if is_team else forfeited
    return np.where(gets_fewest, points.min(), points)


class Means:
    """Matches among `size` bots, a row for each match and a column for each seat.

    Each set of bots that a bot has sat with weighs the same, however often they met. Matches with
    the same `luck` are one sample.
    """

    def __init__(
        self, *, size: int, bots: Ints, points: Floats, forfeited: Bools, luck: Ints
    ) -> None:
        self.size, self._seated = size, bots
        self._range = float(points.min()), float(points.max())
        self._points = counted_points(points, forfeited=forfeited)
        self._forfeited = forfeited
        bot, scored, seats = bots.ravel(), self._points.ravel(), bots.shape[1]

        weights = _weights(bots, size=size)
        self.means = total(bot, weights * scored, size=size)
        sample = np.unique(luck, return_inverse=True)[1].repeat(seats)
        self._samples = int(sample.max()) + 1
        keys = bot * self._samples + sample
        # How far each sample pulls each bot's mean.
        self._keys, pulls = sparse_total(keys, weights * (scored - self.means[bot]))
        owner = self._keys // self._samples
        # Samples of unequal weight are worth fewer equal ones.
        self._worth = 1 / total(owner, sparse_total(keys, weights)[1] ** 2, size=size)
        self._pulls = pulls * np.sqrt(self._worth / np.maximum(self._worth - 1, 1e-9))[owner]
        self._errors = np.sqrt(total(owner, self._pulls**2, size=size))

    def ranking(self, versions: Sequence[BotVersion], *, listed: Bools) -> list[MeanScore]:
        """Best first. Of two equal means, the one with the smaller share of forfeits is ahead."""
        seated = self._seated
        is_first_seat = np.ones(seated.shape, dtype=bool)  # A bot may hold several.
        for seat in range(1, seated.shape[1]):
            is_first_seat[:, seat] = (seated[:, :seat] != seated[:, [seat]]).all(axis=1)
        matches = np.bincount(seated[is_first_seat], minlength=self.size)
        forfeits = np.bincount(seated[self._forfeited], minlength=self.size)
        keys = [
            (-float(f"{mean:.10g}") if abs(mean) > 1e-10 else 0.0, share)
            for mean, share in zip(self.means, forfeits / matches, strict=True)
        ]
        order = sorted(np.flatnonzero(listed).tolist(), key=keys.__getitem__)
        ranks = shared_ranks(keys[bot] for bot in order)
        scores = []
        for bot, rank, below in zip(order, ranks, [*order[1:], None], strict=False):
            mean = 0.0 - keys[bot][0]
            low, high = mean_interval(
                mean, error=self._errors[bot], samples=self._worth[bot], within=self._range
            )
            scores.append(
                MeanScore(
                    **vars(versions[bot]),
                    group=1,
                    rank=rank,
                    mean=mean,
                    low=low,
                    high=high,
                    matches=int(matches[bot]),
                    forfeits=int(forfeits[bot]),
                    better_than_next=None if below is None else self._chance_above(bot, below),
                )
            )
        return scores

    def beside(self) -> tuple[Floats, Floats]:
        """Tables of bots by bots: how often the two sat together, and the row's points in all."""
        counts, sums = np.zeros((2, self.size**2))
        for own, other in permutations(range(self._seated.shape[1]), 2):
            keys = self._seated[:, own] * self.size + self._seated[:, other]
            counts += np.bincount(keys, minlength=self.size**2)
            sums += total(keys, self._points[:, own], size=self.size**2)
        counts[:: self.size + 1] = 0
        return counts.reshape(self.size, -1), sums.reshape(self.size, -1)

    def _chance_above(self, bot: int, other: int) -> float:
        """Luck that both had cancels out of their difference."""
        pulls = np.zeros(self._samples)
        for each, sign in ((bot, 1), (other, -1)):
            its = slice(*self._keys.searchsorted(np.array([each, each + 1]) * self._samples))
            pulls[self._keys[its] % self._samples] += sign * self._pulls[its]
        samples = min(self._worth[bot], self._worth[other])
        error = max(math.sqrt(pulls @ pulls) * t_95(samples) / Z_95, 1e-9)
        chance = NormalDist().cdf((self.means[bot] - self.means[other]) / error)
        # A few samples may all agree by chance, as coins may all fall heads.
        return round(float(min(chance, 1 - 0.5 ** (samples + 1))), 4)


def _weights(bots: Ints, *, size: int) -> Floats:
    """Each seat's share of its bot's mean."""
    table = np.zeros(len(bots), dtype=np.int64)
    for column in np.sort(bots, axis=1).T:
        table = np.unique(table * size + column, return_inverse=True)[1]
    keys = (table[:, None] * size + bots).ravel()
    places, place, times = np.unique(keys, return_inverse=True, return_counts=True)
    weights: Floats = 1 / (times[place] * np.bincount(places % size)[bots.ravel()])
    return weights
