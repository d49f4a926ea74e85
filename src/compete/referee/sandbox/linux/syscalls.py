"""The system calls that a bot may make. Any call that is not listed here fails with EPERM."""

import errno
import os
from typing import NamedTuple


class Bits(NamedTuple):
    """Holds when `value == mask & the argument at this position`."""

    argument: int
    value: int
    mask: int = 0xFFFF_FFFF


_FILES = """
    read write readv writev pread64 pwrite64 preadv pwritev preadv2 pwritev2 lseek close
    dup dup2 dup3 pipe pipe2 fsync fdatasync ftruncate flock fadvise64 sendfile umask
    stat fstat lstat newfstatat statx statfs fstatfs access faccessat faccessat2 readlink readlinkat
    getdents getdents64 getcwd chdir fchdir creat mkdir mkdirat rmdir unlink unlinkat
    rename renameat renameat2 link linkat symlink symlinkat
"""
_MEMORY = "brk munmap mremap mprotect madvise msync mincore membarrier get_mempolicy"
_WAITING = """
    poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait
    epoll_pwait2 eventfd eventfd2 timerfd_create timerfd_settime timerfd_gettime futex nanosleep
    pause sched_yield restart_syscall wait4 waitid sendto recvfrom getsockname shutdown
"""
_SIGNALS = """
    rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait sigaltstack
    alarm setitimer getitimer timer_settime timer_gettime timer_delete
"""
_ITSELF = """
    exit exit_group getpid getppid gettid getuid geteuid getgid getegid getresuid getresgid
    getpgrp getrlimit getrusage times uname sysinfo getrandom getcpu gettimeofday time clock_getres
    getgroups arch_prctl set_tid_address set_robust_list rseq
    sched_getaffinity sched_get_priority_max sched_get_priority_min
"""
ALWAYS = f"{_FILES} {_MEMORY} {_WAITING} {_SIGNALS} {_ITSELF}".split()

FOR_PROGRAMS = ["execve"]

_CLONE_THREAD, _CLONE_FILES, _CLONE_NAMESPACES = 0x0001_0000, 0x400, 0x7E02_0000
_A_THREAD, _CLOSE_RANGE_UNSHARE = _CLONE_THREAD | _CLONE_FILES, 2
_MAP_SHARED, _MAP_ANONYMOUS, _MAP_GROWSDOWN = 0x01, 0x20, 0x100
_AF_UNIX = _SOCK_STREAM = 1
# Duplicating, flags and locks. Not F_SETOWN or F_SETLEASE, which send signals.
_FCNTLS = (0, 1, 2, 3, 4, 5, 6, 7, 1030)
# TCGETS, TIOCGWINSZ, FIONREAD, FIONBIO, FIONCLEX, FIOCLEX
_IOCTLS = (0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451)
_THREAD_NAME_PRCTLS = (15, 16)


def _opening(name: str, flags: int) -> list[tuple[str, list[Bits]]]:
    # Before its third version, Landlock lets O_RDONLY | O_TRUNC empty any readable file.
    ways = [(0, os.O_TRUNC), (os.O_WRONLY, os.O_ACCMODE), (os.O_RDWR, os.O_ACCMODE)]
    return [(name, [Bits(flags, value, mask)]) for value, mask in ways]


