"""Whether a new bot scores more points than an old one."""

import math
from collections.abc import Callable, Sequence
from statistics import fmean

import numpy as np

from compete.leaderboard.comparison import Comparison, Sprt
from compete.leaderboard.intervals import mean_interval
from compete.leaderboard.points import counted_points
from compete.platform.records import Match, Seat


class ByPoints(Comparison):
    """A sample is a match with the new bot in each seat, and one with the old bot in every seat.

    The gain is the new bot's points less those of that match's seats. So it means the same for a
    lone bot, for partners and for rivals. As in the standings, a forfeit gets the fewest points.
    """

    def __init__(self, new: str, test: Sprt, *, seats: int) -> None:
        super().__init__(new, test, size=seats + 1)
        self._points = np.zeros((0, seats))
        """A row for each match that counts, and a column for each seat. So are the next two."""
        self._forfeited = np.zeros((0, seats), dtype=bool)
        self._is_new = np.zeros((0, seats), dtype=bool)
        self._gains: list[float] = []

    def gain(self) -> tuple[float, float, float]:
        if not (gains := self._gains):
            return 0.0, 0.0, 0.0
        mean, count, widest = fmean(gains), len(gains), float(np.ptp(self._points))
        variance = sum((each - mean) ** 2 for each in gains) / max(count - 1, 1) / count
        within = -widest, widest
        return mean, *mean_interval(mean, error=math.sqrt(variance), samples=count, within=within)

    def _count(self, matches: Sequence[Match]) -> bool:
        def rows(of: Callable[[Seat], float]) -> list[list[float]]:
            return [[of(seat) for seat in match.seats] for match in matches]

        self._points = np.vstack([self._points, rows(lambda seat: seat.points or 0)])
        self._forfeited = np.vstack([self._forfeited, rows(lambda seat: bool(seat.forfeit_ply))])
        self._is_new = np.vstack([self._is_new, rows(lambda seat: seat.bot == self._new)])
        # All gains are worked out again, because a new lowest score changes what forfeits got.
        points = counted_points(self._points, forfeited=self._forfeited)
        new = points[self._is_new].reshape(-1, self.size - 1)
        old = points[self.size - 1 :: self.size]
        self._gains = (new - old).mean(axis=1).round(10).tolist()
        self.llr = self.test.llr_of_gains(self._gains)
        self.verdict = self.test.verdict(self.llr)
        return True
