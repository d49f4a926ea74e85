import json
import shlex

import pytest
from click.testing import CliRunner

from compete.cli import main

SHORT = ("--option", "rounds=6")


@pytest.fixture
def check(arena, monkeypatch):
    """The command, in this process, which halves its cost. The bot still gets one of its own."""
    monkeypatch.chdir(arena.folder)

    def invoke(*arguments, status=0):
        result = CliRunner().invoke(main, ["check", *map(str, arguments)], catch_exceptions=False)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in arguments else result.output

    return invoke


def bot(body, *, game="rpsls", top=""):
    return f"""
from compete import Bot
{top}
class Mine(Bot):
    game = {game!r}

    def choose(self, state):
        {body}
"""


def test_a_sound_bot_is_played_from_each_seat_and_nothing_is_written(arena):
    arena.drop("ada.py", bot("print('seat', self.seat); return 1"))
    report = arena.json("check", "bots/ada.py", *SHORT)
    assert (report["bot"], report["game"], report["sound"]) == ("ada", "rpsls", True)
    assert [(each["seat"], each["moves"], each["output"][:6]) for each in report["matches"]] == [
        (0, 6, "seat 0"),
        (1, 6, "seat 1"),
    ]
    assert sorted(path.name for path in arena.folder.rglob("*")) == ["ada.py", "bots"]


def test_a_fault_from_one_seat_fails_with_a_traceback_and_a_command_that_repeats_it(arena, check):
    arena.drop("a b.py", bot("return 1 if self.seat == 0 or self.rng.random() < 0.8 else {}[0]"))
    shown = check("bots/a b.py", "--option", "rounds=50", status=1)
    assert 'File "a b.py", line 8, in choose' in shown
    assert "forfeited 1 of 2" in shown
    _, *again = shlex.split(shown.splitlines()[-1])
    CliRunner().invoke(main, [*again, "--option", "rounds=50", "--jobs", "1"])
    [(seat, ply)] = arena.sql("SELECT seat, forfeit_ply FROM seats WHERE fault = 'crash'")
    assert f"In seat {seat}, at ply {ply}, it raised KeyError: 0." in shown


def test_the_slowest_move_the_bank_and_the_peak_memory_are_measured(arena, check):
    body = """if state.round == 2:
            self.hoard = b"x" * (40 << 20)
            while self.time_left(): pass
            until = time.process_time() + 0.05
            while time.process_time() < until: pass
        return 1"""
    arena.drop("ada.py", bot(body, top="import time"))
    report = check("ada", "--move-time", "50ms", "--matches", 1, *SHORT, "--json")
    assert report["limits"]["move_time"] == 0.05
    assert report["slowest"] > 0.09
    assert report["bank_used"] == pytest.approx(report["slowest"] - 0.05)
    assert 40 << 20 <= report["peak_memory"] < 60 << 20


def test_a_bot_that_never_answers_is_over_the_limit(arena, check):
    arena.drop("ada.py", bot("while True: pass"))
    shown = check("ada", "--move-time", "20ms", "--bank", "0s", "--game", "rpsls", status=1)
    assert "forfeited (timeout)" in shown
    assert "Slowest move: over the limit of 20ms" in shown


def test_the_bot_is_in_the_sandbox(arena, check):
    mark = arena.folder / "mark"
    arena.drop("ada.py", bot("return 1", top=f"open({str(mark)!r}, 'w')"))
    report = check("bots/ada.py", "--json", status=1)
    assert not report["sound"]
    assert "PermissionError" in report["problem"]
    assert not mark.exists()


@pytest.mark.parametrize(
    ("source", "words"),
    [
        ("def broken(:\n", "SyntaxError"),
        ("import helper\n", "make a folder with a bot.py"),
        (bot("return 1", game="rpsl"), "Did you mean 'rpsls'?"),
    ],
)
def test_a_bot_that_does_not_load_fails_with_the_reason(arena, check, source, words):
    arena.drop("ada.py", source)
    arena.drop("helper.py", "")
    shown = check("bots/ada.py", status=1)
    assert shown.startswith("ada does not load")
    assert words in shown


def test_a_syntax_error_shows_no_file_but_the_bots(arena, check):
    arena.drop("ada.py", "def broken(:\n")
    lines = check("bots/ada.py", status=1).splitlines()
    assert [line.split('"')[1] for line in lines if 'File "' in line] == ["ada.py"]


def test_a_folder_is_checked_whole_even_when_its_bot_py_is_named(arena, check, monkeypatch):
    arena.drop("ada/bot.py", bot("return MOVE", top="from helper import MOVE"))
    arena.drop("ada/helper.py", "MOVE = int(open('move.txt').read())")
    arena.drop("ada/move.txt", "3")
    assert check("bots/ada/bot.py", *SHORT, "--json")["bot"] == "ada"
    monkeypatch.chdir(arena.bots / "ada")
    assert check(".", *SHORT, "--json")["bot"] == "ada"


def test_a_robot_outside_the_drop_folder_brings_its_own_game(arena, check):
    (arena.folder / "compete.toml").write_text('game = "gomoku"\noptions = { size = 9 }')
    (arena.folder / "a=b.py").write_text("def get_robot_move(A, B, i):\n    return 2\n")
    report = check("a=b.py", *SHORT, "--json")
    assert (report["bot"], report["game"], report["matches"][0]["moves"]) == ("a=b", "rpsls", 6)


def test_a_bot_for_any_game_is_tried_in_every_seat_of_the_one_named(arena, check):
    arena.drop("ada.py", bot("return state.random_move(self.seat, self.rng)", game=None))
    assert "--game" in check("ada", status=2)
    options = ("--option", "setup=random", "--option", "max_rounds=1")
    report = check("ada", "--game", "risk", "--seats", 4, *options, "--json")
    assert sorted(each["seat"] for each in report["matches"]) == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["bots/bob.py"], "no file or folder bots/bob.py"),
        (["bots/notes.txt"], "is not a bot"),
        (["bots"], "holds all the bots"),
        (["ada", "--game", "gomoku"], "ada plays rpsls, not gomoku"),
        (["bots/ada.py:depth=2"], "option 'depth'"),
    ],
)
def test_bad_input_is_not_the_bots_fault(arena, check, arguments, words):
    arena.drop("ada.py", bot("return 1"))
    arena.drop("notes.txt", "")
    assert words in check(*arguments, status=2)


def test_a_program_is_checked_like_any_other_bot(arena, check):
    arena.drop("engine/bot.toml", 'command = ["sh", "play.sh"]\nprotocol = "piskvork"')
    arena.drop("engine/play.sh", "read start; echo OK; while read line; do :; done")
    report = check("bots/engine", "--move-time", "20ms", "--bank", "0s", "--json", status=1)
    assert report["game"] == "gomoku"
    assert [each["fault"] for each in report["matches"]] == ["timeout", "timeout"]
