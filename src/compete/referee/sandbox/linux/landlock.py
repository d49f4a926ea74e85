"""Landlock: which files a process may open, make or remove."""

import os
import stat
import struct
from collections.abc import Iterable, Sequence

from compete.referee.sandbox.linux.kernel import checked, libc

# The same numbers on every architecture that Python runs on.
_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1

_EXECUTE, _WRITE_FILE, _READ_FILE, _READ_DIR = 1, 2, 4, 8
_REMOVE_DIR, _REMOVE_FILE, _MAKE_DIR, _MAKE_FILE = 1 << 4, 1 << 5, 1 << 7, 1 << 8
_MAKE_LINK, _REFER, _TRUNCATE = 1 << 12, 1 << 13, 1 << 14
_TCP = _SIGNALS_AND_ABSTRACT_SOCKETS = 0b11

_READ = _EXECUTE | _READ_FILE | _READ_DIR
_CHANGE = _WRITE_FILE | _TRUNCATE | _REMOVE_DIR | _REMOVE_FILE | _REFER
_MAKE = _MAKE_DIR | _MAKE_FILE | _MAKE_LINK
_ANYTHING = _READ | _CHANGE | _MAKE
_ON_A_FILE = _EXECUTE | _WRITE_FILE | _READ_FILE | _TRUNCATE

_RULE = struct.Struct("=Qi")


class Landlock:
    """Made once in a template. Each fork then adds its own folders and restricts itself."""

    def __init__(self, readable: Iterable[str]) -> None:
        abi = checked(libc.syscall(_CREATE_RULESET, None, 0, _ASK_VERSION), "Landlock")
        self._handled = (1 << {1: 13, 2: 14, 3: 15, 4: 15}.get(abi, 16)) - 1
        self.holds_signals = abi >= 6
        self._ruleset = struct.pack(
            "QQQ",
            self._handled,
            _TCP if abi >= 4 else 0,
            _SIGNALS_AND_ABSTRACT_SOCKETS if self.holds_signals else 0,
        )
        self._rules = self._rules_for(readable, _READ)
        self._rules += self._rules_for([os.devnull], _READ_FILE | _WRITE_FILE | _TRUNCATE)

    def restrict(self, *, folder: str, runtime: Sequence[str], scratch: str) -> None:
        """Confine this process for good. The caller closes the descriptors that this leaves."""
        ruleset = libc.syscall(_CREATE_RULESET, self._ruleset, len(self._ruleset), 0)
        checked(ruleset, "Landlock")
        rules = self._rules + self._rules_for(runtime, _READ) if runtime else [*self._rules]
        for path, rights in ((folder, _READ), ("/proc/self", _READ), (scratch, _ANYTHING)):
            if path:
                rules.append(_RULE.pack(rights & self._handled, os.open(path, os.O_PATH)))
        for rule in rules:
            checked(libc.syscall(_ADD_RULE, ruleset, _PATH_BENEATH, rule, 0), "a Landlock rule")
        checked(libc.syscall(_RESTRICT_SELF, ruleset, 0), "Landlock")

    def _rules_for(self, paths: Iterable[str], rights: int) -> list[bytes]:
        rules = []
        for path in paths:
            try:
                handle = os.open(path, os.O_PATH)
            except OSError:
                continue
            fitting = self._handled if stat.S_ISDIR(os.fstat(handle).st_mode) else _ON_A_FILE
            if path.endswith("/"):
                fitting = _READ_DIR
            rules.append(_RULE.pack(rights & fitting & self._handled, handle))
        return rules
