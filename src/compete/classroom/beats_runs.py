"""Playing the tests for `beats`, and reading them back.

Each test is a run of the kind `beats`, between two versions. A database has one seed for them all,
so every student gets the same luck, whenever they arrive. That luck must stay secret: the matches
are unrated, and no page shows them.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, repeat
from math import ceil

import msgspec
from msgspec.structs import replace

from compete.classroom.beats import BeatsTest
from compete.entrants.admit import with_unique_names
from compete.entrants.environment import Environment
from compete.platform.records import Cause, Entrant, Match, Pool
from compete.platform.store import MatchFilter, Reader, Store, Writer
from compete.platform.store.contest import ContestStore
from compete.referee.fixture import Fixture, derive_seed
from compete.settings import Scheme
from compete.tournament.compare import sample_tables
from compete.tournament.dispatch import Dispatcher
from compete.tournament.executors import Executor
from compete.tournament.fixtures import Fixtures
from compete.tournament.plan import PlannedRun
from compete.tournament.run import UnplayedError

_STUDENT, _OPPONENT = Entrant(name="student", version=""), Entrant(name="opponent", version="")


@dataclass(kw_only=True, eq=False)
class StoredTest:
    run: int
    entrants: Sequence[Entrant]
    """The student's bot, then the opponent."""
    test: BeatsTest
    matches: dict[int, Match] = field(default_factory=dict)
    """Its matches so far, by their numbers."""

    def take(self, matches: Iterable[Match]) -> None:
        """Feed the test its samples in order, so that its end does not depend on the workers."""
        self.matches |= {each.number: each for each in matches if each.cause is not Cause.MACHINE}
        while not self.test.is_over and not self.missing(1):
            self.test.add([self.matches[number] for number in self._numbers(1)])

    def missing(self, samples: int) -> list[int]:
        """List the numbers of the matches that its next samples lack."""
        return [number for number in self._numbers(samples) if number not in self.matches]

    def _numbers(self, samples: int) -> range:
        first, size = self.test.taken, self.test.size
        return range(first * size, (first + min(samples, self.test.left)) * size)


def samples_left(tests: Iterable[StoredTest]) -> int:
    """Count the most samples that these tests may still take."""
    return sum(each.test.left for each in tests if not each.test.is_over)


