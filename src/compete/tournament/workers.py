"""Many jobs on this machine: a forked worker for each, replaced if it dies."""

import logging
import multiprocessing
import os
import signal
from collections.abc import Callable, Sequence
from contextlib import suppress
from multiprocessing.connection import Connection, wait
from multiprocessing.process import BaseProcess

import msgspec

from compete.platform.game import Game
from compete.platform.records import Entrant, Match
from compete.platform.values import encode
from compete.referee import cores
from compete.referee.fixture import Fixture
from compete.referee.launcher import Launcher
from compete.referee.sandbox.kernel import die_with_parent
from compete.tournament.crew import Report, play_batch
from compete.tournament.worker_logs import WorkerLogs

log = logging.getLogger(__name__)

_FORK = multiprocessing.get_context("fork")
_read_batch = msgspec.json.Decoder(list[Fixture]).decode
_read_played = msgspec.json.Decoder(tuple[list[Match], float]).decode


class Workers:
    batch_seconds = 0.2

    def __init__(
        self, size: int, *, game: Game, launcher: Callable[[], Launcher], first: Entrant
    ) -> None:
        """They start at once, and warm up for the `first` bot while the run is being opened."""
        self.size = size
        self._game = game
        self._launcher = launcher
        self._first = first
        self._logs = WorkerLogs()
        self._processes: dict[Connection, BaseProcess] = {}
        self._batches: dict[Connection, Sequence[Fixture]] = {}
        # With a job for each core, each keeps to one. Otherwise the kernel starts a job's bots on
        # another's core, and the two queue there while the first stands idle.
        self._cores = cores.allowed() if len(cores.allowed()) == size else []
        self._homes: dict[Connection, list[int]] = {}
        try:
            for _ in range(size):
                self._hire()
        except BaseException:
            self.close()
            raise

    def submit(self, batch: Sequence[Fixture]) -> None:
        idle = (line for line in self._processes if line not in self._batches)
        line = next(idle, None) or self._hire()
        self._batches[line] = batch
        with suppress(OSError):  # It has died, which `collect` will find.
            line.send_bytes(encode(batch))

    def collect(self) -> Sequence[Report]:
        reports = []
        for line in wait(list(self._batches)):
            assert isinstance(line, Connection)
            batch = self._batches.pop(line)
            try:
                reports.append(Report(batch, *_read_played(line.recv_bytes())))
            except (EOFError, OSError):
                log.warning("A worker died. Its matches will be played again.")
                self._dismiss(line)
                reports.append(Report(batch, [], 0))
        return reports

    def close(self) -> None:
        for process in self._processes.values():
            process.terminate()
        for line in list(self._processes):
            self._dismiss(line)
        self._logs.close()

    def _hire(self) -> Connection:
        ours, theirs = _FORK.Pipe()
        self._homes[ours] = [core for core in self._cores if [core] not in self._homes.values()][:1]
        process = _FORK.Process(target=self._work, args=(theirs, ours, os.getpid()), daemon=True)
        process.start()
        theirs.close()
        self._processes[ours] = process
        return ours

    def _dismiss(self, line: Connection) -> None:
        process = self._processes.pop(line)
        del self._homes[line]
        process.join(timeout=5)
        process.kill()
        process.join()
        line.close()

    def _work(self, line: Connection, other_end: Connection, coordinator: int) -> None:
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        signal.signal(signal.SIGTERM, signal.default_int_handler)
        die_with_parent(coordinator)
        for inherited in (other_end, *self._processes):
            inherited.close()
        self._logs.redirect()
        with suppress(KeyboardInterrupt, EOFError, BrokenPipeError), self._launcher() as launcher:
            if home := self._homes[other_end]:
                cores.keep_to(home)  # After the launcher has seen which cores its bots may use.
            with suppress(Exception):  # A match will meet it again, and report it.
                launcher.warm(self._first, self._game)
            while True:
                batch = _read_batch(line.recv_bytes())
                patience = 2 * self.batch_seconds
                played = play_batch(batch, game=self._game, launcher=launcher, patience=patience)
                line.send_bytes(encode(played))
