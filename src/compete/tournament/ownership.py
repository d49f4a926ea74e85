"""Which process is playing a run, so that no other resumes it meanwhile."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from compete.platform.errors import CompeteError
from compete.platform.store import Writer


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


@contextmanager
def holding(writer: Writer, run: int) -> Iterator[None]:
    writer.set_owner(run, _identity(os.getpid()))
    try:
        yield
    finally:
        with suppress(CompeteError):  # On a full disk, the owner's exit frees the run.
            writer.set_owner(run, None)
