"""When a search must stop. Compiled code asks Python, so any clock that a match runs on works."""

import ctypes
from collections.abc import Callable
from math import inf

from compete.bots.gomoku.native import inlined
from compete.bots.gomoku.native.struct import CALLBACK, Struct, callback, number


class Deadline:
    """Passes once `time_left()` is down to a reserve. Compiled code calls it by its `address`."""

    def __init__(self, time_left: Callable[[], float]) -> None:
        self._time_left = time_left
        self._reserve = 0.0
        self._callback = CALLBACK(lambda: self._time_left() <= self._reserve)
        self.address = ctypes.cast(self._callback, ctypes.c_void_p).value or 0

    def set(self, share: float) -> None:
        """Pass after this share of the time that is safe to use."""
        left = min(self._time_left(), 1e9)
        # The rest is for unwinding the search, sending the move, and a stall of the machine.
        self._reserve = left - share * (0.96 * left - 0.004)


_NEVER = Deadline(lambda: inf)


class Budget(Struct):
    """What one thread may still spend."""

    nodes = number()
    limit = number()
    interval = number()
    out_of_time = callback()
    spent = number()
    """Once this is set, a search unwinds and its results mean nothing."""

    def __init__(self, *, interval: int) -> None:
        """`interval` is the nodes from one look at the clock to the next: a power of two."""
        super().__init__()
        self.interval = interval

    def open(
        self, deadline: Deadline | None, *, nodes: int | None = None, share: float = 1.0
    ) -> None:
        deadline = deadline or _NEVER
        deadline.set(share)
        self.out_of_time = deadline.address
        self.limit = 1 << 62 if nodes is None else int(share * nodes)
        self.nodes, self.spent = 0, False


@inlined
def count_node(budget: Budget) -> None:
    budget.nodes += 1
    if budget.nodes & budget.interval - 1 == 0:
        budget.spent |= budget.nodes >= budget.limit
        out_of_time = budget.out_of_time
        budget.spent |= out_of_time()
