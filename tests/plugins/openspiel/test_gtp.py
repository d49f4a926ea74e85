"""GTP engines, real and tiny, Go's score, and SGF."""

from pathlib import Path
from random import Random

import pytest
from engines import real_engine

from compete import Fault
from compete.plugins.openspiel.go_score import Goban

pyspiel = pytest.importorskip("pyspiel")
sgf = pytest.importorskip("sgfmill.sgf")

ENGINE = """\
#!/bin/sh
set -- {moves}
while read -r word rest; do
    echo "$word $rest" >&2
    case $word in
    list_commands) printf '= protocol_version\\r\\n'; printf '%s\\r\\n' genmove play {known}; echo;;
    genmove|kgs-genmove_cleanup) {genmove};;
    final_status_list) printf '= {dead}\\n\\n';;
    level) printf '? too high\\n\\n';;
    *) printf '=\\n\\n';;
    esac
done
"""
SCRIPTED = 'printf "= ${1:-pass}\\n\\n"; [ $# = 0 ] || shift'
# On 5 by 5, black walls off the left with two eyes' room, and white's stones there and outside die.
WALL, INVADERS = "C1 C2 C3 C4 C5 B2 B4 D2 D4", "A3 E3"
POINTS = [column + row for column in "ABCDE" for row in "12345"]


def engine(arena, name, moves="", *, known="", dead="", genmove=SCRIPTED):
    path = arena.folder / name
    path.write_text(ENGINE.format(moves=moves, known=known, dead=dead, genmove=genmove))
    path.chmod(0o755)
    return str(path)


def play(arena, *bots, options={}, **settings):  # noqa: B006
    options = {"board_size": 5} | options
    return arena.play("openspiel/go", bots=bots, options=options, **{"matches": 1} | settings)


def test_gnu_go_needs_no_manifest_under_any_name_and_beats_random(arena):
    (arena.folder / "mine").write_bytes(real_engine("gnugo").read_bytes())
    (arena.folder / "mine").chmod(0o755)
    bots = [f"go={arena.folder / 'mine'}:level=1", "random"]
    matches = play(arena, *bots, options={"board_size": 7}, matches=4, reuse=True, seed=1)
    assert [match.winner for match in matches] == ["go"] * 4
    trees = sgf.sgf_grammar.parse_sgf_collection(
        arena.cli_here("export", "--run", 1, "--format", "sgf").stdout_bytes
    )
    for tree, match in zip(trees, matches, strict=True):
        game = sgf.Sgf_game.from_coarse_game_tree(tree)
        board, moves = pytest.importorskip("sgfmill.sgf_moves").get_setup_and_moves(game)
        for colour, point in moves:
            if point:
                board.play(*point, colour)
        lead = board.area_score() - game.get_komi()
        assert game.root.get("RE") == f"{'WB'[lead > 0]}+{abs(lead):g}"
        assert game.get_player_name(game.get_winner()) == "go"
        assert len(moves) == match.moves


def test_an_engine_is_told_the_rules_the_moves_and_the_clock(arena):
    known = "kgs-rules time_settings time_left set_free_handicap kgs-genmove_cleanup"
    black, white = engine(arena, "b", "resign"), engine(arena, "w", "j3", known=known)
    options = {"board_size": 19, "komi": 0.5, "handicap": 2}
    [match] = play(arena, black, white, options=options, time_control="10+0.5")
    assert [line.strip() for line in match.seats[1].output.splitlines()][2:] == [
        *("boardsize 19", "clear_board", "set_free_handicap D4 Q16", "kgs-rules chinese"),
        *("time_settings 11 0 0", "komi 0.5", "time_left w 10 0", "kgs-genmove_cleanup w"),
    ]
    assert match.seats[0].output.endswith("play b D4\nplay b Q16\nkomi 0.5\nplay w J3\ngenmove b\n")
    assert (match.winner, match.seats[0].fault) == ("w", None)
    game = sgf.Sgf_game.from_string(arena.cli_here("export", 1, "--format", "sgf").stdout)
    assert (game.get_handicap(), game.get_komi(), game.root.get("RE")) == (2, 0.5, "W+R")
    assert game.root.get("AB") == {(3, 3), (15, 15)}
    assert game.get_last_node().get_move() == ("w", (2, 8))


@pytest.mark.parametrize(("clock", "seconds"), [("fair", 2), ("wall", 8)])
def test_an_engine_with_threads_is_told_the_time_in_which_they_use_its_own(arena, clock, seconds):
    black = engine(arena, "b", "resign", known="time_settings time_left")
    [match] = play(arena, f"{black}:threads=4", "random", move_time=8, clock=clock)
    assert (
        f"time_settings 0 {seconds} 1\nkomi 7.5\ntime_left b {seconds} 1" in match.seats[0].output
    )


