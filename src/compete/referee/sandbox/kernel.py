"""The few C calls that the standard library does not wrap."""

import ctypes
import os
import signal
import struct
import sys

libc = ctypes.CDLL(None, use_errno=True)
LIBC_CALLS = ["syscall", "prctl", "capset", "unshare", "mount"]

_PR_SET_PDEATHSIG = 1
_PR_SET_NO_NEW_PRIVS = 38
_SIGKILL = int(signal.SIGKILL)
_CAPABILITY_VERSION_3 = 0x20080522
_THIS_PROCESS, _NO_CAPABILITIES = struct.pack("Ii", _CAPABILITY_VERSION_3, 0), bytes(24)


class SandboxError(Exception):
    """The sandbox failed or cannot be had. It is never a bot's fault."""


def checked(result: int, doing: str) -> int:
    """The result of a libc function, unless it failed.

    Integers need no wrapping for `syscall` and `prctl`: libffi widens each to a whole word.
    """
    if result < 0:
        raise SandboxError(f"{doing} failed: {os.strerror(ctypes.get_errno())}")
    return result


def look_up_calls() -> None:
    """Resolve the symbols once, so that each fork need not."""
    for name in LIBC_CALLS:
        getattr(libc, name)


def die_with_parent(parent: int) -> None:
    """Have the kernel kill this process when the thread that forked it ends."""
    if sys.platform == "linux":
        checked(libc.prctl(_PR_SET_PDEATHSIG, _SIGKILL, 0, 0, 0), "prctl")
    if os.getppid() != parent:
        os._exit(1)


def forbid_new_privileges() -> None:
    checked(libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "prctl")


def drop_capabilities() -> None:
    checked(libc.capset(_THIS_PROCESS, _NO_CAPABILITIES), "capset")
