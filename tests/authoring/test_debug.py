import json
import signal
import subprocess
import sys

import pytest
from click.testing import CliRunner

from compete.cli import main

# Each move depends on all that the bot was ever given, and it prints a digest of that.
WITNESS = """
    import hashlib, random
    import numpy
    from compete import Bot

    class Witness(Bot):
        def __init__(self, *, salt=0):
            self.seen = [self.seat, salt, self.rng.random(), list(set("abcdefghijklmnop"))]

        def observe(self, event):
            self.seen.append(event)

        def choose(self, state):
            self.seen += [state.view(self.seat), getattr(state, "hands", None)]
            self.seen += [self.rng.random(), random.random(), numpy.random.random()]
            digest = hashlib.sha256(repr(self.seen).encode()).hexdigest()
            print("witness", digest)
            return state.random_move(self.seat, random.Random(digest))
"""
COUNTER = """
    from compete import Bot

    class Counter(Bot):
        game = "rpsls"

        def choose(self, state):
            move = 1 + state.round % 5
            return move
"""


def digests(text):
    return [line for line in text.splitlines() if line.startswith("witness ")]


@pytest.fixture
def played(arena):
    """Match 1, in which `ada` counts from seat 1 against a built-in bot."""
    arena.drop("ada.py", COUNTER)
    arena.environment["PYTHONHASHSEED"] = "0"  # It saves the command from starting twice.
    return arena.play("rpsls", bots=["random", "ada"], matches=1, options={"rounds": 6}, seed=1)[0]


def rewrite(arena, last_line):
    arena.drop("ada.py", COUNTER.replace("return move", last_line))


@pytest.mark.parametrize(
    ("game", "seats", "options"),
    [
        ("gomoku", 2, {"size": 7}),
        ("rpsls", 2, {"rounds": 20}),
        ("risk", 3, {"setup": "random", "max_rounds": 3}),
    ],
)
def test_the_bot_is_given_all_that_it_was_given_in_the_match(arena, game, seats, options):
    arena.drop("ada.py", WITNESS)
    bots = [*["random"] * (seats - 1), "alias=ada:salt=7"]
    [match] = arena.play(game, bots=bots, seats=seats, options=options, matches=1, seed=2)
    last = [each for each in match.log if each.seat == seats - 1][-1]
    shown = arena.cli("debug", 1, "bots/ada.py", "--ply", last.ply, "--json")
    report = json.loads(shown.stdout)
    assert digests(shown.stderr) == digests(match.seats[-1].output)[-1:]
    assert (report["seat"], report["same"], report["differed"]) == (seats - 1, True, [])
    assert report["now"]["move"] == json.loads(json.dumps(last.move))


def test_cards_that_the_seat_could_not_see_are_not_there(arena):
    arena.drop("ada.py", WITNESS.replace('"witness", digest', '"witness", state.hands[0]'))
    options = {"setup": "random", "max_rounds": 3}
    arena.run("risk", bots=["random", "ada"], seats=2, options=options, matches=1, seed=2)
    shown = arena.cli("debug", 1, "ada").stdout
    assert digests(shown)[0].startswith("witness [None")


def test_the_command_that_a_run_prints_leads_to_the_fault(arena):
    rewrite(arena, "return move if state.round < 2 else {}['key']")
    printed = arena.cli(
        "run", "--game=rpsls", "--bot=random", "--bot=ada", "--jobs=1", "--unconfined"
    )
    command = printed.stderr.partition("Step through it with: compete ")[2].splitlines()[0]
    shown = arena.cli(*command.split(), "--pdb", input="y\np state.round * 1000\nq\n")
    assert "UNCONFINED" in shown.stderr
    assert "ply 3: ada in seat 1" in shown.stdout
    assert "(Pdb) 2000" in shown.stdout
    assert 'bots/ada.py", line 9, in choose' in shown.stdout
    assert "Now:  it raised KeyError: 'key' (crash)" in shown.stdout


@pytest.mark.parametrize("answer", ["n\n", ""])
def test_a_file_that_is_neither_named_nor_confirmed_is_not_run(arena, played, answer):
    mark = arena.folder / "mark"
    arena.drop("ada.py", f"open({str(mark)!r}, 'w')")
    shown = arena.cli("debug", 1, "--ply", 2, input=answer, status=2)
    assert "Run bots/ada.py?" in shown.stderr
    assert not mark.exists()


def test_a_database_cannot_choose_the_code_that_runs(arena, played):
    assert arena.json("debug", 1, "--seat", "random", input="y\n")["same"]
    arena.sql("UPDATE bots SET target = 'this:s' WHERE name = 'random'")
    assert arena.json("debug", 1, "--seat", 0, input="y\n")["same"]  # Found by its version.
    arena.sql("UPDATE bots SET version = 'abcd' WHERE name = 'random'")
    assert "No file" in arena.cli("debug", 1, "--seat", 0, input="y\n", status=2).stderr


