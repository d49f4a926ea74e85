"""One confined process and its pipes. Nothing here ever waits for the bot."""

import fcntl
import os
import signal
import time
from contextlib import suppress

from compete.platform.values import encode
from compete.referee import procfs
from compete.referee.host import wire
from compete.referee.sandbox.kernel import SandboxError
from compete.referee.scratch import MountedScratch
from compete.referee.template import Template
from compete.referee.transcript import Transcript

_CHUNK = 64 << 10


class Process:
    def __init__(self, template: Template, launch: wire.Launch, scratch: MountedScratch) -> None:
        self._template = template
        self._launch = launch
        self._scratch = scratch
        self._transcript = Transcript()
        self._unread = b""
        self.unsent = b""
        self.is_running = True
        their_requests, self.requests = os.pipe()
        self.answers, their_answers = os.pipe()
        self.output, their_output = os.pipe()
        try:
            for pipe in (self.requests, self.answers, self.output):
                fcntl.fcntl(pipe, fcntl.F_SETFL, os.O_NONBLOCK)
            self.send(encode(launch) + b"\n")
            self.pid = template.fork(
                requests=their_requests, answers=their_answers, output=their_output
            )
        except BaseException:
            self._release()
            raise
        finally:
            for pipe in (their_requests, their_answers, their_output):
                os.close(pipe)

    def send(self, data: bytes = b"") -> None:
        """Write what the pipe will take, and keep the rest in `unsent`."""
        data = self.unsent + data
        try:
            self.unsent = data[os.write(self.requests, data) :]
        except BlockingIOError:
            self.unsent = data
        except BrokenPipeError:  # Its silence or its exit will name the fault.
            self.unsent = b""

    def read_lines(self) -> list[bytes] | None:
        """The lines that have arrived, or None at the end. An overlong one comes unfinished."""
        data = os.read(self.answers, _CHUNK)
        if not data:
            return None
        lines = (self._unread + data).replace(b"\r", b"\n").split(b"\n")
        self._unread = lines.pop() if len(lines[-1]) <= wire.LONGEST_LINE else b""
        return lines

    def read_output(self) -> bool:
        """Take in what it has printed. False at the end."""
        data = os.read(self.output, _CHUNK)
        self._transcript.add(data)
        return bool(data)

    def note(self, line: bytes) -> None:
        self._transcript.add(line + b"\n")

    def transcript(self) -> str:
        with suppress(BlockingIOError):
            self.read_output()
        return self.tidy(self._transcript.text())

    def tidy(self, text: str) -> str:
        """Name the bot's files as its author does, not by where they were unpacked."""
        return text.replace(f"{self._launch.folder}/", "") if self._launch.folder else text

    def let_settle(self) -> None:
        """Wait for a thread that has just answered to finish, unless it goes on working.

        Engines such as Rapfi drop a request that comes before it has.
        """
        if len(procfs.threads(self.pid)) < 2:
            return
        clock, give_up = procfs.cpu_clock(self.pid), time.monotonic() + 1
        enough = time.clock_gettime(clock) + 0.001
        while time.clock_gettime(clock) < enough and time.monotonic() < give_up:
            if procfs.is_asleep(self.pid):
                return
            time.sleep(0.0002)

    def memory(self) -> int:
        """Bytes in use beyond those that it was born with."""
        return max(0, procfs.resident_size(self.pid) - self._template.resident_size)

    def has_overfilled_scratch(self) -> bool:
        return self._scratch.exceeds(self._launch.scratch_size, pid=self.pid)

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
        for pipe in (self.requests, self.answers, self.output):
            os.close(pipe)
        self._scratch.remove()
