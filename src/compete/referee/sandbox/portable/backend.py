"""The back end for any system: each bot is a spawned process, watched but not confined.

Windows cannot wait on several pipes at once, so a thread serves each pipe.
"""

import os
import shutil
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from queue import Queue, SimpleQueue
from subprocess import TimeoutExpired

import psutil

from compete.platform.text.words import show_seconds
from compete.platform.values import encode
from compete.referee.in_bot.wire import BuildLimits, Launch, Preload, SandboxConfig
from compete.referee.sandbox import runtimes, stack
from compete.referee.sandbox.interface import Pipes, Process, Sandbox
from compete.referee.sandbox.portable.groups import Group

_CHUNK = 64 << 10
_MOST_UNREAD_CHUNKS = 8
_SECONDS_BETWEEN_THREAD_COUNTS = 0.25  # On Windows a count lists every process of the system.
# Neither Windows nor macOS says whether a process is waiting for a core. One that gets so small
# a share of a core, for so long, is taken to be asleep.
_SLEEPERS_SHARE, _SECONDS_TO_TELL = 0.05, 0.5


class PortableSandbox(Sandbox):
    starts_quickly = False

    def __init__(self, *, packages: Collection[Path]) -> None:
        super().__init__(confined=False, packages=packages)

    def start(self, preload: Preload, launch: Launch) -> Process:
        scratch = tempfile.mkdtemp(prefix="scratch-", dir=self.workspace)
        if launch.is_folder:  # Copies, since links need a privilege on Windows.
            shutil.copytree(launch.folder, scratch, dirs_exist_ok=True)
        env = os.environ | runtimes.ENVIRONMENT
        if command := launch.command:
            env |= {"HOME": scratch, "TMPDIR": scratch, **launch.variables}
            group = _start_program(command, cwd=scratch, env=env)
        else:
            python = self._python("compete.referee.sandbox.portable.spawned")
            loading = encode((preload.modules, preload.prepare, preload.rules)).decode()
            group = Group([*python, loading], cwd=scratch, env=env)
        return SpawnedProcess(group, folder=launch.folder, scratch=scratch, is_python=not command)

    def config(self, tools: Sequence[Path] = ()) -> SandboxConfig:
        return SandboxConfig(readable=(), workspace=self.workspace, confined=False, tmpfs=False)


class PortableBuild:
    """A `build.BuildSandbox` that limits only time, and leaves the user's environment as it is."""

    def __init__(self, config: SandboxConfig, limits: BuildLimits) -> None:
        self._seconds = limits.seconds
        self.folder = tempfile.mkdtemp(prefix="build-", dir=config.workspace)

    def close(self) -> None:
        shutil.rmtree(self.folder, ignore_errors=True)

    def run(self, command: Sequence[str], *, cwd: str, env: Mapping[str, str]) -> tuple[str, str]:
        group = _start_program(command, cwd=cwd, env=os.environ)
        try:
            output = b"".join(group.process.communicate(timeout=self._seconds))
        except TimeoutExpired:
            return f"took longer than {show_seconds(self._seconds)}", ""
        finally:
            status = group.kill()
        return f"exited with status {status}" if status else "", output.decode(errors="replace")


def _start_program(command: Sequence[str], *, cwd: str, env: Mapping[str, str]) -> Group:
    try:
        return Group(command, cwd=cwd, env=env)
    except OSError as error:
        # That is the bot's fault, so start a process that says so and exits, as on Linux.
        problem = f"Cannot run {command[0]}: {error.strerror}"
        say = "import sys; print(sys.argv[1], file=sys.stderr); sys.exit(127)"
        return Group([sys.executable, "-Sc", say, problem], cwd=cwd, env=env)


class _Queues(Pipes):
    def __init__(self) -> None:
        self._arrival = threading.Event()
        self._listeners: dict[SpawnedProcess, Callable[[], bool]] = {}

    def add(self, process: "SpawnedProcess", listen: Callable[[], bool], *, can_wait: bool) -> None:
        process.arrival = self._arrival
        self._listeners[process] = listen

    def wait(self, milliseconds: int) -> None:
        self._arrival.clear()
        if not any(map(self.is_waiting_on_us, self._listeners)):
            self._arrival.wait(milliseconds / 1000)
        for process in [*filter(self.is_waiting_on_us, self._listeners)]:
            if not self._listeners[process]():
                del self._listeners[process]

    def is_waiting_on_us(self, process: "SpawnedProcess") -> bool:
        return not process.answers.empty()


