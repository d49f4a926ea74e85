"""Running a stranger's build: confined as a bot is, but free to start processes and to write.

`BuildSandbox` belongs in a process of its own, whose namespaces it changes. That process is the
supervisor. It is not confined, it watches the build, and it ends every process of the build
before it reads what they made.
"""

import os
import random
import resource
import select
import signal
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import NoReturn

import msgspec
import psutil

from compete.platform.cores import allowed_cores, keep_to_cores
from compete.platform.text.words import show_bytes, show_seconds
from compete.referee.in_bot.wire import BuildLimits, SandboxConfig
from compete.referee.sandbox.linux import kernel, procfs
from compete.referee.sandbox.linux.landlock import Landlock
from compete.referee.sandbox.linux.scratch import WatchedScratch
from compete.referee.sandbox.linux.seccomp import build_filter

MOST_TASKS = 256
"""Processes and threads together."""

_SAMPLE_SECONDS = 0.02
_MOST_OUTPUT = 1 << 20
# No figure of a process counts the kernel's buffer behind a pipe or a socket.
_DESCRIPTOR_COST = 256 << 10
_CORES = 2
_RESERVED = 2 << 30  # Compilers reserve much more memory than they use.
_SANDBOX_FAILED = b"\0sandbox: "


class BuildSandbox:
    """A private folder, in which `run` runs one command."""

    def __init__(self, config: SandboxConfig, limits: BuildLimits) -> None:
        self._config, self._limits = config, limits
        self._too_much = f"wrote more than {show_bytes(limits.disk)} or {kernel.MOST_FILES:,} files"
        self._caller = os.getppid()
        self._scratch = WatchedScratch(config.workspace)
        self.folder = self._scratch.path
        if config.tmpfs:
            kernel.gain_right_to_mount()
            kernel.mount_scratch(self.folder, size=self._limits.disk)

    def close(self) -> None:
        if not self._config.tmpfs:  # A tmpfs goes with this process.
            self._scratch.remove()

    def run(self, command: Sequence[str], *, cwd: str, env: Mapping[str, str]) -> tuple[str, str]:
        """Run a command to its end or to a limit. None of its processes is alive afterwards.

        Gives what went wrong, if anything, such as "exited with status 2", and what it printed.
        """
        reading, writing = os.pipe()
        kernel.adopt_orphans()
        if self._config.tmpfs:
            kernel.give_children_own_pids()
        group = os.fork()
        if group == 0:
            self._become_build(command, cwd=cwd, env=env, output=writing)
        output = bytearray()
        try:
            os.close(writing)
            with suppress(PermissionError):  # It has done so itself, and gone on.
                os.setpgid(group, group)
            # RLIMIT_NPROC does not bind root, so there the supervisor must outrun a fork bomb.
            with suppress(PermissionError):
                os.nice(-20)
            problem = self._watch(group, reading, output)
        finally:
            # Seccomp lets no process leave the group, and no fork can slip past this signal.
            os.killpg(group, signal.SIGKILL)
            status = os.waitstatus_to_exitcode(os.waitpid(group, 0)[1])
            with suppress(ChildProcessError):
                while os.waitpid(-group, 0):
                    pass
            os.setpriority(os.PRIO_PROCESS, 0, max(0, os.getpriority(os.PRIO_PROCESS, 0)))
        while _read_into(output, reading, seconds=0):
            pass
        if output.startswith(_SANDBOX_FAILED) and status == 126:
            problem = f"could not be confined: {output[len(_SANDBOX_FAILED) :].decode()}"
        elif status and (b"No space left on" in output or b"File size limit" in output):
            problem = self._too_much
        elif status and not problem:
            problem = f"exited with status {status}" if status > 0 else f"got signal {-status}"
        return problem, output.decode(errors="replace")

    def _become_build(
        self, command: Sequence[str], *, cwd: str, env: Mapping[str, str], output: int
    ) -> NoReturn:
        try:
            os.dup2(output, 1)
            os.dup2(output, 2)
            self._confine(cwd)
        except BaseException as error:
            os.write(output, _SANDBOX_FAILED + str(error).encode())
            os._exit(126)
        try:
            os.execvpe(command[0], list(command), env)
        except OSError as error:
            os.write(2, f"Cannot run {command[0]}: {error.strerror}\n".encode(errors="replace"))
        finally:
            os._exit(127)

    def _confine(self, cwd: str) -> None:
        """Confine this process and all that it starts. The order of the steps matters."""
        config = self._config
        os.setpgid(0, 0)
        # As the first process of its namespace it sees no parent, and takes the rest with it.
        kernel.die_with_parent(os.getppid())
        if config.tmpfs:  # Landlock has no say over modes and dates.
            kernel.make_mounts_read_only(but=self.folder)
        os.chdir(cwd)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        for number in (signal.SIGPIPE, signal.SIGXFSZ):  # Python ignores these.
            signal.signal(number, signal.SIG_DFL)
        cores = allowed_cores()
        keep_to_cores(random.sample(cores, min(_CORES, len(cores))))
        kernel.limit(resource.RLIMIT_CORE, 0)
        kernel.limit(resource.RLIMIT_DATA, self._limits.memory + _RESERVED)
        kernel.limit(resource.RLIMIT_FSIZE, self._limits.disk)
        # This limit counts all the user's tasks, so it is only a backstop.
        kernel.limit(resource.RLIMIT_NPROC, _tasks_on_machine() + 2 * MOST_TASKS)
        if config.confined:
            kernel.forbid_new_privileges()
            seccomp = build_filter(in_namespaces=config.tmpfs)
            Landlock(config.readable).restrict(folder="", runtime=(), scratch=self.folder)
            kernel.drop_capabilities()
            seccomp.install()
        kernel.limit(resource.RLIMIT_NOFILE, procfs.MOST_DESCRIPTORS)

    def _watch(self, group: int, reading: int, output: bytearray) -> str:
        """Wait for the command's end. Gives the limit that it passed, if it passed one."""
        limit, start = self._limits.seconds, time.monotonic()
        asleep, sampled = 0.0, start
        while not os.waitid(os.P_PID, group, os.WEXITED | os.WNOHANG | os.WNOWAIT):
            if not _read_into(output, reading, seconds=_SAMPLE_SECONDS):
                time.sleep(0.001)  # It may have closed its output.
            if (now := time.monotonic()) < sampled + _SAMPLE_SECONDS:
                continue
            pids = _members(group)
            usage = _usage(pids) if len(pids) <= MOST_TASKS else _Usage(tasks=len(pids))
            asleep += 0 if usage.is_running else now - sampled
            sampled = now
            if os.getppid() != self._caller:
                return "was abandoned"
            if usage.tasks > MOST_TASKS:
                return f"started more than {MOST_TASKS} processes and threads"
            if usage.memory > self._limits.memory:
                return f"used more than {show_bytes(self._limits.memory)} of memory"
            # As on a bot's clock, waiting for a core is free, up to a point.
            if usage.seconds + asleep > limit or now - start > 10 * limit:
                return f"took longer than {show_seconds(limit)}"
            if not self._config.tmpfs and self._scratch.exceeds(self._limits.disk, pids=pids):
                return self._too_much
        return ""


