"""Feeding fixtures to a crew in batches, and handing matches back in schedule order.

The order makes a match's id the same however many workers there are.
"""

from collections import Counter, deque
from collections.abc import Iterable, Iterator
from itertools import islice

from msgspec.structs import replace

from compete.platform.errors import CompeteError
from compete.platform.records import Cause, Match
from compete.referee.fixture import Failure, Fixture
from compete.referee.match import ATTEMPTS
from compete.tournament.crew import Crew, Report

_LARGEST_BATCH = 32
_BATCHES_AHEAD = 4
"""For each worker: how far the others may run ahead of a slow match. It bounds the memory used."""


class Dispatcher:
    def __init__(self, crew: Crew) -> None:
        self._crew = crew
        self._batch_size = 1
        self._in_flight = 0
        self._due: deque[int] = deque()
        self._again: deque[Fixture] = deque()
        self._played: dict[int, list[Match]] = {}
        self._losses: Counter[int] = Counter()

    def play(self, fixtures: Iterable[Fixture]) -> Iterator[list[Match]]:
        upcoming = iter(fixtures)
        self._feed(upcoming)
        while self._due:
            for report in self._crew.collect():
                self._take(report)
            ready = []
            while self._due and self._due[0] in self._played:
                ready += self._played.pop(self._due.popleft())
            self._feed(upcoming)  # First, so that nobody waits while the matches are stored.
            if ready:
                yield ready

    def stranded(self) -> list[Match]:
        """Matches that were played, but still wait for an earlier one when a run is cut short."""
        return [match for _, attempts in sorted(self._played.items()) for match in attempts]

    def _feed(self, upcoming: Iterator[Fixture]) -> None:
        while self._in_flight < self._crew.size:
            if self._again:
                batch = [self._again.popleft()]
            elif len(self._due) < self._crew.size * _BATCHES_AHEAD * _LARGEST_BATCH:
                batch = list(islice(upcoming, self._batch_size))
                self._due.extend(fixture.number for fixture in batch)
            else:
                return
            if not batch:
                return
            self._crew.submit(batch)
            self._in_flight += 1

    def _take(self, report: Report) -> None:
        self._in_flight -= 1
        for match in report.matches:
            self._played.setdefault(match.number, []).append(match)
        for fixture in report.batch:
            if not report.matches:
                self._again.append(self._after_loss(fixture))
            elif fixture.number not in self._played:
                self._again.append(fixture)
        if report.matches:
            fits = int(self._crew.batch_seconds * len(report.matches) / (report.seconds + 1e-6))
            self._batch_size = max(1, min(fits, 2 * self._batch_size, _LARGEST_BATCH))

    def _after_loss(self, fixture: Fixture) -> Fixture:
        """A match that kills its workers becomes void. Workers that die anyway end the run."""
        self._losses[fixture.number] += 1
        if self._losses[fixture.number] > 2 * ATTEMPTS:
            raise CompeteError("Workers keep dying. Once that is mended: compete run --resume")
        if self._losses[fixture.number] < ATTEMPTS:
            return fixture
        return replace(fixture, failure=Failure(Cause.MACHINE, "workers died while playing it."))
