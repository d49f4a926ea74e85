"""One forked process and its pipes, and waiting on those of several."""

import os
import select
import signal
import time
from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial

from compete.platform.cores import keep_to_cores
from compete.platform.errors import SandboxError
from compete.platform.values import encode
from compete.referee.in_bot import wire
from compete.referee.sandbox.interface import Pipes, Process
from compete.referee.sandbox.linux import procfs
from compete.referee.sandbox.linux.scratch import WatchedScratch
from compete.referee.sandbox.linux.shared_core import SharedCore
from compete.referee.sandbox.linux.template import Template
from compete.referee.sandbox.stack import STOP_SIGNAL

_CHUNK = 64 << 10


class _PolledPipes(Pipes):
    def __init__(self) -> None:
        self._poll = select.poll()
        self._quiet = select.poll()
        """Output pipes with nothing in them yet. Each pipe in `_poll` adds to a move's cost."""
        self._handlers: dict[int, Callable[[], bool]] = {}
        """For each pipe. It is watched until its handler gives False."""
        self._core = SharedCore()

    def add(self, process: "ForkedProcess", listen: Callable[[], bool], *, can_wait: bool) -> None:
        self._handlers |= {
            process.answers: listen,
            process.output: process.read_output,
            process.requests: process.send_backlog,
        }
        self._poll.register(process.answers, select.POLLIN)
        (self._quiet if can_wait else self._poll).register(process.output, select.POLLIN)
        process.on_backlog = partial(self._poll.register, process.requests, select.POLLOUT)
        process.send_backlog()

    def wait(self, milliseconds: int) -> None:
        for pipe, _ in self._poll.poll(milliseconds):
            try:
                if not self._handlers[pipe]():
                    self._poll.unregister(pipe)
            except BlockingIOError:  # The bot took its own answer back out of the pipe.
                pass

    def sweep(self) -> None:
        for pipe, _ in self._quiet.poll(0):
            self._quiet.unregister(pipe)
            self._poll.register(pipe, select.POLLIN)

    def share_core(self, processes: set["ForkedProcess"]) -> None:
        self._core.share_with(processes)

    def is_waiting_on_us(self, process: "ForkedProcess") -> bool:
        return any(pipe in process.pipes for pipe, _ in self._poll.poll(0))


class ForkedProcess(Process):
    pipes_class = _PolledPipes
    seconds_to_start = 10.0
    clock_step = 0.0

    def __init__(
        self, template: Template, launch: wire.Launch, scratch: WatchedScratch | None
    ) -> None:
        super().__init__(launch.folder)
        self._template = template
        self.cores = template.cores
        self._launch = launch
        self._scratch = scratch
        """None for a tmpfs, which the kernel limits, and removes with the process."""
        self._backlog = b""
        self._threads: int | None = None
        self.on_backlog: Callable[[], None] = lambda: None
        """Called whenever the backlog grows."""
        their_requests, self.requests = os.pipe()
        self.answers, their_answers = os.pipe()
        their_notices, self._notices = os.pipe()
        self.output, their_output = os.pipe()
        self.pipes = (self.requests, self.answers, self._notices, self.output)
        theirs = (their_requests, their_answers, their_notices, their_output)
        try:
            for pipe in (*self.pipes, their_notices):
                os.set_blocking(pipe, False)
            self.send(encode(launch) + b"\n")
            self.pid = template.fork(theirs)
        except BaseException:
            self._release()
            raise
        finally:
            for pipe in theirs:
                os.close(pipe)
        self.cpu_time = partial(time.clock_gettime, procfs.cpu_clock(self.pid))

    def send(self, data: bytes) -> None:
        """Write what the pipe will take. The rest waits for `send_backlog`."""
        try:
            written = 0 if self._backlog else os.write(self.requests, data)
        except BlockingIOError:
            written = 0
        except BrokenPipeError:  # Its silence or its exit will name the fault.
            return
        if written < len(data):
            self._backlog += data[written:]
            self.on_backlog()

    def send_backlog(self) -> bool:
        """Whether some of it is still left."""
        data, self._backlog = self._backlog, b""
        self.send(data)
        return bool(self._backlog)

    def notify(self, notice: bytes) -> None:
        with suppress(BlockingIOError, BrokenPipeError):  # It has left thousands unread.
            os.write(self._notices, notice)

    def read_answers(self) -> bytes:
        return os.read(self.answers, _CHUNK)

    def read_output(self) -> bool:
        """Take in what it has printed. False at the end."""
        try:
            data = os.read(self.output, _CHUNK)
        except BlockingIOError:
            return self.is_running
        self._transcript.add(data)
        return bool(data) and self.is_running

    def _collect_output(self) -> None:
        self.read_output()

    def is_asleep(self) -> bool:
        return procfs.is_asleep(self.pid)

    def queued_seconds(self) -> float:
        return procfs.queued_seconds(self.pid)

    def thread_count(self) -> int:
        self._threads = self._threads or procfs.open_threads(self.pid)
        return procfs.thread_count(self.pid, opened=self._threads)

    def keep_to_cores(self, cores: Collection[int]) -> None:
        if self.is_running:
            keep_to_cores(cores, pid=self.pid)  # First, so that new threads start on these.
            for thread in procfs.threads(self.pid) if self.thread_count() > 1 else ():
                keep_to_cores(cores, pid=int(thread))

    def wait_until_idle(self) -> None:
        if self.thread_count() < 2:
            return
        enough, give_up = self.cpu_time() + 0.001, time.monotonic() + 1
        while self.cpu_time() < enough and time.monotonic() < give_up:
            if procfs.is_asleep(self.pid):
                return
            time.sleep(0.0002)

    def memory(self) -> int:
        free = self._template.preloaded_size
        return max(0, procfs.resident_size(self.pid, limit=free + self._launch.memory) - free)

    def has_overfilled_scratch(self) -> bool:
        size = self._launch.scratch_size
        return self._scratch is not None and self._scratch.exceeds(size, pids=[self.pid])

    def set_paused(self, paused: bool) -> None:
        with suppress(ProcessLookupError):  # Its template has died.
            os.kill(self.pid, signal.SIGSTOP if paused else signal.SIGCONT)

    def _ask_for_stack(self) -> None:
        with suppress(ProcessLookupError):  # Its template has died.
            os.kill(self.pid, STOP_SIGNAL)

    def _kill(self) -> int:
        return self._template.exit_code(self.pid)

    def close(self) -> None:
        if self.is_running and self._scratch:
            with suppress(SandboxError):
                self.end()  # And wait, or it could write to its scratch folder as that is removed.
        elif self.is_running:
            self._template.reap(self.pid)
        self.is_running = False
        self._release()

    def _release(self) -> None:
        for pipe in self.pipes:
            os.close(pipe)
        if self._threads is not None:
            os.close(self._threads)
        if self._scratch:
            self._scratch.remove()
