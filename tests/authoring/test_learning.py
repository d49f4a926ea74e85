import os
import runpy
from pathlib import Path
from random import Random

import numpy
import psutil
import pytest

import compete
from compete import CompeteError, InputError
from compete.plugins.chess.rules import Chess

gymnasium = pytest.importorskip("gymnasium")
pettingzoo_test = pytest.importorskip("pettingzoo.test")

EXAMPLES = Path(__file__).parents[2] / "examples"
SMALL = {"size": 5, "line": 4}
GAMES = {
    "gomoku": {"size": 7},
    "rpsls": {"rounds": 5},
    "chess": {},
    "connect-four": {},
    "kuhn-poker": {},
    "openspiel/leduc_poker": {},  # Hidden, with chance.
    "openspiel/goofspiel": {"num_cards": 4, "players": 3},  # Simultaneous.
    "openspiel/pig": {"winscore": 10},
    "openspiel/catch": {},  # One seat.
}
ENVIRONMENTS = [compete.gym_env, compete.pettingzoo_env]
LEARNABLE = """
    def all_moves(self):
        return list(STEPS)

    def observation(self, seat):
        import numpy

        return numpy.array(self.trails[seat][-1], "float32")
"""
each_game = pytest.mark.parametrize("game", GAMES)
pytestmark = pytest.mark.filterwarnings("ignore::UserWarning")  # Advice on style from the checkers.


@pytest.fixture(autouse=True)
def examples(monkeypatch, tmp_path):
    """Install the example games, as far as the entry points and the import path can tell."""
    (info := tmp_path / "installed" / "examples-1.dist-info").mkdir(parents=True)
    (info / "METADATA").write_text("Name: examples\nVersion: 1\n")
    points = "[compete]\nfour = compete_connect_four\nkuhn = compete_kuhn_poker\n"
    (info / "entry_points.txt").write_text(points)
    for folder in (info.parent, EXAMPLES / "connect-four", EXAMPLES / "kuhn-poker"):
        monkeypatch.syspath_prepend(folder)
    monkeypatch.chdir(tmp_path)


def episode(env, seed, **options):
    """Play the first legal action to the end, and give all that the learner was told."""
    observation, info = env.reset(seed=seed, options=options)
    told, is_over = [(observation.tolist(), 0.0, info)], False
    while not is_over:
        observation, reward, is_over, _, info = env.step(env.action_masks().argmax())
        told.append((observation.tolist(), reward, info))
    return told


@each_game
def test_gymnasium_accepts_it(game):
    from gymnasium.utils.env_checker import check_env

    with compete.gym_env(game, options=GAMES[game]) as env:
        check_env(env)
        assert episode(env, 1) == episode(env, 1)
        assert any(episode(env, 1) != episode(env, seed) for seed in range(2, 9))


@each_game
def test_pettingzoo_accepts_it(game):
    pettingzoo_test.api_test(compete.pettingzoo_env(game, options=GAMES[game]), num_cycles=60)
    pettingzoo_test.seed_test(lambda: compete.pettingzoo_env(game, options=GAMES[game]), 30)


@pytest.mark.parametrize("make", ENVIRONMENTS)
def test_a_game_is_refused_with_what_it_lacks(make):
    with pytest.raises(InputError, match=r"risk .* lacks a numbering .*all_moves.* and an array"):
        make("risk")
    with pytest.raises(InputError, match=r"it lacks an array of what a seat sees \(State.obs"):
        make("openspiel/kriegspiel")
    with pytest.raises(InputError, match="cannot be played with 3 seats"):
        make("gomoku", seats=3)


@pytest.mark.parametrize("action", [12, 25, -1, 1.0, None, "3"])
def test_an_illegal_action_raises_and_changes_nothing(action):
    env, every = (
        compete.gym_env("gomoku", options=SMALL),
        compete.pettingzoo_env("gomoku", options=SMALL),
    )
    env.reset(seed=1, options={"seat": 0})
    every.reset()
    for each in (env, every):
        each.step(12)
        before = each.render()
        with pytest.raises(InputError, match=r"\(2, 2\), is illegal: that cell|from 0 to 24, not"):
            each.step(action)
        assert each.render() == before


