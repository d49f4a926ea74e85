"""A worker process: it answers each line on its stdin with one on its stdout, until stdin closes.

The first line is a `WorkerConfig`, and has no answer. Each later one is a `Request`.
"""

import logging
import os
import signal
import threading
import traceback
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from time import monotonic
from typing import IO

import msgspec
from msgspec import Struct
from msgspec.structs import replace

from compete.entrants.admit import require_libraries
from compete.entrants.environment import Environment
from compete.platform.cores import lower_priority
from compete.platform.errors import CompeteError
from compete.platform.game import Game
from compete.platform.records import Cause, Entrant, Match, Pool
from compete.platform.store.rows import EncodedMatch
from compete.platform.values import encode
from compete.referee.fixture import Failure, Fixture
from compete.referee.match import play_with_retries
from compete.referee.sandbox import system
from compete.referee.scoresheet import Scoresheet

log = logging.getLogger(__name__)


class RefusedError(CompeteError):
    """Every worker of a cluster lacks something that the pool or its bots need."""


class WorkerConfig(Struct, frozen=True, kw_only=True):
    unconfined: bool
    needs_sandbox: bool
    batch_seconds: float
    log_level: int
    bots: str | None = None
    db: str | None = None
    core: int | None = None
    is_local: bool = False
    low_priority: bool = False


class Request(Struct, frozen=True, kw_only=True):
    """Fixtures to play, or else a pool and entrants that the worker says whether it could play."""

    fixtures: Sequence[Fixture] = ()
    pool: Pool | None = None
    entrants: Sequence[Entrant] = ()
    snapshots: Mapping[str, bytes] = {}


class BatchResult(Struct, frozen=True):
    """What became of a batch. Fixtures that `matches` lacks are to be submitted again."""

    matches: Sequence[Match] = ()
    """Every attempt, in order. Empty if the worker was lost."""
    seconds: float = 0


class Answer(Struct, frozen=True):
    matches: Sequence[EncodedMatch] = ()
    seconds: float = 0
    refusal: str = ""
    logged: Sequence[tuple[str, int, str]] = ()
    """Each record's logger, level and text."""

    @property
    def result(self) -> BatchResult:
        return BatchResult([match.whole() for match in self.matches], self.seconds)


class BatchPlayer:
    """Plays fixtures of any pool in one environment."""

    def __init__(self, environment: Environment, *, needs_sandbox: bool = False) -> None:
        self._environment = environment
        self._needs_sandbox = needs_sandbox
        self._games: dict[bytes, Game] = {}

    def prepare(self, pool: Pool, entrants: Iterable[Entrant]) -> Game:
        """Make these ready to play. Raises CompeteError if this machine cannot."""
        if self._needs_sandbox and (problem := self._environment.sandbox_problem):
            raise CompeteError(f"It has no sandbox: {problem}.")
        if (key := encode(pool)) not in self._games:
            registry = self._environment.registry
            if (kind := registry.games.get(pool.game)) and kind.version != pool.version:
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


class _LogBuffer(logging.Handler):
    def __init__(self) -> None:
        super().__init__()
        self.entries: list[tuple[str, int, str]] = []

    def emit(self, record: logging.LogRecord) -> None:
        text = self.format(record).encode(errors="replace").decode()
        self.entries.append((record.name, record.levelno, text))


def main() -> None:
    # Copies, so that rules which print or read cannot touch the conversation.
    requests, answers = open(os.dup(0), "rb"), open(os.dup(1), "wb")  # noqa: SIM115
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    inbox: SimpleQueue[bytes] = SimpleQueue()
    try:
        signal.signal(signal.SIGTERM, _stop)
        threading.Thread(target=_listen, args=(requests, inbox), daemon=True).start()
        with suppress(BrokenPipeError):
            _serve(inbox, answers)
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(0)  # The listener holds a lock that an ordinary exit could wait for.


def _stop(*_: object) -> None:
    signal.signal(signal.SIGTERM, signal.SIG_IGN)  # Or a second one would cut the tidying short.
    raise KeyboardInterrupt


def _listen(requests: IO[bytes], inbox: SimpleQueue[bytes]) -> None:
    """Pass requests on. However the parent ends, the pipe closes, and that stops even a match."""
    while (line := requests.readline()).endswith(b"\n"):
        inbox.put(line)
    system.signal_main_thread(signal.SIGTERM)
    inbox.put(b"")  # The handler may have to wait until that thread wakes.


def _serve(inbox: SimpleQueue[bytes], answers: IO[bytes]) -> None:
    config = msgspec.json.decode(inbox.get(), type=WorkerConfig)
    logging.basicConfig(handlers=[logs := _LogBuffer()], format="%(message)s")
    logging.getLogger("compete").setLevel(config.log_level)
    if config.low_priority:
        lower_priority()
    bots, db = (Path(path) if path else None for path in (config.bots, config.db))
    with Environment(bots=bots, db=db, unconfined=config.unconfined) as environment:
        request = msgspec.json.decode(inbox.get(), type=Request)
        # Before it keeps to one core, so that the sandbox sees every core that its bots may use.
        environment.start_sandbox(_game_of(request, environment))
        if config.is_local:
            logs.entries.clear()  # The coordinator has given these warnings about this machine.
        if config.core is not None:
            environment.launcher.sandbox.keep_to_core(config.core)
        player = BatchPlayer(environment, needs_sandbox=config.needs_sandbox)
        while True:
            environment.snapshots.update(request.snapshots)
            answer = _answer(request, player, seconds=2 * config.batch_seconds)
            answers.write(encode(replace(answer, logged=logs.entries)) + b"\n")
            answers.flush()
            logs.entries.clear()
            request = msgspec.json.decode(inbox.get(), type=Request)


def _game_of(request: Request, environment: Environment) -> Game | None:
    with suppress(CompeteError):  # The answer will name it.
        return environment.registry.game_of(request.pool or request.fixtures[0].pool)
    return None


def _answer(request: Request, player: BatchPlayer, *, seconds: float) -> Answer:
    if request.pool is not None:
        try:
            player.check(request.pool, request.entrants)
        except CompeteError as error:
            return Answer(refusal=str(error).encode(errors="replace").decode())
    result = player.play(request.fixtures, seconds=seconds)
    return Answer([EncodedMatch.of(match) for match in result.matches], result.seconds)
