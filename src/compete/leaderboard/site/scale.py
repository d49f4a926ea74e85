"""The axis on which intervals are drawn."""

import math
from collections.abc import Sequence

from compete.leaderboard.records import Rating

_WIDEST_MARGIN = 500
"""One bot of whom nothing is known must not squeeze all the others into a dot."""
_MOST_TICKS = 6


class Scale:
    def __init__(self, ratings: Sequence[Rating]) -> None:
        self._low = min(max(each.low, each.elo - _WIDEST_MARGIN) for each in ratings) - 1
        self._high = max(min(each.high, each.elo + _WIDEST_MARGIN) for each in ratings) + 1
        least = (self._high - self._low) / _MOST_TICKS
        power = 10 ** max(0, math.floor(math.log10(least)))
        step = next(power * factor for factor in (1, 2, 5, 10) if power * factor >= least)
        self.ticks = range(math.ceil(self._low / step) * step, math.floor(self._high) + 1, step)
        # A background's position in per cent would not be measured from the left edge.
        self.start = self.at(self.ticks[0]).replace("%", "cqw")
        self.step = f"{100 * step / (self._high - self._low):.2f}cqw"

    def at(self, elo: float) -> str:
        """A rating's place along the axis."""
        return f"{min(100, max(0, 100 * (elo - self._low) / (self._high - self._low))):.1f}%"