def test_each_call_outside_a_match_asks_for_a_reset():
    env, every = (make("rpsls", options={"rounds": 1}) for make in ENVIRONMENTS)
    for call in (
        env.action_masks,
        every.last,
        every.render,
        lambda: every.step(0),
        lambda: env.step(0),
    ):
        with pytest.raises(CompeteError, match="Call reset"):
            call()
    episode(env, 1)
    every.reset()
    for action in (0, 0, None, None):
        every.step(action)
    for each in (env, every):
        with pytest.raises(CompeteError, match="Call reset"):
            each.step(0)


def test_a_game_in_a_file_can_be_learnt_if_its_array_is_of_float32(arena):
    arena.cli_here("new", "game", "tron.py")
    rules = (arena.folder / "tron.py").read_text() + LEARNABLE
    (path := arena.folder / "tron.py").write_text(rules)
    pettingzoo_test.api_test(compete.pettingzoo_env(path), num_cycles=20)
    with compete.gym_env(path, against="mcts:iterations=2") as env:
        assert episode(env, 1)[-1][2] == {}  # The opponent did not forfeit.
    path.write_text(rules.replace('"float32"', '"int64"'))
    with pytest.raises(InputError, match="array of float32, not int64"):
        compete.gym_env(path)


def test_a_sampled_action_is_legal_once():
    env = compete.gym_env("gomoku", options=SMALL)
    env.reset(seed=1)
    env.step(action := env.action_space.sample())
    with pytest.raises(InputError, match="is illegal"):
        env.step(action)


def test_rewards_are_the_result_or_the_points_or_the_rounds():
    def rewards(game, actions, **options):
        env, earned = compete.pettingzoo_env(game, options=options), []
        env.reset(seed=1)
        for action in actions:
            env.step(action)
            earned.append(list(env.rewards.values()))
        return earned

    assert rewards("connect-four", [0, 1] * 3 + [0]) == [[0, 0]] * 6 + [[1, -1]]
    assert sorted(rewards("kuhn-poker", [1, 1])[-1]) == [-2, 2]
    assert rewards("rpsls", [0, 1, 0, 0, 1, 0]) == [[0, 0], [-1, 1], *[[0, 0]] * 3, [1, -1]]


def test_a_seat_sees_no_simultaneous_move_before_its_own():
    env, seen = compete.pettingzoo_env("rpsls"), set()
    for action in range(5):
        env.reset()
        env.step(action)
        seen.add(env.last()[0]["observation"].tobytes())
    assert len(seen) == 1


def test_a_seat_sees_its_own_card_and_not_the_other():
    env, seen = compete.pettingzoo_env("kuhn-poker"), set()
    for seed in range(40):
        env.reset(seed=seed)
        seen.add(tuple(env.observe(agent)["observation"].tobytes() for agent in env.agents))
    assert (len(seen), len({own for own, _ in seen})) == (6, 3)


def test_an_action_and_its_cell_in_the_array_have_one_number():
    env = compete.pettingzoo_env("gomoku", options=SMALL)
    env.reset()
    env.step(7)
    assert env.observe("player_0")["observation"][0].argmax() == 7
    assert env.observe("player_1")["observation"][1].argmax() == 7


def test_chess_numbers_every_move_and_shows_a_seat_its_own_pieces_first():
    env = compete.pettingzoo_env("chess")
    env.reset()
    moves = Chess().start(Chess().setups(2)[0]).all_moves()
    assert len(moves) == 1968
    assert {"e1g1", "b1a1", "g1f3", "a7b8n", "h2h1q"} < set(moves)
    env.step(moves.index("e2e4"))
    planes = env.last()[0]["observation"]
    assert (planes[0, 6].sum(), planes[6, 3, 4], planes[11, 0, 4], planes[12].sum()) == (8, 1, 1, 4)


