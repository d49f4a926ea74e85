"""Whether a new bot scores more points than an old one."""

import math
from collections.abc import Callable, Sequence

import numpy as np

from compete.leaderboard.comparison.sprt import Comparison, Sprt
from compete.leaderboard.ratings.intervals import mean_interval
from compete.leaderboard.ratings.outcomes import Floats, bystanders
from compete.leaderboard.ratings.points import with_forfeits
from compete.platform.records import Match, Seat


def mean_gain(gains: Floats, *, widest: float, samples: int) -> tuple[float, float, float]:
    """Give the mean and its 95% interval. `samples` counts the gains that are no repeats."""
    mean, error = float(gains.mean()), math.sqrt(gains.var() / max(samples - 1, 1))
    return mean, *mean_interval(mean, error=error, samples=samples, within=(-widest, widest))


class ByPoints(Comparison):
    """A sample is a match with the new bot in each seat, and one with the old bot in every seat.

    The gain is the new bot's points less those of that match's seats. So it means the same for a
    lone bot, for partners and for rivals. As in the standings, a forfeit counts for its own seat
    alone, and with no `least_points` the bot that forfeits more often is not the better one.
    """

    def __init__(self, new: str, test: Sprt, *, seats: int) -> None:
        super().__init__(new, test, size=seats + 1)
        self._points = np.zeros((0, seats))
        """A row for each match that counts, and a column for each seat. So are the next two."""
        self._forfeited = np.zeros((0, seats), dtype=bool)
        self._is_new = np.zeros((0, seats), dtype=bool)
        self._is_repeat: list[bool] = []
        self._least: float | None = None

    @property
    def forfeits_more(self) -> bool:
        return self._least is None and self.pairs > 0 and bool(self._fewer_forfeits().sum() < 0)

    def gain(self) -> tuple[float, float, float]:
        if not self.pairs:
            return 0.0, 0.0, 0.0
        return mean_gain(self._gains(), widest=float(np.ptp(self._counted())), samples=self.pairs)

    def _count(self, matches: Sequence[Match], *, is_repeat: bool) -> None:
        def rows(of: Callable[[Seat], float]) -> list[list[float]]:
            return [[of(seat) for seat in match.seats] for match in matches]

        self._points = np.vstack([self._points, rows(lambda seat: seat.points or 0)])
        self._forfeited = np.vstack([self._forfeited, rows(lambda seat: bool(seat.forfeit_ply))])
        self._is_new = np.vstack([self._is_new, rows(lambda seat: seat.bot == self._new)])
        self._is_repeat.append(is_repeat)
        self._least = matches[0].pool.least_points

    def weigh(self, test: Sprt, *, with_repeats: bool = False) -> float:
        chosen = ~np.array(self._is_repeat) | with_repeats
        fewer = self._fewer_forfeits()
        by_points, by_forfeits = (
            test.llr_of_gains(each[chosen].tolist()) for each in (self._gains(), fewer)
        )
        if self.forfeits_more:
            return min(by_points, by_forfeits)
        # An old bot that keeps forfeiting leaves the new one no match in which to score.
        return max(by_points, by_forfeits) if fewer.sum() > 0 else by_points

    def _counted(self) -> Floats:
        return with_forfeits(self._points, forfeited=self._forfeited, least=self._least)

    def _gains(self) -> Floats:
        """Work out each sample's gain afresh: a new lowest score may change what forfeits got."""
        points = np.where(bystanders(self._forfeited), np.nan, self._counted())
        new = np.zeros((len(self._is_repeat), self.size - 1))
        old = points[self.size - 1 :: self.size]
        match, seat = np.nonzero(self._is_new)
        new[match // self.size, seat] = points[match, seat]
        gains: Floats = np.nan_to_num(new - old).mean(axis=1).round(10)
        return gains

    def _fewer_forfeits(self) -> Floats:
        """Give each sample's forfeit rate of the old bot, minus that of the new one."""
        seats = self.size - 1
        shares = self._forfeited * np.where(self._is_new, -1 / seats, 1 / seats**2)
        fewer: Floats = shares.reshape(len(self._is_repeat), -1).sum(axis=1).round(10)
        return fewer
