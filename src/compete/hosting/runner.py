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

from compete.classroom.beats_runs import BeatsRuns
from compete.entrants.environment import Environment
from compete.hosting.contest import Contest
from compete.hosting.matchmaker import Ladder
from compete.leaderboard.rows import Standings
from compete.platform.errors import CompeteError
from compete.platform.records import Cause, Entrant, Match
from compete.platform.store import Reader, Store, Writer
from compete.platform.store.contest import Challenge, ContestStore, Entry
from compete.referee.fixture import Fixture
from compete.tournament.dispatch import Dispatcher
from compete.tournament.executors import Executor, RefusedError, make_executor
from compete.tournament.fixtures import Fixtures
from compete.tournament.formats.schedule import Table
from compete.tournament.plan import plan_resume
from compete.tournament.run import Tournament, UnplayedError

log = logging.getLogger(__name__)

_SECONDS_BETWEEN_LOOKS = 0.5
_SECONDS_AFTER_FAILURE = 10
_MOST_RETIRED, _MOST_RETIRED_BYTES = 200, 256 << 20
"""Workers keep the files of every version that they have played. Past this, they start afresh."""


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
    """`standings` gives the latest. No new match starts while `is_held_back`."""

    def __init__(
        self,
        contest: Contest,
        *,
        own_bots: Sequence[Entrant],
        must_meet: Mapping[str, Entrant],
        standings: Callable[[], Standings],
        is_held_back: Callable[[], bool],
    ) -> None:
        self.contest, self.own_bots, self.must_meet = contest, own_bots, must_meet
        self.standings, self.is_held_back = standings, is_held_back
        self.activity = Activity.STARTING
        self.problem = ""
        self.left_off: Sequence[str] = ()
        """The bots whose current version cannot be started. The log says why."""
        self.wanting = 0
        """How many bots the ladder still has matches for."""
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
        with self.contest.environment() as environment, Store(self.contest.db) as store:
            environment.require_confinement(needed_by="Hosting", game=self.contest.settings.rules)
            self._executor = executor = make_executor(
                environment,
                jobs=environment.settings.jobs,
                scheduler=environment.settings.scheduler,
                inline=False,
                # Pages and checks go first. Only the fair clock does not charge for waiting.
                low_priority=self.contest.settings.limits.clock == "fair",
            )
            with closing(executor):
                session = _Session(self, ContestStore(store), environment, executor)
                while not (stopping.is_set() or session.needs_restart):
                    if not session.step():
                        stopping.wait(_SECONDS_BETWEEN_LOOKS)
                    self.problem = ""


