import os
import sys
from contextlib import suppress

import pytest
from hypothesis import given
from hypothesis import strategies as st

from compete.platform.dialect import CHATTER, Briefing, ProtocolError
from compete.platform.records import Fault, Limits
from compete.plugins.gomoku import Gomoku
from compete.plugins.gomoku.piskvork.manager import Piskvork

# It keeps its own board from what it is told, so a wrong word from the referee is an illegal move.
BRAIN = """\
#!{python} -S
import sys, time
taken, info = [], {{}}
def say(line): print(line, end="\\r", flush=True)
def move():
    cells = (f"{{x}},{{y}}" for x in range(size) for y in range(size))
    cell = next(cell for cell in cells if cell not in taken)
    taken.append(cell)
    {before_move}
    say(cell)
{banner}
for line in sys.stdin.buffer:
    word, *rest = {words}
    if word == "INFO": info[rest[0]] = rest[1]
    elif word == "START": size = int(rest[0]); say(f"MESSAGE {{info}}"); say("OK")
    elif word == "TURN": taken.append(rest[0]); move()
    elif word in ("BEGIN", "DONE"): move()
    elif word == "END": {at_end}
    elif word != "BOARD": taken.append(word.rpartition(",")[0])
"""


def drop_brain(arena, name, **parts):
    usual = {"banner": "", "before_move": "", "words": "line.decode().split()", "at_end": "break"}
    source = BRAIN.format(python=sys.executable, **usual | parts)
    arena.drop(name, source).chmod(0o755)


class Dialogue:
    def __init__(self, *, settings=None, move_time=0.1, bank=0.0, **options):
        self.game = Gomoku(**{"size": 15} | options)
        self.limits = Limits(move_time=move_time, bank=bank)
        briefing = Briefing(
            game=self.game,
            setup={},
            seat=0,
            seats=2,
            seed=1,
            limits=self.limits,
            settings=settings or {},
        )
        self._sent = []
        self.dialect = Piskvork(briefing, self._sent.append)
        self.dialect.greet()
        self.greeting = self.said()

    def said(self):
        text = b"".join(self._sent).decode()
        self._sent.clear()
        return text.split("\n")[:-1]

    def ready(self):
        assert self.dialect.hear(b"OK") is None
        return self

    def ask(self, *stones):
        board = self.game.start({"opening": stones})
        self.dialect.ask(board, events=[], time_left=self.limits.move_time, bank=self.limits.bank)
        return self.said()


def test_the_limits_and_the_rule_come_before_start():
    assert Dialogue(rule="exact", settings={"max_node": 9, "ponder": False}).greeting == [
        "INFO rule 1",
        "INFO timeout_match 0",
        "INFO timeout_turn 88",
        "INFO max_memory 268435456",
        "INFO max_node 9",
        "INFO ponder 0",
        "START 15",
    ]


def test_an_info_table_replaces_the_referees_own_lines_and_cannot_add_commands():
    dialogue = Dialogue(settings={"TIMEOUT_TURN": 5000, "note": "a\nEND"}).ready()
    lines = dialogue.greeting + dialogue.ask()
    assert [line for line in lines if "timeout_turn" in line] == ["INFO timeout_turn 5000"]
    assert "INFO note a END" in lines


@pytest.mark.parametrize(
    ("move_time", "bank", "told"), [(0.1, 0, 88), (0.1, 0.005, 93), (0.1, 5, 100), (0.001, 0, 1)]
)
def test_a_brain_is_told_all_of_its_move_time_only_if_the_bank_has_slack(move_time, bank, told):
    assert f"INFO timeout_turn {told}" in Dialogue(move_time=move_time, bank=bank).ready().ask()


