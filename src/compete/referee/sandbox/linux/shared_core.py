"""Keeping a match's referee and its quick bots on one core.

Waking a process on another core can take longer than a quick move does.
"""

from typing import TYPE_CHECKING

from compete.platform.cores import allowed_cores, keep_to_cores
from compete.referee.sandbox.linux.kernel import libc

if TYPE_CHECKING:
    from compete.referee.sandbox.linux.process import ForkedProcess


class SharedCore:
    """The core is the one on which the system has put this thread, so two matches take two."""

    def __init__(self) -> None:
        self._own_cores = allowed_cores()
        self._core = 0
        self._sharing: set[ForkedProcess] = set()

    def share_with(self, processes: set["ForkedProcess"]) -> None:
        """Bring these to this thread's core, and let the others go. With none, it is free too."""
        if processes and not self._sharing:
            self._core = libc.sched_getcpu()
            keep_to_cores([self._core])
        for process in processes - self._sharing:
            process.keep_to_cores([self._core])
        for process in self._sharing - processes:
            process.keep_to_cores(process.cores)
        if self._sharing and not processes:
            keep_to_cores(self._own_cores)
        self._sharing = processes
