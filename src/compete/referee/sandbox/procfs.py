"""What Linux tells about a process.

This is read at every move or every few milliseconds, where psutil would cost more than the move.
Where there is no /proc, sizes and waits read as zero.
"""

import mmap
import os
import sys

AVAILABLE = sys.platform == "linux" and os.path.exists("/proc/self/statm")


def _read(path: str) -> bytes:
    try:
        handle = os.open(path, os.O_RDONLY)
    except OSError:
        return b""
    try:
        return os.read(handle, 1024)
    except OSError:
        return b""
    finally:
        os.close(handle)


def _pages(pid: int) -> list[bytes]:
    return _read(f"/proc/{pid}/statm").split() or [b"0"] * 7


def data_size(pid: int) -> int:
    """Bytes of writable private memory reserved, as RLIMIT_DATA counts them."""
    return int(_pages(pid)[5]) * mmap.PAGESIZE


def resident_size(pid: int) -> int:
    """Bytes in memory that no file backs."""
    pages = _pages(pid)
    return (int(pages[1]) - int(pages[2])) * mmap.PAGESIZE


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


def _threads(pid: int) -> list[str]:
    try:
        return os.listdir(f"/proc/{pid}/task")
    except OSError:
        return []


def is_asleep(pid: int) -> bool:
    """Whether no thread is running, waiting for a core or waiting for the disk."""
    for thread in _threads(pid):
        state = _read(f"/proc/{pid}/task/{thread}/stat").rpartition(b") ")[2][:1]
        if state in (b"R", b"D"):
            return False
    return True
