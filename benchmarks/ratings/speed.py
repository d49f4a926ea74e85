"""Import and rate 1,000,000 matches among 1,000 bots, through the command line.

With `--ordo PATH`, Ordo rates the same matches and the two sets of ratings are compared.
"""

import argparse
import csv
import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

RESULTS = ("0-1", "1/2-1/2", "1-0")


def simulate(*, matches: int, bots: int) -> list[tuple[str, str, str]]:
    rng = np.random.default_rng(1)
    elos = rng.normal(0, 200, bots)
    first = rng.integers(bots, size=matches)
    second = (first + rng.integers(1, bots, size=matches)) % bots
    expected = 1 / (1 + 10 ** ((elos[second] - elos[first] - 35) / 400))
    chance, half = rng.random(matches), 0.2 * np.minimum(expected, 1 - expected)
    halves = (chance < expected - half).astype(int) + (chance < expected + half)
    rows = np.column_stack([first, second, halves]).tolist()
    return [(f"bot{one}", f"bot{other}", RESULTS[result]) for one, other, result in rows]


def write_results(folder: Path, *, matches: int, bots: int) -> None:
    rows = simulate(matches=matches, bots=bots)
    with (folder / "results.csv").open("w", newline="") as file:
        csv.writer(file).writerows([("first", "second", "first_score"), *rows])
    with (folder / "results.pgn").open("w") as file:
        for one, other, result in rows:
            file.write(f'[White "{one}"]\n[Black "{other}"]\n[Result "{result}"]\n\n{result}\n\n')


def measure(label: str, command: list[str], folder: Path) -> tuple[str, float]:
    """A command's output, and its CPU seconds."""
    started = time.perf_counter()
    with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as process:
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{label} failed.")
    wall, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    print(f"{label:<28}{wall:7.2f} s{cpu:7.2f} CPU-s{usage.ru_maxrss / 1024:6.0f} MB", flush=True)
    return output, cpu


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=1_000_000)
    parser.add_argument("--bots", type=int, default=1000)
    parser.add_argument("--ordo", type=Path, help="Ordo's executable.")
    arguments = parser.parse_args()
    compete = [sys.executable, "-m", "compete"]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        # In a child: a process inherits its parent's peak memory, which would spoil the measure.
        if (child := os.fork()) == 0:
            write_results(folder, matches=arguments.matches, bots=arguments.bots)
            os._exit(0)
        os.waitpid(child, 0)
        measure("compete import", [*compete, "import", "results.csv"], folder)
        rate = [*compete, "leaderboard", "--json", "--no-site"]
        text, rating = measure("compete leaderboard", [*rate, "--prior", "0"], folder)
        ours = json.loads(text)["ratings"]
        if arguments.ordo:
            flags = ["-Q", "-a", "1500", "-W", "-z", "200.2409", "-N", "2", "-c", "ordo.csv"]
            ordo = [str(arguments.ordo.resolve()), *flags, "-p", "results.pgn"]
            _, cpu = measure("ordo (with no intervals)", ordo, folder)
            print(f"Rating takes 1/{cpu / rating:.1f} of Ordo's CPU time.")
            with (folder / "ordo.csv").open() as file:
                theirs = {row["PLAYER"]: float(row["RATING"]) for row in csv.DictReader(file)}
            gap = max(abs(row["elo"] - theirs[row["bot"]]) for row in ours)
            print(f"The largest difference from Ordo is {gap:.2f} Elo.")


if __name__ == "__main__":
    main()