class _Usage(msgspec.Struct):
    tasks: int = 0
    memory: int = 0
    seconds: float = 0.0
    is_running: bool = False


def _members(group: int) -> list[int]:
    members = []
    for pid in psutil.pids():
        with suppress(OSError):
            if os.getpgid(pid) == group:
                members.append(pid)
    return members


def _usage(pids: Sequence[int]) -> _Usage:
    usage = _Usage()
    for pid in pids:
        usage.tasks += procfs.thread_count(pid)
        usage.memory += procfs.resident_size(pid)
        usage.is_running |= not procfs.is_asleep(pid)
        with suppress(psutil.Error):
            process = psutil.Process(pid)
            usage.seconds += sum(process.cpu_times()[:4])  # With its children that have ended.
            usage.memory += process.num_fds() * _DESCRIPTOR_COST
    return usage


def _tasks_on_machine() -> int:
    with open("/proc/loadavg") as file:
        return int(file.read().split()[3].partition("/")[2])


def _read_into(output: bytearray, pipe: int, *, seconds: float) -> bool:
    """Keep the start of what the build prints. Gives whether there was anything to read."""
    data = os.read(pipe, 1 << 16) if select.select([pipe], [], [], seconds)[0] else b""
    output += data[: _MOST_OUTPUT - len(output)]
    return bool(data)
