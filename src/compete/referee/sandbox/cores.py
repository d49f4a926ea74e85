"""Which cores a process may use."""

import os
from collections.abc import Collection
from contextlib import suppress


def allowed_cores() -> list[int]:
    """The cores that this process may run on. Only Linux says which, so elsewhere it is all."""
    if hasattr(os, "sched_getaffinity"):
        return sorted(os.sched_getaffinity(0))
    return list(range(os.cpu_count() or 1))


def keep_to_cores(cores: Collection[int]) -> None:
    with suppress(AttributeError, OSError):  # The system has no such call, or took the cores away.
        os.sched_setaffinity(0, cores)
