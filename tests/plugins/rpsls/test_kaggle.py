import json

import pytest

from compete import InputError

COUNTER = """
def beat(sign, signs):
    return (sign + 1) % signs

def agent(observation, configuration):
    if observation.step == 0:
        return 0
    return beat(observation["lastOpponentAction"], configuration.signs)
"""
TELLER = """
import json

def tell(obs, conf):
    print(json.dumps([obs, conf.signs, conf["episodeSteps"], conf.actTimeout]))
    return 1
"""


def play(arena, *bots, rules="rps", rounds=5):
    options = {"rules": rules, "rounds": rounds}
    return arena.play("rpsls", bots=bots, options=options, matches=1, move_time=2, bank=60)[0]


def test_an_agent_beats_a_constant_bot_in_every_round_but_the_first(arena):
    arena.drop("counter.py", COUNTER)
    arena.drop("rock.py", "def rock():\n    return 0")
    assert [seat.points for seat in play(arena, "counter", "rock").seats] == [4, 0]


def test_debug_plays_it_as_the_referee_did(arena):
    arena.drop("counter.py", COUNTER)
    match = play(arena, "counter", "random")
    assert arena.json("debug", match.id, "bots/counter.py")["same"] is True


def test_it_is_given_kaggles_fields(arena):
    arena.drop("teller.py", TELLER)
    arena.drop("scissors.py", "import numpy\nscissors = lambda obs: numpy.int64(2)")
    match = play(arena, "scissors", "teller", rounds=2)
    assert [json.loads(line) for line in match.seats[1].output.splitlines()] == [
        [{"remainingOverageTime": 60, "step": 0, "reward": 0}, 3, 3, 2],
        [{"remainingOverageTime": 60, "step": 1, "reward": -1, "lastOpponentAction": 2}, 3, 3, 2],
    ]


def test_five_signs_beat_each_other_as_on_kaggle(arena):
    arena.drop("slow.py", "def agent(obs): return obs.step // 5")
    arena.drop("quick.py", "def agent(obs):\n print(obs.reward)\n return obs.step % 5")
    rewards = [
        *map(int, play(arena, "quick", "slow", rules="classic", rounds=25).seats[0].output.split())
    ]
    for step in range(24):
        own, other = step % 5, step // 5
        wins = own > other if (own + other) % 2 else own < other
        assert rewards[step + 1] - rewards[step] == (0 if own == other else 1 if wins else -1)


@pytest.mark.parametrize("sign", ["3", "-1", "None"])
def test_a_sign_out_of_range_is_an_illegal_move(arena, sign):
    arena.drop("wild.py", f"def agent(obs): return {sign}")
    seat = play(arena, "wild", "random").seats[0]
    assert seat.fault == "illegal_move"
    assert f"sign {sign}" in seat.detail


@pytest.mark.parametrize(
    ("game", "advice"), [("rpsls", "rules=rps"), ("gomoku", "takes no agents written for Kaggle")]
)
def test_under_other_rules_it_is_refused_with_advice(arena, game, advice):
    arena.drop("counter.py", COUNTER)
    with pytest.raises(InputError, match=advice):
        arena.run(game, bots=["counter", "random"])
