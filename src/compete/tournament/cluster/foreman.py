"""Following a cluster's workers as they come and go. All of this runs in one event loop."""

import asyncio
import logging
from collections import Counter
from collections.abc import Callable, Mapping
from contextlib import suppress
from importlib import metadata
from time import monotonic
from typing import Any, NoReturn

from distributed import Client

from compete.platform.errors import CompeteError
from compete.tournament.cluster.shift import Shift, Work
from compete.tournament.cluster.station import RefusedError

log = logging.getLogger(__name__)

SECONDS_TO_CONNECT = 10
SECONDS_TO_ANSWER = 60
SECONDS_WITHOUT_WORKERS = 60
_SECONDS_BETWEEN_ROLL_CALLS = 0.25
_MOST_FAILURES = 3

_RESUME = "Every finished match is stored. Go on with: compete run --resume --scheduler {}"


class Foreman:
    def __init__(self, address: str, work: Work, *, on_change: Callable[[], None]) -> None:
        self._address = address
        self._work = work
        self._on_change = on_change
        self._present: Mapping[str, int] = {}
        self._shifts: dict[str, asyncio.Task[None]] = {}
        self._failures: Counter[str] = Counter()
        self._refusals: dict[str, str] = {}
        self._has_begun = False
        self._is_ending = False
        self.threads = 0
        """Of the workers that have proved themselves."""
        self.enrolling = 0

    async def supervise(self) -> NoReturn:
        """Run until cancelled. Raises CompeteError when the cluster can play no more."""
        client = await self._connect()
        try:
            await self._require_compete(client)
            await self._follow(client)
        finally:
            self._is_ending = True
            for shift in self._shifts.values():
                shift.cancel()
            await asyncio.gather(*self._shifts.values(), return_exceptions=True)
            with suppress(Exception):
                await asyncio.wait_for(client.close(), SECONDS_TO_CONNECT)

    async def _connect(self) -> Any:
        connect: Any = Client
        try:
            client = connect(
                self._address, asynchronous=True, set_as_default=False, timeout=SECONDS_TO_CONNECT
            )
            return await asyncio.wait_for(client, 2 * SECONDS_TO_CONNECT)
        except Exception as error:
            cause = error.__cause__ or error
            raise CompeteError(
                f"Cannot reach a Dask scheduler at {self._address}: {_reason(cause)}. "
                "Start one with: dask scheduler"
            ) from None

    async def _require_compete(self, client: Any) -> None:
        """The scheduler plays nothing, but it unpickles every task."""
        try:
            await client.run_on_scheduler(metadata.version, "compete")
        except OSError:
            raise self._lost_scheduler() from None
        except metadata.PackageNotFoundError:
            raise CompeteError(
                f"The scheduler at {self._address} has no compete installed. Install it there too."
            ) from None

    async def _follow(self, client: Any) -> NoReturn:
        deserted_at = None
        while True:
            await self._call_roll(client)
            if self._shifts:
                deserted_at = None
            elif self._present and not self._has_begun:
                raise self._nobody_left()
            elif deserted_at is None:
                deserted_at = monotonic()
                log.warning("Waiting %ds for a worker to join.", SECONDS_WITHOUT_WORKERS)
            elif monotonic() - deserted_at > SECONDS_WITHOUT_WORKERS:
                raise self._nobody_left()
            await asyncio.sleep(_SECONDS_BETWEEN_ROLL_CALLS)

    async def _call_roll(self, client: Any) -> None:
        self._present = await self._ask(client, "ncores")
        for address, task in list(self._shifts.items()):
            if task.done():
                del self._shifts[address]
            elif address not in self._present and not task.cancelling():
                task.cancel()
        self._refusals = {key: why for key, why in self._refusals.items() if key in self._present}
        if newcomers := self._present.keys() - self._shifts.keys() - self._refusals.keys():
            known = (await self._ask(client, "identity"))["workers"]
            for address in newcomers & known.keys():
                shift = Shift(client, self._work, address=address, name=str(known[address]["name"]))
                self._shifts[address] = asyncio.create_task(self._employ(shift, address))

    async def _ask(self, client: Any, question: str) -> Any:
        # A client that is reconnecting has lost its tasks already.
        if client.status == "running":
            with suppress(Exception):
                async with asyncio.timeout(SECONDS_TO_ANSWER):
                    return await getattr(client.scheduler, question)()
        raise self._lost_scheduler()

    async def _employ(self, shift: Shift, address: str) -> None:
        threads = self._present.get(address, 1)
        try:
            await self._enrol(shift)
            await self._keep_busy(shift, threads=threads)
        except RefusedError as error:
            self._refuse(shift, address, why=str(error))
        except Exception as error:
            # Usually it has just died. If it is still on the roll, it gets a new shift.
            self._failures[address] += 1
            if self._failures[address] >= _MOST_FAILURES:
                self._refuse(shift, address, why=f"It keeps failing: {_reason(error)}.")
        finally:
            if address not in self._refusals and not self._is_ending:
                log.warning("Lost the worker %s. Its matches will be played again.", shift.label)
            await shift.end(is_present=address in self._present)

    async def _enrol(self, shift: Shift) -> None:
        self.enrolling += 1
        try:
            await shift.enrol()
        finally:
            self.enrolling -= 1
            asyncio.get_running_loop().call_soon(self._on_change)  # Once its threads are counted.

    async def _keep_busy(self, shift: Shift, *, threads: int) -> None:
        log.info("The worker %s joins, with %d threads.", shift.label, threads)
        self._has_begun = True
        self.threads += threads
        try:
            async with asyncio.TaskGroup() as group:
                for _ in range(threads):
                    group.create_task(shift.play())
        except ExceptionGroup as errors:
            raise errors.exceptions[0] from None
        finally:
            self.threads -= threads

    def _refuse(self, shift: Shift, address: str, *, why: str) -> None:
        self._refusals[address] = why
        log.warning("Refused the worker %s. %s", shift.label, why)

    def _nobody_left(self) -> CompeteError:
        if self._refusals:
            problem = f"Every worker of {self._address} was refused."
        else:
            problem = f"{self._address} has no workers. Start one with: dask worker {self._address}"
        return self._stopped(problem)

    def _lost_scheduler(self) -> CompeteError:
        return self._stopped(f"Lost the scheduler at {self._address}.")

    def _stopped(self, problem: str) -> CompeteError:
        advice = f"\n{_RESUME.format(self._address)}" if self._has_begun else ""
        return CompeteError(problem + advice)


def _reason(error: BaseException) -> str:
    return str(error).rpartition(": ")[2].strip(". ") or "it does not answer"
