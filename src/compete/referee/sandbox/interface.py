"""How a bot's process is started, watched and confined. `linux` and `portable` implement this."""

import os
import shutil
import signal
import sys
import tempfile
from abc import ABC, abstractmethod
from collections.abc import Callable, Collection, Sequence
from pathlib import Path
from typing import Any, ClassVar

from compete.platform.cores import keep_to_cores
from compete.referee.in_bot.wire import Launch, Preload, SandboxConfig
from compete.referee.sandbox import readable
from compete.referee.sandbox.runtimes import JAVA_BANNER
from compete.referee.sandbox.stack import as_traceback

KEPT_AT_EACH_END = 8 << 10


class Sandbox(ABC):
    """For one thread at a time. `packages` are those of the games and the installed bots."""

    starts_quickly: ClassVar[bool]
    """Whether a process costs so little that one is worth starting to save others some work."""

    def __init__(self, *, confined: bool, packages: Collection[Path]) -> None:
        self.confined = confined
        self.workspace = os.path.realpath(tempfile.mkdtemp(prefix="compete-"))
        """A temporary folder for the bots' files, which goes when the sandbox is closed."""
        self._packages = packages

    def close(self) -> None:
        shutil.rmtree(self.workspace, ignore_errors=True)

    def keep_to_core(self, core: int) -> None:
        """Keep this process, and those that start bots for it, to one core."""
        keep_to_cores([core])

    def warm(self, preload: Preload) -> None:  # noqa: B027 (only templates do)
        """Do now whatever can be done once for all such processes."""

    @abstractmethod
    def start(self, preload: Preload, launch: Launch) -> "Process":
        """Start a process for a Python bot, or else for the launch's command."""

    @abstractmethod
    def config(self, tools: Sequence[Path] = ()) -> SandboxConfig:
        """Say how bots are confined, or a build, which may also read what its `tools` need."""

    def _python(self, module: str) -> list[str]:
        """Give a command that calls a module's `main()`, with the import path that bots have."""
        homes = sorted(str(package.parent) for package in self._packages)
        path = list(dict.fromkeys(readable.import_path() + homes))
        imports = f"gc.disable(); from {module} import main; gc.enable()"  # They leave no garbage.
        boot = f"import gc, sys; sys.path[:] = {path!a}; {imports}; main()"
        return [sys.executable, "-P", "-c", boot]