class _Session:
    """One executor's matches. Those of the ladder and the challenges are one run."""

    def __init__(
        self, runner: Runner, records: ContestStore, environment: Environment, executor: Executor
    ) -> None:
        self._runner, self._contest, self._records = runner, runner.contest, records
        self._environment, self._executor = environment, executor
        self._dispatcher = Dispatcher(executor)
        self._rng = Random()
        settings = self._contest.settings
        self._ladder = Ladder(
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
        self._looked_at = -_SECONDS_BETWEEN_LOOKS
        self._final: int | None = None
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
        """Workers keep the files of every version that they have played, until they restart."""
        return self._has_too_many_retired() and self._dispatcher.is_idle

    def _has_too_many_retired(self) -> bool:
        snapshots = self._environment.snapshots
        current = {entry.entrant.source for entry in self._entries}
        sizes = [len(snapshots[source]) for source in snapshots.keys() - current]
        return len(sizes) > _MOST_RETIRED or sum(sizes) > _MOST_RETIRED_BYTES

    def step(self) -> bool:
        """Start what is due, and store what has ended. False if there is nothing to do."""
        if monotonic() - self._looked_at >= _SECONDS_BETWEEN_LOOKS:
            self._look()
        if (self._final or self._untested) and not self._is_paused and self._dispatcher.is_idle:
            if self._final:
                self._play_final(self._final)
            else:
                self._play_tests()
            self._look()
            return True
        matches = self._dispatcher.step(self._due())
        if matches:
            self._store(matches)
        return bool(matches) or not self._dispatcher.is_idle

    def _look(self) -> None:
        records, runner = self._records, self._runner
        self._looked_at, standings = monotonic(), runner.standings()
        withdrawn = Reader(records.store).withdrawn()
        # Asked first, so that a version that is replaced meanwhile is not taken for frozen.
        scheme = self._contest.settings.marks
        unfrozen = self._contest.unfrozen(records) if scheme and scheme.beats else None
        entries = [*map(Entry, runner.own_bots), *records.entries()]
        entries = [each for each in entries if each.entrant.name not in withdrawn]
        self._prepare([e.entrant for e in entries if e.entrant.version not in self._prepared])
        self._entries = [each for each in entries if self._prepared[each.entrant.version]]
        runner.left_off = [each.name for each, _ in entries if not self._prepared[each.version]]
        self._ladder.update(self._entries, standings)
        if unfrozen is not None:
            frozen = (e for e, versions in self._entries if versions and e.name not in unfrozen)
            self._untested = [each for each in frozen if each.version not in self._tested]
        taken = set(self._challenges.values())
        self._waiting = deque(c for c in records.waiting_challenges() if c.id not in taken)
        self._final = next((run for run, is_finished in records.finals() if not is_finished), None)
        self._is_paused = bool(records.setting("paused"))
        runner.wanting = len(self._ladder.wanting)
        runner.activity = self._activity()

    def _activity(self) -> Activity:
        if self._is_paused:
            return Activity.PAUSED
        if self._final:
            return Activity.FINAL
        if self._untested:
            return Activity.TESTING
        is_busy = self._runner.wanting or not self._dispatcher.is_idle
        return Activity.PLAYING if is_busy else Activity.RESTING

    def _prepare(self, entrants: Sequence[Entrant]) -> None:
        """One that cannot start here, because its interpreter has gone, must not stop the rest."""
        for entrant in entrants:
            try:
                self._contest.readmit(entrant, self._environment, self._records.store)
                self._prepared[entrant.version] = True
            except CompeteError as error:
                self._prepared[entrant.version] = False
                log.warning("%s It is left off the ladder.", error)
        if able := [entrant for entrant in entrants if self._prepared[entrant.version]]:
            self._prepare_workers(able)

    def _prepare_workers(self, entrants: Sequence[Entrant]) -> None:
        """A bot that no worker of a cluster can load must not stop the rest either."""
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
        """Challenges and the ladder take turns, so that neither starves the other."""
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
        is_stopped = self._is_paused or self._final or self._untested
        return not (is_stopped or self._runner.is_held_back() or self._has_too_many_retired())

    def _next_on_ladder(self) -> list[Fixture]:
        return self._fixtures(self._ladder.next_tables())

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
        entrants = [entry.entrant for entry in self._entries]
        plan = self._contest.plan(entrants)
        made = [
            replace(
                each, number=self._numbers + each.number, rotation=self._rotations + each.rotation
            )
            for each in Fixtures(plan, self._contest.settings.rules).of(tables)
        ]
        self._numbers, self._rotations = made[-1].number + 1, made[-1].rotation + 1
        return made

    def _store(self, matches: Sequence[Match]) -> None:
        """A challenge is marked as played in the transaction that stores its match."""
        writer = Writer(self._records.store)
        with self._records.store.transaction():
            self._run = self._run or writer.start_run(self._contest.settings.pool, kind="ladder")
            for match in matches:
                if match.number in self._challenges:
                    [stored] = writer.add_matches(self._run, [replace(match, rated=False)])
                    self._records.finish_challenge(self._challenges[match.number], match=stored.id)
                else:
                    writer.add_matches(self._run, [match])
        for match in matches:
            self._challenges.pop(match.number, None)
            self._ladder.charge(match)
            if match.cause is Cause.MACHINE:
                log.warning("A match is void. %s", match.reason)

    def _play_final(self, run: int) -> None:
        def go_on(_: Match) -> None:
            if self._records.setting("paused") or (run, False) not in self._records.finals():
                raise _Interrupted

        Writer(self._records.store).set_owner(run, None)  # Nobody else plays a final.
        planned = plan_resume(Reader(self._records.store).run(run), self._environment)
        with (
            suppress(_Interrupted),
            Tournament(planned, self._environment, executor=self._executor) as tournament,
        ):
            try:
                tournament.play(go_on)
            except UnplayedError:
                raise CompeteError("The machine spoiled matches of the final.") from None

    def _play_tests(self) -> None:
        """Decide `beats`. Only frozen versions are tested, so no upload buys another try."""

        def go_on(_: Match) -> None:
            records = self._records
            if records.setting("paused") or not all(done for _, done in records.finals()):
                raise _Interrupted

        contest, scheme = self._contest, self._contest.settings.marks
        assert scheme
        runs = BeatsRuns(self._records.store, contest.settings.pool, scheme)
        opponents = {spec: self._runner.must_meet[spec] for spec in scheme.beats}
        like = contest.plan([])
        with suppress(_Interrupted):
            try:
                runs.play(
                    runs.begin(self._untested, opponents, like=like),
                    like=like,
                    game=contest.settings.rules,
                    environment=self._environment,
                    executor=self._executor,
                    on_match=go_on,
                )
            except UnplayedError:
                raise CompeteError("The machine spoiled matches for the marks.") from None
            self._tested.update(each.version for each in self._untested)
