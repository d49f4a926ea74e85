"""`compete.toml` as the defaults of every command's flags."""

from collections.abc import Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import click

from compete.platform.options import show_value
from compete.tournament.contest_file import FILENAME, read_contest_file

_PATHS = {"bots", "db", "out"}
_CONDITIONS = {"options", "seats", "move_time", "bank", "memory", "load_time", "clock"}
_MATCH_COMMANDS = {"compare", "play", "debug", "check"}
"""These try bots out, so they play under the contest's conditions."""
_DEPENDENTS = {
    "game": {"options", "seats", "bot", "against"},
    "format": {"rounds", "budget", "top_up"},
}
"""Settings that lose their meaning when a flag replaces the one that they were written for."""


def defaults_for(command: click.Command, args: Sequence[str] = ()) -> dict[str, Any]:
    """A click `default_map` from the current folder's `compete.toml`, given a command's args."""
    if not Path(FILENAME).exists():
        return {}
    settings = read_contest_file(Path(FILENAME))
    keys = _keys_for(command.name).intersection(settings) if command.name != "run" else {*settings}
    for key, dependents in _DEPENDENTS.items():
        if key in settings and _given(args, f"--{key}") not in (None, settings[key]):
            keys -= dependents

    defaults: dict[str, Any] = {}
    for parameter in command.params:
        flags = [flag[2:].replace("-", "_") for flag in parameter.opts if flag.startswith("--")]
        for key in ("options" if flag == "option" else flag for flag in flags):
            if key in keys and parameter.name:
                defaults[parameter.name] = _as_typed(settings[key])
    return defaults


def _keys_for(command: str | None) -> set[str]:
    if command == "import":  # Its --game is a label for results from elsewhere.
        return _PATHS
    return {"game", *_PATHS, *(_CONDITIONS if command in _MATCH_COMMANDS else ())}


def _given(args: Sequence[str], flag: str) -> str | None:
    words = [part for arg in args for part in (arg.split("=", 1) if arg[:2] == "--" else [arg])]
    return dict(pairwise(words)).get(flag)


def _as_typed(value: Any) -> Any:
    if isinstance(value, dict):
        return [f"{key}={show_value(each)}" for key, each in value.items()]
    return value
