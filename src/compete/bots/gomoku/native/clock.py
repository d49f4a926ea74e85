"""Lets compiled code ask Python whether its time is up, whichever clock the match runs on."""

import ctypes
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

_CALLBACK = ctypes.CFUNCTYPE(ctypes.c_int64)


class Alarm:
    """Rings once `time_left()` is down to `reserve`. Compiled code polls it by its `address`."""

    def __init__(self, time_left: Callable[[], float]) -> None:
        self.time_left = time_left
        self.reserve = 0.0
        self._callback = _CALLBACK(self.ringing)
        self.address = ctypes.cast(self._callback, ctypes.c_void_p).value

    def set(self, share: float = 1.0) -> None:
        """Ring after this share of the time that is safe to use."""
        left = min(self.time_left(), 1e9)
        # The rest is for unwinding the search, sending the move, and a stall of the machine.
        self.reserve = left - share * (0.96 * left - 0.004)

    def ringing(self) -> bool:
        return self.time_left() <= self.reserve


@intrinsic
def rings(typing: Any, address: Any) -> Any:
    """Whether the `Alarm` at an address is ringing."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        callback = ir.FunctionType(ir.IntType(64), []).as_pointer()
        return builder.call(builder.inttoptr(arguments[0], callback), [])

    return types.int64(types.int64), generate
