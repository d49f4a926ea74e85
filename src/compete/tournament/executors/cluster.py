"""Playing on a Dask cluster, with no shared disk.

Each Dask worker keeps `Workers` for the executor, and is checked against every pool and
entrant that is prepared. A batch is a Dask task, restricted to the workers that passed.
"""

import logging
import pickle
import re
import secrets
import threading
import warnings
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from time import monotonic, sleep
from typing import Any

import distributed
from distributed.versions import VersionMismatchWarning, get_versions
from msgspec.structs import replace

from compete.entrants.environment import Environment
from compete.platform.errors import CompeteError, InputError
from compete.platform.records import Entrant, Pool
from compete.platform.values import encode
from compete.referee.fixture import Fixture
from compete.tournament.executors.worker import (
    Answer,
    BatchResult,
    RefusedError,
    Request,
    WorkerConfig,
    Workers,
    archive_of,
)

log = logging.getLogger(__name__)
dask: Any = distributed  # Most of it has no type annotations.

SECONDS_TO_CONNECT = 10
SECONDS_TO_ANSWER = 60
SECONDS_WITHOUT_WORKERS = 60
_SECONDS_FOR_SLOW_CHECKS = 10
_POLL_SECONDS = 0.1
_WORKER_POLL_SECONDS = 0.25
_MOST_THREADS = 10_000
_LOG_TOPIC = "compete-log"  # One for all runs, since the scheduler never forgets a topic.
_ADDRESS = re.compile(r"((tcp|tls|ws|wss)://)?([\w.-]+|\[[0-9a-f:.]+\]):(?P<port>[0-9]{1,5})", re.I)


@dataclass
class _DaskWorker:
    address: str
    label: str
    threads: int
    held: dict[str, Any] = field(default_factory=dict)
    """Futures of what it keeps for us: its processes, and each snapshot."""
    checked: int = 0
    """How many of the requests that `prepare` made it has been checked against."""
    can_play: frozenset[bytes] = frozenset()


