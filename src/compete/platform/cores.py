"""Which cores a process may use, and how much of them."""

import os
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path

_NICENESS = 10
"""It gets about a tenth of a core that another process wants too."""


def allowed_cores() -> list[int]:
    """The cores that this process may run on. Only Linux says which, so elsewhere it is all."""
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


def keep_to_cores(cores: Collection[int], *, pid: int = 0) -> None:
    with suppress(AttributeError, OSError):  # The system has no such call, or took the cores away.
        os.sched_setaffinity(pid, cores)


def lower_priority() -> None:
    """For a process that leads a session, and all that it starts."""
    with suppress(AttributeError, OSError):
        os.nice(_NICENESS)
        # Linux may share the cores between sessions first, by a niceness of their own.
        Path("/proc/self/autogroup").write_text(str(_NICENESS))