class Process(ABC):
    """One bot's process. Nothing here ever waits for the bot.

    Its first line of answers is empty, or else says why it could not be started.
    """

    seconds_to_start: ClassVar[float]
    """How long that line may take."""
    clock_step: ClassVar[float]
    """The most by which two readings of `cpu_time` can overstate the time between them."""
    pipes_class: ClassVar[type["Pipes"]]
    """What waits on processes of this kind."""
    cpu_time: Callable[[], float]
    """The seconds that all its threads have run, as `time.process_time` gives them inside it."""

    def __init__(self, folder: str) -> None:
        self.is_running = True
        self.is_kept = False
        """Whether its match is over, and it waits for another."""
        self._folder = folder
        self._transcript = Transcript()
        self._before_interrupt: Transcript | None = None

    @abstractmethod
    def send(self, data: bytes) -> None:
        """Write to its requests, now or as soon as it reads."""

    def notify(self, notice: bytes) -> None:  # noqa: B027 (a spawned bot measures its own sleep)
        """Give a Python bot a `wire.NOTICE`."""

    @abstractmethod
    def read_answers(self) -> bytes:
        """What has arrived, or nothing at the end. Call it only when `Pipes` says to."""

    @abstractmethod
    def is_asleep(self) -> bool:
        """Whether none of its threads wants to run."""

    def queued_seconds(self) -> float:
        """How long it has been ready to run with no core to run on, as far as is known."""
        return 0.0

    @abstractmethod
    def wait_until_idle(self) -> None:
        """Give a program's threads a millisecond to finish after an answer.

        Engines such as Rapfi drop a request that arrives while their search thread is ending.
        """

    @abstractmethod
    def memory(self) -> int:
        """Bytes in use beyond those of what was preloaded."""

    @abstractmethod
    def thread_count(self) -> int: ...

    @abstractmethod
    def has_overfilled_scratch(self) -> bool: ...

    @abstractmethod
    def set_paused(self, paused: bool) -> None:
        """Stop all its threads, or let them run again."""

    @abstractmethod
    def close(self) -> None:
        """End it if it still runs, and free all that it had."""

    @abstractmethod
    def _kill(self) -> int:
        """End it now. Gives its exit status, or minus the signal that ended it."""

    @abstractmethod
    def _ask_for_stack(self) -> None: ...

    @abstractmethod
    def _collect_output(self) -> object:
        """Bring the transcript up to date."""

    def end(self) -> str:
        """End it now, and say how it went."""
        self.is_running = self.is_kept = False
        code = self._kill()
        if code == -KILLED:
            return "closed its connection to the referee, or was killed"
        if code < 0:
            return f"died of signal {-code} ({signal.strsignal(-code)})"
        if code >= _WINDOWS_EXCEPTIONS:
            return f"died of exception {code:#X}".replace("0X", "0x")
        return f"exited with status {code}"

    def interrupt(self) -> None:
        """Have a Python bot's process print where it is, and then end."""
        # A transcript of its own keeps the top of a deep stack, however much the bot has printed.
        self._before_interrupt, self._transcript = self._transcript, Transcript()
        self._ask_for_stack()

    def resume(self) -> None:
        """Take a kept process into its next match, and forget what it has printed."""
        self._collect_output()
        self.is_kept, self._transcript = False, Transcript()
        self.set_paused(False)

    def note(self, line: bytes) -> None:
        self._transcript.add(line + b"\n")

    def transcript(self) -> str:
        """What it printed. Ask only when it has no more to do."""
        self._collect_output()
        text = self._transcript.text()
        if self._before_interrupt:
            text = as_traceback(self._before_interrupt.text(), text, folder=self._folder)
        return self.tidy(text.partition("\n")[2] if text.startswith(JAVA_BANNER) else text)

    def tidy(self, text: str) -> str:
        """Name the bot's files as its author does, not by where they were unpacked."""
        return text.replace(self._folder + os.sep, "") if self._folder else text


KILLED = 9
_WINDOWS_EXCEPTIONS = 0xC000_0000


class Pipes(ABC):
    """Waits on the pipes of one match's processes."""

    @abstractmethod
    def add(self, process: Any, listen: Callable[[], bool], *, can_wait: bool) -> None:
        """Call `listen` whenever the process has answered, until that gives False.

        With `can_wait`, the first that it prints may be left unread until the next `sweep`.
        """

    @abstractmethod
    def wait(self, milliseconds: int) -> None:
        """Wait at most so long for anything to arrive, and deal with it."""

    def sweep(self) -> None:  # noqa: B027 (only polled pipes leave any out)
        """Attend to what `wait` leaves out for the sake of speed."""

    def share_core(self, processes: set[Any]) -> None:  # noqa: B027 (only Linux can)
        """Keep these and the waiting thread to one core, and let the others use any."""

    @abstractmethod
    def is_waiting_on_us(self, process: Any) -> bool:
        """Whether it has answered or printed something that has not been read yet."""


class Transcript:
    """What a bot prints, capped: the start, and the end, where the traceback is."""

    def __init__(self) -> None:
        self._kept = bytearray()
        self._size = 0

    def add(self, data: bytes) -> None:
        self._size += len(data)
        self._kept += data
        if len(self._kept) > 4 * KEPT_AT_EACH_END:  # Seldom, as an engine prints many short lines.
            del self._kept[KEPT_AT_EACH_END:-KEPT_AT_EACH_END]

    def text(self) -> str:
        head, tail = (
            self._kept[:KEPT_AT_EACH_END],
            self._kept[KEPT_AT_EACH_END:][-KEPT_AT_EACH_END:],
        )
        cut = self._size - len(head) - len(tail)
        gap = f"\n[... {cut:,} bytes left out ...]\n".encode() if cut else b""
        return (head + gap + tail).decode(errors="replace").replace("\0", "\\x00")
