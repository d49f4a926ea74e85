"""How the referee scales: heavy bots, more jobs, long runs, and the coordinator's write rate.

python -m benchmarks.referee.scaling torch jobs writes cluster command long
"""

import argparse
import json
import os
import shutil
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path
from typing import Any

import msgspec

import compete
from benchmarks.measuring import (
    COMPETE,
    Cost,
    compile_package,
    drop_random_bots,
    measure,
    ratio,
    typical,
)
from compete.entrants.environment import Environment
from compete.platform.store import Store, Writer
from compete.platform.store.rows import EncodedMatch
from compete.settings import Settings
from compete.tournament.plan import plan_run
from compete.tournament.run import Tournament

TORCH_BOT = """\
import torch
from compete import Bot

class Net(Bot):
    def choose(self, state):
        return int(torch.rand(5).argmax()) + 1
"""


def run(folder: Path, *flags: object) -> Cost:
    for old in folder.glob("compete.db*"):
        old.unlink()
    return measure([*COMPETE, "run", *flags], cwd=folder)


@contextmanager
def started_run(settings: Settings, folder: Path, **where: Any) -> Iterator[Tournament]:
    with (
        Environment(
            settings.replace(**where), bots=folder / "bots", db=folder / "runs.db"
        ) as environment,
        Tournament(plan_run(settings, environment), environment) as tournament,
    ):
        yield tournament


def torch(folder: Path) -> None:
    """A whole match of one round, opponent and storage included, against one bare import."""
    (folder / "bots").mkdir(exist_ok=True)
    (folder / "bots/net.py").write_text(TORCH_BOT)
    settings = Settings(game="rpsls", bots=["net", "random"], options={"rounds": 1}, matches=200)
    matches: list[compete.Match] = []
    with started_run(settings, folder, jobs=1) as tournament:
        started = time.perf_counter()
        tournament.play(matches.append)
        ours = (time.perf_counter() - started) / len(matches)
    assert all(match.moves == 2 for match in matches)
    fresh = typical([measure([sys.executable, "-c", "import torch"], cwd=folder) for _ in range(3)])
    print(f"A match with a torch bot: {ours * 1000:.1f} ms. A new interpreter: {fresh.wall:.2f} s.")
    print(f"  {fresh.wall / ours:.0f} times as fast")


def jobs(folder: Path) -> None:
    """In a game of turns. Where seats move at once, one job already keeps two cores busy."""
    flags = ["--game", "gomoku", "--option", "size=9", "--matches", 120, "--seed", 1]
    flags += ["--bot", "a=mcts:iterations=100", "--bot", "b=mcts:iterations=100"]
    turns = [[run(folder, *flags, "--jobs", count) for count in (1, 2)] for _ in range(3)]
    one, two = zip(*turns, strict=True)
    print(f"Thinking bots: {typical(one).wall:.1f} s on one job, {typical(two).wall:.1f} s on two")
    print(f"  as fast: {ratio(one, two, 'wall')}")


