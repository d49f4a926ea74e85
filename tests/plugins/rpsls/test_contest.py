"""The contest's own forms: `get_robot_move` files, and `all_moves.txt`."""

from types import SimpleNamespace

import pytest

from compete.platform.bot import seat_bot
from compete.plugins.rpsls.rules import Rpsls


def calls_to(robot, *, rounds):
    """What a robot in seat 1 is called with, when its opponent plays 1, 2, 3 and so on."""
    calls = []

    def get_robot_move(A, B, i):
        calls.append((list(A), list(B), i, A))
        return robot(A, B, i)

    kind = Rpsls.adapt(SimpleNamespace(get_robot_move=get_robot_move))
    bot, state = seat_bot(kind, seat=1, seed=0, time_left=lambda: 1), Rpsls().start({})
    for index in range(rounds):
        event = index % 5 + 1, bot.choose(state)
        state.apply(event)
        bot.observe(event)
    return calls


def test_a_robot_is_called_as_in_the_contest_with_one_growing_list():
    calls = calls_to(lambda A, B, i: 5, rounds=3)
    assert [call[:3] for call in calls] == [([-1], [], 0), ([1], [5], 1), ([1, 2], [5, 5], 2)]
    assert calls[1][3] is calls[2][3]
    assert type(calls[1][3]) is list


@pytest.mark.parametrize(
    "scribble",
    [list.clear, list.reverse, list.sort, lambda moves: moves.insert(0, 9)],
)
def test_a_robot_that_changes_its_lists_still_gets_the_true_ones(scribble):
    def robot(A, B, i):
        scribble(A)
        scribble(B)
        return 5 - i % 2

    for theirs, own, i, _ in calls_to(robot, rounds=80)[1:]:
        assert theirs == [index % 5 + 1 for index in range(i)]
        assert own == [5 - index % 2 for index in range(i)]


def test_a_file_without_the_function_is_no_robot():
    assert Rpsls.adapt(SimpleNamespace(get_robot_move=3)) is None


def test_a_dropped_robots_global_random_repeats_with_the_seed(arena):
    arena.drop("dice.py", "import random\ndef get_robot_move(A, B, i): return random.randint(1, 5)")

    def throws(seed):
        settings = {"bots": ["dice"], "against": ["robot"], "options": {"rounds": 30}}
        return [match.events for match in arena.play("rpsls", matches=1, seed=seed, **settings)]

    assert throws(seed=1) == throws(seed=1) != throws(seed=2)


def test_all_moves_has_the_player_first_from_either_seat(arena):
    arena.drop("official.py", "def get_robot_move(A, B, i): return (1, 5, 4)[i]")
    arena.drop("my_robot.py", "def get_robot_move(A, B, i): return 5")
    run = arena.run(
        "rpsls", bots=["my_robot"], against=["official"], matches=2, options={"rounds": 3}
    )
    assert {match.seats[0].bot for match in run.matches} == {"official", "my_robot"}
    for match in run.matches:
        arena.cli("export", match.id, "--format", "ferit")
        written = arena.folder / "all_moves.txt"
        assert written.read_text() == "5 1 1\n5 5 0\n5 4 -1\n"
        written.unlink()
