"""Moves, events and setups are JSON values. This is how they are written and compared."""

from typing import Any, TypeAlias

import msgspec

Json: TypeAlias = Any
Move: TypeAlias = Any
Event: TypeAlias = Any

RESIGN = "$resign"
"""What a bot gives in place of a move, to resign. The rules never see it."""


def _plain(value: Any) -> Json:
    if hasattr(value, "tolist"):  # numpy and torch, without importing either
        return value.tolist()
    raise TypeError(f"{type(value).__name__} is not a JSON value")


encode = msgspec.json.Encoder(enc_hook=_plain).encode
decode = msgspec.json.Decoder().decode


def json_text(value: Json) -> str:
    return encode(value).decode()


def clone(value: Json) -> Json:
    """A deep copy, as it would arrive over the wire."""
    return decode(encode(value))


def freeze(move: Json) -> Move:
    """A move as the rules receive it: every list becomes a tuple."""
    if type(move) is list:
        return tuple([freeze(part) if type(part) is list else part for part in move])
    return move


def same(one: Json, other: Json) -> bool:
    """Equal as JSON: a tuple equals its list, but `True` and `1.0` do not equal `1`."""
    return encode(one) == encode(other) or _canonical(one) == _canonical(other)


def _canonical(value: Json) -> bytes:
    return msgspec.json.encode(clone(value), order="sorted")


def brief(value: Any, limit: int = 80) -> str:
    """A value as a message quotes it."""
    try:
        text = repr(value)
    except ValueError:  # Python refuses to write an integer of thousands of digits.
        text = "a huge number"
    return text if len(text) <= limit else f"{text[: limit - 3]}..."
