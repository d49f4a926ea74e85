"""`compete.toml`: a contest's settings, under the names of their flags."""

import os
import tomllib
from collections.abc import Callable
from pathlib import Path
from typing import Any, NamedTuple

from compete.platform.errors import InputError, unknown
from compete.platform.textfiles import read_text
from compete.platform.values import brief

FILENAME = "compete.toml"


class _Kind(NamedTuple):
    wanted: str
    fits: Callable[[Any], bool]


def _is_text(value: Any) -> bool:
    return isinstance(value, str) and bool(value.strip()) and "\0" not in value


def _is_option(value: Any) -> bool:
    parts = value if isinstance(value, list) else [value]
    return all(isinstance(part, str | int | float) for part in parts)


_TEXT = _Kind("text in quotes", _is_text)
_WHOLE = _Kind("a whole number", lambda value: type(value) is int)
_SPECS = _Kind(
    'a list of bots, such as ["greedy", "deep=alphabeta:depth=4"]',
    lambda value: all(map(_is_text, value if isinstance(value, list) else [value])),
)
_DURATION = _Kind('a duration, such as "100ms"', lambda value: type(value) in (str, int, float))
_KEYS = {
    "game": _TEXT,
    "bot": _SPECS,
    "against": _SPECS,
    "matches": _WHOLE,
    "seats": _WHOLE,
    "options": _Kind(
        "a table of numbers, text or lists of them, such as { size = 15 }",
        lambda value: isinstance(value, dict) and all(map(_is_option, value.values())),
    ),
    "move_time": _DURATION,
    "bank": _DURATION,
    "memory": _Kind('a size, such as "512M"', lambda value: type(value) in (str, int)),
    "load_time": _DURATION,
    "clock": _Kind('"fair" or "wall"', lambda value: value in ("fair", "wall")),
    "seed": _WHOLE,
    "jobs": _WHOLE,
    "scheduler": _TEXT,
    "format": _TEXT,
    "rounds": _WHOLE,
    "budget": _WHOLE,
    "top_up": _Kind("true or false", lambda value: type(value) is bool),
    "bots": _Kind("a folder's path (the list of who plays is `bot`)", _is_text),
    "db": _TEXT,
    "out": _TEXT,
}


def read_contest_file(path: Path) -> dict[str, Any]:
    """The settings in a file, with underscores in their keys. Paths start from its folder."""
    try:
        written = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise InputError(f"{path} is not valid TOML: {error}.") from None
    settings: dict[str, Any] = {}
    for spelled, value in written.items():
        key = spelled.replace("-", "_")
        if key == "unconfined":
            # A file that came with a folder of bots must not be able to switch their sandbox off.
            raise InputError(f"{path}: 'unconfined' can be given only as a flag.")
        if key not in _KEYS:
            raise InputError(f"{path}: {unknown('key', spelled, _KEYS)}")
        if key in settings:
            raise InputError(f"{path}: {key} is set twice.")
        if not _KEYS[key].fits(value):
            raise InputError(f"{path}: {spelled} must be {_KEYS[key].wanted}, not {brief(value)}.")
        settings[key] = [value] if _KEYS[key] is _SPECS and isinstance(value, str) else value
    for key in settings.keys() & {"bots", "db", "out"}:
        settings[key] = str(path.parent / os.path.expanduser(settings[key]))
    return settings
