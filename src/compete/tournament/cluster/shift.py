"""One worker's part in a run, as the coordinator sees it."""

import asyncio
import logging
import secrets
from collections.abc import Callable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from importlib import metadata
from typing import Any

import msgspec

from compete.platform.values import encode
from compete.referee.fixture import Fixture
from compete.tournament.cluster import station, wire
from compete.tournament.cluster.station import RefusedError
from compete.tournament.crew import Report

log = logging.getLogger(__name__)

_SECONDS_TO_CLOSE = 20

_read_outcome = msgspec.json.Decoder(wire.Outcome).decode


@dataclass(frozen=True, kw_only=True)
class Work:
    """What every shift of a run shares."""

    terms: bytes
    snapshots: Mapping[str, bytes]
    batches: "asyncio.Queue[Sequence[Fixture]]"
    report: Callable[[Report], None]


class Shift:
    """Every task is pinned to the worker, so Dask never moves one to a worker that was refused."""

    def __init__(self, client: Any, work: Work, *, address: str, name: str) -> None:
        self._client = client
        self._work = work
        self._address = address
        self._key = f"compete-station-{secrets.token_hex(8)}"
        self._held: list[Any] = []
        self.label = address if name == address else f"{name} ({address})"

    async def enrol(self) -> None:
        """Send the bots, and have the worker prove itself. Raises RefusedError."""
        # A function of the standard library, which even a worker without compete can unpickle.
        found = await self._run(metadata.version, "compete")
        if found != (ours := metadata.version("compete")):
            has = f"compete {found}" if isinstance(found, str) else "no compete installed"
            raise RefusedError(f"It has {has}, and the run has compete {ours}.")
        archives = {}
        for source, archive in self._work.snapshots.items():
            key = f"compete-bot-{source}-{self._key[-16:]}"
            sent = await self._client.scatter({key: archive}, workers=[self._address], direct=False)
            archives[source] = sent[key]
        opened = self._submit(
            station.open_station, self._key, self._work.terms, archives, key=self._key
        )
        self._held = [opened, *archives.values()]
        if objection := await opened:
            raise RefusedError(objection)

    async def play(self) -> None:
        """Keep one thread busy until cancelled. A batch that is taken is always reported."""
        while True:
            batch = await self._work.batches.get()
            report = Report(batch, [], 0)
            try:
                report = await self._play(batch)
            finally:
                self._work.report(report)

    async def end(self, *, is_present: bool) -> None:
        """Letting go of the station's task would close it too, but only a moment later."""
        if is_present and self._held:
            with suppress(Exception):
                await asyncio.wait_for(
                    self._run(station.close_station, self._key), _SECONDS_TO_CLOSE
                )
        for future in self._held:
            future.release()

    async def _play(self, batch: Sequence[Fixture]) -> Report:
        key = f"compete-matches-{secrets.token_hex(8)}"
        future = self._submit(station.play, self._key, encode(batch), key=key)
        try:
            answer = await future
        finally:
            future.release()
        if isinstance(answer, str):
            raise RefusedError(answer)
        if answer is None:
            log.warning("A referee died on %s. Its matches will be played again.", self.label)
            return Report(batch, [], 0)
        outcome = _read_outcome(answer)
        for name, level, text in outcome.logged:
            logging.getLogger(name).log(level, "%s: %s", self.label, text)
        return Report(batch, outcome.matches, outcome.seconds)

    def _submit(self, task: Callable[..., Any], *arguments: Any, key: str) -> Any:
        return self._client.submit(task, *arguments, key=key, workers=[self._address])

    async def _run(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Call at once, however busy the worker's threads are. An exception is returned."""
        found = await self._client.run(
            function, *arguments, workers=[self._address], on_error="return"
        )
        if isinstance(result := found[self._address], OSError):
            raise result
        return result
