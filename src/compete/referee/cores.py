"""Which cores a process may run on. Where the system cannot say, there is one, and it stays."""

import os
from collections.abc import Collection


def allowed() -> list[int]:
    return sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else [0]


def keep_to(cores: Collection[int]) -> None:
    try:  # noqa: SIM105 (`suppress` costs a fork ten page faults)
        os.sched_setaffinity(0, cores)
    except (AttributeError, OSError):  # The cores were taken away, or the system has no such call.
        pass