WHEN: list[tuple[str, list[Bits]]] = [
    *_opening("open", flags=1),
    *_opening("openat", flags=2),
    # Threads must share one table of open files, or each could open as many as the limit allows.
    ("clone", [Bits(0, _A_THREAD, _A_THREAD | _CLONE_NAMESPACES)]),
    ("close_range", [Bits(2, 0, _CLOSE_RANGE_UNSHARE)]),
    ("mmap", [Bits(3, 0, _MAP_SHARED | _MAP_GROWSDOWN)]),
    ("mmap", [Bits(3, 0, _MAP_ANONYMOUS | _MAP_GROWSDOWN)]),
    # asyncio wakes itself through a pair. A stream pair cannot be pointed at anything else.
    ("socketpair", [Bits(0, _AF_UNIX), Bits(1, _SOCK_STREAM, 0xF)]),
    ("prlimit64", [Bits(0, 0)]),
    # Higher clock ids name other processes.
    *[
        (name, [Bits(0, 0, 0xFFFF_FFF0)])
        for name in ("clock_gettime", "clock_nanosleep", "timer_create")
    ],
    *[("fcntl", [Bits(1, command)]) for command in _FCNTLS],
    *[("ioctl", [Bits(1, request)]) for request in _IOCTLS],
    *[("prctl", [Bits(0, option)]) for option in _THREAD_NAME_PRCTLS],
]

TO_ITSELF = ["kill", "tgkill"]
"""Allowed when the first argument is the bot's own process id."""

TO_A_THREAD = ["tkill"]
"""musl signals with this. It names no process, so where Landlock cannot keep a signal within the
bot, it is allowed only for the main thread."""

IGNORED = ["sched_setaffinity"]
"""When a bot makes these for itself, they do nothing and report success. .NET insists on it."""

_SET_DEATH_SIGNAL, _SET_SECCOMP = 1, 22
_TO_CONFINE = """
    unshare mount capset
    landlock_create_ruleset landlock_add_rule landlock_restrict_self
"""

NOT_FOR_BOTS: list[tuple[str, list[Bits]]] = [
    ("clone", [Bits(0, 0, _CLONE_THREAD | _CLONE_NAMESPACES)]),
    *[(name, []) for name in ("fork", "recvmsg", *_TO_CONFINE.split())],
    *[("prctl", [Bits(0, option)]) for option in (_SET_DEATH_SIGNAL, _SET_SECCOMP)],
]
"""What a template needs besides, to fork and to confine. Each fork gives up these same rules."""

_SHARED_MEMORY = _MAP_SHARED | _MAP_ANONYMOUS

REFUSED: list[tuple[str, list[Bits], int]] = [
    # No limit counts shared memory, and a lone process has nobody to share it with.
    ("mmap", [Bits(3, _SHARED_MEMORY, _SHARED_MEMORY)], errno.ENOMEM),
    # Libraries fall back to older calls, whose arguments seccomp can see, only on ENOSYS.
    *[(name, [], errno.ENOSYS) for name in ("clone3", "openat2", "io_uring_setup")],
    *[(name, [], errno.ENOSYS) for name in ("copy_file_range", "memfd_create")],
]

# `make` resets the ids of its children, which changes nothing for a process with no capabilities.
# There is no `setsid` or `setpgid`: a build is ended through its process group.
_FOR_BUILDS = "fork vfork setresuid setresgid getpriority getpgid fallocate recvmsg"
FOR_BUILDS = _FOR_BUILDS.split()

_MODES_AND_DATES = "chmod fchmod fchmodat fchmodat2 utime utimes utimensat futimesat"
MODES_AND_DATES = _MODES_AND_DATES.split()
"""Allowed to a build for which every mount but its own is read-only."""

_SOCK_SEQPACKET = 5

WHEN_BUILDING: list[tuple[str, list[Bits]]] = [
    ("clone", [Bits(0, 0, _CLONE_THREAD | _CLONE_NAMESPACES)]),
    # Rust starts a process with such a pair. Like a stream pair, it cannot be pointed elsewhere.
    ("socketpair", [Bits(0, _AF_UNIX), Bits(1, _SOCK_SEQPACKET, 0xF)]),
]

# `cp -p` and `install` then go on as they would on a file system with no such attributes.
REFUSED_TO_BUILDS: list[tuple[str, list[Bits], int]] = [
    (f"{prefix}{verb}xattr", [], errno.ENOTSUP)
    for prefix in ("", "f", "l")
    for verb in ("get", "set", "list", "remove")
]
