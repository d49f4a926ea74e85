"""What it costs to write the site, for a class and for 100,000 matches.

The class is 30 greedy Gomoku bots and 870 refereed matches. The large store repeats those matches,
with moves only for its first and last 870: the site reads no moves but those that it replays.
Give the path of a database to keep the class there, or to use the one that an earlier run kept.
"""

import json
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import median

from msgspec.structs import replace

import compete
from compete.platform.store import Reader, Store, Writer

CLASS = 870
LARGE = 100_000
REPEATS = 5

# In a new process, with only what `compete run` has loaded by the time its matches are over.
REFRESH = """
import json, sys, time
from pathlib import Path
from compete.platform.registry import Registry
from compete.platform.store import Store
registry, store = Registry(), Store(Path(sys.argv[1]))
started = time.process_time()
from compete.leaderboard.site import write_site
write_site(store, registry, Path(sys.argv[2]))
print(json.dumps(time.process_time() - started))
"""


def files(out: Path) -> dict[Path, tuple[int, int]]:
    stats = {path: path.stat() for path in out.rglob("*") if path.is_file()}
    return {path: (stat.st_mtime_ns, stat.st_size) for path, stat in stats.items()}


def refresh(label: str, db: Path, *, afresh: bool = False, repeats: int = 1) -> None:
    out, seconds = db.with_name("site"), []
    for _ in range(repeats):
        if afresh:
            shutil.rmtree(out, ignore_errors=True)
        before = files(out)
        seconds.append(
            json.loads(subprocess.check_output([sys.executable, "-c", REFRESH, db, out]))
        )
    after = files(out)
    print(
        f"{label:<32}{median(seconds):6.2f} CPU-s, wrote {len(after.items() - before.items())} of"
        f" {len(after)} files, {sum(size for _, size in after.values()) / 1e6:.1f} MB,"
        f" {len(list(out.glob('replays/*')))} replays"
    )


def repeat_matches(db: Path, count: int) -> None:
    with Store(db) as store:
        reader, writer = Reader(store), Writer(store)
        played = [reader.match(id_) for id_ in range(1, min(count, CLASS) + 1)]
        bare = [replace(match, log=(), events=()) for match in played]
        kinds = (played if n >= count - CLASS else bare for n in range(count))
        copies = [
            replace(kind[n % CLASS], number=n, rotation=n // 2, digest=n)
            for n, kind in enumerate(kinds)
        ]
        writer.add_matches(writer.start_run(played[0].pool, kind="run"), copies)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        db = Path(folder) / "compete.db"
        kept = Path(sys.argv[1]) if sys.argv[1:] else db.with_name("class.db")
        if not kept.exists():
            bots = [f"bot{number}=greedy" for number in range(30)]
            compete.run("gomoku", bots=bots, matches=2, seed=1, db=kept, jobs=1)
        shutil.copy(kept, db)
        with Store(db) as store:
            assert Reader(store).count() == CLASS
        refresh(f"{CLASS} matches, afresh", db, afresh=True, repeats=REPEATS)
        repeat_matches(db, LARGE - CLASS)
        refresh(f"{LARGE:,} matches, afresh", db, afresh=True)
        refresh("and with nothing new", db, repeats=REPEATS)
        repeat_matches(db, 2)
        refresh("and with two matches more", db)


if __name__ == "__main__":
    main()
