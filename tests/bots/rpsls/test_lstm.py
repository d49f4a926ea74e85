import pytest

from compete import InputError
from compete.platform.bot import seat_bot
from compete.plugins.rpsls.rules import Rpsls

torch = pytest.importorskip("torch")

from compete.bots.rpsls.lstm import Lstm  # noqa: E402
from compete.bots.rpsls.lstm.learner import Examples  # noqa: E402


@pytest.fixture(autouse=True)
def one_thread():
    torch.set_num_threads(1)  # As in the sandbox. More would spin on a busy machine.


def moves_against_paper(*, rounds, **options):
    bot = seat_bot(Lstm, seat=0, seed=1, time_left=lambda: 1, options=options)
    state = Rpsls(rounds=rounds).start({})
    while state.to_move():
        state.apply((bot.choose(state), 3))
    return list(state.history(0))


def test_it_trains_in_the_sandbox_and_works_out_a_robot_that_counts_rounds(arena):
    (match,) = arena.play(
        "rpsls",
        bots=["lstm"],
        against=["robot:kind=24"],
        matches=1,
        seed=1,
        options={"rounds": 300},
    )
    seat = [seat.bot for seat in match.seats].index("lstm")
    state = Rpsls().start({})
    assert sum(state.beats(event[seat], event[1 - seat]) for event in match.events[-80:]) >= 70


def test_a_row_holds_the_last_moves_and_the_rounds_divisors_but_not_its_answer():
    examples = Examples(moves=5, rounds=9)
    for index in range(7):
        examples.add(mine=1, theirs=index % 5)
    inputs, targets = examples.windows(3, step=2)
    assert targets.tolist() == [[0, 1, 2], [2, 3, 4], [4, 0, 1]]
    # In round 6: my move 1, their move 0, and the divisors 2, 3 and 6.
    assert inputs[-1, -1].nonzero().flatten().tolist() == [1, 5, 10, 11, 14]


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, [4] * 10 + [1] * 5),
        ({"random_moves": 12}, [4] * 12 + [1] * 3),
        ({"threshold": 1.0}, [4] * 15),
        ({"find_rate": True, "shuffle": True, "train_share": 1.0}, [4] * 10 + [1] * 5),
    ],
)
def test_it_leaves_moves_to_chance_until_it_has_trained_and_is_confident(options, expected):
    brief = {"random_moves": 0, "train_at": (10,), "random_weights": (0, 0, 0, 1, 0)}
    assert moves_against_paper(rounds=15, **brief | options) == expected


def test_it_trains_on_schedule_and_stops_early(capsys):
    moves_against_paper(rounds=30, train_at=(10, 20), log_level=1)
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert [line[1] for line in lines] == ["10:", "20:"]
    assert all(int(line[2]) < 100 for line in lines)


@pytest.mark.parametrize(
    "options",
    [{"threshold": 2}, {"train_share": 0}, {"learning_rate": 0}, {"random_weights": (1, 2)}],
)
def test_a_setting_that_makes_no_sense_is_named(options):
    with pytest.raises(InputError, match=f"lstm option {next(iter(options))} must"):
        moves_against_paper(rounds=1, **options)