class DaskExecutor:
    batch_seconds = 2.0

    def __init__(self, environment: Environment, address: str) -> None:
        self._address = _parse_address(address)
        self._snapshots = environment.snapshots
        self._config = WorkerConfig(
            unconfined=environment.unconfined, batch_seconds=self.batch_seconds
        )
        self._id = secrets.token_hex(8)
        self._prepared: list[Request] = []
        self._workers: Mapping[str, _DaskWorker] = {}
        self._has_begun = False
        self._has_ended = threading.Event()
        self._client = _connect(self._address)
        self._client.subscribe_topic(_LOG_TOPIC, self._log_event)
        self._threads = ThreadPoolExecutor(_MOST_THREADS, thread_name_prefix="cluster")
        threading.Thread(target=self._follow_workers, daemon=True).start()

    def prepare(self, pool: Pool, entrants: Sequence[Entrant]) -> None:
        self._prepared.append(Request(pool=pool, entrants=entrants))
        self._await_workers(_needs([pool], entrants), is_first_time=True)
        deadline = monotonic() + _SECONDS_FOR_SLOW_CHECKS
        for worker in self._workers.values():  # So that even a short run names each refusal.
            while worker.checked < len(self._prepared) and monotonic() < deadline:
                sleep(_POLL_SECONDS)

    def capacity(self) -> int:
        return 2 * self.workers()  # So that no thread waits for its next batch to arrive.

    def workers(self) -> int:
        # Never none: a batch waits for the next worker to join.
        return max(1, sum(each.threads for each in self._workers.values() if each.can_play))

    def submit(self, batch: Sequence[Fixture]) -> Future[BatchResult]:
        self._has_begun = True
        return self._threads.submit(self._play, batch)

    def close(self) -> None:
        self._has_ended.set()
        if self._client.status == "running":
            # Closing the client stops the processes too, but only a moment later.
            ours = [each.address for each in self._workers.values() if each.held]
            stop = partial(self._client.run, workers=ours, on_error="ignore")
            with suppress(Exception):
                self._client.sync(stop, _stop_processes, self._id, callback_timeout=20)
        with suppress(Exception):
            self._client.close(timeout=SECONDS_TO_CONNECT)
        self._threads.shutdown(wait=False)

    def _log_event(self, event: tuple[float, Mapping[str, Any]]) -> None:
        _, record = event
        if record["executor"] == self._id and (worker := self._workers.get(record["worker"])):
            text = record["text"].decode()
            logging.getLogger(record["name"]).log(record["level"], "%s: %s", worker.label, text)

    def _play(self, batch: Sequence[Fixture]) -> BatchResult:
        entrants = [entrant for fixture in batch for entrant in fixture.entrants]
        fit = self._await_workers(_needs([fixture.pool for fixture in batch], entrants))
        try:
            worker, answer = self._run("matches", Request(fixtures=batch), {}, on=fit)
        except Exception as error:
            log.info("A batch was lost: %r", error)
            return BatchResult()
        if not (answer or self._has_ended.is_set()):
            log.warning("A referee died on %s. Its matches will be played again.", worker.label)
        return Answer.decode(answer).result

    def _run(
        self, name: str, request: Request, archives: Mapping[str, Any], *, on: Sequence[_DaskWorker]
    ) -> tuple[_DaskWorker, bytes]:
        """Have one of these workers answer. If it dies, Dask moves the task to another of them."""
        workers = {worker.address: worker for worker in on}
        key = f"compete-{name}-{secrets.token_hex(8)}"
        task = self._client.submit(
            _ask, self._id, pickle.dumps(request), archives, key=key, workers=list(workers)
        )
        try:
            while not self._has_ended.is_set() and self._workers.keys() & workers.keys():
                with suppress(TimeoutError):
                    task.exception(timeout=1)  # This waits, and fetches nothing.
                    address, answer = task.result(timeout=SECONDS_TO_ANSWER)
                    return workers[address], answer
            raise ConnectionError("its workers have gone")
        finally:
            task.release()

    def _await_workers(
        self, needs: frozenset[bytes], *, is_first_time: bool = False
    ) -> list[_DaskWorker]:
        """The workers that meet these needs. If there are none, wait a while for one to join."""
        deadline = monotonic() + SECONDS_WITHOUT_WORKERS
        while not self._has_ended.is_set():
            workers = self._workers.values()
            is_checking = any(worker.checked < len(self._prepared) for worker in workers)
            if fit := [worker for worker in workers if needs <= worker.can_play]:
                return fit
            if is_checking:
                deadline = monotonic() + SECONDS_WITHOUT_WORKERS
            elif workers and (is_first_time or monotonic() > deadline):
                raise self._error(f"Every worker of {self._address} was refused.", RefusedError)
            elif monotonic() > deadline:
                advice = f"Start one with: dask worker {self._address}"
                raise self._error(f"{self._address} has no workers. {advice}")
            sleep(_POLL_SECONDS)
        raise self._error(f"Lost the scheduler at {self._address}.")

    def _error(self, problem: str, kind: type[CompeteError] = CompeteError) -> CompeteError:
        resume = f"compete run --resume --scheduler {self._address}"
        advice = f"\nEvery finished match is stored. Go on with: {resume}"
        return kind(problem + advice * self._has_begun)

    def _follow_workers(self) -> None:
        """Keep `_workers` current and check each one, until the scheduler is lost or we close."""
        client, was_empty = self._client, False
        connection = client.scheduler_comm  # One that reconnects has lost its tasks already.
        with suppress(Exception):
            while client.scheduler_comm is connection and not self._has_ended.is_set():
                self._update_workers()
                if not self._workers and not was_empty:
                    log.warning("Waiting %ds for a worker to join.", SECONDS_WITHOUT_WORKERS)
                was_empty = not self._workers
                sleep(_WORKER_POLL_SECONDS)
        self._has_ended.set()

    def _update_workers(self) -> None:
        client = self._client
        present = client.sync(client.scheduler.ncores, callback_timeout=SECONDS_TO_ANSWER)
        workers = {key: worker for key, worker in self._workers.items() if key in present}
        for key, worker in self._workers.items():
            if key not in present and worker.can_play:
                log.warning("Lost the worker %s. Its matches will be played again.", worker.label)
        if joined := present.keys() - workers.keys():
            known = client.sync(client.scheduler.identity, callback_timeout=SECONDS_TO_ANSWER)
            for address in joined & known["workers"].keys():
                name = str(known["workers"][address]["name"])
                label = address if name == address else f"{name} ({address})"
                workers[address] = _DaskWorker(address, label, threads=present[address])
        self._workers = workers
        for address in joined & workers.keys():
            threading.Thread(target=self._check, args=[workers[address]], daemon=True).start()

    def _check(self, worker: _DaskWorker) -> None:
        """Check a worker against everything that is prepared, for as long as it stays."""
        while worker.address in self._workers and not self._has_ended.wait(_POLL_SECONDS):
            for request in self._prepared[worker.checked :]:
                try:
                    refusal = self._refusal(worker, request)
                except Exception as error:
                    if self._has_ended.wait(1) or worker.address not in self._workers:
                        return  # It has just died, or we have.
                    refusal = f"It failed: {error!r}."
                if refusal:
                    log.warning("Refused the worker %s. %s", worker.label, refusal)
                elif request.pool:
                    log.info("The worker %s joins, with %d threads.", worker.label, worker.threads)
                    worker.can_play |= _needs([request.pool], request.entrants)
                worker.checked += 1

    def _refusal(self, worker: _DaskWorker, request: Request) -> str:
        """Send a worker the snapshots that it lacks. Say why it cannot play, if it cannot."""
        client, only = self._client, [worker.address]
        if not worker.held:
            question = {"op": "versions", "packages": ["compete"]}
            versions = client.sync(client.scheduler.broadcast, msg=question, workers=only)
            if difference := _difference(versions[worker.address]):
                return f"It has {difference}."
            key = f"compete-processes-{secrets.token_hex(8)}"
            worker.held[key] = client.submit(
                _start_processes, self._id, pickle.dumps(self._config), key=key, workers=only
            )
        (started, *_), archives = worker.held.values(), {}
        for source in request.sources:
            if source not in worker.held:
                key = f"compete-bot-{source}-{secrets.token_hex(8)}"
                archive = archive_of(source, self._snapshots)
                sent = client.scatter({key: archive}, workers=only, direct=False)
                worker.held[source] = sent[key]
            archives[source] = worker.held[source]
        started.result(timeout=SECONDS_TO_ANSWER)
        _, answer = self._run("check", request, archives, on=[worker])
        if not answer:
            return "Its referee did not start. The worker's own log says why."
        return Answer.decode(answer).refusal


