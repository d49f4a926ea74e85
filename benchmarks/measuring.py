"""Timing a command with all of its descendants, for the referee's benchmarks."""

import ctypes
import os
import subprocess
import sys
import time
from pathlib import Path
from statistics import median
from typing import NamedTuple

COMPETE = [sys.executable, "-P", "-m", "compete"]

RANDOM_BOT = """\
from compete import Bot

class Random{number}(Bot):
    def choose(self, state):
        return self.rng.choice(state.legal_moves(self.seat))
"""


class Cost(NamedTuple):
    wall: float
    cpu: float
    """User and system time of every process that the command started."""
    peak: float
    """Bytes resident in the largest of those processes."""
    stored: float = 0
    """Bytes of database, where that is measured."""


def measure(command: list[object], *, cwd: Path, env: dict[str, str] | None = None) -> Cost:
    # Orphans come to this process, so that the time of those that nobody waits for still counts.
    ctypes.CDLL(None).prctl(36, 1, 0, 0, 0)  # PR_SET_CHILD_SUBREAPER
    with open(cwd / "printed.txt", "w+") as printed:
        started = time.perf_counter()
        process = subprocess.Popen(
            list(map(str, command)), cwd=cwd, env=env, stdout=printed, stderr=printed
        )
        _, process.returncode, usage = os.wait4(process.pid, 0)
        wall, usages = time.perf_counter() - started, [usage]
        if process.returncode:
            printed.seek(0)
            raise SystemExit(f"{command[0]} failed:\n{printed.read()[-2000:]}")
    try:
        while True:
            usages.append(os.wait4(-1, 0)[2])
    except ChildProcessError:
        cpu = sum(each.ru_utime + each.ru_stime for each in usages)
        return Cost(wall, cpu, max(each.ru_maxrss for each in usages) << 10)


def typical(costs: list[Cost]) -> Cost:
    return Cost(*(median(column) for column in zip(*costs, strict=True)))


def drop_random_bots(folder: Path, count: int) -> list[str]:
    """Write this many different files into `folder/bots`, and give the flags that enter them."""
    (folder / "bots").mkdir(exist_ok=True)
    for number in range(count):
        (folder / "bots" / f"bot{number}.py").write_text(RANDOM_BOT.format(number=number))
    return [word for number in range(count) for word in ("--bot", f"bot{number}")]
