"""What Linux tells about a process.

This is read at every move or every few milliseconds, where psutil would cost more than the move.
"""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from functools import cache
from itertools import chain
from typing import NamedTuple

AVAILABLE = sys.platform == "linux" and os.path.exists("/proc/self/statm")
MOST_DESCRIPTORS = 256

_SIZES = re.compile(rb"\nRssAnon:\s*(\d+).*?\nVmData:\s*(\d+).*?\nVmPTE:\s*(\d+)", re.DOTALL)


class Sizes(NamedTuple):
    """A process's memory, in bytes."""

    anonymous: int = 0
    """What is resident, and backed by no file."""
    data: int = 0
    """Writable private memory that is reserved, as RLIMIT_DATA counts it."""
    page_tables: int = 0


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


def sizes(pid: int) -> Sizes:
    """All are 0 if it has exited."""
    found = _SIZES.search(_read(f"/proc/{pid}/status"))
    return Sizes(*[int(kilobytes) << 10 for kilobytes in found.groups()]) if found else Sizes()


def resident_size(pid: int, *, limit: int = 0) -> int:
    """Bytes in memory that no file backs, with page tables, and sockets counted as full.

    Counting sockets is slow, so they are left out unless they could take it past `limit`.
    """
    # Once the main thread has exited, only the others tell of the process.
    for thread in chain([pid], map(int, threads(pid))):
        anonymous, _, page_tables = sizes(thread)
        if size := anonymous + page_tables:
            could_pass = size + MOST_DESCRIPTORS * _socket_size() > limit
            return size + _sockets(thread) * _socket_size() if could_pass else size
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


def open_threads(pid: int) -> int | None:
    """Open a process's folder of threads. Finding it anew would take longer than a quick move."""
    try:
        return os.open(f"/proc/{pid}/task", os.O_PATH)
    except OSError:
        return None


def thread_count(pid: int, *, opened: int | None = None) -> int:
    try:
        return os.stat(opened or f"/proc/{pid}/task").st_nlink - 2  # Each is a folder in it.
    except OSError:
        return 0


def threads(pid: int) -> Iterator[str]:
    with suppress(OSError):
        yield from os.listdir(f"/proc/{pid}/task")


def is_asleep(pid: int) -> bool:
    """Whether no thread is running, waiting for a core or waiting for the disk."""
    for thread in threads(pid):
        state = _read(f"/proc/{pid}/task/{thread}/stat").rpartition(b") ")[2][:1]
        if state in (b"R", b"D"):
            return False
    return True