@pytest.mark.parametrize("stop", ["breakpoint()", "import pdb; pdb.set_trace()"])
def test_a_breakpoint_stops_only_at_the_ply_asked_for(arena, played, stop):
    rewrite(arena, f"{stop}; return move")
    shown = arena.cli("debug", 1, "ada", "--ply", 4, input="p state.round * 1000\nc\n").stdout
    assert shown.count("(Pdb) ") == 2
    assert "(Pdb) 3000" in shown
    assert shown.rstrip().endswith("the same move")


def test_a_debugger_that_started_the_command_stops_only_at_the_ply_asked_for(arena, played):
    start = "from compete.cli import main; import pdb; pdb.run('main()')"
    debugger = [sys.executable, "-c", start, "debug", "1", "ada", "--ply", "4"]
    orders = f"break {arena.bots}/ada.py:9\nc\np state.round * 1000\nq\n"
    shown = subprocess.run(debugger, cwd=arena.folder, input=orders, capture_output=True, text=True)
    assert "(Pdb) 3000" in shown.stdout


def test_the_file_of_today_is_shown_beside_the_move_of_the_match(arena, played):
    rewrite(arena, "return 1")
    report = arena.json("debug", 1, "--ply", 4, input="y\n")
    assert (report["then"]["move"], report["now"]["move"], report["same"]) == (4, 1, False)
    assert report["differed"] == [2, 3]


def test_a_failure_on_the_way_names_its_ply_and_can_be_skipped(arena, played):
    rewrite(arena, "return 9 if state.round != 1 else 1 / 0")
    now = arena.json("debug", 1, "ada", "--ply", 4)["now"]
    assert (now["ply"], now["fault"]) == (2, "crash")
    now = arena.json("debug", 1, "ada", "--ply", 4, "--skip-earlier")["now"]
    assert (now["ply"], now["move"], now["fault"]) == (4, 9, "illegal_move")


def test_ctrl_c_shows_where_a_bot_is_stuck(arena, played):
    rewrite(arena, "print('stuck', flush=True); __import__('time').sleep(600)")
    with arena.start("debug", 1, "ada", "--ply", 1) as process:
        try:
            assert "stuck\n" in iter(process.stdout.readline, "")
            process.send_signal(signal.SIGINT)
            shown = process.communicate(timeout=120)[0]
        finally:
            process.kill()
    assert "line 9, in choose" in shown
    assert "Now:  it was interrupted" in shown


def test_a_bot_that_ran_out_of_memory_cannot_take_the_machines(arena):
    rewrite(arena, "self.hoard = b'x' * (300 << 20); return move")
    arena.run("rpsls", bots=["ada", "random"], matches=1, memory="32M")
    report = arena.json("debug", 1, "ada")
    assert report["then"]["fault"] == report["now"]["fault"] == "memory"


def test_a_folder_finds_its_helpers_and_its_files_and_leaves_nothing(arena):
    arena.drop("ada/bot.py", "from helper import get_robot_move")
    arena.drop("ada/helper.py", "get_robot_move = lambda A, B, i: int(open('move.txt').read())")
    arena.drop("ada/move.txt", "3")
    arena.run("rpsls", bots=["ada", "random"], matches=1, options={"rounds": 3})
    arena.environment.pop("PYTHONDONTWRITEBYTECODE", None)
    assert arena.json("debug", 1, input="y\n")["now"]["move"] == 3
    assert len(list(arena.bots.rglob("*"))) == 4


def test_bad_input_says_what_would_work(arena, monkeypatch):
    monkeypatch.chdir(arena.folder)
    arena.drop("ada.py", WITNESS)
    arena.drop("rival.py", COUNTER)
    arena.drop("engine/bot.toml", 'command = ["cat"]')
    options = {"size": 7, "openings": "none"}
    arena.run("gomoku", bots=["ada", "random"], matches=1, options=options, seed=1)
    for arguments, words in [
        ([2], "no match 2"),
        ([1, "engine"], "only a Python bot"),
        ([1, "--ply", 99], "there is no ply 99"),
        (
            [1, "ada", "--ply", 2],
            "(--seat 1) was to move, and ada was not. Try --ply 1 or --ply 3.",
        ),
        ([1, "--seat", 2], "Choose from: 0, 1, ada, random."),
    ]:
        result = CliRunner().invoke(main, ["debug", *map(str, arguments)])
        assert (result.exit_code, words in result.stderr) == (2, True), result.stderr
    assert "rival plays rpsls, not gomoku" in arena.cli("debug", 1, "rival", status=2).stderr
