"""Running `compete` as another user, or on a kernel that lacks something."""

import ctypes
import errno
import os
import shutil
import stat
import sys
from pathlib import Path

import pytest

NOBODY = 65534

_libc = ctypes.CDLL(None, use_errno=True)
_NEW_MOUNTS, _BIND, _RECURSIVE, _PRIVATE = 0x20000, 1 << 12, 1 << 14, 1 << 18


def needs(*programs):
    for program in programs:
        if shutil.which(program) is None:
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"needs {program}")


def without_syscalls(*names):
    """A `preexec_fn` after which the kernel seems not to have these calls."""

    def hide():
        library = ctypes.CDLL("libseccomp.so.2")
        library.seccomp_init.restype = ctypes.c_void_p
        context = ctypes.c_void_p(library.seccomp_init(0x7FFF0000))
        for name in names:
            number = library.seccomp_syscall_resolve_name(name.encode())
            assert library.seccomp_rule_add(context, 0x50000 | errno.ENOSYS, number, 0) == 0
        assert library.seccomp_load(context) == 0

    return hide


def as_nobody(folder):
    """A `preexec_fn` for root: become an ordinary user who owns `folder` and can reach Python."""
    for path in [folder, *folder.rglob("*")]:
        os.chown(path, NOBODY, NOBODY)
    needed = {Path(path).resolve() for path in (sys.prefix, sys.base_prefix, folder)}
    needed.add(Path(__file__).resolve().parents[2])

    def become():
        _make_reachable(needed)
        os.setgroups([])
        os.setresgid(NOBODY, NOBODY, NOBODY)
        os.setresuid(NOBODY, NOBODY, NOBODY)

    return become


def _make_reachable(paths):
    """In a mount namespace of its own, swap closed parents (such as /root) for open, empty ones."""
    closed = {
        parent
        for path in paths
        for parent in path.parents
        if not parent.stat().st_mode & stat.S_IXOTH
    }
    assert _libc.unshare(_NEW_MOUNTS) == 0
    _mount("none", "/", None, _RECURSIVE | _PRIVATE)
    handles = {path: os.open(path, os.O_PATH) for path in sorted(paths)}
    os.umask(0o022)
    for parent in closed:
        if closed.isdisjoint(parent.parents):
            _mount("open", parent, b"tmpfs", 0)
    for path, handle in handles.items():
        if not path.exists():
            path.mkdir(parents=True)
            _mount(f"/proc/self/fd/{handle}", path, None, _BIND)


def _mount(source, target, kind, flags):
    assert _libc.mount(os.fsencode(source), os.fsencode(target), kind, flags, None) == 0
