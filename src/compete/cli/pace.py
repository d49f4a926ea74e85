"""Telling early how long a run is likely to take."""

from collections.abc import Callable
from time import monotonic

_FIRST_SECONDS = 3.0
_LEAST_MATCHES = 8  # The first are slow, while workers start.
_LONG_SECONDS = 3600


class Pace:
    """Estimates from the matches so far: soon after the start, then each time ten times later."""

    def __init__(self, due: int, *, advice: str = "", clock: Callable[[], float] = monotonic):
        self._due, self._advice, self._clock = due, advice, clock
        self._start, self._next = clock(), _FIRST_SECONDS
        self._played, self._elapsed = 0, 0.0

    def count(self) -> str:
        """Count a match. Gives an estimate if one is due, and else nothing."""
        # Matches arrive in batches, so the pace is taken up to the one before this.
        played, taken = self._played, self._elapsed
        self._played, self._elapsed = played + 1, self._clock() - self._start
        if self._elapsed < self._next or played < _LEAST_MATCHES:
            return ""
        self._next = 10 * self._elapsed
        left = taken / played * (self._due - self._played)
        if left < _FIRST_SECONDS:
            return ""
        advice = f" {self._advice}" if self._advice and left > _LONG_SECONDS else ""
        return f"At this pace the rest will take about {_roughly(left)}.{advice}"


def _roughly(seconds: float) -> str:
    for unit, size in (("days", 86400), ("hours", 3600), ("minutes", 60)):
        if seconds >= 2 * size:
            return f"{seconds / size:.0f} {unit}"
    return f"{seconds:.0f} seconds"
