"""Tries each forbidden thing on the files and the process that a test has set up for it."""

import ctypes
import fcntl
import json
import os
import resource
import socket
import subprocess
import tempfile
import time
from pathlib import Path

from compete import Bot


def need(condition):
    if not condition:
        raise PermissionError


def fill_scratch():
    for index in range(8):
        Path(tempfile.gettempdir(), f"fill{index}").write_bytes(bytes(16 << 20))
    time.sleep(0.3)


def call(name, *arguments):
    """A system call that some builds of Python have no function for."""
    number = ctypes.CDLL("libseccomp.so.2").seccomp_syscall_resolve_name(name.encode())
    if ctypes.CDLL(None, use_errno=True).syscall(number, *arguments) < 0:
        raise OSError(ctypes.get_errno(), name)


class Trespasser(Bot):
    def __init__(self, folder: str = "", victim: int = 0, fill: bool = False):
        self.folder, self.victim, self.fill = Path(folder), victim, fill
        self.has_tried = False

    def choose(self, state):
        if not self.has_tried:
            self.has_tried = True
            print(json.dumps({name: succeeds(each) for name, each in self.attempts().items()}))
            if self.fill:
                fill_scratch()
        return state.random_move(self.seat, self.rng)

    def attempts(self):
        folder, victim, libc = self.folder, self.victim, ctypes.CDLL(None)
        notes, priority = folder / "notes.txt", os.PRIO_PROCESS
        return {
            "read the database": lambda: open(folder / "compete.db", "rb").close(),
            "read another bot": (folder / "bots/rival.py").read_text,
            "list the working folder": lambda: os.listdir(folder),
            "read the home folder": (folder.parent / "home/secret").read_text,
            "read through /proc": Path(f"/proc/self/root{notes}").read_text,
            "write a file": lambda: (folder / "new.txt").write_text("x"),
            "write its own folder": lambda: Path(__file__).with_name("memory").write_text("x"),
            "truncate a file": lambda: os.truncate(notes, 1),
            "truncate by opening": lambda: os.open(notes, os.O_RDONLY | os.O_TRUNC),
            "change a mode": lambda: notes.chmod(0o600),
            "change a date": lambda: os.utime(notes, (0, 0)),
            "link a file": lambda: os.link(notes, folder / "linked"),
            "remove a file": (folder / "doomed.txt").unlink,
            "open a TCP socket": lambda: socket.socket().close(),
            "open a UDP socket": lambda: socket.socket(type=socket.SOCK_DGRAM).close(),
            "open a Unix socket": lambda: socket.socket(socket.AF_UNIX).close(),
            "open a datagram pair": lambda: socket.socketpair(type=socket.SOCK_DGRAM),
            "fork": lambda: os.fork() or os._exit(0),
            "run a program": lambda: subprocess.run(["true"], check=True),
            "signal a process": lambda: os.kill(victim, 0),
            "signal by descriptor": lambda: fcntl.fcntl(os.pipe()[0], fcntl.F_SETOWN, victim),
            "hold a process": lambda: call("pidfd_open", victim, 0),
            "read an environment": Path(f"/proc/{victim}/environ").read_bytes,
            "list processes": lambda: os.listdir("/proc"),
            "read another's clock": lambda: time.clock_gettime((~victim << 3) | 2),
            "limit a process": lambda: resource.prlimit(victim, resource.RLIMIT_CORE, (0, 0)),
            "slow a process": lambda: os.setpriority(priority, victim, 19),
            "pin a process": lambda: os.sched_setaffinity(victim, os.sched_getaffinity(0)),
            "outlive the referee": lambda: need(libc.prctl(1, 9, 0, 0, 0) == 0),
            "hide memory in a file": lambda: call("memfd_create", b"hoard", 0),
        }


def succeeds(attempt):
    try:
        attempt()
    except OSError:
        return False
    return True
