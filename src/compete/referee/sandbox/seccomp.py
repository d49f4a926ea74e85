"""Compiling the list of system calls with libseccomp, once, and installing it in each fork."""

import ctypes
import errno
import os
import struct
from array import array
from collections.abc import Sequence

from compete.referee.sandbox import syscalls
from compete.referee.sandbox.kernel import SandboxError, checked, libc

_ALLOW, _ERRNO = 0x7FFF_0000, 0x0005_0000
_MASKED_EQUAL = 7
_OPTIMISE, _BINARY_TREE = 8, 2
_PR_SET_SECCOMP, _MODE_FILTER = 22, 2
_INSTRUCTION_SIZE = 8


class Filter:
    def __init__(self, *, for_programs: bool) -> None:
        code = _compile(syscalls.ALWAYS + (syscalls.FOR_PROGRAMS if for_programs else []))
        self._words = array("I", code)
        self._pid_places = [n for n, word in enumerate(self._words) if word == syscalls.OWN_PID]
        address, _ = self._words.buffer_info()
        self._program = struct.pack("HP", len(code) // _INSTRUCTION_SIZE, address)

    def install(self) -> None:
        for place in self._pid_places:
            self._words[place] = os.getpid()
        checked(libc.prctl(_PR_SET_SECCOMP, _MODE_FILTER, self._program, 0, 0), "seccomp")


def _compile(allowed: Sequence[str]) -> bytes:
    try:
        library = ctypes.CDLL("libseccomp.so.2")
    except OSError:
        raise SandboxError("libseccomp is not installed") from None
    library.seccomp_init.restype = ctypes.c_void_p
    context = ctypes.c_void_p(library.seccomp_init(_ERRNO | errno.EPERM))
    library.seccomp_attr_set(context, _OPTIMISE, _BINARY_TREE)

    def add(name: str, conditions: Sequence[syscalls.Bits], action: int) -> None:
        number = library.seccomp_syscall_resolve_name(name.encode())
        if number < 0:  # Not a call on this architecture.
            return
        packed = b"".join(
            struct.pack("IIQQ", each.argument, _MASKED_EQUAL, each.mask, each.value)
            for each in conditions
        )
        if library.seccomp_rule_add_array(context, action, number, len(conditions), packed):
            raise SandboxError(f"libseccomp refused the rule for {name}")

    for name in allowed:
        add(name, [], _ALLOW)
    for name, conditions in syscalls.WHEN:
        add(name, conditions, _ALLOW)
    for name, conditions, error in syscalls.REFUSED:
        add(name, conditions, _ERRNO | error)

    with open(os.memfd_create("filter"), "rb") as exported:
        failed = library.seccomp_export_bpf(context, exported.fileno())
        library.seccomp_release(context)
        if failed:
            raise SandboxError("libseccomp could not compile the filter")
        exported.seek(0)
        return exported.read()
