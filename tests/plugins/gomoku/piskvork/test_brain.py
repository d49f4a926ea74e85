import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from compete.plugins.gomoku.piskvork.brain import Brain


class FirstCell:
    """An engine that notes what it is told."""

    def __init__(self):
        self.sittings = []
        self.seconds = []

    def start(self, game, *, setup, seat):
        self.board = game.start(setup)
        self.sittings.append((seat, setup["opening"]))
        assert self.board.to_move() == (seat,)

    def observe(self, event):
        self.board.play(event)

    def choose(self, *, seconds):
        self.seconds.append(seconds)
        return self.board.legal_moves(self.board.turn)[0]


def converse(script, engine=None):
    brain = Brain(engine or FirstCell(), about='name="first"', clock=lambda: 0.0)
    return list(brain.converse(script.split(";")))


def test_a_match_keeps_one_sitting_and_each_start_makes_another():
    engine = FirstCell()
    script = "ABOUT;START 15;BEGIN;turn 0,1;TURN 5,5;RESTART;TURN 0,0;START 9;BEGIN;END;ABOUT"
    replies = ['name="first"', "OK", "0,0", "0,2", "0,3", "OK", "0,1", "OK", "0,0"]
    assert converse(script, engine) == replies
    assert engine.sittings == [(0, []), (1, [[0, 0]]), (0, [])]


def test_a_board_gives_the_colours_in_whatever_order_it_lists_them():
    engine = FirstCell()
    converse("START 15;BOARD;3,3,1;4,4,2;5,5,2;DONE;BOARD;4,4,2;3,3,1;DONE", engine)
    assert engine.sittings == [(1, [[4, 4], [3, 3], [5, 5]]), (0, [[3, 3], [4, 4]])]


def test_a_manager_that_sends_the_whole_board_each_move_keeps_the_sitting():
    engine = FirstCell()
    converse("START 15;BOARD;7,7,2;DONE;BOARD;7,7,2;0,0,1;8,8,2;DONE", engine)
    assert len(engine.sittings) == 1


def test_stones_can_be_taken_back_and_imposed():
    script = "START 15;TURN 7,7;TAKEBACK 0,0;PLAY 0,1;TURN 0,0"
    assert converse(script) == ["OK", "0,0", "OK", "0,1", "0,2"]


def test_the_rule_and_the_line_reach_the_bot_even_after_start():
    engine = FirstCell()
    converse("RECTSTART 9,9;INFO rule 1;INFO line 4;INFO folder C:\\x;BEGIN", engine)
    assert (engine.board.size, engine.board.rule, engine.board.line) == (9, "exact", 4)


@pytest.mark.parametrize(
    ("info", "seconds"),
    [
        ("INFO timeout_turn 100", 0.09),
        ("INFO timeout_turn 0", 0.001),
        ("INFO timeout_turn 100;INFO timeout_match 0;INFO time_left 0", 0.09),
        ("INFO timeout_turn 30000;INFO timeout_match 180000;INFO time_left 2500", 0.09),
        ("INFO timeout_turn 30000;INFO timeout_match 2500", 0.09),
    ],
)
def test_the_bot_is_given_a_little_less_than_the_tighter_limit(info, seconds):
    engine = FirstCell()
    converse(f"START 15;{info};BEGIN", engine)
    assert engine.seconds == [pytest.approx(seconds)]


@pytest.mark.parametrize(
    ("script", "reply"),
    [
        ("BEGIN", "ERROR START must come first."),
        ("START 99", "ERROR gomoku option size must be a whole number from 3 to 26, not 99."),
        ("RECTSTART 9,10", "ERROR The size must be that of a square, not '9,10'."),
        ("START 9;TURN 9,0", "ERROR '9,0' is not a cell. Write x,y, each from 0 to 8."),
        ("START 9;BEGIN;TURN 0,0", "ERROR There is already a stone at 0,0."),
        ("START 9;BOARD;1,1,3;DONE", "ERROR '1,1,3' is not a stone. Write x,y,1 or x,y,2."),
        ("START 9;BOARD;1,1,1;DONE", "ERROR It is not my turn, with 1 stone against 0."),
        ("START 9;TAKEBACK 1,1", "ERROR There is no stone at 1,1."),
        ("START 9;INFO line 2;TURN 5,5;TURN 5,6", "ERROR The match is over."),
        (
            "INFO rule 2;START 9",
            "ERROR Rule 2 is not played here, only 0 (freestyle), 1 (exact), 4 (renju), "
            "8 (freestyle-caro), 9 (caro).",
        ),
        ("SWAP2BOARD", "UNKNOWN command 'SWAP2BOARD'"),
    ],
)
def test_a_bad_command_is_answered_with_its_cause_and_the_brain_goes_on(script, reply):
    assert converse(f"{script};ABOUT")[-2:] == [reply, 'name="first"']


CELLS = st.tuples(st.integers(-1, 3), st.integers(0, 3)).map("{0[0]},{0[1]}".format)
COMMANDS = st.one_of(
    st.sampled_from(["START 4", "BEGIN", "BOARD", "DONE", "RESTART", "INFO line 2", "INFO rule 1"]),
    st.tuples(st.sampled_from(["TURN ", "PLAY ", "TAKEBACK "]), CELLS).map("".join),
    st.tuples(CELLS, st.sampled_from([",1", ",2"])).map("".join),
    st.text(max_size=8),
)


@given(st.lists(COMMANDS, min_size=20, max_size=60))
def test_any_commands_get_replies_of_one_line_that_the_protocol_has(commands):
    for reply in converse(";".join(["START 4", *commands])):
        assert re.fullmatch(r"OK|[0-3],[0-3]|name=.*|(ERROR|UNKNOWN) .*", reply)


@pytest.mark.parametrize(("rule", "number"), [("renju", 4), ("freestyle-caro", 8), ("caro", 9)])
def test_the_managers_league_reaches_the_bot(rule, number):
    engine = FirstCell()
    converse(f"INFO rule {number};START 15;BEGIN", engine)
    assert engine.board.rule == rule