def test_stones_that_an_engine_calls_dead_are_captured_for_it(arena):
    black = engine(arena, "b", WALL, known="final_status_list", dead="A3\\nE3")
    [match] = play(arena, black, engine(arena, "w", INVADERS), options={"komi": 10.5})
    assert match.winner == "b"
    assert "called dead" in next(iter(match.notes[0].values()))["text"]
    arena.cli_here("verify")


def test_where_dead_stones_cannot_be_settled_no_wrong_win_is_awarded(arena):
    bots = engine(arena, "b", WALL), engine(arena, "w", INVADERS)
    [match] = play(arena, *bots, options={"komi": 10.5})
    assert (match.status, match.winner) == ("void", None)
    assert "dead, such as A3, E3. An engine avoids this with kgs-genmove_cleanup" in match.reason
    assert play(arena, *bots, options={"komi": 25.5})[0].winner == "w"


def test_an_engine_cannot_escape_a_loss_by_calling_living_stones_dead(arena):
    liar = engine(arena, "w", known="final_status_list", dead=" ".join(POINTS))
    [match] = play(arena, f"b={real_engine('gnugo')}:level=1", liar, seed=1)
    assert (match.winner, match.seats[1].fault) == ("b", None)


@pytest.mark.parametrize(
    ("genmove", "fault", "detail"),
    [
        ("while :; do read -r word; done", Fault.TIMEOUT, "say how many, as in threads=4"),
        ("while :; do echo last words; done", Fault.PROTOCOL, "more than 20,000 lines"),
        ("printf '= C3\\n\\n'", Fault.ILLEGAL_MOVE, "played C3. That point already has a stone"),
        ("printf '= Z99\\n\\n'", Fault.ILLEGAL_MOVE, "played 'Z99': it is not a point"),
        ("printf '? confused\\n\\n'", Fault.PROTOCOL, "answered '? confused' to 'genmove b'"),
        ("exit 3", Fault.CRASH, "exited with status 3 after printing 'last words'"),
    ],
)
def test_a_broken_engine_gets_its_fault_with_its_last_lines(arena, genmove, fault, detail):
    broken = engine(arena, "b", genmove=f"echo last words >&2; {genmove}")
    seat = play(arena, broken, "random", move_time=0.5, bank=0, seed=1)[0].seats[0]
    assert seat.fault is fault
    assert detail in seat.detail
    assert "last words" in seat.output


@pytest.mark.parametrize(
    ("option", "problem"),
    [
        ("levle=1", "no command 'levle'. It has: genmove, level, play"),
        ("level=99", "too high"),
        ("threads=many", "its threads must be a whole number from 1"),
        ("komi=0.5", "its komi is set by the game's option komi"),
    ],
)
def test_an_option_that_an_engine_cannot_take_is_refused(arena, option, problem):
    bots = ["--bot", f"{engine(arena, 'b', known='level')}:{option}", "--bot", "random"]
    assert problem in arena.cli_here("run", "--game", "openspiel/go", *bots, status=2).stderr


@pytest.mark.parametrize(("size", "handicap"), [(5, 0), (9, 1), (19, 5)])
def test_a_position_is_counted_as_openspiel_counts_it(size, handicap):
    rng = Random(size)
    for _ in range(40):
        rules = {"board_size": size, "handicap": handicap, "komi": rng.randrange(-4, 4) / 2}
        state = pyspiel.load_game("go", rules | {"max_game_length": 20}).new_initial_state()
        while not state.is_terminal():
            state.apply_action(rng.choice(state.legal_actions()))
        margin = Goban.of(state).margin()
        assert state.returns()[0] == (margin > 0) - (margin < 0)


def test_a_reviewer_that_resigns_is_not_told_a_move_twice(arena):
    play(arena, engine(arena, "b", "A1 B1 C1 resign"), engine(arena, "w", "A5 B5 C5"))
    # As a real engine does, it fails on a stone that is already there.
    once = """play) case "$told" in *"$rest"*) echo '? illegal move';;
        *) told="$told $rest"; printf '=\\n\\n';; esac;;
        clear_board) told=; printf '=\\n\\n';;
        level)"""
    reviewer = Path(engine(arena, "reviewer", "resign resign E3"))
    reviewer.write_text(reviewer.read_text().replace("level)", once))
    review = arena.json_here("review", 1, "--bot", reviewer)
    assert (review["problem"], [each["ply"] for each in review["moves"]]) == ("", [5, 6])
