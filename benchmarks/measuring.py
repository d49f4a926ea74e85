"""Timing a command with all of its descendants, for the referee's benchmarks."""

import compileall
import ctypes
import os
import subprocess
import sys
import time
from collections.abc import Sequence
from importlib.util import find_spec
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


def typical(costs: Sequence[Cost]) -> Cost:
    return Cost(*(median(column) for column in zip(*costs, strict=True)))


def ratio(theirs: Sequence[Cost], ours: Sequence[Cost], of: str) -> str:
    """The median and range of the ratios within each turn, which a drifting machine moves least."""
    each = [getattr(them, of) / getattr(us, of) for them, us in zip(theirs, ours, strict=True)]
    return f"{median(each):.2f} x ({min(each):.2f} to {max(each):.2f})"


def compile_package(name: str) -> None:
    """As pip does when it installs one. An editable install may have no bytecode."""
    spec = find_spec(name)
    if spec is None or spec.origin is None:
        raise SystemExit(f"{name} is not installed.")
    compileall.compile_dir(Path(spec.origin).parent, quiet=2)


def drop_random_bots(folder: Path, count: int) -> list[str]:
    """Write this many different files into `folder/bots`, and give the flags that enter them."""
    (folder / "bots").mkdir(exist_ok=True)
    for number in range(count):
        (folder / "bots" / f"bot{number}.py").write_text(RANDOM_BOT.format(number=number))
    return [word for number in range(count) for word in ("--bot", f"bot{number}")]