def test_positions_are_begin_turn_or_a_board_whose_ones_are_the_brains_own():
    black = Dialogue().ready()
    assert black.ask()[2:] == ["BEGIN"]
    assert black.ask((7, 7), (8, 6))[2:] == ["TURN 8,6"]
    assert Dialogue().ready().ask((3, 4))[2:] == ["TURN 3,4"]
    white = Dialogue().ready()
    assert white.ask((1, 2), (3, 4), (5, 6))[2:] == ["BOARD", "1,2,2", "3,4,1", "5,6,2", "DONE"]
    assert white.ask((1, 2), (3, 4), (5, 6), (0, 0), (9, 9))[2:] == ["TURN 9,9"]


def test_a_line_other_than_five_is_said_to_the_brain_and_to_the_user(caplog):
    assert "INFO line 11" in Dialogue(line=11).greeting
    assert "here 11 in a row win" in caplog.text


def test_a_suggestion_is_accepted_once_a_move():
    dialogue = Dialogue().ready()
    dialogue.ask()
    assert dialogue.dialect.hear(b"SUGGEST 3,4") is CHATTER
    assert dialogue.said() == ["PLAY 3,4"]
    with pytest.raises(ProtocolError):
        dialogue.dialect.hear(b"SUGGEST 3,4")


@pytest.mark.parametrize(
    ("line", "heard"),
    [
        (b"7,8", (7, 8)),
        (b" 7 , 8 ", (7, 8)),
        (b"-1,99", (-1, 99)),
        (b"MESSAGE 7,8", CHATTER),
        (b"debug \xff", CHATTER),
        (b"  ", CHATTER),
    ],
)
def test_moves_are_told_from_chatter(line, heard):
    assert Dialogue().ready().dialect.hear(line) == heard


@pytest.mark.parametrize("line", ["ERROR too big", "UNKNOWN", "OK", "7 8", "7,8,9", "7.0,8", "٧,٨"])
def test_anything_else_is_quoted(line):
    with pytest.raises(ProtocolError) as error:
        Dialogue().ready().dialect.hear(line.encode())
    assert repr(line) in str(error.value)


PIECES = [b"OK", b"SUGGEST ", b"7", b",", b"-", b" ", b"\x1c", b"\xc2\x85", b"9" * 5000]


@given(st.lists(st.lists(st.sampled_from(PIECES) | st.binary(max_size=3)).map(b"".join)))
def test_any_line_is_a_cell_or_chatter_or_a_protocol_error(lines):
    dialogue = Dialogue().ready()
    dialogue.ask()
    for line in lines:
        with suppress(ProtocolError):
            heard = dialogue.dialect.hear(line)
            assert heard is CHATTER or [*map(type, heard)] == [int, int]


def test_brains_play_as_a_bare_file_and_as_a_folder_with_an_info_table(arena):
    drop_brain(arena, "pbrain-bare")
    drop_brain(arena, "tuned/engine")
    manifest = 'command = ["./engine"]\nprotocol = "piskvork"\n[info]\nmax_node = 10000\nskill = 1'
    arena.drop("tuned/bot.toml", manifest)
    for match in arena.play("gomoku", bots=["pbrain-bare", "t=tuned:skill=3"]):
        assert match.setup["opening"]
        assert match.winner and [seat.fault for seat in match.seats] == [None, None]
        assert "'max_node': '10000', 'skill': '3'" in match.seat_of("t").output


def test_brains_meet_the_same_sandbox_clock_and_faults(arena):
    secret = arena.folder / "secret"
    secret.touch()
    spend = "end = time.process_time() + int(info['timeout_turn']) / 1000\n    "
    spend += "while len(taken) < 3 and time.process_time() < end: pass"
    brains = {
        "thorough": (spend, None),
        "sleepy": ("time.sleep(600)", Fault.TIMEOUT),
        "wild": ("cell = '50,50'", Fault.ILLEGAL_MOVE),
        "sorry": ("cell = 'ERROR lost'", Fault.PROTOCOL),
        "nosy": (f"open({os.fspath(secret)!r})", Fault.CRASH),
    }
    for name, (before_move, _) in brains.items():
        drop_brain(arena, f"pbrain-{name}", before_move=before_move)
    matches = arena.run(
        "gomoku",
        bots=[f"pbrain-{name}" for name in brains],
        against=["random"],
        matches=1,
        options={"size": 9, "openings": "none"},
        move_time="300ms",
        bank=0,
    ).matches
    seats = {seat.bot: seat for match in matches for seat in match.seats}
    assert {name: seats[f"pbrain-{name}"].fault for name in brains} == {
        name: fault for name, (_, fault) in brains.items()
    }
    assert seats["pbrain-thorough"].slowest > 0.28
    assert "PermissionError" in seats["pbrain-nosy"].detail


