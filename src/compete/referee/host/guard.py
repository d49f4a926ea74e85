"""Keeping an entry from using a built-in or a plugin's bot.

However Python comes by code, whether by an import, `runpy` or `exec`, it first opens a file. So an
audit hook watches the files that this process opens. An entry's template loads no bot, so the
only ones in memory are those that came with their game, and their classes are disabled.
"""

import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from importlib import import_module
from pkgutil import resolve_name
from typing import Any, NoReturn

from compete.referee.host.wire import InstalledBots

VARIABLE = "COMPETE_INSTALLED_BOTS"
"""Gives `InstalledBots` to a program that is written in Python."""
STARTUP_FOLDER = os.path.join(os.path.dirname(__file__), "startup")
"""Its sitecustomize.py calls `bar_installed_bots` in such a program."""

_BYTECODE = re.compile(r"__pycache__[/\\](\w+)\.[^/\\]*$")


def bar_installed_bots(installed: InstalledBots, *, forfeit: Callable[[str], NoReturn]) -> None:
    """From now on, call `forfeit` with the reason when this process reaches for such a bot."""
    for game in installed.games:
        with suppress(ImportError):
            import_module(game)
    loaded = set()
    for target in installed.classes:
        if module := sys.modules.get(target.partition(":")[0]):
            loaded.add(os.path.realpath(module.__file__ or ""))
            with suppress(AttributeError, TypeError):  # It is missing, or is compiled.
                _disable(resolve_name(target), partial(forfeit, _reason(target)))

    def watch(event: str, arguments: tuple[Any, ...]) -> None:
        if event != "open" and event != "import":
            return
        file = arguments[event == "import"]  # An import names a file only for a compiled module.
        if file is None or isinstance(file, int) or b"\0" in os.fsencode(file):
            return
        path = _BYTECODE.sub(r"\1.py", os.path.realpath(os.fsdecode(file)))
        if path.startswith(installed.paths) and path not in installed.listings:
            reason = _reason("/".join(path.split(os.sep)[-2:]))
            if path in loaded:  # It may only be a traceback, reading a line of the game's.
                raise PermissionError(f"it {reason}")
            forfeit(reason)

    sys.addaudithook(watch)


def _disable(kind: type, refuse: Callable[[], NoReturn]) -> None:
    methods = [name for name, each in vars(kind).items() if hasattr(each, "__get__")]
    for name in {"__new__", "__init_subclass__", *methods} - {"__dict__", "__weakref__"}:
        setattr(kind, name, staticmethod(lambda *_, **__: refuse()))


def _reason(what: str) -> str:
    return (
        f"used a built-in or a plugin's bot ({what}). "
        "An entry may not, unless compete.toml sets allow_installed_bots"
    )
