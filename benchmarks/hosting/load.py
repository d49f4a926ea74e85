"""A hosted contest under load: how long its pages take, and whether its memory stays flat.

300 participants have a Gomoku bot each, and 100,000 matches are stored: a few refereed ones, copied
among all the bots with results that follow made-up strengths. A third of the bots repeat their
matches with each other. The ladder plays on, and each client reads a mix of pages, signed in,
waiting `--think` seconds on average between two. Halfway through, a newcomer uploads a bot.
To see whether memory is flat, compare the peak with that of `--matches 1000000`.
"""

import argparse
import json
import subprocess
import tempfile
import time
from collections import defaultdict
from collections.abc import Iterator
from http.client import HTTPConnection
from io import BytesIO
from pathlib import Path
from random import Random
from threading import Thread
from urllib.parse import urlsplit
from urllib.request import urlopen

import psutil
from msgspec.structs import replace

import compete
from benchmarks.measuring import COMPETE, RANDOM_BOT
from compete.entrants.admit import admit, require
from compete.hosting.client import Client
from compete.hosting.contest import Contest
from compete.hosting.participants import holder_of_token, invite
from compete.platform.store import Reader, Store, Writer
from compete.platform.store.contest import ContestStore
from compete.settings import read_settings

CONFIG = 'game = "gomoku"\nbot = []\n[contest]\nladder_matches = 10_000_000\n'
WITH_MOVES = 1000
"""The stored matches that keep their moves, and so can be replayed."""
USEFUL = 100
"""Half of the 95% interval of a useful rating."""
PAGES = {
    "/": 2,
    "/standings": 4,
    "/stamp": 2,
    "/me": 4,
    "/bots/1-{bot}.html": 3,
    "/matches": 1,
    "/matches?bot={bot}": 2,
    "/replays/{match}.html": 3,
    "/api/standings": 1,
    "/api/matches?with={bot}": 1,
    "/api/matches/{match}": 1,
    "/screen": 1,
    "/screen/matches/{match}": 1,
}


def fill(folder: Path, *, participants: int, matches: int) -> dict[str, str]:
    """Make the contest, and give each participant's token."""
    (folder / "compete.toml").write_text(CONFIG)
    settings = read_settings(folder).replace(db=folder / "compete.db", bots_dir=folder / "bots")
    contest, rng = Contest(settings), Random(0)
    game, limits = settings.rules, settings.limits
    with contest.environment() as environment, Store(contest.db, create=True) as store:
        records, entrants = ContestStore(store), []
        tokens = dict(invite(records, [f"team{n}" for n in range(participants)], bots=()))
        for name, token in tokens.items():
            (path := folder / f"{name}.py").write_text(RANDOM_BOT.format(number=""))
            entrants.append(require(admit(path, environment, game=game, limits=limits)))
            who = holder_of_token(records, token)
            number = records.add_submission(who.id, filename="bot.py", file=BytesIO(), size=0)
            records.accept(number, entrants[-1], environment.snapshots, report="")
        sample = folder / "sample.db"
        played = compete.run("gomoku", bots=["random", "random"], matches=20, jobs=1, db=sample)
        models = [compete.replay(match.id, db=sample) for match in played.matches]
        won_by = [[each for each in models if each.seats[seat].rank == 1] for seat in (0, 1)]
        predictable = {each.name for each in entrants[::3]}  # These repeat their matches.
        strengths = {each.name: rng.gauss(0, 1) for each in entrants}
        run = Writer(store).start_run(settings.pool, kind="ladder")

        def rotation(first: int) -> Iterator[compete.Match]:
            bots = rng.sample(entrants, 2)
            is_predictable = all(each.name in predictable for each in bots)
            for number, seated in enumerate((bots, bots[::-1]), start=first):
                form = [strengths[each.name] + rng.gauss(0, 1) for each in seated]
                model = rng.choice(won_by[form[1] > form[0]])
                model = model if number < WITH_MOVES else replace(model, log=(), events=())
                yield replace(
                    model,
                    seats=[
                        replace(seat, bot=bot.name, version=bot.version)
                        for seat, bot in zip(model.seats, seated, strict=True)
                    ],
                    number=number,
                    rotation=first // 2,
                    seed=rng.getrandbits(63),
                    digest=model.digest if is_predictable else rng.getrandbits(63),
                )

        for start in range(0, matches, 1000):
            firsts = range(start, min(matches, start + 1000), 2)
            Writer(store).add_matches(run, [each for first in firsts for each in rotation(first)])
    return tokens


