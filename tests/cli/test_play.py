import pytest

import compete

SMALL = ["--option=size=3", "--option=line=3"]
SCRIPTED = """
from compete import Bot

class Scripted(Bot):
    def choose(self, state):
        return [(2, 2), (2, 1), (1, 0)][len(state.stones) // 2]
"""


def play(arena, game, *flags, typed, status=0):
    against = [] if "--against" in flags else ["--against", "random"]
    done = arena.cli(
        "play", "--game", game, *against, *flags, input="\n".join(typed), status=status
    )
    return done.stdout + done.stderr


def test_a_person_beats_a_dropped_bot_and_a_mistyped_move_is_asked_for_again(arena):
    arena.drop("scripted.py", SCRIPTED)
    typed = ["middle", "2,2", "", "moves", "0,0", "0,1", "7,7", "0,2"]
    shown = play(
        arena, "gomoku", "--against", "scripted", "--seat=1", "--name=Ada", *SMALL, typed=typed
    )
    assert (shown.count("not a move"), shown.count("cannot be played")) == (1, 2)
    assert "0,0 | " in shown
    assert "Ada wins. See it again with: compete replay 1" in shown
    match = compete.replay(1, db=arena.db)
    assert ([seat.bot for seat in match.seats], match.rated) == (["scripted", "Ada"], False)


@pytest.mark.parametrize(
    ("game", "typed", "move"),
    [("rpsls", "Spock", 5), ("attrition", "S S", None), ("risk", "claim alaska", ("claim", 0))],
)
def test_every_game_takes_a_typed_move_and_a_resignation(arena, game, typed, move):
    options = {"risk": ["--option=max_rounds=1"], "attrition": ["--option=terrain=1,0,0,0,0"]}
    shown = play(arena, game, "--rated", *options.get(game, []), typed=["?!", typed, "resign"])
    match = compete.replay(1, db=arena.db)
    [own] = [each.move for each in match.log if each.seat == 0]
    assert own == (move or ("S", "S"))
    assert "human resigned" in shown
    assert (match.seats[0].rank, match.seats[0].fault, match.rated) == (
        len(match.seats),
        None,
        True,
    )


def test_leaving_stores_nothing(arena):
    assert "nothing was stored" in play(arena, "gomoku", *SMALL, typed=["1,1"])
    assert not arena.db.exists()


@pytest.mark.parametrize(
    ("flags", "cause"),
    [
        (["--seat=2"], "--seat must be from 0 to 1"),
        (["--against", "random", "--against", "random"], "3 seats"),
        (["--against", "randon"], "Did you mean 'random'"),
    ],
)
def test_a_table_that_cannot_be_is_refused(arena, flags, cause):
    assert cause in play(arena, "gomoku", *flags, typed=[], status=2)
