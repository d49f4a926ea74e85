"""Playing a planned run, round by round, until the database holds every match."""

import logging
import os
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from pathlib import Path
from typing import Self

import psutil

from compete.entrants.admit import require_libraries
from compete.entrants.environment import Environment
from compete.platform.errors import CompeteError, InputError
from compete.platform.records import Cause, Match, Pool, Result, name_without_version
from compete.platform.store import Reader, Run, Store, Writer
from compete.tournament.dispatch import Dispatcher
from compete.tournament.executors import Executor, make_executor
from compete.tournament.fixtures import Fixtures
from compete.tournament.formats import schedule_for
from compete.tournament.formats.schedule import Field, FormatTerms, Schedule
from compete.tournament.plan import PlannedRun, plan_resume

log = logging.getLogger(__name__)


class UnplayedError(CompeteError):
    """The run has ended with matches that the machine spoiled at every attempt."""


class Tournament:
    """A run in progress, new or resumed.

    Making one checks its format. Entering it starts the executor, and then stores the run.
    `schedule` stands in for the plan's format. `compete run` resumes only the `kind` "run".
    An `executor` that is given is used in place of a new one, and left open.
    """

    id: int
    store: Store
    executor: Executor

    def __init__(
        self,
        planned: PlannedRun,
        environment: Environment,
        *,
        kind: str = "run",
        schedule: Schedule | None = None,
        executor: Executor | None = None,
    ) -> None:
        self.planned, self.plan = planned, planned.plan
        self._environment = environment
        self._kind, self._lent = kind, executor
        self._fixtures = Fixtures(self.plan, planned.game)
        self._results: list[Result] = []
        self._read_up_to = 0
        self.schedule = schedule or schedule_for(self.plan.format, self._field())
        self.settled: set[int] = set()
        """The numbers of the matches that were played before the run was resumed."""

    def __enter__(self) -> Self:
        with ExitStack() as stack:
            if self.planned.id is not None:
                with Store(self._environment.db) as store:
                    self.settled = Reader(store).settled_numbers(self.planned.id)
            self.executor = self._lent or stack.enter_context(
                closing(make_executor(self._environment))
            )
            self.executor.prepare(self.plan.pool, self.plan.entrants)
            self.store = stack.enter_context(Store(self._environment.db, create=True))
            with self.store.transaction():
                self.id = self.planned.id or self._store_run()
                self._claim()
            stack.callback(self._release)
            self._stack = stack.pop_all()
        return self

    def __exit__(self, *_: object) -> None:
        self._stack.close()

    @property
    def pool(self) -> Pool:
        return Reader(self.store).with_id(self.plan.pool)

    @property
    def against(self) -> list[str]:
        return [self.plan.entrants[index].name for index in self.plan.against]

    def play(self, on_match: Callable[[Match], None] = lambda match: None) -> None:
        """Play what is missing. `on_match` gets each match, whole, once it is stored."""
        writer, dispatcher = Writer(self.store), Dispatcher(self.executor)
        spoiled: set[int] = set()
        try:
            for tables in self.schedule.rounds:
                due = (
                    each for each in self._fixtures.of(tables) if each.number not in self.settled
                )
                for played in dispatcher.play(due):
                    for match in writer.add_matches(self.id, played):
                        spoiled.discard(match.number)
                        if match.cause is Cause.MACHINE:
                            spoiled.add(match.number)
                        if match.status == "void":
                            log.warning("Match %d is void. %s", match.id, match.reason)
                        on_match(match)
                if spoiled:  # Later rounds depend on this one, and must be the same on resuming.
                    break
        except KeyboardInterrupt:
            writer.add_matches(self.id, dispatcher.undelivered())
            raise
        if spoiled:
            raise UnplayedError(
                f"This machine could not play {len(spoiled)} of the matches. "
                f"Try them again with: compete run --resume {self.id}"
            )
        writer.finish_run(self.id)

    def _store_run(self) -> int:
        writer = Writer(self.store)
        writer.add_entrants(self.plan.entrants, self._environment.snapshots)
        writer.make_current(self.plan.pool.game, self.plan.entrants)
        return writer.start_run(
            self.plan.pool,
            kind=self._kind,
            plan=self.plan,
            against=self.against,
            skipped=self.planned.skipped,
        )

    def _claim(self) -> None:
        """Note that this process plays the run, so that no other resumes it meanwhile."""
        if self.planned.id is not None:
            _require_free(Reader(self.store).run(self.id))
            self.settled = Reader(self.store).settled_numbers(self.id)
        Writer(self.store).set_owner(self.id, _process_identity(os.getpid()))
        if not self._environment.launcher.sandbox.confined:
            Writer(self.store).mark_unconfined(self.id)

    def _release(self) -> None:
        with suppress(CompeteError):  # On a full disk, this process's exit frees the run.
            Writer(self.store).set_owner(self.id, None)

    def _field(self) -> Field:
        plan = self.plan
        return Field(
            **{name: getattr(plan, name) for name in FormatTerms.__struct_fields__},
            size=len(plan.entrants),
            seats=plan.pool.seats,
            by_points=plan.pool.ranked_by == "points",
            earlier=self._earlier_results,
            results=self._results_so_far,
        )

    def _earlier_results(self) -> Sequence[Result]:
        plan = self.plan
        with Store(self._environment.db) as store:
            pool = Reader(store).with_id(plan.pool)
            results = Reader(store).earlier_results(
                pool.id, self._index(), match=plan.last_match, ruling=plan.last_ruling
            )
            return list(results)

    def _results_so_far(self) -> Sequence[Result]:
        """Only those of the fixtures made so far: a resumed run has later ones stored too."""
        numbers = range(self._read_up_to, self._fixtures.count)
        self._results += Reader(self.store).results_of_run(self.id, self._index(), numbers=numbers)
        self._read_up_to = numbers.stop
        return self._results

    def _index(self) -> Callable[[str, str], int | None]:
        """Make the look-up of a stored bot's index among this run's entrants."""
        index = {
            (name_without_version(each.name, each.version), each.version): number
            for number, each in enumerate(self.plan.entrants)
        }
        return lambda name, version: index.get((name_without_version(name, version), version))