@pytest.mark.parametrize("game", ["gomoku", "openspiel/leduc_poker"])
def test_a_bot_gets_the_array_and_the_numbers_that_a_learner_gets(arena, game):
    policy = """
        from compete import Bot

        def act(observation, mask):
            legal = mask.nonzero()[0]
            return legal[int(observation.ravel() @ range(observation.size)) % len(legal)]

        class Policy(Bot):
            def choose(self, state):
                action = act(state.observation(self.seat), state.action_mask(self.seat))
                return state.all_moves()[action]
    """
    act = runpy.run_path(arena.drop("policy.py", policy))["act"]
    options = SMALL if game == "gomoku" else {}
    match = arena.play(game, options=options, bots=["policy", "policy"], matches=2, seed=1)[0]
    assert not any(seat.fault for seat in match.seats)
    env = compete.pettingzoo_env(game, options=options)
    env.reset(seed=match.seed)  # These setups draw nothing, so the deals are the match's.
    for played in match.log:
        seen = env.last()[0]
        env.step(action := act(seen["observation"], seen["action_mask"]))
        assert played.move == (divmod(action, 5) if game == "gomoku" else action)


def test_a_dropped_opponent_is_confined_repeats_and_ends_with_the_environment(arena, tmp_path):
    (secret := tmp_path / "secret.txt").write_text("mine")
    arena.drop(
        "random.py",
        f"""
        import os
        from compete import Bot

        class Stranger(Bot):
            def choose(self, state):
                assert os.getpid() != {psutil.Process().pid}
                try:
                    return open({str(secret)!r}).read()
                except OSError:
                    return state.random_move(self.seat, self.rng)
        """,
    )
    before = set(psutil.Process().children(recursive=True))
    with compete.gym_env("gomoku", options=SMALL, bots_dir=arena.bots) as env:
        told = episode(env, 1, seat=1)
        assert told == episode(env, 1, seat=1) != episode(env, 2, seat=1)
        assert told[-1][2] == {}
        env.reset()
        assert set(psutil.Process().children(recursive=True)) > before
    assert set(psutil.Process().children(recursive=True)) <= before


def test_an_opponent_that_forfeits_loses_and_is_reported(arena, caplog):
    arena.drop_samples("crash/raises")
    with compete.gym_env("gomoku", options=SMALL, against="raises", bots_dir=arena.bots) as env:
        _, reward, info = episode(env, 1, seat=0)[-1]
        assert reward == 1
        assert info["forfeit"].startswith("The bot in seat 1 raised")
        assert info["forfeit"] in caplog.text
        with pytest.raises(
            CompeteError, match=r"before the learner could move\. The bot in seat 0"
        ):
            env.reset(options={"seat": 1})
    with pytest.raises(InputError, match="Did you mean 'greedy'"):
        compete.gym_env("gomoku", against="greedo")


def test_a_forfeit_is_a_win_even_if_the_rules_leave_that_to_the_referee(arena):
    arena.cli_here("new", "game", "tron.py")
    as_a_draw = "    def forfeit(self, seat):\n        self.crashed = [True, True]\n"
    (path := arena.folder / "tron.py").write_text(path.read_text() + LEARNABLE + as_a_draw)
    arena.drop_samples("crash/raises")
    with compete.gym_env(path, against="raises", bots_dir=arena.bots) as env:
        assert [reward for _, reward, _ in episode(env, 1)] == [0, 1]


@pytest.mark.parametrize("kind", ["SyncVectorEnv", "AsyncVectorEnv"])
def test_vector_environments_train_against_a_spec(kind):
    def make():
        return compete.gym_env("gomoku", options=SMALL, against="mcts:iterations=40")

    envs, rng, total = getattr(gymnasium.vector, kind)([make, make]), Random(1), 0.0
    envs.reset(seed=1)
    for _ in range(25):
        masks = envs.call("action_masks")
        actions = [rng.choice(mask.nonzero()[0].tolist() or [0]) for mask in masks]
        total += envs.step(numpy.array(actions))[1].sum()
    envs.close()
    assert total <= -4


def test_a_quick_opponent_leaves_the_trainer_all_its_cores(arena):
    arena.drop("rock.py", "def get_robot_move(A, B, i):\n    return 1")
    cores = os.sched_getaffinity(0)
    with compete.gym_env("rpsls", against="rock", bots_dir=arena.bots) as env:
        env.reset()
        for _ in range(500):
            env.step(0)
            assert os.sched_getaffinity(0) == cores
