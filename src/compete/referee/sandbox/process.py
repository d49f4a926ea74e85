"""One confined process and its pipes. Nothing here ever waits for the bot."""

import os
import signal
import time
from collections.abc import Callable
from contextlib import suppress

from compete.platform.values import encode
from compete.referee.host import wire
from compete.referee.sandbox import procfs
from compete.referee.sandbox.kernel import SandboxError
from compete.referee.sandbox.runtimes import JAVA_BANNER
from compete.referee.sandbox.scratch import MountedScratch
from compete.referee.sandbox.template import Template

_CHUNK = 64 << 10
KEPT_AT_EACH_END = 8 << 10


class Process:
    def __init__(self, template: Template, launch: wire.Launch, scratch: MountedScratch) -> None:
        self._template = template
        self._launch = launch
        self._scratch = scratch
        self._transcript = Transcript()
        self._backlog = b""
        self._report_backlog: Callable[[], None] = lambda: None
        self.is_running = True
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
            self._report_backlog()

    def on_backlog(self, report: Callable[[], None]) -> None:
        """Have `report` called whenever the backlog grows, and now if there is one."""
        self._report_backlog = report
        if self._backlog:
            report()

    def send_backlog(self) -> bool:
        """Whether some of it is still left."""
        data, self._backlog = self._backlog, b""
        self.send(data)
        return bool(self._backlog)

    def notify(self, notice: bytes) -> None:
        with suppress(BlockingIOError, BrokenPipeError):  # It has left thousands unread.
            os.write(self._notices, notice)

    def read_answers(self) -> bytes:
        """What has arrived, or nothing at the end."""
        return os.read(self.answers, _CHUNK)

    def read_output(self) -> bool:
        """Take in what it has printed. False at the end."""
        try:
            data = os.read(self.output, _CHUNK)
        except BlockingIOError:
            return self.is_running
        self._transcript.add(data)
        return bool(data) and self.is_running

    def note(self, line: bytes) -> None:
        self._transcript.add(line + b"\n")

    def transcript(self) -> str:
        self.read_output()
        text = self._transcript.text()
        return self.tidy(text.partition("\n")[2] if text.startswith(JAVA_BANNER) else text)

    def tidy(self, text: str) -> str:
        """Name the bot's files as its author does, not by where they were unpacked."""
        return text.replace(f"{self._launch.folder}/", "") if self._launch.folder else text

    def wait_until_idle(self) -> None:
        """Give a program's threads a millisecond of CPU time to finish after an answer.

        Engines such as Rapfi drop a request that arrives while their search thread is ending.
        """
        if procfs.thread_count(self.pid) < 2:
            return
        clock, give_up = procfs.cpu_clock(self.pid), time.monotonic() + 1
        enough = time.clock_gettime(clock) + 0.001
        while time.clock_gettime(clock) < enough and time.monotonic() < give_up:
            if procfs.is_asleep(self.pid):
                return
            time.sleep(0.0002)

    def memory(self) -> int:
        """Bytes in use beyond those that it shares with its template."""
        return max(0, procfs.resident_size(self.pid) - self._template.resident_size)

    def has_overfilled_scratch(self) -> bool:
        return self._scratch.exceeds(self._launch.scratch_size, pids=[self.pid])

    def end(self) -> str:
        """End it now, and say how it went."""
        self.is_running = False
        code = self._template.exit_code(self.pid)
        if code == -signal.SIGKILL:
            return "closed its connection to the referee, or was killed"
        if code < 0:
            return f"died of signal {-code} ({signal.strsignal(-code)})"
        return f"exited with status {code}"

    def close(self) -> None:
        if self.is_running and self._scratch.outlives_process:
            with suppress(SandboxError):
                self.end()  # And wait, or it could write to its scratch folder as that is removed.
        elif self.is_running:
            self._template.reap(self.pid)
        self.is_running = False
        self._release()

    def _release(self) -> None:
        for pipe in self.pipes:
            os.close(pipe)
        self._scratch.remove()


class Transcript:
    """What a bot prints, capped: the start, and the end, where the traceback is."""

    def __init__(self) -> None:
        self._head = b""
        self._tail = b""
        self._size = 0

    def add(self, data: bytes) -> None:
        self._size += len(data)
        room = KEPT_AT_EACH_END - len(self._head)
        self._head += data[:room]
        self._tail = (self._tail + data[room:])[-KEPT_AT_EACH_END:]

    def text(self) -> str:
        cut = self._size - len(self._head) - len(self._tail)
        gap = f"\n[... {cut:,} bytes left out ...]\n".encode() if cut else b""
        return (self._head + gap + self._tail).decode(errors="replace").replace("\0", "\\x00")
