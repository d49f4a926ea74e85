"""A class of 300: how long collecting takes, and what a Swiss that marks it costs and tells."""

import argparse
import json
import sqlite3
from contextlib import closing
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

import numpy as np
from handins import bot, moodle, notebook, tarred, write, zipped
from simulated import play, rating_misses

from benchmarks.measuring import COMPETE, compile_package, measure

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


def handin(number: int) -> dict[str, bytes | str]:
    """A random bot in one of six wrappings. A sixth have weights, and a sixth a whole venv."""
    pick, mark = "self.rng.choice(moves)", f"# Student {number}"
    plain, rng = bot(pick=pick, before=mark), Random(number)
    helped = {"w/agent.py": bot(pick=pick, before="import helper"), "w/helper.py": mark}
    venv = {"venv/pyvenv.cfg": ""} | {f"venv/lib/m{n}.py": plain for n in range(1000)}
    return [
        {"bot.py": plain},
        {"My Bot (1).py": plain, "report.pdf": rng.randbytes(300_000)},
        {"work.zip": zipped(helped | {"w/weights.npz": rng.randbytes(1 << 20)})},
        {"work.tar.gz": tarred(helped)},
        {"Untitled.ipynb": notebook("%pip install numpy", "import numpy", plain)},
        {"all.zip": zipped({"bot.py": plain} | venv)},
    ][number % 6]


def collected(folder: Path) -> None:
    download = moodle({(f"Student {n}", n): handin(n) for n in range(STUDENTS)})
    write(folder, {"compete.toml": CONFIG, "download.zip": download})
    for label in ("Collecting", "Collecting again"):
        cost = measure([*COMPETE, "collect", "download.zip"], cwd=folder)
        counts = (folder / "printed.txt").read_text().splitlines()[-1]
        print(
            f"{label} {len(download) >> 20} MB: {cost.wall:.1f} s, {cost.cpu:.1f} CPU-s. {counts}"
        )


def whole(folder: Path) -> None:
    """All four commands, with bots that answer at once: the cost of everything but thinking."""
    collected(folder)
    for words in (["run", "--rounds", ROUNDS], ["feedback"], ["marks", "--json"]):
        cost = measure([*COMPETE, *words], cwd=folder)
        print(f"compete {words[0]}: {cost.wall:.1f} s, {cost.cpu:.1f} CPU-s")
    marks = json.loads((folder / "printed.txt").read_text())["marks"]
    print(f"{sum(each['mark'] is not None for each in marks)} students have a mark")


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


PARTS = {"collect": collected, "hour": hour, "accuracy": accuracy, "whole": whole}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=PARTS)
    parts = parser.parse_args().parts
    compile_package("compete")
    for part in parts:
        with TemporaryDirectory() as temporary:
            PARTS[part](Path(temporary))
