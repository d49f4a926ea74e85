"""Keeping an entry from the installed bots, and from libraries that are not allowed.

However Python comes by code, whether by an import, `runpy` or `exec`, it first opens a file. So
each function that opens one checks for a bot's. An audit hook would see the same, but any hook
doubles the time of `copy.deepcopy`, and the bot would be charged for that.

An entry's template loads no bot, so the only ones in memory are those that came with their game.
Their classes are disabled.
"""

import io
import os
import re
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import partial, update_wrapper
from importlib import import_module, util
from importlib.machinery import ModuleSpec, PathFinder
from pkgutil import resolve_name
from typing import Any, NoReturn

from compete.referee.in_bot.wire import InstalledBots, Libraries

VARIABLE = "COMPETE_GUARD"
"""Gives the `InstalledBots` and the `Libraries` to a program that is written in Python."""
STARTUP_FOLDER = os.path.join(os.path.dirname(__file__), "startup")
"""Its sitecustomize.py sets up the guard in such a program."""

NOT_ALLOWED = "that an entry may import"

_OPENERS = (
    "builtins:open io:open _io:open io:open_code _io:open_code os:open "
    f"{os.name}:open tokenize:_builtin_open _imp:create_dynamic"
)
"""Each takes the file first. `create_dynamic` loads a compiled module, and takes its spec."""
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

    def check(file: Any) -> None:
        if not isinstance(file, str | bytes | os.PathLike) or b"\0" in os.fsencode(file):
            return
        path = _BYTECODE.sub(r"\1.py", os.path.realpath(os.fsdecode(file)))
        if path.startswith(installed.paths) and path not in installed.listings:
            reason = _reason("/".join(path.split(os.sep)[-2:]))
            if path in loaded:  # It may only be a traceback, reading a line of the game's.
                raise PermissionError(f"it {reason}")
            forfeit(reason)

    _check_before_opening(check)


def hide_other_libraries(libraries: Libraries) -> None:
    """From now on, a library that is not allowed is missing, whether or not this machine has it.

    That is no forfeit in itself, as bots and libraries alike try imports that they can do without.
    """
    allowed, shared = libraries.modules | sys.stdlib_module_names, set(sys.path)
    listed = ", ".join(libraries.listed) or "none"

    class Finder:
        def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
            if path is not None or name in allowed or name.startswith("_sysconfigdata"):
                return None
            if own := PathFinder.find_spec(name, [each for each in sys.path if each not in shared]):
                return own
            message = (
                f"No module named {name!r} {NOT_ALLOWED} (libraries in compete.toml: {listed})"
            )
            raise ModuleNotFoundError(message, name=name)

    def find_or_none(*args: Any) -> Any:
        with suppress(ModuleNotFoundError):
            return find(*args)
        return None

    for name in [*sys.modules]:  # An allowed library may have loaded others in the template.
        if name.partition(".")[0] not in allowed and not name.startswith("_"):
            del sys.modules[name]
    sys.meta_path.insert(0, Finder())
    # So that `importlib.util.find_spec` gives None, also to those who have imported it already.
    find, vars(util)["_find_spec"] = vars(util)["_find_spec"], find_or_none


def _check_before_opening(check: Callable[[Any], None]) -> None:
    def checked(opener: Callable[..., Any], /, *args: Any, **named: Any) -> Any:
        file = args[0] if args else named.get("file", named.get("path"))
        check(file.origin if isinstance(file, ModuleSpec) else file)
        return opener(*args, **named)

    class FileIO(io.FileIO):
        def __init__(self, *args: Any, **named: Any) -> None:
            checked(super().__init__, *args, **named)

    for module, name in (each.split(":") for each in _OPENERS.split()):
        opener = getattr(import_module(module), name)
        wrapped = update_wrapper(partial(checked, opener), opener)
        # Static, so that like the built-in it does not become a method of a class that keeps it.
        setattr(sys.modules[module], name, staticmethod(wrapped))
    for module in ("io", "_io"):
        vars(sys.modules[module])["FileIO"] = FileIO


def _disable(kind: type, refuse: Callable[[], NoReturn]) -> None:
    methods = [name for name, each in vars(kind).items() if hasattr(each, "__get__")]
    for name in {"__new__", "__init_subclass__", *methods} - {"__dict__", "__weakref__"}:
        setattr(kind, name, staticmethod(lambda *_, **__: refuse()))


def _reason(what: str) -> str:
    return (
        f"used a built-in or a plugin's bot ({what}). "
        "An entry may not, unless compete.toml sets allow_installed_bots"
    )
