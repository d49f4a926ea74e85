"""What the coordinator and a hand say to each other. Dask carries it as bytes, unread."""

import struct
from collections.abc import Mapping, Sequence
from typing import IO

from msgspec import Struct

from compete.platform.records import Entrant, Match, Pool

_LENGTH = struct.Struct("!Q")


class Terms(Struct, frozen=True, kw_only=True):
    """What a hand must be able to play. It answers with why it cannot, or with nothing."""

    pool: Pool
    entrants: Sequence[Entrant]
    unconfined: bool
    patience: float
    log_level: int
    snapshots: Mapping[str, bytes] = {}


class Outcome(Struct, frozen=True, kw_only=True):
    """A hand's answer to a batch of fixtures."""

    matches: Sequence[Match]
    seconds: float
    logged: Sequence[tuple[str, int, str]]
    """Each record's logger, level and text."""


def write_frame(pipe: IO[bytes], data: bytes) -> None:
    pipe.write(_LENGTH.pack(len(data)) + data)
    pipe.flush()


def read_frame(pipe: IO[bytes]) -> bytes:
    """Raises EOFError if the other end has gone."""
    return _read(pipe, _LENGTH.unpack(_read(pipe, _LENGTH.size))[0])


def _read(pipe: IO[bytes], size: int) -> bytes:
    if len(data := pipe.read(size)) < size:
        raise EOFError
    return data
