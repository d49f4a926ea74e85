"""Playing on this machine: in the caller's thread, or in a worker process for each job."""

from collections.abc import Sequence
from concurrent.futures import Future, ThreadPoolExecutor

from msgspec.structs import replace

from compete.entrants.environment import Environment
from compete.platform.cores import allowed_cores
from compete.platform.records import Entrant, Pool
from compete.referee.fixture import Fixture
from compete.tournament.executors.worker import (
    Answer,
    BatchPlayer,
    BatchResult,
    Request,
    WorkerConfig,
    Workers,
)


class InlineExecutor:
    """One job: `submit` plays the batch before it returns."""

    batch_seconds = 0.05
    _jobs = 1

    def __init__(self, environment: Environment) -> None:
        self._player = BatchPlayer(environment)

    def prepare(self, pool: Pool, entrants: Sequence[Entrant]) -> None:
        self._player.prepare(pool, entrants)

    def capacity(self) -> int:
        return 1

    def workers(self) -> int:
        return self._jobs

    def submit(self, batch: Sequence[Fixture]) -> Future[BatchResult]:
        future: Future[BatchResult] = Future()
        future.set_result(self._player.play(batch, seconds=self.batch_seconds))
        return future

    def close(self) -> None:
        """No bot is alive between batches."""


class LocalExecutor(InlineExecutor):
    """Several jobs: a thread for each takes the next batch to a worker process."""

    batch_seconds = 0.2

    def __init__(
        self,
        environment: Environment,
        jobs: int,
        *,
        pool: Pool | None = None,
        low_priority: bool = False,
    ) -> None:
        super().__init__(environment)
        self._environment, self._jobs = environment, jobs
        config = WorkerConfig(
            unconfined=environment.unconfined,
            batch_seconds=self.batch_seconds,
            bots=environment.bots and environment.bots.absolute(),
            db=environment.db and environment.db.absolute(),
            is_local=True,
            low_priority=low_priority,
        )
        # With a job for each core, each keeps to one. Otherwise the kernel starts a job's bots on
        # another's core, and the two queue there while the first stands idle.
        cores = allowed_cores()
        configs = [replace(config, core=core) for core in cores] if len(cores) == jobs else None
        self._workers = Workers(configs or [config] * jobs, environment.snapshots)
        self._threads = ThreadPoolExecutor(jobs, thread_name_prefix="worker")
        if pool:
            self._workers.start(1, pool)

    def capacity(self) -> int:
        return 2 * self._jobs  # So that no worker waits while the coordinator stores matches.

    def submit(self, batch: Sequence[Fixture]) -> Future[BatchResult]:
        launcher = self._environment.launcher
        dropped = {each.version for fixture in batch for each in fixture.entrants if each.source}
        request = Request(
            fixtures=batch,
            unpacked={each: launcher.bots[each] for each in dropped & launcher.bots.keys()},
            needs_sandbox=launcher.sandbox.confined,
        )
        return self._threads.submit(self._play, request)

    def _play(self, request: Request) -> BatchResult:
        return Answer.decode(self._workers.ask(request)).result

    def close(self) -> None:
        self._workers.close()
        self._threads.shutdown()
