"""A late hand-in is placed on the class's scale, and moves nobody else's mark."""

import json

import pytest
from arena import Arena
from handins import bot, write

RPS = 'game = "rpsls"\noptions = { rules = "rps", rounds = 1 }\n'
POKER = 'game = "openspiel/kuhn_poker"\nseats = 3\nmatches = 3\n'
REST = """
move_time = "20s"
load_time = "60s"
jobs = 1
seed = 1

[marks]
sound = 10
rank = 90
"""
# Dee crashes in the second seat.
CLASS = {"ada": "moves[1]", "bob": "moves[0]", "cy": "moves[0]", "dee": "[moves[0]][self.seat]"}


def collect(arena, picks, *flags):
    files = {f"{name}.py": bot(before=f"# {name}", pick=pick) for name, pick in picks.items()}
    folder = arena.folder / "-".join(picks)
    write(folder, files)
    arena.cli_here("collect", folder, *flags)


def marks(arena, *, but=()):
    rows = json.loads(arena.cli_here("marks", "--json").stdout)["marks"]
    return {row["bot"]: row for row in rows if row["bot"] not in but}


def started(folder, config, *flags):
    arena = Arena(folder)
    write(folder, {"compete.toml": config + REST})
    collect(arena, CLASS)
    arena.cli_here("run", *flags)
    return arena


@pytest.mark.parametrize(
    ("config", "flags"),
    [
        (RPS, []),
        (RPS + 'format = "swiss"', []),
        (RPS, ["--format=knockout"]),
        (RPS, ["--format=ladder", "--budget=16"]),
        (POKER, []),
    ],
)
def test_neither_a_new_student_nor_a_new_version_moves_the_others(tmp_path, config, flags):
    arena = started(tmp_path, config, *flags)
    before = marks(arena, but=["ada"])
    for late in ({"eve": "moves[-1]", "ada": "1 / 0"}, {"ada": "moves[0]"}):
        collect(arena, late, "--late")
        assert marks(arena, but=["ada", "eve"]) == before
        arena.cli_here("run", "--top-up")
        assert marks(arena, but=["ada", "eve"]) == before
        assert all(marks(arena)[name]["place"] for name in late)


def test_a_late_bot_gets_the_mark_of_a_classmate_that_plays_alike(tmp_path):
    arena = started(tmp_path, RPS)
    collect(arena, {"eve": CLASS["bob"], "flo": CLASS["ada"]}, "--late")
    arena.cli_here("run", "--top-up")
    found = {name: row["mark"] for name, row in marks(arena).items()}
    assert found == {"ada": 100, "flo": 100, "bob": 55, "cy": 55, "eve": 55, "dee": 5}


@pytest.mark.parametrize("late", ["eve", "ada"])
def test_so_does_one_that_upsets_the_order_or_replaces_a_version(tmp_path, late):
    picks = {"ada": "moves[1]", "bob": "moves[0]", "cy": "moves[2]", "dee": "moves[self.seat]"}
    arena = Arena(tmp_path)
    write(tmp_path, {"compete.toml": RPS + REST})
    collect(arena, picks)
    arena.cli_here("run")
    collect(arena, {late: picks["bob"]}, "--late")
    arena.cli_here("run", "--top-up")
    found = marks(arena)
    assert found[late]["mark"] == found["bob"]["mark"]


@pytest.mark.parametrize("name", ["swiss", "knockout"])
def test_a_bot_that_is_late_from_the_start_changes_nobodys_opponents(tmp_path, name):
    without = marks(started(tmp_path / "without", RPS, f"--format={name}"))
    arena = Arena(tmp_path / "with")
    write(arena.folder, {"compete.toml": RPS + REST})
    collect(arena, CLASS)
    collect(arena, {"abe": "moves[1]"}, "--late")
    arena.cli_here("run", f"--format={name}")
    assert marks(arena, but=["abe"]) == without
    assert marks(arena)["abe"]["mark"] == 100


def test_a_class_that_is_all_late_is_ranked_among_itself(tmp_path):
    arena = Arena(tmp_path)
    write(tmp_path, {"compete.toml": RPS + REST})
    collect(arena, CLASS, "--late")
    arena.cli_here("run")
    assert [row["place"] for row in marks(arena).values()] == [1, 2, 2, 4]


def test_a_lone_student_may_hand_in_again_late(tmp_path):
    arena = Arena(tmp_path)
    write(tmp_path, {"compete.toml": RPS + 'against = ["random"]' + REST})
    for pick, flags in (("moves[0]", []), ("moves[1]", ["--late"])):
        collect(arena, {"ada": pick}, *flags)
        arena.cli_here("run", "--top-up")
    assert marks(arena)["ada"]["mark"] == 100


def test_marks_says_how_to_top_up_a_run_whose_conditions_were_flags(tmp_path):
    flags = ["--game", "rpsls", "--matches", "4", "--option", "rounds=1", "--against", "random"]
    arena = started(tmp_path, "", *flags)
    before = marks(arena)
    collect(arena, {"eve": "moves[0]"}, "--late")
    typed = arena.cli_here("marks").stdout.partition("with: compete ")[2].split()
    assert typed == ["run", "--top-up", *flags]
    arena.cli_here(*typed)
    assert marks(arena, but=["eve"]) == before
    assert marks(arena)["eve"]["mark"] is not None
