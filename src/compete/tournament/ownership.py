"""Telling whether the process that was playing a run still is."""

import os
from pathlib import Path


def this_process() -> str:
    return _identity(os.getpid())


def is_alive(owner: str | None) -> bool:
    return owner is not None and _identity(int(owner.split()[0])) == owner


def _identity(pid: int) -> str:
    """A process id with its start time, because ids are used again. Empty if it has ended."""
    try:
        os.kill(pid, 0)
    except OSError:
        return ""
    try:
        state, *fields = Path(f"/proc/{pid}/stat").read_bytes().rpartition(b") ")[2].split()
    except OSError:
        return str(pid)
    return "" if state == b"Z" else f"{pid} {int(fields[18])}"
