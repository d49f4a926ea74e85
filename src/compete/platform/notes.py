"""What a bot says about one of its moves, cut down to what may be stored."""

from typing import TypeAlias

from compete.platform.values import Json, brief, decode, encode

Note: TypeAlias = dict[str, Json]

LARGEST_NOTE = 512
LARGEST_TOTAL = 256 << 10
"""Bytes of JSON for one move, and for one seat in a match. Past the total, only `value` is kept."""

_MOST_KEYS = 16
_MOST_BRACKETS = 24
"""A value with more is kept as text, so that a note is never nested too deeply to be sent."""


def bounded(given: Json) -> Note:
    """A note of at most LARGEST_NOTE bytes, from anything. A bad note never costs a match."""
    rest = dict(given) if isinstance(given, dict) else {"text": given}
    note: Note = {}
    if (value := _plain(rest.pop("value", None))) is not None:
        if type(value) in (int, float) and 0 <= value <= 1:
            note["value"] = round(value, 4)
        else:
            rest = {"value_not_from_0_to_1": value} | rest
    if _is_small_and_plain(rest) and len(encode(whole := note | rest)) <= LARGEST_NOTE:
        return whole  # As an engine's is, at every move.
    for given_key, each in list(rest.items())[:_MOST_KEYS]:
        key, value = _plain(str(given_key)[:40]), _plain(each)
        if len(encode(note | {key: value})) > LARGEST_NOTE:
            text = value if isinstance(value, str) else encode(value).decode()
            value = _shortened(text, room=LARGEST_NOTE - len(encode(note | {key: ""})))
        if value is not None:
            note[key] = value
    return note


def _is_small_and_plain(note: Note) -> bool:
    return len(note) <= _MOST_KEYS and all(
        type(key) is str
        and key.isascii()
        and len(key) <= 40
        and (value.isascii() if type(value) is str else type(value) is int and abs(value) < 2**63)
        for key, value in note.items()
    )


def _plain(value: object) -> Json:
    try:
        written = encode(value)
        plain = decode(written)
    except (TypeError, ValueError, OverflowError, RecursionError):
        return brief(value).encode(errors="replace").decode()
    is_deep = not isinstance(plain, str) and sum(map(written.count, b"[{")) > _MOST_BRACKETS
    return written.decode() if is_deep else plain


def _shortened(text: str, *, room: int) -> str | None:
    text = text[:room]
    while text and (excess := len(encode(f"{text}…")) - len('""') - room) > 0:
        text = text[: -max(1, excess // 6)]  # JSON writes a character in at most six bytes.
    return f"{text}…" if text and room > 0 else None
