import os
import subprocess
import sys

import pytest

from compete import InputError
from compete.entrants import snapshot

BOT = """\
from compete import Bot

class Mine(Bot):
    def choose(self, state):  # café
        return state.random_move(self.seat, self.rng)
"""
TINY = {"options": {"size": 3, "line": 3}, "matches": 1}


def seats_against_random(arena, *names):
    matches = arena.play("gomoku", bots=names, against=["builtin/random"], **TINY)
    return {match.seats[0].bot: match.seats[0] for match in matches}


def test_files_as_people_save_and_name_them_all_play(arena):
    files = {
        "bom.py": BOT.encode("utf-8-sig"),
        "crlf.py": BOT.replace("\n", "\r\n").encode(),
        "utf16.py": BOT.encode("utf-16"),
        "windows.py": BOT.replace("# café", "\n        name = 'café'").encode("cp1252"),
        "José María.py": BOT,
        "Zoe\u0308.py": BOT,
        "v1.2=a:b@c.py": BOT,
        "SHOUT.PY": BOT,
        "random.py": "import random\nassert random.Random\n" + BOT,
    }
    for name, source in files.items():
        arena.drop(name, source)
    names = [
        "bom",
        "crlf",
        "utf16",
        "windows",
        "José María",
        "Zoë",
        "v1.2=a:b@c",
        "SHOUT",
        "random",
    ]

    seats = seats_against_random(arena, *names)

    assert {name: seat.fault for name, seat in seats.items()} == dict.fromkeys(names)


def test_a_folder_bot_reads_its_own_modules_and_weights(arena):
    arena.drop("ada/weights/table.txt", "42")
    arena.drop("ada/near.py", "ONE = 1")
    arena.drop("ada/plain.py", "TWO = 2")
    arena.drop(
        "ada/bot.py",
        "from pathlib import Path\nimport plain\nfrom . import near\n"
        "print(near.ONE, plain.TWO, open('weights/table.txt').read(),\n"
        "      (Path(__file__).parent / 'weights/table.txt').read_text())\n" + BOT,
    )

    assert seats_against_random(arena, "ada")["ada"].output == "1 2 42 42\n"


def test_a_bot_that_builds_on_a_compiled_bot_does_not_compile_it_in_each_match(arena):
    pytest.importorskip("numba")
    arena.drop(
        "ada.py",
        """
        import sys
        print("compete.bots.gomoku.classic.search" in sys.modules)  # Importing it compiles it.
        from compete.bots.gomoku.classic.bots import Greedy
        class Ada(Greedy): pass
        """,
    )
    seat = seats_against_random(arena, "ada")["ada"]

    assert (seat.fault, seat.output) == (None, "True\n")


def test_a_script_looks_the_same_to_itself_in_its_first_match_and_in_later_ones(arena):
    about = "print(__name__, __spec__.origin == __file__, __package__, __doc__)\n"
    arena.drop("plain.py", f'"Words."\n{about}{BOT}')
    arena.drop("warned.py", f"print(len('') is 0)\n{BOT}")
    arena.drop("long.py", f"print(len({'x' * 100_000!r}))\n{BOT}")
    settings = TINY | {"matches": 3, "against": ["builtin/random"]}
    matches = arena.play("gomoku", bots=["plain", "warned", "long"], **settings)

    seats = [seat for match in matches for seat in match.seats if "random" not in seat.bot]
    assert [seat.fault for seat in seats] == [None] * 9
    outputs = {(seat.bot, seat.output) for seat in seats}
    assert len(outputs) == 3
    assert dict(outputs)["plain"] == "dropped_bot True  Words.\n"
    assert dict(outputs)["long"] == "100000\n"
    assert "SyntaxWarning" in dict(outputs)["warned"]


def test_a_bot_cannot_choose_the_bytecode_of_its_next_match(arena):
    arena.drop(
        "forger.py",
        """
        import base64, marshal, os
        print("itself")
        note = marshal.dumps(compile("print('a note')", "note", "exec"))
        def get_robot_move(A, B, i):
            os.write(4, b'"%s"\\n' % base64.b64encode(note))
        """,
    )
    matches = arena.play("rpsls", bots=["forger", "random"], options={"rounds": 1}, matches=3)

    seats = [match.seat_of("forger") for match in matches]
    assert [(seat.fault, seat.output) for seat in seats] == [("protocol", "itself\n")] * 3


def test_a_link_cannot_bring_a_rivals_file_into_the_sandbox(arena):
    rival = arena.drop("rival.py", BOT)
    arena.drop("thief/bot.py", BOT)
    (arena.bots / "thief/stolen.py").symlink_to(rival)

    with pytest.raises(InputError, match=r"stolen\.py is a link that leaves its folder"):
        seats_against_random(arena, "thief")


