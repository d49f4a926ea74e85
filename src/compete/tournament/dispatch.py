"""Feeding fixtures to an executor in batches, and handing matches back in schedule order.

The order makes a match's id the same however many workers there are.
"""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, wait
from itertools import islice
from math import ceil

from msgspec.structs import replace

from compete.platform.errors import CompeteError
from compete.platform.records import Cause, Match
from compete.referee.fixture import Failure, Fixture
from compete.referee.match import ATTEMPTS
from compete.tournament.executors import BatchResult, Executor

_LARGEST_BATCH = 128
_BATCHES_AHEAD = 2
"""Bounds the matches that wait in memory for a slow one: this many batches for each in flight."""
_POLL_SECONDS = 0.5
"""How often to check for room: a worker may join a cluster while no batch ends."""


class Dispatcher:
    def __init__(self, executor: Executor) -> None:
        self._executor = executor
        self._batch_size = 1
        self._in_flight: dict[Future[BatchResult], Sequence[Fixture]] = {}
        self._due: deque[int] = deque()
        self._to_retry: deque[Fixture] = deque()
        self._played: dict[int, list[Match]] = {}
        self._losses: Counter[int] = Counter()

    def play(self, fixtures: Iterable[Fixture]) -> Iterator[list[Match]]:
        upcoming = self._even_batches(iter(fixtures))
        self._feed(upcoming)
        while self._due:
            self._wait()
            ready = []
            while self._due and self._due[0] in self._played:
                ready += self._played.pop(self._due.popleft())
            if ready:
                yield ready
            self._feed(upcoming)

    def step(self, fixtures: Iterable[Fixture]) -> list[Match]:
        """Take as many fixtures as there is room for, wait a moment, and give what has ended.

        This is for matches that are chosen as they are needed. They come back in any order. Each
        is a batch of its own, so that an urgent one never waits behind many that turn out slow.
        """
        self._feed([fixture] for fixture in fixtures)
        self._wait()
        ended = self.undelivered()
        self._due = deque(number for number in self._due if number not in self._played)
        self._played.clear()
        return ended

    @property
    def is_idle(self) -> bool:
        return not self._due

    def undelivered(self) -> list[Match]:
        """List the matches that were played, but still wait for an earlier one to end."""
        return [match for _, attempts in sorted(self._played.items()) for match in attempts]

    def _wait(self) -> None:
        done, _ = wait(self._in_flight, _POLL_SECONDS, FIRST_COMPLETED)
        for future in done:
            self._take(self._in_flight.pop(future), future.result())

    def _even_batches(self, fixtures: Iterator[Fixture]) -> Iterator[list[Fixture]]:
        """Batches that shrink as the fixtures run out, so that the workers finish together."""
        waiting: deque[Fixture] = deque()
        while True:
            workers = self._executor.workers()
            waiting += islice(fixtures, max(0, workers * self._batch_size - len(waiting)))
            if not waiting:
                return
            size = min(self._batch_size, ceil(len(waiting) / workers))
            yield [waiting.popleft() for _ in range(size)]

    def _feed(self, upcoming: Iterator[list[Fixture]]) -> None:
        capacity = self._executor.capacity()
        while len(self._in_flight) < capacity:
            if self._to_retry:
                batch = [self._to_retry.popleft()]
            elif len(self._due) < capacity * _BATCHES_AHEAD * _LARGEST_BATCH:
                batch = next(upcoming, [])
                self._due.extend(fixture.number for fixture in batch)
            else:
                return
            if not batch:
                return
            self._in_flight[self._executor.submit(batch)] = batch

    def _take(self, batch: Sequence[Fixture], result: BatchResult) -> None:
        for match in result.matches:
            self._played.setdefault(match.number, []).append(match)
        for fixture in batch:
            if not result.matches:
                self._to_retry.append(self._after_loss(fixture))
            elif fixture.number not in self._played:
                self._to_retry.append(fixture)
        if result.matches:
            seconds_each = (result.seconds + 1e-6) / len(result.matches)
            fits = int(self._executor.batch_seconds / seconds_each)
            self._batch_size = max(1, min(fits, 2 * self._batch_size, _LARGEST_BATCH))

    def _after_loss(self, fixture: Fixture) -> Fixture:
        """A match that kills its workers becomes void. Workers that die anyway end the run."""
        self._losses[fixture.number] += 1
        if self._losses[fixture.number] > 2 * ATTEMPTS:
            raise CompeteError("Workers keep dying. Once that is mended: compete run --resume")
        if self._losses[fixture.number] < ATTEMPTS:
            return fixture
        return replace(fixture, failure=Failure(Cause.MACHINE, "workers died while playing it."))
