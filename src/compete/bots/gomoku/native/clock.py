"""When a search must stop. Compiled code asks Python, so any clock that a match runs on works."""

import ctypes
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

from compete.bots.gomoku.native.compiler import inlined
from compete.bots.gomoku.native.struct import Struct, number

_CALLBACK = ctypes.CFUNCTYPE(ctypes.c_int64)


class Alarm:
    """Rings once `time_left()` is down to a reserve. Compiled code polls it by its `address`."""

    def __init__(self, time_left: Callable[[], float]) -> None:
        self._time_left = time_left
        self._reserve = 0.0
        self._callback = _CALLBACK(lambda: self._time_left() <= self._reserve)
        self.address = ctypes.cast(self._callback, ctypes.c_void_p).value or 0

    def set(self, share: float) -> None:
        """Ring after this share of the time that is safe to use."""
        left = min(self._time_left(), 1e9)
        # The rest is for unwinding the search, sending the move, and a stall of the machine.
        self._reserve = left - share * (0.96 * left - 0.004)


class Budget(Struct):
    """What one thread may still spend."""

    nodes = number()
    limit = number()
    interval = number()
    alarm = number()
    spent = number()
    """Once this is set, a search unwinds and its results mean nothing."""

    def __init__(self, *, interval: int) -> None:
        """`interval` is the nodes from one look at the clock to the next: a power of two."""
        super().__init__()
        self.interval = interval

    def open(self, alarm: Alarm | None, *, nodes: int | None = None, share: float = 1.0) -> None:
        if alarm:
            alarm.set(share)
        self.alarm = alarm.address if alarm else 0
        self.limit = 1 << 62 if nodes is None else int(share * nodes)
        self.nodes, self.spent = 0, False


def _call_alarm(typing: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        callback = ir.FunctionType(ir.IntType(64), []).as_pointer()
        return builder.call(builder.inttoptr(arguments[0], callback), [])

    return types.int64(types.int64), generate


_rings: Any = intrinsic(_call_alarm)


@inlined
def count_node(budget: Budget) -> None:
    budget.nodes += 1
    if budget.nodes & budget.interval - 1 == 0:
        budget.spent |= budget.nodes >= budget.limit
        budget.spent |= _rings(budget.alarm) if budget.alarm else 0
