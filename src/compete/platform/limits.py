"""Reading and showing durations and sizes."""

import re
from collections.abc import Mapping

from compete.platform.errors import InputError
from compete.platform.game import Game
from compete.platform.records import Limits
from compete.platform.text.words import show_bytes, show_seconds

_SECONDS = {"ms": 0.001, "s": 1.0, "": 1.0, "m": 60.0, "min": 60.0, "h": 3600.0}
_BYTES = {
    f"{prefix}{suffix}": float(1 << 10 * power)
    for power, prefix in enumerate("kmg", start=1)
    for suffix in ("", "b", "ib")
}
_LONGEST = 7 * 24 * 3600
_LEAST_MEMORY, _MOST_MEMORY = 16 << 20, 1 << 44


def read_limits(
    game: Game | type[Game],
    *,
    move_time: str | float | None = None,
    bank: str | float | None = None,
    memory: str | int | None = None,
    load_time: str | float | None = None,
    clock: str | None = None,
) -> Limits:
    """The limits of a match, from text such as `100ms` and `512M`, or from seconds and bytes."""
    default = Limits(move_time=game.move_time, bank=game.bank)
    if clock not in (None, "fair", "wall"):
        raise InputError(f"The clock must be fair or wall, not {clock!r}.")
    return Limits(
        move_time=read_duration("move time", default.move_time if move_time is None else move_time),
        bank=read_duration("bank", default.bank if bank is None else bank, least=0),
        load_time=read_duration("load time", default.load_time if load_time is None else load_time),
        memory=read_size("memory", default.memory if memory is None else memory),
        clock="wall" if clock == "wall" else "fair",
    )


def read_duration(name: str, given: str | float, *, least: float = 0.001) -> float:
    seconds = _quantity(given, _SECONDS)
    if seconds is None:
        raise InputError(f"The {name} must be a duration such as 100ms or 1.5s, not {given!r}.")
    if not least <= seconds <= _LONGEST:
        raise InputError(f"The {name} must be from {show_seconds(least)} to 168h, not {given!r}.")
    return seconds


def read_size(name: str, given: str | int, *, least: int = _LEAST_MEMORY) -> int:
    size = _quantity(given, _BYTES)
    if size is None:
        raise InputError(f"The {name} must be a size such as 512M or 2G, not {given!r}.")
    if not least <= size <= _MOST_MEMORY:
        raise InputError(f"The {name} must be from {show_bytes(least)} to 16384G, not {given!r}.")
    return int(size)


def _quantity(given: str | float, units: Mapping[str, float]) -> float | None:
    if not isinstance(given, str):
        return None if isinstance(given, bool) else given
    found = re.fullmatch(r"\s*([0-9]+\.?[0-9]*|\.[0-9]+)\s*([a-z]*)\s*", given.lower())
    return float(found[1]) * units[found[2]] if found and found[2] in units else None
