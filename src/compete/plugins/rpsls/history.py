"""A seat's moves so far, as a list that costs nothing to hand out."""

from collections import UserList
from collections.abc import Iterator
from functools import cached_property
from typing import Any, SupportsIndex

# A round is stored as one byte: the two moves as its two hexadecimal digits.
ROUND_BYTES = tuple(
    tuple(bytes([first << 4 | second]) for second in range(6)) for first in range(6)
)
ROUND_MOVES = tuple(divmod(code, 16) for code in range(256))
_MOVE_OF_SEAT = tuple(map(bytes, zip(*ROUND_MOVES, strict=True)))


class MoveHistory(UserList[int]):
    """Reads straight from the state's immutable bytes. Anything but reading makes a private list.

    `UserList` keeps its items in `data`, which here is built only when it is first needed.
    """

    @classmethod
    def of(cls, seat: int, *, older: bytes, newer: bytes) -> "MoveHistory":
        history = cls.__new__(cls)
        history._older, history._newer, history._move_of = older, newer, _MOVE_OF_SEAT[seat]
        return history

    _older: bytes
    _newer: bytes
    _move_of: bytes

    @cached_property
    def data(self) -> list[int]:  # type: ignore[override]
        return list(self._bytes())

    def _bytes(self) -> bytes:
        return (self._older + self._newer).translate(self._move_of)

    def __len__(self) -> int:
        if "data" in self.__dict__:
            return len(self.data)
        return len(self._older) + len(self._newer)

    def __getitem__(self, index: SupportsIndex | slice) -> Any:
        if "data" in self.__dict__:
            return self.data[index]
        older, newer = self._older, self._newer
        split = len(older)
        try:
            at = range(split + len(newer))[index]
        except IndexError:
            raise IndexError("history index out of range") from None
        if isinstance(at, int):
            return self._move_of[older[at] if at < split else newer[at - split]]
        if not at:
            return []
        low, high = min(at[0], at[-1]), max(at[0], at[-1]) + 1
        span = older[low:high] + newer[max(low - split, 0) : max(high - split, 0)]
        return list(span[:: at.step].translate(self._move_of))

    def __iter__(self) -> Iterator[int]:
        return iter(self.data if "data" in self.__dict__ else self._bytes())

    def __copy__(self) -> list[int]:  # type: ignore[override]
        return self[:]  # type: ignore[no-any-return]

    def tolist(self) -> list[int]:
        """A real list, such as `json.dumps` wants."""
        return list(self)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        import numpy

        if "data" in self.__dict__:
            return numpy.array(self.data, dtype=dtype)
        return numpy.frombuffer(self._bytes(), dtype=numpy.uint8).astype(dtype or int)