def _needs(pools: Iterable[Pool], entrants: Iterable[Entrant]) -> frozenset[bytes]:
    """What a worker must have been checked against. Ids and names make no difference to that."""
    rules = [encode(replace(pool, id=0)) for pool in {id(pool): pool for pool in pools}.values()]
    bots = {(each.target, each.version) for each in entrants}
    return frozenset([*rules, *map(encode, bots)])


def _parse_address(address: str) -> str:
    found = _ADDRESS.fullmatch(address.strip().removesuffix("/"))
    if not found or not 0 < int(found["port"]) < 1 << 16:
        raise InputError(
            f"--scheduler takes an address such as tcp://10.0.0.1:8786, not {address!r}."
        )
    return found[0]


def _connect(address: str) -> Any:
    """A client of a scheduler that has our versions. It plays nothing, but unpickles each task."""
    # Dask gives a traceback or a table for each thing that we report in a line.
    for name in ("distributed.client", "distributed.batched"):
        logging.getLogger(name).setLevel(logging.CRITICAL + 1)
    warnings.filterwarnings("ignore", category=VersionMismatchWarning)
    try:
        client = dask.Client(address, set_as_default=False, timeout=SECONDS_TO_CONNECT)
        versions = client.sync(client.scheduler.versions, packages=["compete"])
    except Exception as error:
        raise CompeteError(
            f"Cannot reach a Dask scheduler at {address}: {_explain(error, address)}"
        ) from None
    if difference := _difference(versions):
        client.close()
        raise CompeteError(f"The scheduler at {address} has {difference}. Install the same there.")
    return client


def _explain(error: Exception, address: str) -> str:
    """Why a connection failed, and what to do about it."""
    cause = error.__cause__ or error
    reason = str(cause).rpartition(": ")[2].strip(". ") or "it does not answer"
    settings = "certificates in Dask's configuration, under distributed.comm.tls"
    if "ConnectionRefused" in repr(cause):
        return f"{reason}. Start one with: dask scheduler"
    if address.lower().startswith(("tls:", "wss:")):
        reason = "no certificate is set" if "ssl_context" in str(cause) else reason
        return f"{reason}. TLS needs a scheduler that uses it, and {settings}."
    if isinstance(error, OSError):
        return f"{reason}. If it uses TLS, give a tls:// address, and put {settings}."
    return f"{reason}. It may have another version of Dask than this machine's {dask.__version__}."


def _difference(theirs: Mapping[str, Any]) -> str:
    """The first way in which another machine's software differs from ours, if it does."""

    def summary(versions: Mapping[str, Any]) -> list[str]:
        python = ".".join(versions["host"]["python"].split(".")[:2])
        found = versions["packages"]
        ours = f"compete {found['compete']}" if found.get("compete") else "no compete installed"
        return [f"Python {python}", f"Dask {found['distributed']}", ours]

    pairs = zip(summary(theirs), summary(get_versions(["compete"])), strict=True)
    return next((f"{has}, and this run has {want}" for has, want in pairs if has != want), "")


# The rest runs in Dask's workers.

_processes: dict[str, tuple[Workers, dict[str, bytes]]] = {}


def _start_processes(executor: str, config: bytes) -> None:
    """Keep processes for as long as Dask keeps this task, which ends with a killed coordinator."""
    worker = dask.get_worker()

    def forward(record: logging.LogRecord) -> None:
        event = {"executor": executor, "name": record.name, "level": record.levelno}
        worker.log_event(_LOG_TOPIC, event | {"text": record.getMessage().encode(errors="replace")})

    key, snapshots = worker.get_current_task(), dict[str, bytes]()
    configs = [pickle.loads(config)] * worker.state.nthreads
    # Dask's import path has its own scratch folder, which bots have no business reading.
    processes = Workers(configs, snapshots, on_record=forward, inherits_path=False)
    _processes[executor] = processes, snapshots

    def keep() -> None:
        while key in worker.state.tasks and not worker.status.name.startswith("clos"):
            sleep(_POLL_SECONDS)
        processes.close()
        del _processes[executor]

    threading.Thread(target=keep, daemon=True).start()


def _ask(executor: str, request: bytes, archives: Mapping[str, bytes]) -> tuple[str, bytes]:
    processes, snapshots = _processes[executor]
    snapshots.update(archives)
    return dask.get_worker().address, processes.ask(pickle.loads(request))


def _stop_processes(executor: str) -> None:
    _processes[executor][0].close()