def writes(folder: Path) -> None:
    """What the coordinator does for each match: decode it from a worker, and store it."""
    for game, options, count in [("gomoku", {"size": 15}, 2000), ("rpsls", {}, 100)]:
        db = folder / f"{game}.db"
        played = compete.run(game, bots=["random"] * 2, options=options, matches=10, db=db, jobs=1)
        sent = msgspec.json.encode(
            [EncodedMatch.of(compete.replay(match.id, db=db)) for match in played.matches]
        )
        with Store(db) as store:
            writer, moves, started = Writer(store), 0, time.process_time()
            for _ in range(count // 10):
                batch = [
                    each.whole() for each in msgspec.json.decode(sent, type=list[EncodedMatch])
                ]
                writer.add_matches(writer.start_run(batch[0].pool, kind="run"), batch)
                moves += sum(match.moves for match in batch)
            seconds = time.process_time() - started
        print(f"{game}: {count / seconds:,.0f} matches, {moves / seconds:,.0f} moves a CPU-second")


@contextmanager
def dask_on_loopback(folder: Path, *, threads: int) -> Iterator[str]:
    """A scheduler and one worker. Gives the scheduler's address."""
    file = folder / "scheduler.json"
    shared = ["--scheduler-file", str(file), "--host", "127.0.0.1", "--no-dashboard"]
    shared += ["--dashboard-address", "127.0.0.1:0"]
    with ExitStack() as stack:
        for words in (["scheduler", "--port", "0"], ["worker", "--nthreads", str(threads)]):
            command = [sys.executable, "-P", "-m", "dask", *words, *shared]
            node = stack.enter_context(subprocess.Popen(command, stderr=subprocess.DEVNULL))
            stack.callback(node.terminate)
            while not (file.exists() and file.read_text().endswith("}")):
                if node.poll() is not None:
                    raise SystemExit("dask scheduler did not start.")
                time.sleep(0.1)
        yield json.loads(file.read_text())["address"]


def cluster(folder: Path) -> None:
    """From the first stored match to the last, with the whole cluster on this machine's cores."""
    drop_random_bots(folder, 2)
    for game, options, count in [("gomoku", {"size": 15}, 2000), ("rpsls", {}, 200)]:
        settings = Settings(game=game, bots=["bot0", "bot1"], options=options, matches=count)
        with dask_on_loopback(Path(tempfile.mkdtemp(dir=folder)), threads=2) as address:
            for title, where in [("two jobs", {"jobs": 2}), ("Dask", {"scheduler": address})]:
                with started_run(settings, folder, **where) as tournament:
                    rate, cost = rate_and_cost(tournament)
                print(f"{game} on {title}: {rate:.1f} matches a second,", end=" ")
                print(f"{cost * 1000:.2f} CPU-ms of the coordinator for each,", end=" ")
                print(f"enough for {2 / rate / cost:.0f} threads")


def rate_and_cost(tournament: Tournament) -> tuple[float, float]:
    marks: list[tuple[float, float]] = []
    tournament.play(lambda _: marks.append((time.perf_counter(), time.process_time())))
    wall, cpu = (last - first for first, last in zip(marks[0], marks[-1], strict=True))
    return (len(marks) - 1) / wall, cpu / (len(marks) - 1)


def command(folder: Path, *, peer: str | None) -> None:
    """A command's fixed cost: two one-round matches, with a new database and site."""
    flags = ["run", "--game", "rpsls", "--option", "rounds=1", *drop_random_bots(folder, 2)]

    def once(program: Sequence[object]) -> Cost:
        for old in folder.glob("compete.db*"):
            old.unlink()
        shutil.rmtree(folder / "site", ignore_errors=True)
        return measure([*program, *flags], cwd=folder)

    programs = [COMPETE, [peer]] if peer else [COMPETE]
    ours, *theirs = zip(*([once(program) for program in programs] for _ in range(5)), strict=True)
    print(f"A run of two matches: {typical(ours).wall:.2f} s, {typical(ours).cpu:.2f} CPU-s")
    for costs in theirs:
        print(f"  as fast as the peer: {ratio(costs, ours, 'wall')}; in CPU time", end=" ")
        print(ratio(costs, ours, "cpu"))


def long(folder: Path, *, most: int) -> None:
    """Whole commands, with ratings and the site, of the shortest matches that there are."""
    flags = ["--game", "rpsls", "--option", "rounds=1", "--jobs", 2, *drop_random_bots(folder, 2)]
    (temporary := folder / "temporary").mkdir()
    os.environ["TMPDIR"] = str(temporary)
    for matches in (most // 10, most):
        cost = run(folder, *flags, "--matches", matches)
        print(
            f"{matches:,} matches: {matches / cost.wall:.0f} a second, "
            f"{matches / cost.cpu:.1f} a CPU-second, peak {cost.peak / 2**20:.1f} MB, "
            f"{len(list(temporary.iterdir()))} temporary files left",
            flush=True,
        )


def main() -> None:
    parts = {"torch": torch, "jobs": jobs, "writes": writes, "cluster": cluster}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="+", choices=[*parts, "command", "long"])
    parser.add_argument("--peer", help="another version's `compete`, to take turns with in command")
    parser.add_argument("--most", type=int, default=100_000, help="matches in the longer run")
    arguments = parser.parse_args()
    parts["command"] = partial(command, peer=arguments.peer)
    parts["long"] = partial(long, most=arguments.most)
    compile_package("compete")
    for name in arguments.parts:
        with tempfile.TemporaryDirectory() as folder:
            parts[name](Path(folder))


if __name__ == "__main__":
    main()