def test_a_brain_with_a_banner_is_reported_once_and_left_out(arena):
    drop_brain(arena, "pbrain-loud", banner="say('Loud 1.0 by Ada')")
    run = arena.run("gomoku", bots=["pbrain-loud", "random", "random"], options={"size": 9})
    (skipped,) = run.skipped
    assert "printed 'Loud 1.0 by Ada' where OK was due" in skipped.reason
    assert {seat.bot for match in run.matches for seat in match.seats} == {"random", "random#2"}


def test_each_brain_gets_the_line_ending_that_it_understands(arena):
    drop_brain(arena, "pbrain-lf", words="line[:-1].decode().split(' ')")
    drop_brain(arena, "pbrain-crlf", words="line[:-2].decode().split(' ')")
    drop_brain(arena, "pbrain-either", before_move="say(f'MESSAGE {line[-2:].isspace()}')")
    matches = arena.play("gomoku", bots=["pbrain-lf", "pbrain-crlf", "pbrain-either"])

    assert [seat.detail for match in matches for seat in match.seats] == [""] * 12
    output = "".join(seat.output for match in matches for seat in match.seats)
    assert "MESSAGE False" in output and "MESSAGE True" not in output


def test_only_a_brain_that_fails_on_info_is_sent_none(arena):
    drop_brain(arena, "pbrain-bare", words="line.decode().replace('INFO', 'END').split()")
    drop_brain(arena, "pbrain-whole")
    match = arena.play("gomoku", bots=["pbrain-bare", "pbrain-whole"])[0]

    assert [seat.fault for seat in match.seats] == [None, None]
    assert "timeout_turn" in match.seat_of("pbrain-whole").output


def test_a_brain_whose_manifest_names_no_protocol_is_told_to(arena):
    drop_brain(arena, "ada/engine")
    arena.drop("ada/bot.toml", 'command = ["./engine"]')
    limits = {"load_time": "1s", "options": {"size": 9}}
    (skipped,) = arena.run("gomoku", bots=["ada", "random", "random"], **limits).skipped

    assert 'Add protocol = "piskvork" to its bot.toml' in skipped.reason


def test_a_brain_has_a_moment_after_end_which_cannot_change_the_result(arena):
    endings = {
        "tidy": "time.sleep(0.02); say('7,7'); sys.exit('last words')",
        "deaf": "pass",
        "busy": "any(iter(int, 1))",
    }
    for name, at_end in endings.items():
        drop_brain(arena, f"pbrain-{name}", at_end=at_end)
    matches = arena.play("gomoku", bots=[f"pbrain-{name}" for name in endings], matches=1)

    assert [(match.status, match.seats[0].fault) for match in matches] == [("finished", None)] * 3
    assert [match.seats[1].fault for match in matches] == [None] * 3
    assert sum("last words" in seat.output for match in matches for seat in match.seats) == 2


@pytest.mark.parametrize(("rule", "number"), [("renju", 4), ("freestyle-caro", 8), ("caro", 9)])
def test_a_brain_is_told_its_league(rule, number):
    assert f"INFO rule {number}" in Dialogue(rule=rule).greeting


def test_a_brain_whose_move_was_not_played_is_sent_the_whole_board():
    black = Dialogue().ready()
    black.ask()
    black.dialect.hear(b"1,1")
    assert black.ask((7, 7), (8, 6))[2:] == ["BOARD", "7,7,1", "8,6,2", "DONE"]
