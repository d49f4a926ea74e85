"""Finding the processes that a test started, and waiting for things to happen to them."""

import sqlite3
import time
from contextlib import suppress
from pathlib import Path

import psutil


def parent_and_state(pid):
    with suppress(OSError, ValueError):
        state, parent, *_ = Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2].split()
        return int(parent), state
    return None, "Z"


def children(pid):
    everyone = [int(path.name) for path in Path("/proc").glob("[0-9]*")]
    return [each for each in everyone if parent_and_state(each)[0] == pid]


def descendants(pid):
    with suppress(psutil.NoSuchProcess):  # One look at /proc: a run may be over before many are.
        return [each.pid for each in psutil.Process(pid).children(recursive=True)]
    return []


def are_gone(pids):
    return all(parent_and_state(pid)[1] == "Z" for pid in pids)


def eventually(condition, patience=120):
    """The first true value of `condition()`."""
    deadline = time.monotonic() + patience
    while time.monotonic() < deadline:
        with suppress(sqlite3.OperationalError):  # The tables are yet to be made.
            if value := condition():
                return value
        time.sleep(0.02)
    raise AssertionError("it never happened")