class SpawnedProcess(Process):
    pipes_class = _Queues
    seconds_to_start = 600.0  # It may have to import torch, or wait for numba to compile.
    clock_step = 0.02  # Windows counts in steps of 15.6 ms, and Linux in two of 10 ms.

    def __init__(self, group: Group, *, folder: str, scratch: str, is_python: bool) -> None:
        super().__init__(folder)
        self._group = group
        self._scratch = scratch
        self._cpu_time = 0.0
        self._preloaded_memory = 0
        self._threads, self._count_threads_at = 1, 0.0
        self._last_busy = (time.monotonic(), 0.0)
        """When it was last asked something or seen to work, and its CPU time then."""
        self._requests: SimpleQueue[bytes | None] = SimpleQueue()
        self._has_started = threading.Event()
        self._has_closed_answers = False
        self.answers: Queue[bytes] = Queue(_MOST_UNREAD_CHUNKS)
        self.arrival = threading.Event()
        """Set whenever `answers` grows."""
        self.cpu_time = self._read_cpu_time
        if not is_python:
            self._has_started.set()
            self.answers.put(b"\n")
        self._output_thread = threading.Thread(target=self._carry_output, daemon=True)
        self._output_thread.start()
        for job in (self._carry_requests, self._carry_answers):
            threading.Thread(target=job, daemon=True).start()

    def _carry_requests(self) -> None:
        self._has_started.wait()
        assert self._group.process.stdin
        with suppress(OSError), self._group.process.stdin as pipe:
            while (data := self._requests.get()) is not None:
                while data:
                    data = data[pipe.write(data) :]

    def _carry_answers(self) -> None:
        assert self._group.process.stdout
        with suppress(OSError), self._group.process.stdout as pipe:
            while data := pipe.read(_CHUNK):
                if not self._has_started.is_set():  # It has yet to be sent its bot.
                    self._preloaded_memory = self.memory()
                    self._has_started.set()
                self._deliver(data)
        self._has_closed_answers = True
        self._deliver(b"")

    def _deliver(self, data: bytes) -> None:
        if self.is_running:
            self.answers.put(data)
            self.arrival.set()

    def _carry_output(self) -> None:
        assert self._group.process.stderr
        with suppress(OSError), self._group.process.stderr as pipe:
            while data := pipe.read(_CHUNK):
                self._transcript.add(data.replace(b"\r\n", b"\n"))

    def send(self, data: bytes) -> None:
        self._last_busy = (time.monotonic(), self._cpu_time)
        self._requests.put(data)

    def read_answers(self) -> bytes:
        return self.answers.get_nowait()

    def _read_cpu_time(self) -> float:
        with suppress(psutil.Error):
            times = self._group.watched.cpu_times()
            self._cpu_time = times.user + times.system
        return self._cpu_time

    def is_asleep(self) -> bool:
        now, (then, cpu_then) = time.monotonic(), self._last_busy
        if self._cpu_time - cpu_then > _SLEEPERS_SHARE * _SECONDS_TO_TELL:
            self._last_busy = (now, self._cpu_time)
            return False
        return now - then > _SECONDS_TO_TELL

    def wait_until_idle(self) -> None:
        time.sleep(0.001)

    def memory(self) -> int:
        with suppress(psutil.Error):
            return max(0, self._group.watched.memory_info().rss - self._preloaded_memory)
        return 0

    def thread_count(self) -> int:
        if time.monotonic() > self._count_threads_at:
            self._count_threads_at = time.monotonic() + _SECONDS_BETWEEN_THREAD_COUNTS
            with suppress(psutil.Error):
                self._threads = self._group.watched.num_threads()
        return self._threads

    def has_overfilled_scratch(self) -> bool:
        return False

    def set_paused(self, paused: bool) -> None:
        with suppress(psutil.Error):
            (self._group.watched.suspend if paused else self._group.watched.resume)()

    def _ask_for_stack(self) -> None:
        with suppress(OSError):
            if sys.platform == "win32":
                Path(self._scratch, stack.STOP_FILE).touch()
            else:
                self._group.process.send_signal(stack.STOP_SIGNAL)

    def _kill(self) -> int:
        if self._has_closed_answers:  # It is probably exiting, and its own status says more.
            with suppress(TimeoutExpired):
                self._group.process.wait(0.2)
        return self._group.kill()

    def _collect_output(self) -> None:
        if not self.is_kept:
            self._group.kill()  # Only the end of the pipe shows that all of it has been read.
            self._output_thread.join(5)

    def close(self) -> None:
        self.is_running = False
        self._group.kill()
        # Let each thread run to its end.
        self._has_started.set()
        self._requests.put(None)
        while not self.answers.empty():
            self.answers.get()
        shutil.rmtree(self._scratch, ignore_errors=True)
