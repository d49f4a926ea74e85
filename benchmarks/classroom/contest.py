"""A class: how long collecting takes, and what a Swiss that marks it costs and tells."""

import argparse
import shutil
import sqlite3
from collections.abc import Callable, Mapping
from contextlib import closing
from functools import cache
from itertools import product
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
from handins import bot, files_in, moodle, notebook, tarred, write, zipped
from simulated import play, rating_misses

from benchmarks.measuring import COMPETE, compile_package, measure, typical

STUDENTS, ROUNDS, CORES, MOVE_TIME = 300, 20, 8, 0.1
CONFIG = """
game = "gomoku"
options = { size = 15 }
move_time = "100ms"
format = "swiss"

[marks]
sound = 20
beats = { random = 20, greedy = 30 }
rank = 30
"""
Files = Mapping[str, bytes | str]


def plain(number: int, *, before: str = "") -> Files:
    return {"bot.py": bot(pick="self.rng.choice(moves)", before=f"# Student {number}\n{before}")}


def mixed(number: int) -> Files:
    """A random bot in one of six wrappings. Of 30, one is in C++, and two do not load."""
    text, rng = plain(number)["bot.py"], Random(number)
    helped = {"w/agent.py": plain(number, before="import helper")["bot.py"], "w/helper.py": ""}
    venv = {"venv/pyvenv.cfg": ""} | {f"venv/lib/m{n}.py": text for n in range(1000)}
    if number % 30 == 0:
        return starter("cpp") | {"student.txt": str(number)}
    if number % 30 in (6, 12):
        return plain(number, before="def (" if number % 30 == 6 else "import absent_library")
    return [
        {"bot.py": text},
        {"My Bot (1).py": text, "report.pdf": rng.randbytes(300_000)},
        {"work.zip": zipped(helped | {"w/weights.npz": rng.randbytes(1 << 20)})},
        {"work.tar.gz": tarred(helped)},
        {"Untitled.ipynb": notebook("%pip install numpy", "import numpy", text)},
        {"all.zip": zipped({"bot.py": text} | venv)},
    ][number % 6]


@cache
def starter(language: str) -> Files:
    with TemporaryDirectory() as temporary:
        new = ["new", "bot", "ada", "--game", "gomoku", "--language", language]
        measure([*COMPETE, *new], cwd=Path(temporary))
        return files_in(Path(temporary, "bots", "ada"))


def write_class(folder: Path, students: int, handin: Callable[[int], Files]) -> Path:
    """Write compete.toml, and the hand-ins both as download.zip and in the folder download."""
    handins = {(f"Student {n}", n): handin(n) for n in range(students)}
    for (name, _), files in handins.items():
        write(folder / "download" / name, files)
    return write(folder, {"compete.toml": CONFIG, "download.zip": moodle(handins)})


def collected(folder: Path) -> None:
    """A first `collect`, and the median of five more with nothing changed, as whole commands."""
    for students, handin, source in product(
        (60, 300), (plain, mixed), ("download.zip", "download")
    ):
        contest = write_class(folder / "contest", students, handin)
        first, *others = (measure([*COMPETE, "collect", source], cwd=contest) for _ in range(6))
        again = typical(others)
        print(
            f"{students} {handin.__name__}, from {source}: {first.wall:.2f} s, then "
            f"{again.wall:.2f} s ({again.wall / first.wall:.0%}). "
            f"CPU: {first.cpu:.2f} s, then {again.cpu:.2f} s ({again.cpu / first.cpu:.0%})"
        )
        shutil.rmtree(contest)


def hour(folder: Path) -> None:
    """Play the format with `greedy` as 20 students, add their whole move time, and scale it up."""
    write(folder, {"compete.toml": CONFIG})
    bots = [f"--bot={bot}" for bot in ("random", "greedy", *(f"s{n}=greedy" for n in range(20)))]
    cost = measure([*COMPETE, "run", *bots, "--rounds", 3, "--seed", 1], cwd=folder)
    with closing(sqlite3.connect(folder / "compete.db")) as db:
        matches = db.execute(
            "SELECT min(is_student), sum(moves * is_student), count(fault) FROM seats"
            " JOIN (SELECT id, name GLOB 's[0-9]*' is_student FROM bots) ON id = bot_id"
            " GROUP BY match_id"
        ).fetchall()
    paired, moves, faults = np.array(matches).T
    overhead = cost.cpu / len(matches)
    swiss, required = moves[paired == 1].mean(), moves[paired == 0].mean()
    print(f"{len(matches)} matches, {faults.sum()} faults, {overhead:.3f} CPU-s each")
    print(f"Students' moves a match: {swiss:.1f} between two, {required:.1f} against a built-in")
    for label, count in ((f"{ROUNDS} rounds", ROUNDS * STUDENTS), ("Round robin", 300 * 299)):
        seconds = count * (overhead + swiss * MOVE_TIME)
        seconds += 4 * STUDENTS * (overhead + required * MOVE_TIME)
        minutes = seconds / CORES / 60
        print(f"{label}: {count + 4 * STUDENTS:,} matches, {minutes:.0f} min on {CORES} cores")
    for label, each in (("clear", 32), ("borderline", 200)):
        count = 2 * STUDENTS * each
        minutes = count * (overhead + required * MOVE_TIME) / CORES / 60
        print(f"Tests for beats, all {label}: {count:,} matches, {minutes:.0f} min")


def accuracy(folder: Path) -> None:
    """Simulated classes whose true ratings have a deviation of 300, through the real formats."""
    for label, name, settings in (
        ("Swiss of 10 rounds", "swiss", {"rounds": 10}),
        (f"Swiss of {ROUNDS} rounds", "swiss", {"rounds": ROUNDS}),
        ("Round robin", "round-robin", {}),
    ):
        misses = []
        for seed in range(5):
            rng = np.random.default_rng(seed)
            elos = rng.normal(0, 300, STUDENTS)
            found = (
                elos + rating_misses(play(name, elos, rng=rng, advantage=35, **settings), elos)[0]
            )
            misses.append(np.abs(found.argsort().argsort() - elos.argsort().argsort()))
        places = float(np.mean(misses))
        print(
            f"{label}: off by {places:.1f} places on average, {places / 299 * 30:.1f} marks of 30"
        )


PARTS = {"collect": collected, "hour": hour, "accuracy": accuracy}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=PARTS)
    parts = parser.parse_args().parts
    compile_package("compete")
    for part in parts:
        with TemporaryDirectory() as temporary:
            PARTS[part](Path(temporary))
