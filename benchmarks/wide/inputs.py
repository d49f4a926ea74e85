"""Make the folders in which the rows are timed: python -m benchmarks.wide.inputs FOLDER N

They are `empty`, and at N times these sizes:
- `club`: 400 matches of six games, which are copies of refereed ones, and two of 2,000 rounds
- `archive`: the club, with 100,000 imported results and its site
- `handins`: a download of 30 hand-ins, and `class`: the same, collected and played
- `contest`: 30 participants and 10,000 matches
"""

import json
import shutil
import sys
from contextlib import chdir
from io import BytesIO
from itertools import cycle, islice
from pathlib import Path
from random import Random
from textwrap import indent

from handins import bot, moodle, write, zipped
from msgspec.structs import replace

import compete
from benchmarks.classroom.contest import mixed
from benchmarks.classroom.similar import library_functions, take
from benchmarks.hosting.load import fill
from benchmarks.measuring import COMPETE, drop_random_bots, measure
from benchmarks.ratings.speed import write_results
from compete.platform.store import Reader, Store, Writer
from compete.platform.store.contest import ContestStore

COPIES = {
    "gomoku": 200,
    "chess": 30,
    "openspiel/go": 10,
    "openspiel/kuhn_poker": 140,
    "attrition": 18,
    "risk": 2,
}
CLASS = """
game = "gomoku"
options = { size = 7, line = 4, openings = "none" }
format = "swiss"
marks = { sound = 20, beats = { random = 30 }, beats_matches = 2, rank = 50 }
"""
CONTEST = 'game = "gomoku"\nbot = []\ncontest = { ladder_matches = 0, join_key = "open" }'


def command(folder: Path, line: str) -> str:
    measure([*COMPETE, *line.split()], cwd=folder)
    return (folder / "printed.txt").read_text()


def make_club(folder: Path, n: int) -> dict[str, int]:
    """Give the id of each game's first match, and of its run of copies."""
    drop_random_bots(folder, 3)
    names = {}
    with chdir(folder):
        for game, copies in COPIES.items():
            bots = ["bot0", "aggressor"] if game == "risk" else ["bot0", "bot1", "bot2"]
            options = {"board_size": 9} if game == "openspiel/go" else {}
            played = compete.run(game, bots=bots, seats=2, options=options, seed=n).matches
            models = islice(cycle([compete.replay(match.id) for match in played]), copies * n)
            with Store(Path("compete.db")) as store:
                run = Writer(store).start_run(played[0].pool, kind="run")
                Writer(store).add_matches(
                    run, [replace(m, number=i, rotation=i, digest=i) for i, m in enumerate(models)]
                )
                Writer(store).finish_run(run)
            name = game.rpartition("/")[2]
            names |= {name: played[0].id, f"{name}_run": run}
        options = {"rounds": 2000 * n}
        long = compete.run("rpsls", bots=["bot0"], against=["nash"], options=options, seed=n)
    command(folder, "new game tron.py")
    command(folder, f"risk simulate --size {round(10 * n**0.5)} --battles 100")
    command(folder, f"export --run {names['chess_run']} --format pgn -o ../games.pgn")
    return names | {"rpsls": long.matches[0].id}


def make_archive(folder: Path, n: int) -> dict[str, int]:
    write_results(folder.parent, matches=100_000 * n, bots=100 * n)
    command(folder, "import ../results.csv")
    command(folder, "leaderboard")
    with Store(folder / "compete.db") as store:
        return {"results_pool": Reader(store).pools("results")[0].id}


def make_handins(folder: Path, n: int) -> None:
    """Half are wrapped as the class's benchmark has them. The rest have long code, or a mistake."""
    functions = library_functions(Random(n))

    def files(number: int) -> dict[str, bytes | str]:
        code = bot(before="if False:\n" + indent("\n".join(take(functions, 200)), "    "))
        return [
            {"Résumé final (2).py": code.replace("\n", "\r\n").encode("utf-8-sig")},
            {"x.zip": zipped({"x/x/bot.py": code, "__MACOSX/x/._bot.py": b"\0\5\26\7"})},
            {"bot.py.txt": code},
            {"bot.py": code, "bot_old.py": "def broken(:"},
            {"essay.docx": Random(number).randbytes(50_000)},
        ][number % 5]

    students = [(f"Student {number}", number) for number in range(1, 30 * n + 1)]
    download = moodle({(s, i): files(i // 2) if i % 2 else mixed(i // 2) for s, i in students})
    sheet = "Identifier,Full name,Grade,Maximum Grade\n"
    sheet += "".join(f"Participant {number},{name},,100\n" for name, number in students)
    write(folder, {"compete.toml": CLASS, "download.zip": download, "sheet.csv": sheet})


def make_contest(folder: Path, n: int) -> dict[str, object]:
    """The first participant is also the organiser."""
    tokens = fill(folder, participants=30 * n, matches=10_000 * n)
    (folder / "compete.toml").write_text(CONTEST)
    with ContestStore.open(folder / "compete.db") as store:
        store.database.write("UPDATE participants SET organiser = 1 WHERE name = 'team0'")
        rejected = store.add_submission(2, filename="bot.py", file=BytesIO(), size=0)
        statement = "UPDATE submissions SET status = 'rejected', server_failed = 1 WHERE id = ?"
        store.database.write(statement, rejected)
    return {"token": tokens["team0"], "rejected": rejected}


def make(folder: Path, n: int) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    for name in ("empty", "club", "handins", "contest"):
        (folder / name).mkdir(parents=True)
    names = make_club(folder / "club", n)
    names |= make_archive(shutil.copytree(folder / "club", folder / "archive"), n)
    make_handins(folder / "handins", n)
    work = shutil.copytree(folder / "handins", folder / "work")
    command(work, "collect download.zip")
    command(work, "run --rounds 5")
    work.rename(folder / "class")
    names |= make_contest(folder / "contest", n)
    (folder / "names.json").write_text(json.dumps(names | {"n": n}))


if __name__ == "__main__":
    make(Path(sys.argv[1]), int(sys.argv[2]))