def read(address: str, tokens: dict[str, str], *, until: float, think: float, times: dict) -> None:
    rng, connection = Random(), HTTPConnection(address, timeout=60)
    headers = {"Authorization": f"Bearer {rng.choice([*tokens.values()])}"}
    while time.monotonic() < until:
        time.sleep(rng.uniform(0, 2 * think))
        [page] = rng.choices([*PAGES], [*PAGES.values()])
        path = page.format(bot=rng.choice([*tokens]), match=rng.randint(1, WITH_MOVES))
        started = time.perf_counter()
        try:
            connection.request("GET", path, headers=headers)
            response = connection.getresponse()
        except ConnectionError:  # The server closes a connection that has been idle for a while.
            connection.close()
            connection.request("GET", path, headers=headers)
            response = connection.getresponse()
        response.read()
        times[page if response.status == 200 else "FAILED"].append(time.perf_counter() - started)


def follow_newcomer(folder: Path, url: str, *, after: float, until: float) -> None:
    time.sleep(after)
    with Store(folder / "compete.db") as store:
        [(name, token)] = invite(ContestStore(store), ["newcomer"], bots=())
    client, started = Client(url, token), time.monotonic()
    verdict = client.verdict(client.upload(folder / "team0.py"))
    print(f"The newcomer was {verdict.status} after {time.monotonic() - started:.1f} s.")
    while time.monotonic() < until:
        time.sleep(1)
        with urlopen(f"{url}api/standings") as answer:
            for row in json.load(answer)["ratings"]:
                if row["bot"] == name and row["high"] - row["elo"] <= USEFUL:
                    seconds = time.monotonic() - started
                    print(f"It was within {USEFUL} Elo after {seconds:.0f} s.")
                    return


def report_memory(server: psutil.Process, db: Path, *, seconds: float) -> None:
    """Bots come and go, so only the server, its workers and their templates are counted."""
    lasting = [child for worker in server.children() for child in (worker, *worker.children())]
    others = sum(each.memory_info().rss for each in lasting if each.is_running())
    with Store(db) as store:
        stored = Reader(store).last_match_id()
    print(
        f"{seconds:6.0f} s {stored:9,} matches   server {server.memory_info().rss / 1e6:5.0f} MB,"
        f" {server.num_fds()} files   its workers {others / 1e6:5.0f} MB",
        flush=True,
    )


def peak_memory(pid: int) -> int:
    """Read the most bytes that a process has had resident, on Linux."""
    return 1024 * int(Path(f"/proc/{pid}/status").read_text().partition("VmHWM:")[2].split()[0])


def report_times(label: str, seconds: list[float]) -> None:
    seconds = sorted(seconds)
    median, high, worst = (1000 * seconds[int(at * (len(seconds) - 1))] for at in (0.5, 0.95, 1))
    print(f"{label:<26}{len(seconds):7,} {median:7.0f} {high:7.0f} {worst:7.0f}")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seconds", type=float, default=60)
    parser.add_argument("--clients", type=int, default=30)
    parser.add_argument("--think", type=float, default=1)
    parser.add_argument("--participants", type=int, default=300)
    parser.add_argument("--matches", type=int, default=100_000, help=f"At least {WITH_MOVES}.")
    parser.add_argument("--jobs", type=int, default=2)
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as temporary:
        folder, times = Path(temporary), defaultdict(list)
        tokens = fill(folder, participants=given.participants, matches=given.matches)
        command = [*COMPETE, "host", "--port", "0", "--jobs", str(given.jobs)]
        with subprocess.Popen(command, cwd=folder, stdout=subprocess.PIPE, text=True) as server:
            try:
                url = server.stdout.readline().split()[1]
                started = time.monotonic()
                settings = {"until": started + given.seconds, "think": given.think, "times": times}
                clients = [
                    Thread(target=read, args=(urlsplit(url).netloc, tokens), kwargs=settings)
                    for _ in range(given.clients)
                ]
                timing = {"after": given.seconds / 2, "until": settings["until"]}
                clients.append(Thread(target=follow_newcomer, args=(folder, url), kwargs=timing))
                for client in clients:
                    client.start()
                for _ in range(12):
                    time.sleep(given.seconds / 12)
                    process, seconds = psutil.Process(server.pid), time.monotonic() - started
                    report_memory(process, folder / "compete.db", seconds=seconds)
                for client in clients:
                    client.join()
                print(f"The server's peak memory was {peak_memory(server.pid) / 1e6:.0f} MB.")
            finally:
                server.terminate()
    if times:
        print(f"{'Page':<26}{'reads':>7} {'median':>7} {'95%':>7} {'worst':>7}  (ms)")
        for page, seconds in sorted(times.items()):
            report_times(page, seconds)
        report_times("All", [each for seconds in times.values() for each in seconds])


if __name__ == "__main__":
    main()
