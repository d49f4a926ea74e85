import copy
import pickle
import random
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from compete.plugins.rpsls.rules import Rpsls

ROUNDS = 600  # Enough to fill both parts of the state's store.
_rng = random.Random(1)
EVENTS = [(_rng.randint(1, 5), _rng.randint(1, 5)) for _ in range(ROUNDS)]
STATE = Rpsls().start({})
for _event in EVENTS:
    STATE.apply(_event)
MOVES = [[event[seat] for event in EVENTS] for seat in (0, 1)]

ends = st.none() | st.integers(-ROUNDS - 9, ROUNDS + 9)


@given(st.integers(0, 1), st.integers(-ROUNDS, ROUNDS - 1))
def test_any_index_reads_as_in_a_list(seat, index):
    assert STATE.history(seat)[index] == MOVES[seat][index]


@given(ends, ends, st.sampled_from([None, 1, 2, 7, -1, -3, 300]))
def test_any_slice_is_the_list_that_a_list_would_give(start, stop, step):
    piece = STATE.history(1)[start:stop:step]
    assert (type(piece), piece) == (list, MOVES[1][start:stop:step])


@pytest.mark.parametrize(
    "read",
    [
        len,
        bool,
        sum,
        tuple,
        sorted,
        Counter,
        repr,
        copy.copy,
        copy.deepcopy,
        lambda moves: list(reversed(moves)),
        lambda moves: (moves.count(3), moves.count(9), moves.index(4), 5 in moves, 0 in moves),
        lambda moves: (moves == MOVES[0], MOVES[0] == moves, moves != MOVES[1], moves == []),
        lambda moves: (moves + [1], [1] + moves, moves * 2, moves.copy()),  # noqa: RUF005
        lambda moves: (np.array(moves).tolist(), np.array(moves).dtype, np.mean(moves)),
        lambda moves: moves[np.int64(-2)],
        lambda moves: random.Random(1).sample(moves, 5),
        lambda moves: pickle.loads(pickle.dumps(moves)),
    ],
)
def test_a_history_reads_as_a_list_does(read):
    assert read(STATE.history(0)) == read(MOVES[0])


def test_an_empty_history_is_false_and_has_no_last_move():
    history = Rpsls().start({}).history(0)
    assert (bool(history), history[-3:], list(history)) == (False, [], [])
    with pytest.raises(IndexError):
        history[-1]


@pytest.mark.parametrize(
    "scribble",
    [
        lambda moves: moves.append(9),
        lambda moves: moves.clear(),
        lambda moves: moves.sort(),
        lambda moves: moves.pop(0),
        lambda moves: moves.__setitem__(-1, 9),
    ],
)
def test_scribbling_on_a_history_changes_it_alone(scribble):
    history, expected = STATE.history(0), MOVES[0].copy()
    scribble(history)
    scribble(expected)
    assert (list(history), len(history), history[-2:]) == (expected, len(expected), expected[-2:])
    assert STATE.history(0) == MOVES[0]
