"""Small wrappers of system calls: privileges and mounts."""

import ctypes
import os
import resource
import signal
import struct
from contextlib import suppress

from compete.platform.errors import SandboxError

libc = ctypes.CDLL(None, use_errno=True)

_PR_SET_PDEATHSIG = 1
_PR_SET_CHILD_SUBREAPER = 36
_PR_SET_NO_NEW_PRIVS = 38
_SIGKILL = int(signal.SIGKILL)
_CAPABILITY_VERSION_3 = 0x20080522
_THIS_PROCESS, _NO_CAPABILITIES = struct.pack("Ii", _CAPABILITY_VERSION_3, 0), bytes(24)
MOST_FILES = 4096

_NEW_MOUNTS, _NEW_USERS, _NEW_PIDS = 0x0002_0000, 0x1000_0000, 0x2000_0000
_CLOSE_RANGE = 436
_MOUNT_SETATTR, _READ_ONLY, _AT_CWD, _AT_RECURSIVE = 442, 1, -100, 0x8000
_NO_SUID, _NO_DEVICES, _RECURSIVE, _PRIVATE = 2, 4, 1 << 14, 1 << 18


def checked(result: int, doing: str) -> int:
    """The result of a libc function, unless it failed.

    Integers need no wrapping for `syscall` and `prctl`: libffi widens each to a whole word.
    """
    if result < 0:
        raise SandboxError(f"{doing} failed: {os.strerror(ctypes.get_errno())}")
    return result


def die_with_parent(parent: int) -> None:
    """Have the kernel kill this process when the thread that forked it ends."""
    checked(libc.prctl(_PR_SET_PDEATHSIG, _SIGKILL, 0, 0, 0), "prctl")
    if os.getppid() != parent:
        os._exit(1)


def forbid_new_privileges() -> None:
    checked(libc.prctl(_PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0), "prctl")


def drop_capabilities() -> None:
    checked(libc.capset(_THIS_PROCESS, _NO_CAPABILITIES), "capset")


def gain_right_to_mount() -> None:
    """Move a template into namespaces of its own, in which its forks may mount."""
    if libc.unshare(_NEW_MOUNTS) < 0:
        user, group = os.getuid(), os.getgid()
        checked(libc.unshare(_NEW_USERS | _NEW_MOUNTS), "making a user namespace")
        maps = {"setgroups": "deny", "uid_map": f"{user} {user} 1", "gid_map": f"{group} {group} 1"}
        for name, text in maps.items():
            with open(f"/proc/self/{name}", "w") as file:
                file.write(text)
    checked(libc.mount(b"none", b"/", None, _RECURSIVE | _PRIVATE, None), "mount")


def mount_scratch(folder: str, *, size: int) -> None:
    """Mount a tmpfs that only this process can see. It goes when the process does."""
    checked(libc.unshare(_NEW_MOUNTS), "unshare")
    options = b"size=%d,nr_inodes=%d,mode=0700" % (size, MOST_FILES)
    flags = _NO_SUID | _NO_DEVICES
    checked(libc.mount(b"scratch", folder.encode(), b"tmpfs", flags, options), "mount")


def make_mounts_read_only(*, but: str) -> None:
    """In a mount namespace of its own, leave this process one mount that it can change."""
    checked(libc.unshare(_NEW_MOUNTS), "unshare")
    for path, flags, on, off in (("/", _AT_RECURSIVE, _READ_ONLY, 0), (but, 0, 0, _READ_ONLY)):
        change = struct.pack("QQQQ", on, off, 0, 0)
        result = libc.syscall(_MOUNT_SETATTR, _AT_CWD, path.encode(), flags, change, len(change))
        checked(result, "mount_setattr")


def give_children_own_pids() -> None:
    """The next child starts a PID namespace. When it ends, the kernel ends all that it started."""
    checked(libc.unshare(_NEW_PIDS), "making a PID namespace")


def adopt_orphans() -> None:
    """Become the parent of any descendant whose own has ended, and so be able to wait for it."""
    checked(libc.prctl(_PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0), "prctl")


def close_from(first: int) -> None:
    """Close this descriptor and all above it. Some Pythons' `os.closerange` tries each number."""
    most = resource.getrlimit(resource.RLIMIT_NOFILE)[0]
    if libc.syscall(_CLOSE_RANGE, first, most, 0) < 0:  # It came with Linux 5.9.
        os.closerange(first, most)


def limit(kind: int, most: int) -> None:
    with suppress(ValueError):  # It is lower already.
        resource.setrlimit(kind, (most, most))