def run_to_resume(environment: Environment, *, run: int | None) -> PlannedRun:
    """Plan the named run, or else the latest that was cut short and can go on.

    Each that is passed over gets a warning. If none was cut short, take the latest that finished.
    """
    with Store(environment.db) as store:
        candidates = resumable(Reader(store)) if run is None else [_named(store, run)]
    problems: list[str] = []
    for each in [each for each in candidates if each.is_open] or candidates[:1]:
        try:
            _require_free(each)
        except InputError as error:
            problems.append(str(error))
            continue
        try:
            planned = plan_resume(each, environment)
            for entrant in () if each.finished_at else planned.plan.entrants:
                require_libraries(entrant, environment, game=planned.game, pool=planned.plan.pool)
        except CompeteError as error:
            problems.append(f"Cannot resume run {each.id}. {error}")
            if each.is_open:
                problems.append(f"  To give it up: compete run --give-up {each.id}")
            continue
        if problems:
            log.warning("%s\nResuming run %d.", "\n".join(problems), each.id)
        return planned
    raise InputError(
        "\n".join(problems) or "There is no run to resume. Start one with: compete run --game NAME"
    )


def resumable(reader: Reader) -> list[Run]:
    """List the runs that were cut short, latest first, and then those that finished."""
    runs = [run for run in reader.runs() if run.kind == "run"]
    return [run for run in runs if run.is_open] + [run for run in runs if run.finished_at]


def give_up(db: Path, run: int) -> None:
    """Keep a run's matches, and resume it from now on only if it is named."""
    with Store(db) as store, store.transaction():
        stored = _named(store, run)
        if stored.finished_at:
            raise InputError(f"Run {run} has finished, so there is nothing to give up.")
        _require_free(stored)
        Writer(store).give_up_run(run)


def _named(store: Store, run: int) -> Run:
    runs = {each.id: each for each in Reader(store).runs() if each.kind == "run"}
    if run not in runs:
        unfinished = ", ".join(str(each.id) for each in runs.values() if not each.finished_at)
        raise InputError(f"`compete run` began no run {run}. Cut short: {unfinished or 'none'}.")
    return runs[run]


def _require_free(run: Run) -> None:
    if run.owner and _process_identity(int(run.owner.split()[0])) == run.owner:
        raise InputError(f"Run {run.id} is still being played by another process.")


def _process_identity(pid: int) -> str:
    """A process id with its start time, because ids are used again. Empty if it has ended."""
    with suppress(psutil.Error):
        if (process := psutil.Process(pid)).status() != psutil.STATUS_ZOMBIE:
            # Counted from the boot, so that setting the system's clock changes nothing.
            return f"{pid} {round(100 * (process.create_time() - psutil.boot_time()))}"
    return ""