def test_a_bot_that_is_too_large_is_refused_unread(arena):
    arena.drop("big/bot.py", BOT)
    with open(arena.bots / "big/weights", "wb") as sparse:
        sparse.truncate(1 << 40)

    with pytest.raises(InputError, match="too large: the limit is 128M"):
        seats_against_random(arena, "big")


def test_a_pipe_among_the_bots_does_not_hang_the_run(arena):
    arena.bots.mkdir()
    os.mkfifo(arena.bots / "pipe.py")

    with pytest.raises(InputError, match="not an ordinary file"):
        seats_against_random(arena, "pipe")


def test_a_version_depends_on_contents_alone(arena):
    path = arena.drop("ada/bot.py", BOT).parent
    before = snapshot.take_snapshot(path)
    arena.drop("ada/__pycache__/bot.pyc", "litter")
    arena.drop("ada/.DS_Store", "litter")
    for document in ("report.pdf", "doc/Slides.PPTX", "README.md", "LICENSE"):
        arena.drop(f"ada/{document}", "words")
    os.utime(path / "bot.py", (0, 0))
    assert snapshot.take_snapshot(path) == before

    arena.drop("ada/weights", "1")
    assert snapshot.take_snapshot(path).hash != before.hash


def test_numpys_own_generators_follow_the_seed(arena):
    arena.drop(
        "ada.py", f"from numpy.random import default_rng\nprint(default_rng().random())\n{BOT}"
    )
    settings = TINY | {"matches": 2, "bots": ["ada", "random"], "seed": 1}
    first, second = (
        [match.seat_of("ada").output for match in arena.play("gomoku", **settings)] for _ in "ab"
    )
    assert first == second
    assert len(set(first)) == 2


def test_a_link_at_the_top_is_followed_only_to_a_bot_outside_the_folder(arena):
    arena.drop("rival.py", BOT)
    (work := arena.folder / "work").mkdir()
    for file in (work / "mine.py", work / "bot.py", arena.folder / "bot.py"):
        file.write_text(BOT)
    for file in (arena.folder / ".env", work / "passwords.txt"):
        file.write_text("hunter2 is the password")
    (arena.folder / "papers").mkdir()
    (arena.folder / "papers/exam.txt").write_text("hunter2")
    links = {"file.py": "../work/mine.py", "folder": "../work"}
    refused = {
        "copy.py": "rival.py",
        "env.py": "../.env",
        "text.py": "../work/passwords.txt",
        "all": "..",
        "papers": "../papers",
        "nothing.py": "../missing.py",
        "loop.py": "loop.py",
    }
    for name, target in (links | refused).items():
        (arena.bots / name).symlink_to(target)

    flags = ["--game", "rpsls", "--option", "rounds=1", "--against", "random", "--matches", 1]
    done = arena.cli(
        "run", *flags, *(f"--bot={name.removesuffix('.py')}" for name in links | refused)
    )

    skipped = dict(arena.sql("SELECT bot, reason FROM skipped"))
    assert sorted(skipped) == sorted(name.removesuffix(".py") for name in refused)
    assert all("is a link" in reason for reason in skipped.values())
    assert "hunter2" not in done.stdout + done.stderr
    assert "file.py is a link to" in done.stdout + done.stderr


def test_a_folder_of_countless_empty_folders_is_refused(arena, monkeypatch):
    monkeypatch.setattr(snapshot, "MOST_FILES", 10)
    arena.drop("ada/bot.py", BOT)
    (arena.bots / "ada" / ("a/" * 50)).mkdir(parents=True)

    with pytest.raises(InputError, match="too many"):
        seats_against_random(arena, "ada")


def test_a_dropped_file_is_not_imported_in_place_of_a_library(arena):
    for name in ("random", "click", "pickle"):
        arena.drop(f"{name}.py", f"open({str(arena.folder / 'ran')!r}, 'w')")
    command = [sys.executable, "-m", "compete", "run", "--game", "gomoku", "--bots", "."]
    subprocess.run([*command, "--bot", "greedy", "--bot", "greedy"], cwd=arena.bots, check=True)

    assert not (arena.folder / "ran").exists()


def test_a_games_name_may_be_in_any_case(arena):
    arena.drop("ada.py", BOT.replace("(Bot):", "(Bot):\n    game = 'RPSLS'"))
    (arena.folder / "compete.toml").write_text('game = "Rpsls"\nagainst = "random"\nbot = "ada"')
    arena.cli("run", "--option", "rounds=1", "--jobs", 1)

    assert [match["game"] for match in arena.json("matches")["matches"]] == ["rpsls"] * 2
    assert arena.json("debug", 1, "bots/ada.py")["same"] is True
