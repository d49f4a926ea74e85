import shlex

import pytest

SHORT = ("--option", "rounds=6")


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


def test_a_fault_from_one_seat_fails_with_a_traceback_and_a_command_that_repeats_it(arena):
    body = "return self.rng.choice(state.legal_moves(1)) if self.rng.random() < 0.6 else {}[0]"
    arena.drop("a b.py", bot(f"if self.seat == 0: return 1\n        {body}"))
    shown = arena.cli("check", "bots/a b.py", status=1).stdout
    assert 'File "a b.py", line 9, in choose' in shown
    assert "forfeited 1 of 2" in shown
    _, *again = shlex.split(shown.splitlines()[-1])
    arena.cli(*again, "--jobs", 1)
    [(seat, ply)] = arena.sql("SELECT seat, forfeit_ply FROM seats WHERE fault = 'crash'")
    assert f"In seat {seat}, at ply {ply}, it raised KeyError: 0." in shown


def test_the_slowest_move_the_bank_and_the_peak_memory_are_measured(arena):
    body = """if state.round == 2:
            self.hoard = b"x" * (40 << 20)
            while self.time_left(): pass
            until = time.process_time() + 0.05
            while time.process_time() < until: pass
        return 1"""
    arena.drop("ada.py", bot(body, top="import time"))
    report = arena.json("check", "ada", "--move-time", "50ms", "--matches", 1, *SHORT)
    assert report["limits"]["move_time"] == 0.05
    assert report["slowest"] > 0.09
    assert report["bank_used"] == pytest.approx(report["slowest"] - 0.05)
    assert 40 << 20 <= report["peak_memory"] < 60 << 20


def test_a_bot_that_never_answers_is_over_the_limit(arena):
    arena.drop("ada.py", bot("while True: pass"))
    shown = arena.cli("check", "ada", "--move-time", "20ms", "--bank", "0s", status=1).stdout
    assert "forfeited (timeout)" in shown
    assert "Slowest move: over the limit of 20ms" in shown


def test_the_bot_is_in_the_sandbox(arena):
    mark = arena.folder / "mark"
    arena.drop("ada.py", bot("return 1", top=f"open({str(mark)!r}, 'w')"))
    report = arena.json("check", "bots/ada.py", status=1)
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
def test_a_bot_that_does_not_load_fails_with_the_reason(arena, source, words):
    arena.drop("ada.py", source)
    arena.drop("helper.py", "")
    shown = arena.cli("check", "bots/ada.py", status=1).stdout
    assert shown.startswith("ada does not load")
    assert words in shown


def test_a_folder_is_checked_whole_even_when_its_bot_py_is_named(arena):
    arena.drop("ada/bot.py", bot("return MOVE", top="from helper import MOVE"))
    arena.drop("ada/helper.py", "MOVE = int(open('move.txt').read())")
    arena.drop("ada/move.txt", "3")
    assert arena.json("check", "bots/ada/bot.py", *SHORT)["bot"] == "ada"
    assert arena.json("check", ".", *SHORT, cwd=arena.bots / "ada")["bot"] == "ada"


def test_a_robot_outside_the_drop_folder_brings_its_own_game(arena):
    (arena.folder / "compete.toml").write_text('game = "gomoku"\noptions = { size = 9 }')
    (arena.folder / "a=b.py").write_text("def get_robot_move(A, B, i):\n    return 2\n")
    report = arena.json("check", "a=b.py", *SHORT)
    assert (report["bot"], report["game"], report["matches"][0]["moves"]) == ("a=b", "rpsls", 6)


def test_a_bot_for_any_game_is_tried_in_every_seat_of_the_one_named(arena):
    arena.drop("ada.py", bot("return state.random_move(self.seat, self.rng)", game=None))
    assert "--game" in arena.cli("check", "ada", status=2).stderr
    options = ("--option", "setup=random", "--option", "max_rounds=1")
    report = arena.json("check", "ada", "--game", "risk", "--seats", 4, *options)
    assert sorted(each["seat"] for each in report["matches"]) == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        (["bots/bob.py"], "no file or folder bots/bob.py"),
        (["bots/notes.txt"], "is not a bot"),
        (["ada", "--game", "gomoku"], "ada plays rpsls, not gomoku"),
        (["bots/ada.py:depth=2"], "option 'depth'"),
    ],
)
def test_bad_input_is_not_the_bots_fault(arena, arguments, words):
    arena.drop("ada.py", bot("return 1"))
    arena.drop("notes.txt", "")
    assert words in arena.cli("check", *arguments, status=2).stderr
