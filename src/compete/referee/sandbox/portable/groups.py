"""A process with all that it starts, none of which outlives the referee, however that ends.

Each system has its own `Group`. `process` is the first process, and `watched` is psutil's view.
"""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import suppress
from subprocess import DEVNULL, PIPE, Popen
from typing import Any

import psutil

from compete.referee.sandbox.interface import KILLED


def _start(command: Sequence[str], **options: Any) -> Popen[bytes]:
    return Popen(command, stdin=PIPE, stdout=PIPE, stderr=PIPE, bufsize=0, **options)


if sys.platform == "win32":
    import ctypes
    from ctypes.wintypes import BOOL, DWORD, HANDLE, UINT

    _kernel = ctypes.WinDLL("kernel32", use_last_error=True)
    _kernel.CreateJobObjectW.restype = HANDLE
    _CREATE_SUSPENDED = 4
    _EXTENDED_LIMITS = 9
    _ENDED_BY_US = 0xE000_0009  # An exit status in the range that Windows leaves to applications.
    _KILL_ON_CLOSE, _DIE_ON_EXCEPTION = 0x2000, 0x400  # The latter shows no dialogue box.

    class _Limits(ctypes.Structure):
        """JOBOBJECT_EXTENDED_LIMIT_INFORMATION, with only its flags named."""

        _fields_ = (
            ("times", ctypes.c_int64 * 2),
            ("flags", DWORD),
            ("other_basic_limits", ctypes.c_size_t * 4),
            ("classes", DWORD * 2),
            ("input_and_output", ctypes.c_uint64 * 6),
            ("memory", ctypes.c_size_t * 4),
        )

    def _checked(succeeded: BOOL) -> None:
        if not succeeded:
            raise ctypes.WinError(ctypes.get_last_error())

    class Group:
        """A job object. Windows ends its processes when the last handle to it closes."""

        def __init__(self, command: Sequence[str], *, cwd: str, env: Mapping[str, str]) -> None:
            if command[0] == sys.executable:
                # A virtual environment's python.exe only starts the real one, whose time and
                # memory are the ones to watch. This is how `multiprocessing` goes round it.
                env = {**env, "__PYVENV_LAUNCHER__": sys.executable}
                command = [vars(sys)["_base_executable"], *command[1:]]
            # With a hidden console of its own, Ctrl-C reaches only the referee.
            flags = _CREATE_SUSPENDED | subprocess.CREATE_NO_WINDOW
            self.process = _start(command, cwd=cwd, env=env, creationflags=flags)
            self._job = job = HANDLE(_kernel.CreateJobObjectW(None, None))
            try:
                limits = _Limits(flags=_KILL_ON_CLOSE | _DIE_ON_EXCEPTION)
                where, size = ctypes.byref(limits), ctypes.sizeof(limits)
                _checked(_kernel.SetInformationJobObject(job, _EXTENDED_LIMITS, where, size))
                _checked(
                    _kernel.AssignProcessToJobObject(job, HANDLE(vars(self.process)["_handle"]))
                )
                self.watched = psutil.Process(self.process.pid)  # It refuses one that has ended.
                self.watched.resume()
            except BaseException:
                self.process.kill()
                self.kill()
                raise

        def kill(self) -> int:
            """End them all. Gives the first one's exit status, or `-KILLED`."""
            if self._job:
                _kernel.TerminateJobObject(self._job, UINT(_ENDED_BY_US))
                _kernel.CloseHandle(self._job)
                self._job = HANDLE()
            return -KILLED if (code := self.process.wait()) == _ENDED_BY_US else code

else:

    class Group:
        """A process group. Its leader is a shell that kills it when a pipe from here closes."""

        def __init__(self, command: Sequence[str], *, cwd: str, env: Mapping[str, str]) -> None:
            guard = ["/bin/sh", "-c", "trap '' HUP; read _; kill -s KILL 0"]
            self._leader = Popen(guard, stdin=PIPE, stdout=DEVNULL, stderr=DEVNULL, process_group=0)
            try:
                self.process = _start(command, cwd=cwd, env=env, process_group=self._leader.pid)
            except BaseException:
                self._leader.communicate()
                raise
            self.watched = psutil.Process(self.process.pid)

        def kill(self) -> int:
            """End them all. Gives the first one's exit status, or minus its signal."""
            if self._leader.returncode is None:
                with suppress(OSError):  # macOS refuses if all have ended already.
                    os.killpg(self._leader.pid, signal.SIGKILL)
                self._leader.communicate()
                self.process.kill()  # It may have left the group.
            return self.process.wait()
