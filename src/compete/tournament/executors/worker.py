"""Playing batches in worker processes: both sides of the conversation.

Matches are refereed in processes so that they share no interpreter lock, can be stopped midway,
and run the code that is installed now, however long their parent has been up.
"""

import logging
import threading
from collections.abc import Generator, Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from functools import partial
from itertools import chain
from pathlib import Path
from queue import LifoQueue
from time import monotonic
from typing import TYPE_CHECKING, Any

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from compete.entrants.admit import require_libraries
from compete.entrants.environment import Environment
from compete.platform.cores import lower_priority
from compete.platform.errors import CompeteError
from compete.platform.game import Game
from compete.platform.game_files import FrozenRules, known_rules
from compete.platform.records import Cause, Entrant, Match, Pool
from compete.platform.store.rows import EncodedMatch
from compete.platform.values import encode
from compete.referee.fixture import Failure, Fixture
from compete.referee.launcher import Runnable
from compete.referee.match import play_with_retries
from compete.referee.scoresheet import Scoresheet

if TYPE_CHECKING:
    from compete.platform.helper import Helper

log = logging.getLogger(__name__)


class RefusedError(CompeteError):
    """Every worker of a cluster lacks something that the pool or its bots need."""


class WorkerConfig(Struct, frozen=True, kw_only=True):
    unconfined: bool
    batch_seconds: float
    log_level: int = msgspec.field(default_factory=logging.getLogger("compete").getEffectiveLevel)
    bots: Path | None = None
    db: Path | None = None
    core: int | None = None
    is_local: bool = False
    low_priority: bool = False


class Request(Struct, frozen=True, kw_only=True):
    """Fixtures to play, or else a pool and entrants that the worker says whether it could play."""

    fixtures: Sequence[Fixture] = ()
    pool: Pool | None = None
    entrants: Sequence[Entrant] = ()
    snapshots: Mapping[str, bytes] = {}
    unpacked: Mapping[str, Runnable] = {}
    """By version, the dropped bots that a coordinator on this machine has ready."""
    needs_sandbox: bool = True
    """False if such a coordinator has accepted them without one."""

    @property
    def pools(self) -> list[Pool]:
        return [self.pool] if self.pool else [fixture.pool for fixture in self.fixtures]

    @property
    def sources(self) -> set[str]:
        """The hashes of the bots' and the games' files that it needs."""
        entrants = chain(self.entrants, *(fixture.entrants for fixture in self.fixtures))
        bots = (each.source for each in entrants if each.version not in self.unpacked)
        return {*bots, *(each.rules_hash for each in self.pools)} - {""}


def archive_of(source: str, snapshots: Mapping[str, bytes]) -> bytes:
    """Give a game's frozen files, or else a bot's."""
    return rules.archive if (rules := known_rules(source)) else snapshots[source]


class BatchResult(Struct, frozen=True):
    """What became of a batch. Fixtures that `matches` lacks are to be submitted again."""

    matches: Sequence[Match] = ()
    """Every attempt, in order. Empty if the worker was lost."""
    seconds: float = 0


class Answer(Struct, frozen=True):
    matches: Sequence[EncodedMatch] = ()
    seconds: float = 0
    refusal: str = ""

    @classmethod
    def decode(cls, encoded: bytes) -> "Answer":
        """Read a worker's answer. One that died has played nothing."""
        return msgspec.json.decode(encoded or b"{}", type=cls)

    @property
    def result(self) -> BatchResult:
        return BatchResult([match.whole() for match in self.matches], self.seconds)


class BatchPlayer:
    """Plays fixtures of any pool in one environment."""

    def __init__(self, environment: Environment) -> None:
        self._environment = environment
        self.needs_sandbox = False
        self._games: dict[bytes, Game] = {}

    def prepare(self, pool: Pool, entrants: Iterable[Entrant]) -> Game:
        """Make these ready to play. Raises CompeteError if this machine cannot."""
        if self.needs_sandbox and (problem := self._environment.sandbox_problem):
            raise CompeteError(f"It has no sandbox: {problem}.")
        if (key := encode(pool)) not in self._games:
            registry = self._environment.registry
            if (kind := registry.kind_of(pool)) and kind.version != pool.version:
                raise CompeteError(
                    f"It has version {kind.version} of {pool.game}'s rules, "
                    f"and the run has version {pool.version}."
                )
            self._games[key] = registry.game_of(pool)
        for entrant in entrants:
            self._environment.restore(entrant)
        return self._games[key]

    def check(self, pool: Pool, entrants: Sequence[Entrant]) -> None:
        """Prepare bots that another machine admitted, and load each dropped one once."""
        game = self.prepare(pool, entrants)
        self._environment.start_sandbox(game)
        for entrant in entrants:
            require_libraries(entrant, self._environment, game=game, pool=pool)

    def play(self, batch: Sequence[Fixture], *, seconds: float) -> BatchResult:
        """Play the fixtures in order, and leave the rest unplayed once `seconds` have passed."""
        started = monotonic()
        matches: list[Match] = []
        for fixture in batch:
            try:
                game = self.prepare(fixture.pool, fixture.entrants)
            except CompeteError as error:  # What this machine lacks must not be a bot's forfeit.
                matches.append(Scoresheet(fixture).void(Failure(Cause.MACHINE, str(error)), {}))
            else:
                launcher = self._environment.launcher
                matches += play_with_retries(fixture, game=game, launcher=launcher)
            if log.isEnabledFor(logging.INFO):
                places = ", ".join(f"{seat.bot} {seat.rank or '-'}" for seat in matches[-1].seats)
                log.info("Fixture %d is %s: %s", fixture.number + 1, matches[-1].status, places)
            if monotonic() - started > seconds:
                break
        return BatchResult(matches, monotonic() - started)


