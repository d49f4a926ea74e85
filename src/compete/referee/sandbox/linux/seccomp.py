"""Compiling the lists of system calls with libseccomp, and installing them.

The kernel compiles a filter again for each process that installs it, at a cost that grows with its
length. So a template installs the long allow-list, which its forks inherit, and each fork adds a
short filter that takes away what only the template needed.
"""

import ctypes
import errno
import os
import struct
from array import array
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

from compete.platform.errors import SandboxError
from compete.referee.sandbox.linux import syscalls
from compete.referee.sandbox.linux.kernel import checked, libc

_ALLOW, _ERRNO = 0x7FFF_0000, 0x0005_0000
_DENY = _ERRNO | errno.EPERM
_NOT_EQUAL, _EQUAL, _MASKED_EQUAL = 1, 4, 7
_OPTIMISE, _BINARY_TREE = 8, 2
_PR_SET_SECCOMP, _MODE_FILTER = 22, 2
_COMPARISON = struct.Struct("IIQQ")
_INSTRUCTION_SIZE = 8
_OWN_PID = 0x7EA5_1DED
"""Stands for a process's id, which is patched into the compiled filter as it is installed."""

_Rule = tuple[str, list[bytes], int]
"""A call, the comparisons that must all hold, and the action."""


class Filter:
    def __init__(self, rules: Iterable[_Rule], *, otherwise: int) -> None:
        code = _compile(rules, otherwise=otherwise)
        self._words = array("I", code)
        self._pid_places = [n for n, word in enumerate(self._words) if word == _OWN_PID]
        address, _ = self._words.buffer_info()
        self._program = struct.pack("HP", len(code) // _INSTRUCTION_SIZE, address)

    def install(self) -> None:
        for place in self._pid_places:
            self._words[place] = os.getpid()
        checked(libc.prctl(_PR_SET_SECCOMP, _MODE_FILTER, self._program, 0, 0), "seccomp")


def template_filter(*, for_programs: bool) -> Filter:
    always = syscalls.ALWAYS + syscalls.TO_ITSELF + syscalls.TO_A_THREAD + syscalls.IGNORED
    always += syscalls.FOR_PROGRAMS if for_programs else []
    rules: list[_Rule] = [(name, [], _ALLOW) for name in always]
    rules += _rules(syscalls.WHEN + syscalls.NOT_FOR_BOTS, _ALLOW)
    for name, conditions, error in syscalls.REFUSED:
        rules += _rules([(name, conditions)], _ERRNO | error)
    return Filter(rules, otherwise=_DENY)


def bot_filter(*, landlock_holds_signals: bool) -> Filter:
    """It confines only on top of `template_filter`."""
    to_another = _COMPARISON.pack(0, _NOT_EQUAL, _OWN_PID, 0)
    signals = syscalls.TO_ITSELF + ([] if landlock_holds_signals else syscalls.TO_A_THREAD)
    rules: list[_Rule] = [(name, [to_another], _DENY) for name in signals]
    for name in syscalls.IGNORED:  # A process id of 0 means the caller.
        rules.append((name, [_COMPARISON.pack(0, _EQUAL, 0, 0)], _ERRNO))
        rules.append((name, [_COMPARISON.pack(0, _NOT_EQUAL, 0, 0)], _DENY))
    return Filter([*_rules(syscalls.NOT_FOR_BOTS, _DENY), *rules], otherwise=_ALLOW)


def build_filter(*, in_namespaces: bool) -> Filter:
    """A program's filter, with what compilers need besides."""
    always = syscalls.ALWAYS + syscalls.FOR_PROGRAMS + syscalls.FOR_BUILDS
    if in_namespaces:
        always += syscalls.MODES_AND_DATES + syscalls.TO_ITSELF
    rules: list[_Rule] = [(name, [], _ALLOW) for name in dict.fromkeys(always)]
    if not in_namespaces:  # They could reach any file, so they do nothing, and report success.
        rules += [(name, [], _ERRNO) for name in syscalls.MODES_AND_DATES]
    rules += _rules(syscalls.WHEN + syscalls.WHEN_BUILDING, _ALLOW)
    for name, conditions, error in syscalls.REFUSED + syscalls.REFUSED_TO_BUILDS:
        rules += _rules([(name, conditions)], _ERRNO | error)
    return Filter(rules, otherwise=_DENY)


def _rules(calls: Iterable[tuple[str, Sequence[syscalls.Bits]]], action: int) -> Iterator[_Rule]:
    for name, conditions in calls:
        packed = [
            _COMPARISON.pack(at, _MASKED_EQUAL, mask, value) for at, value, mask in conditions
        ]
        yield name, packed, action


def _compile(rules: Iterable[_Rule], *, otherwise: int) -> bytes:
    try:
        library = ctypes.CDLL("libseccomp.so.2")
    except OSError:
        raise SandboxError("libseccomp is not installed") from None
    if library.seccomp_syscall_resolve_name(b"landlock_restrict_self") < 0:
        path = next(
            word for word in Path("/proc/self/maps").read_text().split() if "/libseccomp" in word
        )
        raise SandboxError(f"{path} is too old to know Landlock. Install libseccomp 2.5.2 or later")
    library.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.seccomp_init(otherwise))
    library.seccomp_attr_set(context, _OPTIMISE, _BINARY_TREE)
    for name, comparisons, action in rules:
        number = library.seccomp_syscall_resolve_name(name.encode())
        if number < 0:  # Not a call on this architecture.
            continue
        packed = b"".join(comparisons)
        if library.seccomp_rule_add_array(context, action, number, len(comparisons), packed):
            raise SandboxError(f"libseccomp refused the rule for {name}")

    # Not `os.memfd_create`, which a Python that was built against an old libc lacks.
    memory = libc.syscall(library.seccomp_syscall_resolve_name(b"memfd_create"), b"filter", 0)
    with open(checked(memory, "memfd_create"), "rb") as exported:
        failed = library.seccomp_export_bpf(context, exported.fileno())
        library.seccomp_release(context)
        if failed:
            raise SandboxError("libseccomp could not compile the filter")
        exported.seek(0)
        return exported.read()
