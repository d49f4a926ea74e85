"""The kinds of value that a setting can have.

Each takes what a flag, TOML or Python gives, and also its own result. So the file, the flags and
the keywords all accept the same spellings. Durations become seconds, and sizes bytes.
"""

import operator
import os
import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import Any, Generic, TypeVar

import msgspec

from compete.platform.options import show_value
from compete.platform.records import TimeControl
from compete.platform.text.words import exact_seconds

T = TypeVar("T", covariant=True)

_SECONDS = {"": 1.0, "ms": 0.001, "s": 1.0, "m": 60.0, "min": 60.0, "h": 3600.0}
_BYTES = {"": 1, "b": 1} | {
    f"{prefix}{suffix}": 1 << 10 * power
    for power, prefix in enumerate("kmg", start=1)
    for suffix in ("", "b", "ib")
}


class OutOfRange(ValueError):
    """Its text says what the range is."""


@dataclass(frozen=True)
class Kind(Generic[T]):
    wanted: str
    """What a value must be, in words."""
    convert: Callable[[Any], T]
    """Raises ValueError or TypeError for any other value."""
    metavar: str | None = None
    flag_type: type = str
    """What a flag gives it. For `list`, the flag may be repeated."""
    show: Callable[[Any], str] = show_value


def _require(condition: object) -> None:
    if not condition:
        raise ValueError


def _within(given: Any, least: float, most: float, show: Callable[[Any], str]) -> Any:
    _require(not isinstance(given, bool))
    if not least <= given <= most:
        raise OutOfRange(f"from {show(least)} to {show(most)}")
    return given


def _amount(given: Any, units: Mapping[str, float]) -> Any:
    if not isinstance(given, str):
        return given
    found = re.fullmatch(r"\s*([0-9.]+)\s*([a-z]*)\s*", given.lower())
    if not found or found[2] not in units:
        raise ValueError
    return float(found[1]) * units[found[2]]


def whole(least: int, most: int) -> Kind[int]:
    def convert(given: Any) -> int:
        return operator.index(_within(given, least, most, "{:,}".format))

    return Kind("a whole number", convert, flag_type=int)


def number(wanted: str, least: float, most: float) -> Kind[float]:
    return Kind(wanted, lambda given: float(_within(given, least, most, str)), flag_type=float)


def duration(example: str, *, least: float = 0.001) -> Kind[float]:
    def convert(given: Any) -> float:
        return float(_within(_amount(given, _SECONDS), least, 7 * 24 * 3600, exact_seconds))

    return Kind(f"a duration such as {example}", convert, example, show=exact_seconds)


def read_time_control(given: Any) -> TimeControl:
    """Read `10+0.1`, `1m+500ms` or `10`."""
    start, *gain = given.split("+", 1) if isinstance(given, str) else [given]
    bank, move_time = (duration("", least=0).convert(each) for each in (start, *(gain or [0])))
    _require(bank + move_time >= 0.001)
    return TimeControl(move_time=round(move_time, 4), bank=round(bank, 4), keeps_time=True)


def size(example: str, *, least: int = 16 << 20) -> Kind[int]:
    def show(size: int) -> str:
        units = (unit for unit in "GM" if size % _BYTES[unit.lower()] == 0)
        return next((f"{size // _BYTES[unit.lower()]}{unit}" for unit in units), str(size))

    def convert(given: Any) -> int:
        return int(_within(_amount(given, _BYTES), least, 1 << 44, show))

    return Kind(f"a size such as {example}", convert, example, show=show)


def one_of(*words: str) -> Kind[Any]:
    def convert(given: Any) -> str:
        _require((word := _name(given).lower()) in words)
        return word

    return Kind(" or ".join(f'"{word}"' for word in words), convert, f"[{'|'.join(words)}]")


def _name(given: Any) -> str:
    _require(isinstance(given, str) and given.strip() and "\0" not in given)
    return str(given).strip()


def _specs(given: Any) -> tuple[str, ...]:
    _require(isinstance(given, str) or not isinstance(given, Mapping))
    return tuple(map(_name, [given] if isinstance(given, str) else given))


def _options(given: Any) -> dict[str, Any]:
    """Leave the values as they are: only the game knows their types."""
    if isinstance(given, Mapping):
        _require(not any(isinstance(each, Mapping | datetime) for each in given.values()))
        return dict(given)
    return {key.strip(): value for key, value in (each.split("=", 1) for each in _specs(given))}


def _moment(given: Any) -> datetime:
    moment = given if isinstance(given, datetime) else datetime.fromisoformat(_name(given))
    _require(moment.tzinfo)
    _within(moment.year, 2000, 9000, "the year {}".format)
    return moment.astimezone(UTC)


def _path(given: Any) -> Path:
    _name(os.fspath(given))
    return Path(os.path.expanduser(given))


TEXT = Kind("text in quotes", lambda given: msgspec.convert(given, str))
NAME = Kind("a name or other text", _name)
WORD = Kind("a word", lambda given: _name(given).lower())
TRUTH = Kind("true or false", lambda given: msgspec.convert(given, bool), flag_type=bool)
PATH = Kind("a path", _path, "PATH")
SPECS = Kind('a list of bots, such as ["greedy", "deep=alphabeta:depth=4"]', _specs, "SPEC", list)
OPTIONS = Kind("a table such as { size = 15 }, or KEY=VALUE such as size=15", _options, "K=V", list)
TIME_CONTROL = Kind(
    "the seconds to start with and those gained with each move, such as 10+0.1",
    lambda given: read_time_control(given).as_flag(),
    "10+0.1",
)
MOMENT = Kind("a date and time with its zone, such as 2027-03-01T12:00:00Z", _moment)
