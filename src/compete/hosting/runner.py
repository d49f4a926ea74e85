"""Playing a hosted contest's challenges, ladder, tests for the marks and final, on one executor.

It learns what to play from the database alone, so it carries on from any point after a crash.
"""

import logging
from collections import deque
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing, suppress
from enum import StrEnum
from random import Random
from threading import Event
from time import monotonic

from msgspec.structs import replace

from compete.classroom.beats import sample_size
from compete.classroom.beats_runs import BeatsRuns
from compete.entrants.admit import readmit
from compete.entrants.environment import Environment
from compete.hosting.contest import Contest
from compete.hosting.matchmaker import Matchmaker
from compete.leaderboard.rows import Standings
from compete.platform.errors import CompeteError
from compete.platform.records import Cause, Entrant, Match
from compete.platform.store import Writer
from compete.platform.store.contest import Challenge, ContestStore, Entry
from compete.referee.fixture import Fixture
from compete.tournament.dispatch import Dispatcher
from compete.tournament.executors import Executor, RefusedError, make_executor
from compete.tournament.fixtures import Fixtures
from compete.tournament.formats.schedule import Table
from compete.tournament.plan import PlannedRun, plan_resume
from compete.tournament.run import Tournament, UnplayedError

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_POLLS = 0.5
_SECONDS_AFTER_FAILURE = 10
_MOST_RETIRED, _MOST_RETIRED_BYTES = 200, 256 << 20
"""Workers keep the files of versions that no longer play. Past these limits, they restart."""


class Activity(StrEnum):
    STARTING = "starting"
    PLAYING = "playing"
    RESTING = "resting"
    PAUSED = "paused"
    TESTING = "playing for the marks"
    FINAL = "playing the final"
    FAILING = "failing"


class _Interrupted(Exception):
    """The organiser has paused the matches, or started or abandoned a final."""


class Runner:
    """Keeps a session of matches going. No new match starts while `is_held_back` says so."""

    def __init__(
        self,
        contest: Contest,
        *,
        own_bots: Sequence[Entrant],
        must_meet: Mapping[str, Entrant],
        standings: Callable[[], Standings],
        is_held_back: Callable[[], bool],
    ) -> None:
        if (scheme := contest.settings.marks) and scheme.beats:
            sample_size(scheme, contest.settings.pool)  # Refuse it now, not at the deadline.
        self.contest, self.own_bots, self.must_meet = contest, own_bots, must_meet
        self.standings, self.is_held_back = standings, is_held_back
        self.activity = Activity.STARTING
        self.problem = ""
        self.unplayable: Sequence[str] = ()
        """The bots whose current version cannot be started. The log says why."""
        self.bots_to_place = 0
        self._executor: Executor | None = None

    def run(self, stopping: Event) -> None:
        """Play until `stopping`. After a failure, such as a full disk, start again."""
        while not stopping.is_set():
            try:
                self._play(stopping)
            except Exception as error:
                if not stopping.is_set():
                    self.activity, self.problem = Activity.FAILING, str(error).partition("\n")[0]
                    is_foreseen = isinstance(error, CompeteError | OSError)
                    log.warning("Matches have stopped: %s", self.problem, exc_info=not is_foreseen)
                    stopping.wait(_SECONDS_AFTER_FAILURE)

    def interrupt(self) -> None:
        """End the matches in progress. Call it from another thread, once `stopping` is set."""
        if self._executor:
            self._executor.close()

    def _play(self, stopping: Event) -> None:
        with self.contest.environment() as environment, ContestStore.open(self.contest.db) as store:
            environment.require_confinement(needed_by="Hosting", game=self.contest.settings.rules)
            self._executor = executor = make_executor(
                environment,
                inline=False,
                # Pages and checks go first. Only the fair clock does not charge for waiting.
                low_priority=self.contest.settings.limits.clock == "fair",
            )
            with closing(executor):
                session = _Session(self, store, environment, executor)
                while not (stopping.is_set() or session.needs_restart):
                    if not session.step():
                        stopping.wait(_SECONDS_BETWEEN_POLLS)
                    self.problem = ""


