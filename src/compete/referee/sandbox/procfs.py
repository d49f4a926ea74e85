"""What Linux tells about a process.

This is read at every move or every few milliseconds, where psutil would cost more than the move.
"""

import os
import re
import sys
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import chain

AVAILABLE = sys.platform == "linux" and os.path.exists("/proc/self/statm")
MOST_DESCRIPTORS = 256

_SIZE = re.compile(rb"^(RssAnon|VmData|VmPTE):\s*(\d+) kB", re.MULTILINE)


def _read(path: str) -> bytes:
    try:
        handle = os.open(path, os.O_RDONLY)
    except OSError:
        return b""
    try:
        return os.read(handle, 1 << 16)
    except OSError:
        return b""
    finally:
        os.close(handle)


def _sizes(pid: int) -> Counter[bytes]:
    found = _SIZE.findall(_read(f"/proc/{pid}/status"))
    return Counter({name: int(kilobytes) << 10 for name, kilobytes in found})


def data_size(pid: int) -> int:
    """Bytes of writable private memory reserved, as RLIMIT_DATA counts them."""
    return _sizes(pid)[b"VmData"]


def anonymous_size(pid: int) -> int:
    """Bytes in memory that no file backs."""
    return _sizes(pid)[b"RssAnon"]


def resident_size(pid: int) -> int:
    """Bytes in memory that no file backs, with page tables, and sockets counted as full."""
    # Once the main thread has exited, only the others tell of the process.
    for thread in chain([pid], map(int, _threads(pid))):
        if sizes := _sizes(thread):
            return sizes[b"RssAnon"] + sizes[b"VmPTE"] + _sockets(thread) * _socket_size()
    return 0


def _sockets(pid: int) -> int:
    count = 0
    try:
        for name in os.listdir(f"/proc/{pid}/fd"):
            with suppress(FileNotFoundError):
                count += os.readlink(f"/proc/{pid}/fd/{name}").startswith("socket:")
    except PermissionError:  # It has hidden them, so it is taken to have as many as it may.
        return MOST_DESCRIPTORS
    except OSError:
        return 0
    return count


@cache
def _socket_size() -> int:
    return int(_read("/proc/sys/net/core/wmem_default") or 208 << 10)


def cpu_clock(pid: int) -> int:
    """The id of the clock that adds up a process's threads, as `clock_getcpuclockid` gives it."""
    return (~pid << 3) | 2


def queued_seconds(pid: int) -> float:
    """How long the main thread has been ready to run with no core to run on."""
    fields = _read(f"/proc/{pid}/schedstat").split()
    return int(fields[1]) / 1e9 if fields else 0.0


def thread_count(pid: int) -> int:
    try:
        return os.stat(f"/proc/{pid}/task").st_nlink - 2  # Each thread is a folder in it.
    except OSError:
        return 0


def _threads(pid: int) -> Iterator[str]:
    with suppress(OSError):
        yield from os.listdir(f"/proc/{pid}/task")


def is_asleep(pid: int) -> bool:
    """Whether no thread is running, waiting for a core or waiting for the disk."""
    for thread in _threads(pid):
        state = _read(f"/proc/{pid}/task/{thread}/stat").rpartition(b") ")[2][:1]
        if state in (b"R", b"D"):
            return False
    return True
