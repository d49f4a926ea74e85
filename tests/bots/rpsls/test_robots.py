from collections import Counter
from pathlib import Path
from typing import get_args

import pytest

from compete.bots.rpsls.baselines import STRATEGIES, Kind, Nash, Robot
from compete.platform.bot import seat_bot
from compete.plugins.rpsls.rules import Rpsls


def replies(strategy, script, *, rules="ferit", **options):
    """A bot's moves against a script, both as strings of digits."""
    bot = seat_bot(strategy, seat=1, seed=1, time_left=lambda: 1, options=options)
    state = Rpsls(rules=rules, rounds=len(script)).start({})
    for move in script:
        event = int(move), bot.choose(state)
        state.apply(event)
        bot.observe(event)
    return "".join(map(str, state.history(1)))


SCRIPTS = [
    (1, "123451", "512535"),
    (2, "123451", "512345"),
    (3, "123451", "455554"),
    (4, "123451", "445434"),
    (10, "4121", "2355"),
    (11, "123451", "532144"),
    (13, "5555" + "1" * 5 + "2" + "1" * 19 + "3431", "555511" + "5" * 6 + "2" + "5" * 18 + "43"),
    (14, "5555" + "1" * 5 + "2" + "1" * 19 + "3431", "55555511" + "5" * 4 + "2" + "5" * 18 + "43"),
    (15, "1111111234111", "5555555555234"),
    (16, "1111111155331241", "5555555555451324"),
    (20, "1111111111151", "1223455555124"),
    (21, "1" * 22 + "51", "2252255555" + "2552255555" + "5254"),
    (22, "1" * 15 + "51", "451513541535554" + "34"),
    (23, "111111111151", "222225555524"),
    (24, "1" * 15 + "51", "151513141515151" + "54"),
]


@pytest.mark.parametrize(("kind", "script", "expected"), SCRIPTS)
def test_each_robot_answers_a_script_as_its_rules_say(kind, script, expected):
    assert replies(Robot, script, kind=kind) == expected


@pytest.mark.parametrize("kind", [10, 12])
def test_a_robot_left_to_chance_plays_every_move_alike(kind):
    counts = Counter(replies(Robot, "35" * 1000, kind=kind))
    assert [counts[move] for move in "12345"] == pytest.approx([400] * 5, abs=70)


def test_all_sixteen_robots_are_on_offer_and_play_legally_with_three_moves():
    assert get_args(Kind) == tuple(STRATEGIES)
    assert len(STRATEGIES) == 16
    for kind in STRATEGIES:
        assert set(replies(Robot, "123" * 15, kind=kind, rules="rps")) <= set("123")


def test_nash_plays_the_ferit_equilibrium():
    counts = Counter(replies(Nash, "1" * 9000))
    expected = [1000, 1000, 1000, 3000, 3000]
    assert [counts[move] for move in "12345"] == pytest.approx(expected, abs=150)


def test_the_starter_beats_a_robot_with_a_favourite_move(arena):
    arena.drop("favourite.py", (Path(__file__).parents[3] / "bots" / "favourite.py").read_text())
    settings = {"against": ["robot:kind=3"], "matches": 1, "options": {"rounds": 100}}
    (match,) = arena.run("rpsls", bots=["favourite"], seed=1, **settings).matches
    assert match.seat_of("favourite").points > 80