class _Session:
    """One executor's matches. Those of the ladder and the challenges are one run."""

    def __init__(
        self, runner: Runner, store: ContestStore, environment: Environment, executor: Executor
    ) -> None:
        self._runner, self._contest, self._store = runner, runner.contest, store
        self._environment, self._executor = environment, executor
        self._dispatcher = Dispatcher(executor)
        self._rng = Random()
        settings = self._contest.settings
        self._matchmaker = Matchmaker(
            seats=settings.pool.seats,
            by_points=settings.pool.ranked_by == "points",
            base=self._contest.terms.ladder_matches,
            must_meet={entrant.name for entrant in runner.must_meet.values()},
            rng=self._rng,
        )
        self._run: int | None = None
        self._entries: Sequence[Entry] = ()
        self._prepared: dict[str, bool] = {}
        """Whether each version that has been entered can be started."""
        self._polled_at = -_SECONDS_BETWEEN_POLLS
        self._final: int | None = None
        self._last_ruling = 0
        self._tested: set[str] = set()
        self._untested: Sequence[Entrant] = ()
        """The frozen versions whose tests for `beats` are not known to be over."""
        self._is_paused = False
        self._ready: deque[Fixture] = deque()
        self._waiting: deque[Challenge] = deque()
        self._challenges: dict[int, int] = {}
        """The challenges that are being played, by their fixtures' numbers."""
        self._numbers = self._rotations = self._turns = 0

    @property
    def needs_restart(self) -> bool:
        return self._has_too_many_retired() and self._dispatcher.is_idle

    def _has_too_many_retired(self) -> bool:
        snapshots = self._environment.snapshots
        current = {entry.entrant.source for entry in self._entries}
        sizes = [len(snapshots[source]) for source in snapshots.keys() - current]
        return len(sizes) > _MOST_RETIRED or sum(sizes) > _MOST_RETIRED_BYTES

    def step(self) -> bool:
        """Start what is due, and store what has ended. False if there is nothing to do."""
        self._poll_if_due()
        is_due = self._dispatcher.is_idle if self._final else self._untested
        if is_due and not self._is_paused:
            self._play_final_or_tests()
            self._poll()
            return True
        return self._step_ladder()

    def _step_ladder(self) -> bool:
        matches = self._dispatcher.step(self._due())
        if matches:
            self._save(matches)
        return bool(matches) or not self._dispatcher.is_idle

    def _poll_if_due(self) -> None:
        if monotonic() - self._polled_at >= _SECONDS_BETWEEN_POLLS:
            self._poll()

    def _poll(self) -> None:
        store, runner = self._store, self._runner
        self._polled_at, standings = monotonic(), runner.standings()
        withdrawn, ruling = store.reader.withdrawn(), store.reader.last_ruling_id()
        if ruling != self._last_ruling:  # A test that has lost a match to a ruling must go on.
            self._last_ruling, self._tested = ruling, set()
        # Asked first, so that a version that is replaced meanwhile is not taken for frozen.
        scheme = self._contest.settings.marks
        unfrozen = self._contest.unfrozen(store) if scheme and scheme.beats else None
        entries = [*map(Entry, runner.own_bots), *store.entries()]
        entries = [each for each in entries if each.entrant.name not in withdrawn]
        self._prepare([e.entrant for e in entries if e.entrant.version not in self._prepared])
        self._entries = [each for each in entries if self._prepared[each.entrant.version]]
        runner.unplayable = [each.name for each, _ in entries if not self._prepared[each.version]]
        self._matchmaker.update(self._entries, standings)
        if unfrozen is not None:
            frozen = (e for e, versions in self._entries if versions and e.name not in unfrozen)
            self._untested = [each for each in frozen if each.version not in self._tested]
        taken = set(self._challenges.values())
        self._waiting = deque(c for c in store.waiting_challenges() if c.id not in taken)
        self._final = store.open_final()
        self._is_paused = bool(store.get("paused"))
        runner.bots_to_place = len(self._matchmaker.needs_matches)
        runner.activity = self._activity()

    def _activity(self) -> Activity:
        if self._is_paused:
            return Activity.PAUSED
        if self._final:
            return Activity.FINAL
        if self._untested:
            return Activity.TESTING
        is_busy = self._runner.bots_to_place or not self._dispatcher.is_idle
        return Activity.PLAYING if is_busy else Activity.RESTING

    def _prepare(self, entrants: Sequence[Entrant]) -> None:
        """Install these versions. One that cannot start here must not stop the rest."""
        for entrant in entrants:
            try:
                self._install(self._environment.mark_if_barred(entrant))
                self._prepared[entrant.version] = True
            except CompeteError as error:
                self._prepared[entrant.version] = False
                log.warning("%s It is left off the ladder.", error)
        if able := [entrant for entrant in entrants if self._prepared[entrant.version]]:
            self._prepare_workers(able)

    def _install(self, entrant: Entrant) -> None:
        environment, settings = self._environment, self._contest.settings
        if source := entrant.source:
            environment.snapshots[source] = self._store.reader.snapshot(source)
        game, limits, seats = settings.rules, settings.limits, settings.pool.seats
        readmit(entrant, environment, game=game, limits=limits, seats=seats)

    def _prepare_workers(self, entrants: Sequence[Entrant]) -> None:
        """Send versions to the workers. One that no worker can load must not stop the rest."""
        pool = self._contest.settings.pool
        try:
            self._executor.prepare(pool, entrants)
        except RefusedError:
            self._executor.prepare(pool, [])  # This raises if it is the rules that they lack.
            for entrant in entrants:
                try:
                    self._executor.prepare(pool, [entrant])
                except RefusedError:
                    self._prepared[entrant.version] = False
                    log.warning("No worker can play %s. It is left off the ladder.", entrant.name)

    def _due(self) -> Iterator[Fixture]:
        """Give fixtures from the challenges and the ladder in turn, so that neither starves."""
        while self._ready or self._may_start():
            if not self._ready:
                self._turns += 1
                first, second = self._next_challenge, self._next_on_ladder
                if self._turns % 2:
                    first, second = second, first
                self._ready += first() or second()
                if not self._ready:
                    return
            yield self._ready.popleft()

    def _may_start(self) -> bool:
        is_stopped = self._is_paused or self._final
        return not (is_stopped or self._runner.is_held_back() or self._has_too_many_retired())

    def _next_on_ladder(self) -> list[Fixture]:
        return self._fixtures(self._matchmaker.next_tables())

    def _next_challenge(self) -> list[Fixture]:
        places = {entry.entrant.name: n for n, entry in enumerate(self._entries)}
        while self._waiting:
            asked = self._waiting.popleft()
            if asked.participant in places and asked.opponent in places:
                bots = [places[asked.opponent]] * self._contest.settings.pool.seats
                bots[self._rng.randrange(len(bots))] = places[asked.participant]
                [fixture] = self._fixtures([Table(tuple(bots), 1)])
                self._challenges[fixture.number] = asked.id
                return [fixture]
        return []

    def _fixtures(self, tables: Sequence[Table]) -> list[Fixture]:
        if not tables:
            return []
        entrants = [self._environment.mark_if_barred(entry.entrant) for entry in self._entries]
        plan = self._contest.plan(entrants)
        made = [
            replace(
                each, number=self._numbers + each.number, rotation=self._rotations + each.rotation
            )
            for each in Fixtures(plan, self._contest.settings.rules).of(tables)
        ]
        self._numbers, self._rotations = made[-1].number + 1, made[-1].rotation + 1
        return made

    def _save(self, matches: Sequence[Match]) -> None:
        """Store matches, and mark their challenges as played in the same transaction."""
        writer = Writer(self._store.database)
        with self._store.transaction():
            self._run = self._run or writer.start_run(self._contest.settings.pool, kind="ladder")
            for match in matches:
                if match.number in self._challenges:
                    [stored] = writer.add_matches(self._run, [replace(match, rated=False)])
                    self._store.finish_challenge(self._challenges[match.number], match=stored.id)
                else:
                    writer.add_matches(self._run, [match])
        for match in matches:
            self._challenges.pop(match.number, None)
            self._matchmaker.charge(match)
            if match.cause is Cause.MACHINE:
                log.warning("A match is void. %s", match.reason)

    def _play_final_or_tests(self) -> None:
        """Play until they end or the organiser steps in. The tests take turns with the ladder."""
        final = self._final

        def go_on(_: Match) -> None:
            if self._store.get("paused") or self._store.open_final() != final:
                raise _Interrupted
            if not final:
                self._poll_if_due()
                self._step_ladder()

        try:
            with suppress(_Interrupted):
                if final:
                    self._play_final(final, go_on)
                else:
                    self._play_tests(go_on)
        except UnplayedError:
            which = "of the final" if final else "for the marks"
            raise CompeteError(f"The machine spoiled matches {which}.") from None

    def _play_final(self, run: int, on_match: Callable[[Match], None]) -> None:
        Writer(self._store.database).set_owner(run, None)  # Nobody else plays a final.
        planned = plan_resume(self._store.reader.run(run), self._environment)
        with Tournament(planned, self._environment, executor=self._executor) as tournament:
            tournament.play(on_match)

    def _play_tests(self, on_match: Callable[[Match], None]) -> None:
        """Decide `beats`. Only frozen versions are tested, so no upload buys another try."""
        settings = self._contest.settings
        assert settings.marks
        runs = BeatsRuns(self._store.database, settings.pool, settings.marks)
        opponents = {spec: self._runner.must_meet[spec] for spec in settings.marks.beats}
        planned = PlannedRun(plan=self._contest.plan([]), game=settings.rules)
        students, ruling = self._untested, self._last_ruling
        tests = runs.begin(students, opponents, seed=planned.plan.seed)
        runs.play(tests, planned, self._environment, self._executor, on_match=on_match)
        if ruling == self._last_ruling:
            self._tested.update(each.version for each in students)
