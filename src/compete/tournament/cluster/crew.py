"""The cluster as a crew. Dask's client lives in a thread of its own, behind two queues."""

import asyncio
import logging
import re
import threading
from collections.abc import Sequence
from contextlib import suppress
from queue import Empty, SimpleQueue

import msgspec

from compete.platform.errors import InputError, require_extra
from compete.referee.fixture import Fixture
from compete.referee.launcher import Launcher
from compete.tournament.cluster import wire
from compete.tournament.crew import Report
from compete.tournament.plan import Plan

_ADDRESS = re.compile(r"((tcp|tls|ws|wss)://)?([\w.-]+|\[[0-9a-f:.]+\]):(?P<port>[0-9]{1,5})", re.I)
_SECONDS_FOR_STRAGGLERS = 10


class Cluster:
    """Once made, it has at least one worker that has proved itself. Raises CompeteError if not."""

    batch_seconds = 0.5

    def __init__(self, address: str, *, plan: Plan, launcher: Launcher, unconfined: bool) -> None:
        address = _checked(address)
        require_extra("dask", module="distributed", needed_by="--scheduler")
        from compete.tournament.cluster.foreman import Foreman
        from compete.tournament.cluster.shift import Work

        terms = wire.Terms(
            pool=plan.pool,
            entrants=plan.entrants,
            unconfined=unconfined,
            patience=2 * self.batch_seconds,
            log_level=logging.getLogger("compete").getEffectiveLevel(),
        )
        sources = {entrant.source for entrant in plan.entrants if entrant.source}
        self._news: SimpleQueue[Report | Exception | None] = SimpleQueue()
        self._work = Work(
            terms=msgspec.msgpack.encode(terms),
            snapshots={source: launcher.snapshots(source) for source in sources},
            batches=asyncio.Queue(),
            report=self._news.put,
        )
        launcher.close()  # The coordinator plays nothing.
        self._foreman = Foreman(address, self._work, on_change=lambda: self._news.put(None))
        self._runner = asyncio.Runner(loop_factory=asyncio.new_event_loop)
        self._loop = self._runner.get_loop()
        self._supervising = self._loop.create_task(self._foreman.supervise())
        self._thread = threading.Thread(target=self._supervise, name="cluster", daemon=True)
        self._thread.start()
        try:
            self._muster()
        except BaseException:
            self.close()
            raise

    @property
    def size(self) -> int:
        # Never none: a batch waits in the queue for the next worker to join.
        return max(1, self._foreman.threads)

    def submit(self, batch: Sequence[Fixture]) -> None:
        with suppress(RuntimeError):  # The loop has ended, and `collect` will say why.
            self._loop.call_soon_threadsafe(self._work.batches.put_nowait, batch)

    def collect(self) -> Sequence[Report]:
        """It also returns, with nothing, when a worker joins: there is then room for more."""
        report = self._hear()
        return [report] if report else []

    def close(self) -> None:
        with suppress(RuntimeError):
            self._loop.call_soon_threadsafe(self._supervising.cancel)
        self._thread.join()

    def _muster(self) -> None:
        """Wait for one worker, and a little for the rest, so that a short run names any refusal."""
        while not self._foreman.threads:
            self._hear()
        with suppress(Empty):
            while self._foreman.enrolling:
                self._hear(timeout=_SECONDS_FOR_STRAGGLERS)

    def _hear(self, *, timeout: float | None = None) -> Report | None:
        news = self._news.get(timeout=timeout)
        if isinstance(news, Exception):
            raise news
        return news

    def _supervise(self) -> None:
        # Dask logs a traceback for each thing that the foreman reports in a line.
        noisy = logging.getLogger("distributed.client")
        noisy.addFilter(hush := lambda record: False)
        try:
            with suppress(asyncio.CancelledError), self._runner:
                self._loop.run_until_complete(self._supervising)
        except Exception as error:
            self._news.put(error)
        finally:
            noisy.removeFilter(hush)


def _checked(address: str) -> str:
    found = _ADDRESS.fullmatch(address.strip().removesuffix("/"))
    if not found or not 0 < int(found["port"]) < 1 << 16:
        raise InputError(
            f"--scheduler takes an address such as tcp://10.0.0.1:8786, not {address!r}."
        )
    return found[0]
