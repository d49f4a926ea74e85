"""What opponents that learn would expect me to play.

Such an opponent changes its guess when I change my play, which is sooner than its own moves could
show. So learners of two kinds are run here from its seat, and each one's expectation is a hint.
A second-guesser has many guesses at my next move, and acts on whichever has done best of late.
A counter remembers only so many rounds, and expects what most often followed my last move in them.
"""

import math

import numpy as np

from compete.bots.rpsls.predictor.compiled import Array, compiled
from compete.bots.rpsls.predictor.signals import WINDOWS

_ROUNDS_KEPT = 2048
_VIEWS = 3
"""A view is what is noticed of a round: my move, theirs, or both."""
_CAPS = np.array([1, 2, 4, 20])
"""The most rounds of agreement that count, when an earlier moment is matched to this one."""
_SOURCES = (len(_CAPS), _VIEWS, 2)
"""A source of guesses is what one side did after the latest best match, for a cap and a view."""

# How a guess is scored: what is kept of its score after a round, and what a draw adds. A win adds
# 1 and a loss takes 1, except that a score of which all is kept is wiped out by a loss.
_SCORINGS = np.array(
    [(0.5, 0), (0.75, -1), (0.8, 0), (0.9, 0), (0.9, -0.5), (0.97, 0), (0.998, 0), (1, 0)]
)
_SHARPNESS = 2.0
_FORM_KEPT = np.array([0.85, 0.96])
"""For opponents that have several ways of scoring, and follow the way that has done best."""


def _pools() -> Array:
    """The sources that each kind of opponent draws on."""
    cap, view, side = np.indices(_SOURCES).reshape(3, -1)
    longest = cap == len(_CAPS) - 1
    return np.array([cap >= 0, longest, view == 2, side == 0], float)


_POOLS = _pools()
_MEMORIES = np.array([window for window in WINDOWS if 10 <= window < _ROUNDS_KEPT])


class Counters:
    """One for each length of memory."""

    def __init__(self, *, moves: int) -> None:
        self._mine = np.full(_MEMORIES[-1] + 1, -1)
        self._counts = np.zeros(moves)
        self.leanings = np.zeros((moves, len(_MEMORIES)), np.float32)

    def add(self, mine: int, theirs: int) -> None:
        self._mine[1:], self._mine[0] = self._mine[:-1], mine
        self._counts.fill(0)
        _count_sequels(self._mine, self._counts, self.leanings)


@compiled
def _count_sequels(mine: Array, counts: Array, leanings: Array) -> None:
    """My moves are newest first."""
    age = 0
    for which, memory in enumerate(_MEMORIES):
        while age < memory:
            if mine[age + 1] == mine[0]:
                counts[mine[age]] += 1
            age += 1
        commonest = 0
        for move in range(len(counts)):
            commonest = move if counts[move] > counts[commonest] else commonest
        for move in range(len(counts)):
            leanings[move, which] = (move == commonest) - 1 / len(counts)


class SecondGuessers:
    """One for each pool of sources and each way of scoring. Each source is tried in every shift.

    Half of them guess my move. The others guess their own as I might, and expect my reply to that.
    """

    def __init__(self, payoff: Array) -> None:
        moves, sources, ways = len(payoff), math.prod(_SOURCES), 2 * len(_SCORINGS)
        self._replies = payoff.argmax(axis=0)
        self._results = payoff[self._replies].T.copy()
        """For each move, how the reply to each guess fares against it."""
        self._played = 0
        self._symbols = np.zeros((_VIEWS, _ROUNDS_KEPT), np.uint8)
        self._agreement = np.zeros((_VIEWS, _ROUNDS_KEPT), np.uint8)
        self._guesses = np.zeros(sources, np.int64)
        self._scores = np.zeros((2, len(_SCORINGS), sources, moves))
        self._form = np.zeros((len(_FORM_KEPT), ways, len(_POOLS)))
        self._expected = np.zeros((ways + len(_FORM_KEPT), len(_POOLS), moves), np.float32)
        self.leanings = self._expected.reshape(-1, moves).T
        """A column for each expectation of my move, which sums to 0. It is rewritten in place."""

    def add(self, mine: int, theirs: int) -> None:
        self._played += 1
        _score(self._guesses, self._results[mine], self._scores[0])
        _score(self._guesses, self._results[theirs], self._scores[1])
        _note_form(self._expected, self._results[mine], self._form)
        self._symbols[:, 1:] = self._symbols[:, :-1]
        self._symbols[:, 0] = mine, theirs, mine * len(self._replies) + theirs
        _match(self._symbols, self._agreement, min(self._played, _ROUNDS_KEPT), self._guesses)
        self._expected.fill(0)
        _expect(self._guesses, self._scores, self._replies, self._form, self._expected)


@compiled
def _score(guesses: Array, results: Array, scores: Array) -> None:
    moves = len(results)
    for source in range(len(guesses)):
        for shift in range(moves):
            result = results[(guesses[source] + shift) % moves]
            for scoring in range(len(_SCORINGS)):
                kept, for_draw = _SCORINGS[scoring, 0], _SCORINGS[scoring, 1]
                score = kept * scores[scoring, source, shift] + (result or for_draw)
                scores[scoring, source, shift] = 0 if kept == 1 and result < 0 else score


@compiled
def _note_form(expected: Array, results: Array, form: Array) -> None:
    for speed, way, pool in np.ndindex(form.shape):
        form[speed, way, pool] *= _FORM_KEPT[speed]
        for move in range(len(results)):
            form[speed, way, pool] += expected[way, pool, move] * results[move]


@compiled
def _match(symbols: Array, agreement: Array, rounds: int, guesses: Array) -> None:
    """Symbols are newest first, and `agreement[age]` is for the moment before `symbols[age]`."""
    for view in range(_VIEWS):
        latest, agreed = symbols[view, 0], agreement[view]
        for age in range(rounds - 1):
            agreed[age] = min(agreed[age] + 1, _CAPS[-1]) * (symbols[view, age + 1] == latest)
        age = best = 0
        for which, cap in enumerate(_CAPS):
            while age < rounds - 1 and agreed[best] < cap:
                best = age if agreed[age] > agreed[best] else best
                age += 1
            for side in range(2):
                guesses[(which * _VIEWS + view) * 2 + side] = symbols[side, best]


@compiled
def _expect(guesses: Array, scores: Array, replies: Array, form: Array, expected: Array) -> None:
    """Each guess votes, and the best get nearly all of the weight. Then so does each way."""
    ways, moves = form.shape[1], len(replies)
    for way in range(ways):
        side, scoring = divmod(way, len(_SCORINGS))
        best = -math.inf
        for source, shift in np.ndindex(scores.shape[2:]):
            best = max(best, scores[side, scoring, source, shift])
        for source in range(len(guesses)):
            for shift in range(moves):
                lag = min(best - scores[side, scoring, source, shift], 30)
                guess, vote = (guesses[source] + shift) % moves, math.exp(-_SHARPNESS * lag)
                for pool in range(len(_POOLS)):
                    expected[way, pool, replies[guess] if side else guess] += (
                        _POOLS[pool, source] * vote
                    )
    for way, pool in np.ndindex(expected.shape[:2]):
        votes = expected[way, pool]
        for earlier in range(ways if way >= ways else 0):
            weight = math.exp(_SHARPNESS * form[way - ways, earlier, pool])
            for move in range(moves):
                votes[move] += weight * (expected[earlier, pool, move] + 1 / moves)
        whole = 0.0
        for move in range(moves):
            whole += votes[move]
        for move in range(moves):
            votes[move] = votes[move] / whole - 1 / moves
