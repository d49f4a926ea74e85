"""Time `compete matches --json` on a million matches, beside `csv.reader` on the same results.

The reader passes over two files, and keeps nothing: what `compete matches --csv` prints, which has
about the fields of the JSON, and only the three columns that `compete import` needs.
"""

import argparse
import csv
import time
from collections import deque
from concurrent.futures import ProcessPoolExecutor
from operator import itemgetter
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.measuring import COMPETE, Cost, compile_package, measure, ratio, typical

MATCHES = 1_000_000


def make_databases(folder: Path) -> list[Path]:
    from benchmarks.hosting.load import fill
    from benchmarks.ratings.speed import write_results

    write_results(folder, matches=MATCHES, bots=1000)
    measure([*COMPETE, "import", "results.csv", "--db", "imported.db"], cwd=folder)
    (contest := folder / "contest").mkdir()  # Apart, or its compete.toml would choose the game.
    fill(contest, participants=300, matches=MATCHES)
    return [folder / "imported.db", (contest / "compete.db").rename(folder / "played.db")]


def read_csv(path: Path) -> Cost:
    started, cpu = time.perf_counter(), time.process_time()
    with path.open(newline="") as file:
        deque(csv.reader(file), maxlen=0)
    return Cost(time.perf_counter() - started, time.process_time() - cpu, 0)


def compare(db: Path, folder: Path, *, repeats: int) -> None:
    listing = [*COMPETE, "matches", "--db", db.resolve()]
    measure([*listing, "--csv"], cwd=folder)
    full, short = (folder / "printed.txt").rename(folder / "full.csv"), folder / "short.csv"
    with full.open(newline="") as rows, short.open("w", newline="") as file:
        csv.writer(file).writerows(map(itemgetter(7, 8, 9), csv.reader(rows)))
    turns = [
        (measure([*listing, "--json"], cwd=folder), read_csv(full), read_csv(short))
        for _ in range(repeats)
    ]
    ours, *readers = zip(*turns, strict=True)
    cost = typical(ours)
    print(f"{db.name}: {cost.wall:.1f} s, {cost.cpu:.1f} CPU-s, {cost.peak / 1e6:.0f} MB")
    for label, theirs in zip(("every column", "three columns"), readers, strict=True):
        print(f"  {ratio(ours, theirs, 'cpu')} the {typical(theirs).cpu:.2f} CPU-s for {label}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("databases", nargs="*", type=Path, help="By default, two are made.")
    parser.add_argument("--repeats", type=int, default=3)
    given = parser.parse_args()
    compile_package("compete")
    with TemporaryDirectory() as temporary:
        folder = Path(temporary)
        with ProcessPoolExecutor(1) as child:  # A process inherits its parent's peak memory.
            databases = given.databases or child.submit(make_databases, folder).result()
        for db in databases:
            compare(db, folder, repeats=given.repeats)


if __name__ == "__main__":
    main()
