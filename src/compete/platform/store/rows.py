"""A match's moves and events in the form in which they are stored.

Workers put them in this form, so that the one process which writes the database has less to do.
They still read as sequences, and are decoded only if something does read them.
"""

import zlib
from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import Any

import msgspec
from msgspec.structs import replace

from compete.platform.records import Match, Played
from compete.platform.values import Event, decode, encode

VALUES_IN_A_MOVE = 4


class _Encoded(Sequence[Any]):
    _items: Sequence[Any]

    def __init__(self, data: bytes) -> None:
        self.data = data

    def __len__(self) -> int:
        return len(self._items)

    def __iter__(self) -> Iterator[Any]:
        return iter(self._items)

    def __getitem__(self, index: Any) -> Any:
        return self._items[index]


class _Log(_Encoded):
    @cached_property
    def _items(self) -> list[Played]:  # type: ignore[override]
        rows = zip(*[iter(move_values(self))] * VALUES_IN_A_MOVE, strict=True)
        return [Played(ply, seat, decode(move), seconds) for ply, seat, move, seconds in rows]


class _Events(_Encoded):
    @cached_property
    def _items(self) -> list[Event]:  # type: ignore[override]
        return decode(zlib.decompress(self.data)) if self.data else []


def move_values(log: Sequence[Played]) -> list[Any]:
    """Each move's ply, seat, JSON and seconds, in one flat list."""
    if isinstance(log, _Log):
        return msgspec.msgpack.decode(log.data)  # type: ignore[no-any-return]
    values: list[Any] = []
    for each in log:
        values += (each.ply, each.seat, encode(each.move).decode(), each.seconds)
    return values


def events_blob(events: Sequence[Event]) -> bytes:
    """Nothing if there are no events."""
    if isinstance(events, _Events):
        return events.data
    return zlib.compress(encode(events), 1) if events else b""


def as_stored(events: Sequence[Event]) -> Sequence[Event]:
    return _Events(events_blob(events))


class EncodedMatch(msgspec.Struct, frozen=True, array_like=True):
    """A match on its way from a worker."""

    rest: Match
    log: bytes
    events: bytes

    @classmethod
    def of(cls, match: Match) -> "EncodedMatch":
        log = msgspec.msgpack.encode(move_values(match.log))
        return cls(replace(match, log=(), events=()), log, events_blob(match.events))

    def whole(self) -> Match:
        return replace(self.rest, log=_Log(self.log), events=_Events(self.events))
