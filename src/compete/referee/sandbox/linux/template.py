"""The referee's handle on a template: a process that has done the slow imports, and forks bots."""

import logging
import os
import socket
import subprocess
from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from tempfile import TemporaryFile

from compete.platform.errors import SandboxError
from compete.platform.values import decode, encode
from compete.referee.in_bot import wire
from compete.referee.sandbox.linux import procfs
from compete.referee.sandbox.runtimes import ENVIRONMENT

log = logging.getLogger(__name__)

_ENVIRONMENT = {"PATH": os.defpath, "LANG": "C.UTF-8", "USER": "bot", **ENVIRONMENT}
_TO_START_PYTHON = ("LD_LIBRARY_PATH", "PYTHONHOME")
_TO_CACHE_COMPILED_CODE = ("HOME", "XDG_CACHE_HOME", "NUMBA_CACHE_DIR")


class Template:
    def __init__(self, config: wire.TemplateConfig, *, python: Sequence[str]) -> None:
        passed = _TO_START_PYTHON + (_TO_CACHE_COMPILED_CODE if config.preload.prepare else ())
        self._control, theirs = socket.socketpair()
        said = TemporaryFile(dir=config.workspace)  # noqa: SIM115 (it is closed below)
        with theirs:
            self._process = subprocess.Popen(
                [*python, str(theirs.fileno())],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=said if config.preload.prepare else subprocess.DEVNULL,
                pass_fds=[theirs.fileno()],
                cwd="/",
                env=_ENVIRONMENT
                | {name: os.environ[name] for name in passed if name in os.environ},
                process_group=0,  # Ctrl-C is for the referee, which then ends the bots.
            )
        self.pid, self.cores = self._process.pid, config.cores
        try:
            with said:
                self._start(config)
                _warn_once(os.pread(said.fileno(), 2000, 0).decode(errors="replace").strip())
        except BaseException:
            self.kill()
            raise
        self.preloaded_size = 0 if config.preload.for_programs else procfs.sizes(self.pid).anonymous
        """What each fork inherits. Its page tables and sockets are its own, and count in full."""

    def _start(self, config: wire.TemplateConfig) -> None:
        assert self._process.stdin is not None
        with suppress(BrokenPipeError), self._process.stdin as pipe:
            pipe.write(encode(config))
        with self._control.makefile("rb") as answers:
            answer = answers.readline()
        if problem := decode(answer) if answer else "the template process did not start":
            raise SandboxError(problem.removeprefix("SandboxError: "))

    @property
    def is_alive(self) -> bool:
        return self._process.poll() is None

    def fork(self, pipes: Sequence[int]) -> int:
        """Start a process on its ends of the pipes for requests, answers, notices and output."""
        return self._ask(wire.FORK, 0, pipes)

    def reap(self, pid: int) -> None:
        with suppress(OSError):  # A template that has died took its forks with it.
            self._control.sendall(wire.ORDER.pack(wire.REAP, pid))

    def exit_code(self, pid: int) -> int:
        """Reap a fork, and give its exit status, or minus the signal that ended it."""
        return self._ask(wire.STATUS, pid, [])

    def _ask(self, order: bytes, pid: int, pipes: Sequence[int]) -> int:
        answer = b""
        with suppress(ConnectionError):
            socket.send_fds(self._control, [wire.ORDER.pack(order, pid)], pipes)
            answer = self._control.recv(wire.ORDER.size, socket.MSG_WAITALL)
        if not answer:
            self.kill()
            raise SandboxError("the template process died")
        return int(wire.ORDER.unpack(answer)[1])

    def close(self) -> None:
        """End it and its forks. It removes the workspace as it goes."""
        with suppress(OSError):  # Not only `close`: a fork of this process may hold a copy.
            self._control.shutdown(socket.SHUT_WR)
        with suppress(OSError):
            self._control.settimeout(10)
            while self._control.recv(64):
                pass
        self.kill()

    def kill(self) -> None:
        self._process.kill()
        self._process.wait()
        self._control.close()


@cache
def _warn_once(said: str) -> None:
    """Pass on what an installed bot wrote to stderr as it was prepared."""
    if said:
        log.warning("%s", said)