class BeatsRuns:
    """The tests of a stored pool. A version has one test against each opponent, for good."""

    def __init__(self, store: Store, pool: Pool, scheme: Scheme) -> None:
        self._store, self._pool, self._scheme = store, Reader(store).with_id(pool), scheme
        self._contest_store = ContestStore(store)
        self._key = f"beats opponents in pool {self._pool.id}"
        self._runs: dict[tuple[str, ...], tuple[int, Sequence[Entrant]]] = {}
        self._read_runs()
        stored = self._contest_store.get(self._key) or {}
        self.opponents = msgspec.convert(stored, dict[str, Entrant])
        """For each bot under `beats`, the version that the class was last given to beat."""

    def result(self, version: str, spec: str) -> BeatsTest | None:
        """Give a version's test against a bot under `beats`, or None if it is not over yet."""
        key = (version, self.opponents[spec].version) if spec in self.opponents else ()
        test = self._load(*self._runs[key]).test if key in self._runs else None
        return test if test and test.is_over else None

    def begin(
        self, students: Iterable[Entrant], opponents: Mapping[str, Entrant], *, seed: int
    ) -> list[StoredTest]:
        """Store a run for each test that has none, and give the tests that are not over.

        All the entrants must be stored already. The database's first tests draw on `seed`.
        """
        pairs = {
            (student.version, opponent.version): with_unique_names([student, opponent])
            for student in students
            for opponent in opponents.values()
        }
        with self._store.transaction():
            self.opponents |= opponents
            self._contest_store.put(self._key, self.opponents)
            if pairs and self._contest_store.get("beats seed") is None:
                # Mixing in the versions hides the luck from those who know compete.toml's seed.
                versions = " ".join(sorted(student for student, _ in pairs))
                self._contest_store.put("beats seed", derive_seed(seed, f"beats {versions}", 0))
            self._read_runs()
            for key, entrants in pairs.items():
                if key not in self._runs:
                    plan = {"entrants": entrants}
                    run = Writer(self._store).start_run(self._pool, kind="beats", plan=plan)
                    self._runs[key] = run, entrants
        tests = (self._load(*self._runs[key]) for key in pairs)
        return [each for each in tests if not each.test.is_over]

    def play(
        self,
        tests: Sequence[StoredTest],
        planned: PlannedRun,
        environment: Environment,
        executor: Executor,
        *,
        on_match: Callable[[Match], None] = lambda match: None,
        advance: Callable[[], None] = lambda: None,
    ) -> None:
        """Play the tests that `begin` gave, and call `advance` for each sample played or saved.

        `planned` gives the game and the limits. `on_match` gets each stored match, and may raise.
        """
        self._prepare(tests, environment, executor)
        dispatcher, upcoming = Dispatcher(executor), self._fixtures(planned)
        fixtures: list[Fixture] = []
        left = samples_left(tests)
        while tests := [each for each in tests if not each.test.is_over]:
            samples = 1 if executor.workers() == 1 else ceil(executor.workers() / len(tests))
            due = [(each, number) for each in tests for number in each.missing(samples)]
            fixtures += islice(upcoming, max(0, max(n for _, n in due) + 1 - len(fixtures)))
            seated = (
                _seated(fixtures[number], each.entrants, number=place)
                for place, (each, number) in enumerate(due)
            )
            try:
                for played in dispatcher.play(seated):
                    for match in self._store_matches(played, due):
                        on_match(match)
                    before, left = left, samples_left(tests)
                    for _ in range(before - left):
                        advance()
            except KeyboardInterrupt:
                self._store_matches(dispatcher.undelivered(), due)
                raise
            if spoiled := sum(number not in each.matches for each, number in due):
                raise UnplayedError(
                    f"This machine could not play {spoiled} of the matches for the marks. "
                    "Try them again with: compete run --resume"
                )

    def _read_runs(self) -> None:
        for run in Reader(self._store).runs(self._pool.id):
            if run.kind == "beats":
                entrants = msgspec.convert(run.plan["entrants"], list[Entrant])
                self._runs[tuple(each.version for each in entrants)] = run.id, entrants

    def _load(self, run: int, entrants: Sequence[Entrant]) -> StoredTest:
        test = BeatsTest(self._scheme, self._pool, bot=entrants[0].name)
        stored = StoredTest(run=run, entrants=entrants, test=test)
        stored.take(Reader(self._store).matches(MatchFilter(run=run)))
        return stored

    def _prepare(
        self, tests: Sequence[StoredTest], environment: Environment, executor: Executor
    ) -> None:
        for each in tests:
            each.entrants = [*map(environment.mark_if_barred, each.entrants)]
        entrants = {entrant.version: entrant for each in tests for entrant in each.entrants}
        for entrant in entrants.values():
            if entrant.source and entrant.source not in environment.snapshots:
                environment.snapshots[entrant.source] = Reader(self._store).snapshot(entrant.source)
            environment.restore(entrant)
        executor.prepare(self._pool, list(entrants.values()))
        if not environment.launcher.sandbox.confined:
            with self._store.transaction():
                for each in tests:
                    Writer(self._store).mark_unconfined(each.run)

    def _fixtures(self, planned: PlannedRun) -> Iterator[Fixture]:
        """Give the matches that every test goes through, with stand-ins in the seats."""
        plan = replace(
            planned.plan,
            pool=self._pool,
            entrants=[_STUDENT, _OPPONENT],
            seed=self._contest_store.get("beats seed"),
            luck="shared" if self._pool.ranked_by == "points" else "fresh",
        )
        samples = repeat(sample_tables(self._pool))
        return Fixtures(plan, planned.game).of(table for sample in samples for table in sample)

    def _store_matches(
        self, played: Iterable[Match], due: Sequence[tuple[StoredTest, int]]
    ) -> list[Match]:
        """Store each match under its own test, unless another process has played it first."""
        reader, writer, added = Reader(self._store), Writer(self._store), []
        by_test: dict[StoredTest, list[Match]] = defaultdict(list)
        for match in played:
            each, number = due[match.number]
            by_test[each].append(replace(match, number=number, rated=False))
        with self._store.transaction():
            for each, matches in by_test.items():
                settled = reader.settled_numbers(run := each.run)
                new = writer.add_matches(run, [m for m in matches if m.number not in settled])
                added += new
                where = MatchFilter(ids=[match.id for match in new])
                if settled - each.matches.keys():  # Another process has added matches too.
                    where = MatchFilter(run=run)
                each.take(reader.matches(where))
                if each.test.is_over:
                    writer.finish_run(run)
        return added


def _seated(fixture: Fixture, entrants: Sequence[Entrant], *, number: int) -> Fixture:
    seats = [entrants[each is _OPPONENT] for each in fixture.entrants]
    return replace(fixture, entrants=seats, number=number)
