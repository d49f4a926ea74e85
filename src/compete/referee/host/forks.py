"""Ending a template's forks. Each one's id stays reserved until it has been waited for."""

import os
import signal
from contextlib import suppress


class Forks:
    def __init__(self, *, is_confined: bool) -> None:
        self._is_confined = is_confined
        self.living: set[int] = set()
        self._dying: list[int] = []

    def end(self, child: int) -> int:
        """Kill it, and give its exit status, or minus the signal that ended it."""
        self._kill(child)
        return os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])

    def dismiss(self, child: int) -> None:
        """Kill it, but wait only for earlier ones: an exit takes as long as the next fork."""
        self._kill(child)
        self._dying.append(child)
        if len(self._dying) > 2:
            os.waitpid(self._dying.pop(0), 0)

    def end_all(self) -> None:
        for child in [*self.living]:
            self.end(child)
        while self._dying:
            os.waitpid(self._dying.pop(), 0)

    def _kill(self, child: int) -> None:
        self.living.remove(child)
        os.kill(child, signal.SIGKILL)
        if not self._is_confined:  # Then it leads a group, and may have children.
            with suppress(OSError):
                os.killpg(child, signal.SIGKILL)
