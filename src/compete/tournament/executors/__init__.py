"""Executors play batches of fixtures: in this thread, in local workers, or on a Dask cluster.

    local.py    InlineExecutor and LocalExecutor
    cluster.py  DaskExecutor, and the tasks that it sends to Dask's workers
    worker.py   the worker processes of one machine, for both

Importing this package imports neither Dask nor numpy.
"""

from collections.abc import Sequence
from concurrent.futures import Future
from typing import Protocol

from compete.entrants.environment import Environment
from compete.platform.errors import require_extra
from compete.platform.records import Entrant, Pool
from compete.referee.fixture import Fixture
from compete.tournament.executors.local import InlineExecutor, LocalExecutor
from compete.tournament.executors.worker import BatchResult, RefusedError

__all__ = ["BatchResult", "Executor", "RefusedError", "make_executor"]


class Executor(Protocol):
    """It outlives a run, and takes fixtures of several runs, pools and games."""

    batch_seconds: float
    """How long a batch should take, so that handing it over costs little beside it."""

    def prepare(self, pool: Pool, entrants: Sequence[Entrant]) -> None:
        """Call before submitting their fixtures. Raises CompeteError if no worker can play them."""

    def capacity(self) -> int:
        """How many batches it may hold at once."""

    def workers(self) -> int:
        """How many matches it plays at once."""

    def submit(self, batch: Sequence[Fixture]) -> Future[BatchResult]:
        """The future raises CompeteError if there is nowhere left to play the batch."""

    def close(self) -> None:
        """Stop at once, leaving no bot alive. It may be called twice."""


def make_executor(
    environment: Environment,
    *,
    pool: Pool | None = None,
    inline: bool = True,
    low_priority: bool = False,
) -> Executor:
    """The executor for `--jobs` and `--scheduler`. It never closes `environment`.

    With `inline`, a single job plays in the caller's thread. With `low_priority`, local workers
    give way to other processes. With `pool`, one starts at once, so make the executor before the
    bots are admitted.
    """
    jobs, scheduler = environment.settings.jobs, environment.settings.scheduler
    if scheduler is not None:
        require_extra("dask", module="distributed", needed_by="--scheduler")
        from compete.tournament.executors.cluster import DaskExecutor

        return DaskExecutor(environment, scheduler)
    if inline and jobs == 1:
        return InlineExecutor(environment)
    return LocalExecutor(environment, jobs, pool=pool, low_priority=low_priority)
