"""The few C calls that the standard library does not wrap."""

import ctypes
import os
import signal
import struct
import sys

libc = ctypes.CDLL(None, use_errno=True)

_PR_SET_PDEATHSIG = 1
_PR_SET_NO_NEW_PRIVS = 38
_CAPABILITY_VERSION_3 = 0x20080522


class SandboxError(Exception):
    """The sandbox failed or cannot be had. It is never a bot's fault."""


def call(name: str, *arguments: int | bytes, doing: str = "") -> int:
    """Call a libc function. Integers go as whole words, which `syscall` and `prctl` need."""
    words = [ctypes.c_long(each) if type(each) is int else each for each in arguments]
    result: int = getattr(libc, name)(*words)
    if result < 0:
        raise SandboxError(f"{doing or name} failed: {os.strerror(ctypes.get_errno())}")
    return result


def look_up_calls() -> None:
    """Resolve the symbols once, so that each fork need not."""
    for name in ("syscall", "prctl", "capset", "unshare", "mount"):
        getattr(libc, name)


def die_with_parent(parent: int) -> None:
    """Have the kernel kill this process when the thread that forked it ends."""
    if sys.platform == "linux":
        call("prctl", _PR_SET_PDEATHSIG, int(signal.SIGKILL), 0, 0, 0)
    if os.getppid() != parent:
        os._exit(1)


def forbid_new_privileges() -> None:
    call("prctl", _PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0)


def drop_capabilities() -> None:
    call("capset", struct.pack("Ii", _CAPABILITY_VERSION_3, 0), bytes(24))
