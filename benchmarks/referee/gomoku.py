"""A Gomoku class contest and a duel, as whole commands, beside c-gomoku-cli.

    python -m benchmarks.referee.gomoku PATH/TO/c-gomoku-cli

Both referees run random Python bots on this interpreter, on an empty 15 x 15 board. In a duel they
run the same two programs, and keep each process between matches.
Ours also confines every bot, stores every move, rates the field and writes the site.
"""

import argparse
import re
import sqlite3
import sys
import tempfile
from contextlib import closing
from pathlib import Path

from benchmarks.measuring import (
    COMPETE,
    Cost,
    compile_package,
    drop_random_bots,
    measure,
    ratio,
    typical,
)

BRAIN = """\
import random, sys

for line in sys.stdin:
    word, _, rest = line.strip().partition(" ")
    if word in ("START", "RESTART"):
        empty = [f"{x},{y}" for x in range(15) for y in range(15)]
        print("OK", flush=True)
    elif word[:1].isdigit():  # A stone, between BOARD and DONE.
        empty.remove(word.rpartition(",")[0])
    elif word in ("BEGIN", "TURN", "DONE"):
        if rest:
            empty.remove(rest)
        print(empty.pop(random.randrange(len(empty))), flush=True)
    elif word == "ABOUT":
        print('name="random", version="1"', flush=True)
    elif word == "END":
        break
"""


ROWS = {"class": (30, 2), "duel": (2, 300), "long-duel": (2, 3000)}
"""The bots, and the matches for each pair."""


def drop_programs(folder: Path) -> list[str]:
    for name in ("a", "b"):
        (bot := folder / "bots" / name).mkdir(parents=True)
        (bot / "brain.py").write_text(f"{BRAIN}# {name}\n")
        manifest = f'command = ["{sys.executable}", "brain.py"]\nprotocol = "piskvork"\n'
        (bot / "bot.toml").write_text(manifest)
    return ["--reuse", "--bot", "a", "--bot", "b"]


def ours(bots: int, each: int, *, jobs: int) -> Cost:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        flags = ["--option", "size=15", "--option", "openings=none", "--jobs", jobs]
        flags += ["--matches", each]
        flags += drop_programs(folder) if bots == 2 else drop_random_bots(folder, bots)
        cost = measure([*COMPETE, "run", "--game", "gomoku", *flags], cwd=folder)
        with closing(sqlite3.connect(folder / "compete.db")) as db:
            sound = "SELECT count(*) FROM seats WHERE rank IS NOT NULL AND fault IS NULL"
            assert db.execute(sound).fetchone() == (bots * (bots - 1) * each,)
        return cost


def theirs(referee: Path, bots: int, each: int, *, jobs: int) -> Cost:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "brain.py").write_text(BRAIN)
        command: list[object] = [referee, "-each", "tc=60/1", "-boardsize", 15, "-rule", 0]
        for number in range(bots):
            command += ["-engine", f"name=bot{number}", f"cmd={sys.executable} {folder}/brain.py"]
        cost = measure([*command, "-games", each, "-concurrency", jobs], cwd=folder)
        ends = re.findall(r"Finished game.*(?:five|[Dd]raw)", (folder / "printed.txt").read_text())
        assert len(ends) == bots * (bots - 1) * each // 2
        return cost


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("referee", type=Path, help="c-gomoku-cli's executable")
    parser.add_argument("--repeats", type=int, default=7)
    parser.add_argument("--row", choices=ROWS, action="append", help="default: all")
    parser.add_argument("--jobs", type=int, default=2)
    arguments = parser.parse_args()
    compile_package("compete")
    referee, jobs = arguments.referee.resolve(), arguments.jobs
    for bots, each in map(ROWS.get, arguments.row or ROWS):
        turns = [
            (ours(bots, each, jobs=jobs), theirs(referee, bots, each, jobs=jobs))
            for _ in range(arguments.repeats)
        ]
        us, them = zip(*turns, strict=True)
        print(f"{bots} bots, {bots * (bots - 1) * each // 2:,} matches")
        for name, cost in (("compete", typical(us)), ("c-gomoku-cli", typical(them))):
            print(f"  {name:14}{cost.cpu:6.2f} CPU-s {cost.wall:6.2f} s")
        print(f"  as fast: {ratio(them, us, 'cpu')} in CPU, {ratio(them, us, 'wall')} in time")


if __name__ == "__main__":
    main()
