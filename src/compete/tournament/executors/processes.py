"""The worker processes of one machine, as their parent sees them.

Matches are refereed in processes so that they share no interpreter lock, can be stopped midway,
and run the code that is installed now, however long their parent has been up.
"""

import logging
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress
from queue import LifoQueue

import msgspec
from msgspec.structs import replace

from compete.platform.values import encode
from compete.referee.sandbox import system
from compete.tournament.executors.worker import Answer, Request, WorkerConfig

_SECONDS_TO_TIDY = 10

# A local worker takes its parent's script and import path, so it finds the same plugins, and
# keeps the same folders from bots.
_BOOT = f"""import sys
if sys.argv[1:]: sys.argv, sys.path[:] = sys.argv[1:2], sys.argv[2:]
from {__package__}.worker import main; main()"""


class WorkerProcesses:
    """One process for each config. Each starts when it is first needed, and again if it dies."""

    def __init__(self, configs: Sequence[WorkerConfig], snapshots: Mapping[str, bytes]) -> None:
        self._snapshots = snapshots
        self._workers = [_WorkerProcess(config) for config in configs]
        self._idle: LifoQueue[_WorkerProcess] = LifoQueue()
        for worker in self._workers:
            self._idle.put(worker)

    def ask(self, request: Request) -> bytes:
        """An idle worker's encoded `Answer`, or nothing if it died. Any thread may call this."""
        worker = self._idle.get()
        try:
            return worker.ask(request, self._snapshots)
        finally:
            self._idle.put(worker)

    def close(self) -> None:
        for worker in self._workers:
            worker.stop()
        for worker in self._workers:
            worker.reap()


def read_answer(line: bytes, *, label: str = "") -> Answer:
    """Decode an answer, and log the worker's records here, each after `label`."""
    answer = msgspec.json.decode(line, type=Answer)
    for name, level, text in answer.logged:
        logging.getLogger(name).log(level, "%s%s", label, text)
    return answer


class _WorkerProcess:
    def __init__(self, config: WorkerConfig) -> None:
        self._config = config
        self._lock = threading.Lock()
        self._process: subprocess.Popen[bytes] | None = None
        self._sent: set[str] = set()
        self._is_stopped = False

    def ask(self, request: Request, snapshots: Mapping[str, bytes]) -> bytes:
        with self._lock:
            if self._is_stopped:
                return b""
            greeting = b"" if self._process else encode(self._config) + b"\n"
            process = self._process = self._process or self._start()
        seated = [entrant for fixture in request.fixtures for entrant in fixture.entrants]
        new = {each.source for each in (*request.entrants, *seated) if each.source} - self._sent
        request = replace(request, snapshots={source: snapshots[source] for source in new})
        self._sent |= new
        assert process.stdin and process.stdout
        with suppress(OSError, ValueError):  # The pipes were closed, at one end or the other.
            process.stdin.write(greeting + encode(request) + b"\n")
            process.stdin.flush()
            if (answer := process.stdout.readline()).endswith(b"\n"):
                return answer
        self.reap()
        return b""

    def _start(self) -> subprocess.Popen[bytes]:
        self._sent = set()
        inherited = [sys.argv[0], *map(str, sys.path)] if self._config.is_local else []
        return subprocess.Popen(
            [sys.executable, "-P", "-u", "-c", _BOOT, *inherited],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            **system.out_of_reach_of_ctrl_c(),  # It stops when its stdin closes, and tidies up.
        )

    def stop(self) -> None:
        with self._lock, suppress(OSError):
            self._is_stopped = True
            if self._process and self._process.stdin:
                self._process.stdin.close()

    def reap(self) -> None:
        with self._lock:
            if process := self._process:
                with suppress(subprocess.TimeoutExpired):
                    process.wait(_SECONDS_TO_TIDY)
                process.kill()
                with suppress(OSError), process:  # This closes its pipes, and waits for it.
                    self._process = None