class Workers:
    """A process for each config. Each starts when it is first needed, and again if it dies."""

    def __init__(
        self, configs: Sequence[WorkerConfig], snapshots: Mapping[str, bytes], **helper_options: Any
    ) -> None:
        self._snapshots = snapshots
        self._all = [_Worker(config, helper_options) for config in configs]
        self._idle: LifoQueue[_Worker] = LifoQueue()
        self._lock = threading.Lock()
        self._started = self._asking = 0

    def start(self, count: int, pool: Pool) -> None:
        """Start workers until there are so many. None takes a batch before it is ready."""
        for worker in self._all[self._started : count]:
            threading.Thread(target=self._get_ready, args=[worker, pool], daemon=True).start()
            self._started += 1

    def _get_ready(self, worker: "_Worker", pool: Pool) -> None:
        try:
            with suppress(OSError):  # Its first batch will report that.
                worker.ask(Request(pool=pool), self._snapshots)
        finally:
            self._idle.put(worker)

    def ask(self, request: Request) -> bytes:
        """Get an idle worker's encoded `Answer`, or nothing if it died. Any thread may ask."""
        with self._lock:
            self._asking += 1
            self.start(self._asking, request.pools[0])
        worker = self._idle.get()
        try:
            return worker.ask(request, self._snapshots)
        finally:
            with self._lock:
                self._asking -= 1
            self._idle.put(worker)

    def close(self) -> None:
        for worker in self._all:
            worker.stop()
        for worker in self._all:
            worker.reap()


class _Worker:
    def __init__(self, config: WorkerConfig, helper_options: Mapping[str, Any]) -> None:
        self._work, self._options = partial(_serve, config), helper_options
        self._lock = threading.Lock()
        self._helper: Helper | None = None
        self._sent: set[str] = set()
        self._is_stopped = False

    def ask(self, request: Request, snapshots: Mapping[str, bytes]) -> bytes:
        from compete.platform.helper import Helper, HelperError  # One job needs neither.

        with self._lock:
            if self._is_stopped:
                return b""
            helper = self._helper or Helper(self._work, name="worker", **self._options)
            self._helper = helper
        new = request.sources - self._sent
        helper.send(replace(request, snapshots={each: archive_of(each, snapshots) for each in new}))
        self._sent |= new
        try:
            return bytes(helper.receive())
        except HelperError as error:
            if not self._is_stopped:
                log.warning(f"A worker died. Its matches will be played again. {error}".strip())
            self.reap()
            return b""

    def stop(self) -> None:
        with self._lock:
            self._is_stopped = True
            if self._helper:
                self._helper.stop()

    def reap(self) -> None:
        with self._lock:
            if self._helper:
                self._helper.reap()
            self._helper, self._sent = None, set()


def _serve(config: WorkerConfig, requests: Iterator[Request]) -> Generator[bytes, None, None]:
    """Answer each request. This is the work of a worker process."""
    logging.getLogger("compete").setLevel(config.log_level)
    if config.is_local:  # The coordinator has given the warnings about this machine.
        logging.disable()
    if config.low_priority:
        lower_priority()
    with Environment(bots=config.bots, db=config.db, unconfined=config.unconfined) as environment:
        requests = map(_accept_rules, requests)
        first, game = next(requests), None
        with suppress(CompeteError):  # The answer will name it.
            game = environment.registry.game_of(first.pools[0])
        # Before it keeps to one core, so that the sandbox sees every core that its bots may use.
        environment.start_sandbox(None if first.pools[0].rules_hash else game)
        logging.disable(logging.NOTSET)
        if config.core is not None:
            environment.launcher.sandbox.keep_to_core(config.core)
        player = BatchPlayer(environment)
        for request in chain([first], requests):
            player.needs_sandbox = request.needs_sandbox and not config.unconfined
            environment.launcher.bots.update(request.unpacked)
            environment.snapshots.update(request.snapshots)
            yield encode(_answer(request, player, seconds=2 * config.batch_seconds))


def _accept_rules(request: Request) -> Request:
    """Let a request's rules run here, as the coordinator has run them."""
    for source in request.snapshots.keys() & {pool.rules_hash for pool in request.pools}:
        FrozenRules.of(request.snapshots[source], accept=True)
    return request


def _answer(request: Request, player: BatchPlayer, *, seconds: float) -> Answer:
    if request.pool is not None:
        try:
            player.check(request.pool, request.entrants)
        except CompeteError as error:
            return Answer(refusal=str(error).encode(errors="replace").decode())
    result = player.play(request.fixtures, seconds=seconds)
    return Answer([EncodedMatch.of(match) for match in result.matches], result.seconds)
