"""`--time-control`: an increment, with unused time kept."""

import json

import pytest

from compete import Fault
from compete.platform.errors import InputError
from compete.platform.records import TimeControl
from compete.plugins.gomoku import Gomoku
from compete.settings import Settings

SPENDER = """
import time
from compete import Bot

class Spender(Bot):
    def __init__(self, seconds="0"):
        self.seconds = [float(each) for each in seconds.split("/")]

    def choose(self, state):
        self.note(bank=self.bank_left(), left=self.time_left())
        until = time.process_time() + (self.seconds.pop(0) if self.seconds else 0)
        while time.process_time() < until:
            pass
        self.note(after=self.bank_left())
        return 1
"""


def spend(arena, seconds, **clock):
    arena.drop("spender.py", SPENDER)
    bots = [f"spender:seconds={seconds}", "random"]
    return arena.play("rpsls", bots=bots, options={"rounds": 5}, matches=1, **clock)[0]


def noted(match, key):
    return [note[key] for note in match.notes[0].values()]


def test_unused_time_is_kept_for_a_later_move_and_without_a_time_control_it_is_not(arena):
    kept = spend(arena, "0/0/0/0.4", time_control="0.1+0.1")
    assert kept.seats[0].fault is None
    assert noted(kept, "bank") == pytest.approx([0.1, 0.2, 0.3, 0.4, 0.1], abs=0.02)
    assert noted(kept, "after")[3] == pytest.approx(0.1, abs=0.02)
    lost = spend(arena, "0/0.15/0/0.4", move_time=0.1, bank=0.1)
    assert (lost.seats[0].fault, lost.seats[0].forfeit_ply) == (Fault.TIMEOUT, 4)
    assert noted(lost, "bank") == pytest.approx([0.1, 0.1, 0.05], abs=0.02)
    assert arena.sql("SELECT move_time, bank, keeps_time FROM pools ORDER BY id") == [
        (0.1, 0.1, 1),
        (0.1, 0.1, 0),
    ]


def test_a_flag_falls_when_the_time_is_spent_and_the_reason_names_the_time_control(arena):
    seat = spend(arena, "0.06/0.06", time_control="0.1+0").seats[0]
    assert (seat.fault, seat.forfeit_ply) == (Fault.TIMEOUT, 2)
    assert seat.detail.endswith("that it had left of its time control of 0.1+0")
    assert "time control 100ms + 0s" in arena.cli_here("leaderboard").stdout


@pytest.mark.parametrize(("bank", "gain"), [(10, 0), (10, 0.1), (1, 0.01), (0, 1), (0.05, 1)])
def test_a_bot_that_overruns_each_budget_a_little_uses_most_of_its_time_and_never_all(bank, gain):
    control, left, spent = TimeControl(move_time=gain, bank=bank, keeps_time=True), bank, []
    for _ in range(300):
        spent.append(control.budget(left) * 1.05 + 0.002)
        left = control.bank_after(left, spent[-1])
        assert left > 0
    assert sum(spent[:60]) > 0.7 * (bank + 60 * gain)


def test_a_searcher_spends_a_clock_with_no_increment_and_does_not_lose_on_time(arena):
    [match] = arena.play(
        "gomoku", bots=["mcts", "mcts"], options={"size": 9}, matches=1, time_control=0.5
    )
    assert [seat.fault for seat in match.seats] == [None, None]
    assert all(0.005 < played.seconds < 0.05 for played in match.log[:2])


def test_programs_are_told_the_clock(arena):
    arena.drop("lines/bot.toml", 'command = ["sh", "main.sh"]')
    arena.drop(
        "lines/main.sh",
        """
        read -r line; echo "$line" >&2; echo '{"protocol": 1}'
        read -r line; echo "$line" >&2; echo '{"move": [0, 0]}'; read -r line
        """,
    )
    script = """#!/bin/sh
        while read -r line; do echo "$line" >&2
        case $line in START*) echo OK;; BEGIN|TURN*|DONE) echo 0,0;; esac; done
        """
    arena.drop("pbrain-told", script).chmod(0o755)
    [match] = arena.play("gomoku", bots=["lines", "pbrain-told"], matches=1, time_control="10+0.1")
    start, move = map(json.loads, match.seats[0].output.splitlines())
    assert (start["bank"], start["move_time"], start["keeps_time"]) == (10, 0.1, True)
    assert (move["bank"], move["time_left"]) == (10, pytest.approx(0.42, abs=0.01))
    info = dict(line.split()[1:] for line in match.seats[1].output.splitlines() if "INFO" in line)
    told = [int(info[key]) for key in ("timeout_match", "time_left", "timeout_turn")]
    assert told == pytest.approx([10100, 10100, 420], abs=10)


@pytest.mark.parametrize(
    ("given", "read"),
    [("10+0.1", "10+0.1"), (" 1m + 500ms ", "60+0.5"), (10, "10+0"), ("0+1", "0+1")],
)
def test_a_time_control_is_read_as_people_write_it(given, read):
    assert Settings(time_control=given).limits_for(Gomoku).as_flag() == read


@pytest.mark.parametrize(
    "given", ["", "0", "0+0", "40/60", "10+", "+1", "-1+1", "1+1+1", "nan", True]
)
def test_any_other_time_control_is_refused_with_an_example(given):
    with pytest.raises(InputError, match=r"such as 10\+0\.1"):
        Settings(time_control=given)


def test_a_flag_overrules_the_files_clock_but_two_clocks_side_by_side_are_refused(arena):
    def limits(*flags):
        check = ["check", "bots/spender.py", "--game", "rpsls", "--option", "rounds=1", *flags]
        found = json.loads(arena.cli_here(*check, "--json").stdout)["limits"]
        return found["move_time"], found["bank"], found["keeps_time"]

    arena.drop("spender.py", SPENDER)
    file = arena.folder / "compete.toml"
    file.write_text('move-time = "2s"\nbank = 3')
    assert limits("--time-control", "10+1") == (1, 10, True)
    file.write_text('time-control = "10+1"')
    assert limits() == (1, 10, True)
    assert limits("--move-time", "2s") == (2, 30, False)
    both = arena.cli_here("run", "--time-control", "1+1", "--bank", "2", status=2)
    assert "Give one or the other" in both.stderr
    file.write_text('time-control = "10+1"\nbank = 3')
    assert "compete.toml: A time control replaces" in arena.cli_here("run", status=2).stderr


def test_conditions_are_written_as_flags_that_can_be_typed_again():
    settings = Settings(time_control="1m+1s", adjudicate=True, reuse=False)
    flags = [*settings.as_flags(["time_control", "adjudicate", "reuse"])]
    assert flags == [("--time-control", "60+1"), ("--adjudicate",), ("--no-reuse",)]
