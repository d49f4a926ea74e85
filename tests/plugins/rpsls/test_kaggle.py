import json

import pytest
from handins import notebook, tarred, write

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


def test_agents_play_in_every_form_that_kaggle_takes(arena):
    paper = "def agent(observation, configuration):\n    return 1\n"
    mean = "def mean(scores):\n    return sum(scores) / len(scores)\n"
    reads = "SIGN = int(open('/kaggle_simulations/agent/w.txt').read())\nagent = lambda obs: SIGN"
    files = {
        "silent.py": "def agent(obs):\n    return 1 if obs.step else None",
        "writes.ipynb": notebook(f"%%writefile submission.py\n{paper}", mean),
        "plots.ipynb": notebook(paper, "import a_plotting_library"),
        "helped.ipynb": notebook("def agent(obs):\n    return int(mean([1]))", mean),
        "unzipped/main.py": f"import helper\n{paper}",
        "unzipped/helper.py": "",
        "absolute.tar.gz": tarred({"main.py": reads, "w.txt": "1"}),
        "chosen.py": f"{paper}{mean}BOT = agent",
        "last.py": f"def rock_agent(obs):\n    return 0\n{paper}",
    }
    write(arena.bots, files)
    names = {name.replace("/", ".").partition(".")[0] for name in files}
    matches = arena.play(
        "rpsls", bots=names, against=["random"], options={"rules": "rps", "rounds": 2}, matches=1
    )
    thrown = {m.seats[0].bot: [each.move for each in m.log if each.seat == 0] for m in matches}
    assert thrown == {name: [3, 3] for name in names} | {"silent": [2, 3]}


def test_where_two_functions_could_be_the_agent_both_are_named(arena):
    agent = "def {}(obs):\n    return 0\n".format
    arena.drop("a.py", agent("mine") + "def mean(scores):\n    return 1")
    arena.drop("b.ipynb", notebook(agent("mine"), agent("sparring")))
    run = arena.run("rpsls", options={"rules": "rps", "rounds": 1}, matches=1)
    first, second = (each.reason for each in run.skipped)
    assert "mine and mean. Say which plays with a last line such as BOT = mine" in first
    assert "mine and sparring. Say which plays with a last line such as BOT = mine" in second


@pytest.mark.parametrize("sign", ["3", "-1", "1.0"])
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
