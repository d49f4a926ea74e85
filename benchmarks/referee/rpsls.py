"""One RPSLS match between random bots, beside kaggle-environments and bare pipes.

    pip install --no-deps kaggle-environments==1.33.0 && pip install jsonschema requests
    python -m benchmarks.referee.rpsls

Ours is the cost of one more match in a run on one job: two fresh confined processes,
the clocks, and every move stored. It is the difference between a long run and a short one, so
start-up is left out, as the import of kaggle-environments is.
"""

import argparse
import sqlite3
import sys
import tempfile
from collections.abc import Callable
from contextlib import closing
from functools import partial
from pathlib import Path

from benchmarks.measuring import Cost, compile_package, drop_random_bots, measure, ratio, typical

OURS = """\
import compete, sys

matches, rounds, jobs = map(int, sys.argv[1:])
compete.run("rpsls", bots=["bot0", "bot1"], matches=matches, options={"rounds": rounds}, jobs=jobs)
"""

KAGGLE = """\
import random, sys
from kaggle_environments import make

def agent(observation, configuration):
    return random.randrange(configuration.signs)

for _ in range(int(sys.argv[1])):
    env = make("rps", configuration={"signs": 5, "episodeSteps": 2001})
    assert len(env.run([agent, agent])) == 2001
"""

PIPES = """\
import os, sys

def echo():
    (requests, ask), (answers, answer) = os.pipe(), os.pipe()
    if not os.fork():
        os.close(ask)
        while data := os.read(requests, 64):
            os.write(answer, data)
        os._exit(0)
    return ask, answers

os.sched_setaffinity(0, [min(os.sched_getaffinity(0))])  # Pipes are quickest on one core.
seats = [echo(), echo()]
for _ in range(2000 * int(sys.argv[1])):
    for ask, answers in seats:
        os.write(ask, b"1")
        os.read(answers, 64)
"""


def ours(matches: int, *, rounds: int = 2000, jobs: int = 1) -> Cost:
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        drop_random_bots(folder, 2)
        cost = measure([sys.executable, "-c", OURS, matches, rounds, jobs], cwd=folder)
        with closing(sqlite3.connect(folder / "compete.db")) as db:
            assert db.execute("SELECT count(*) FROM moves").fetchone() == (2 * rounds * matches,)
        return cost._replace(stored=(folder / "compete.db").stat().st_size)


def script(source: str, matches: int) -> Cost:
    with tempfile.TemporaryDirectory() as name:
        return measure([sys.executable, "-c", source, matches], cwd=Path(name))


def each_further(play: Callable[[int], Cost], matches: int, after: int = 2) -> Cost:
    short, long = play(after), play(after + matches)
    return Cost(*((more - less) / matches for more, less in zip(long, short, strict=True)))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--repeats", type=int, default=9)
    repeats = parser.parse_args().repeats
    for package in ("compete", "kaggle_environments"):
        compile_package(package)
    work = {
        "kaggle-environments": (partial(script, KAGGLE), 1, 0),  # Its first match is its fastest.
        "compete": (ours, 20),
        "4,000 pipe round trips": (partial(script, PIPES), 20),
        "compete, 20,000 rounds": (partial(ours, rounds=20_000), 2),
        "compete, two jobs": (partial(ours, jobs=2), 20),
    }
    turns = [[each_further(*each) for each in work.values()] for _ in range(repeats)]
    costs = dict(zip(work, zip(*turns, strict=True), strict=True))
    for title, column in costs.items():
        cost = typical(column)
        print(f"{title:24}{cost.wall * 1000:8.1f} ms{cost.cpu * 1000:8.1f} CPU-ms")
    for slower, faster in [
        ("kaggle-environments", "compete"),
        ("kaggle-environments", "compete, two jobs"),
        ("compete", "4,000 pipe round trips"),
        ("compete, 20,000 rounds", "compete"),
    ]:
        time, cpu = (ratio(costs[slower], costs[faster], of) for of in ("wall", "cpu"))
        print(f"{slower} / {faster}: {time} in time, {cpu} in CPU")
    print(f"The database grows by {typical(costs['compete']).stored / 4000:.1f} bytes a move.")


if __name__ == "__main__":
    main()
