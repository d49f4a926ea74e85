"""Harmless attempts at each thing that the sandbox forbids, run inside it as it is proved."""

import os
import resource
import socket
from collections.abc import Callable
from pathlib import Path


def breaches(canary: Path) -> list[str]:
    """What this process could do that a bot must not. `canary` is a file made for the purpose."""
    parent = os.getppid()
    attempts: dict[str, Callable[[], object]] = {
        "read a file": canary.read_bytes,
        "list a folder": lambda: os.listdir(canary.parent),
        "write a file": lambda: canary.write_bytes(b""),
        "change a file's mode": lambda: canary.chmod(0o600),
        "open a socket": lambda: socket.socket(socket.AF_UNIX).close(),
        "start a process": lambda: os.fork() or os._exit(0),
        "signal a process": lambda: os.kill(parent, 0),
        "inspect a process": Path(f"/proc/{parent}/cmdline").read_bytes,
        "reach a process's limits": lambda: resource.prlimit(parent, resource.RLIMIT_CORE),
    }
    return [name for name, attempt in attempts.items() if _succeeds(attempt)]


def _succeeds(attempt: Callable[[], object]) -> bool:
    try:
        attempt()
    except (PermissionError, FileNotFoundError):  # The latter where /proc has `hidepid`.
        return False
    return True
