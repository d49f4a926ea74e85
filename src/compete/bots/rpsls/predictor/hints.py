"""The model for an opponent that is noisy, or is learning too: many weak hints, weighed online.

`HistoryMatcher` makes the hints, from what each side did next when the match last looked as it
does now. `HintRegression` weighs them.
"""

import math

import numpy as np

from compete.bots.rpsls.predictor.compiled import Array, compiled

_ROUNDS_KEPT = 1024
_LENGTHS = np.array([0, 1, 2, 3, 5, 10])
"""How many rounds must agree for an earlier moment to count as like this one."""
_DECAYS = np.array([1.0, 0.98, 0.85, 0.0], np.float32)
"""What a round's age does to its weight. At 0, only the latest like moment counts."""
_SPEEDS, _VIEWS = len(_DECAYS), 7
_DOUBT = 0.3
_LEVEL_OF = np.searchsorted(_LENGTHS, range(_LENGTHS[-1] + 1), side="right") - 1
_FADE = np.maximum(_DECAYS ** np.arange(_ROUNDS_KEPT)[:, None], 1e-20).astype(np.float32)


class HistoryMatcher:
    """Forecasts of both sides' next moves, by view, length of context, and speed of forgetting.

    The forecasts of my own moves matter because an opponent that learns is making them too.
    """

    def __init__(self, *, moves: int) -> None:
        self._moves = moves
        self._played = 0
        self._last = np.zeros(2, np.int64)
        self._anchors = np.zeros(_VIEWS, np.int64)
        # Newest first, so that an index is an age.
        self._symbols = np.full((_VIEWS, _ROUNDS_KEPT), 255, np.uint8)
        self._sequels = np.zeros((_VIEWS, 2, _ROUNDS_KEPT), np.uint8)
        self._agreement = np.zeros((_VIEWS, _ROUNDS_KEPT), np.uint8)
        self._counts = np.zeros((len(_LENGTHS), _VIEWS, 2, moves, _SPEEDS), np.float32)
        self._overall = np.zeros_like(self._counts[0])
        self._forecasts = np.zeros((moves, len(_LENGTHS), _VIEWS, 2, _SPEEDS), np.float32)
        self.leanings = self._forecasts.reshape(moves, -1)
        """A column for each forecast, which sums to 0. It is rewritten in place."""

    def add(self, mine: int, theirs: int) -> None:
        self._played += 1
        _note(mine, theirs, self._moves, self._last, self._anchors, self._symbols, self._sequels)
        self._counts.fill(0)
        rounds = min(self._played, _ROUNDS_KEPT - 1)
        _recall(self._symbols, self._sequels, self._agreement, rounds, self._overall, self._counts)
        self._counts[0] = self._overall
        _smooth(self._counts, self._anchors, self._forecasts)

    def guesses(self) -> Array:
        """My likeliest next move, by the plainest of these forecasts."""
        return self._forecasts[:, 1:4, 0:3:2, 0, 0].argmax(axis=0).ravel()  # type: ignore[no-any-return]


@compiled
def _push(line: Array, value: int) -> None:
    for age in range(_ROUNDS_KEPT - 1, 0, -1):
        line[age] = line[age - 1]
    line[0] = value


@compiled
def _note(
    mine: int, theirs: int, moves: int, last: Array, anchors: Array, symbols: Array, sequels: Array
) -> None:
    my_step, their_step = (mine - last[0]) % moves, (theirs - last[1]) % moves
    gap = (mine - theirs) % moves
    last[0], last[1] = mine, theirs
    # A view is what it notices of a round, and the move from which it measures the next.
    views = (
        (mine, 0),
        (theirs, 0),
        (mine * moves + theirs, 0),
        (my_step, mine),
        (their_step, theirs),
        (gap, theirs),
        (gap * moves + their_step, theirs),
    )
    for view, (symbol, anchor) in enumerate(views):
        _push(symbols[view], symbol)
        for side in range(2):
            _push(sequels[view, side], (last[side] - anchors[view]) % moves)
        anchors[view] = anchor


@compiled
def _recall(
    symbols: Array, sequels: Array, agreement: Array, rounds: int, overall: Array, counts: Array
) -> None:
    """Count what followed each earlier moment, at the level to which it agrees with this one."""
    for view in range(_VIEWS):
        for side in range(2):
            for move in range(overall.shape[2]):
                for speed in range(_SPEEDS):
                    faded = max(overall[view, side, move, speed] * _DECAYS[speed], 1e-20)
                    overall[view, side, move, speed] = faded + (move == sequels[view, side, 0])
        latest, unmet = symbols[view, 0], 1
        for age in range(rounds):
            longer = min(agreement[view, age] + 1, len(_LEVEL_OF) - 1)
            agreement[view, age] = longer * (symbols[view, age + 1] == latest)
        for age in range(rounds):
            if not agreement[view, age]:
                continue
            level = int(_LEVEL_OF[agreement[view, age]])
            for side in range(2):
                move = sequels[view, side, age]
                for speed in range(_SPEEDS):
                    counts[level, view, side, move, speed] += _FADE[age, speed]
                for shorter in range(unmet, level + 1):
                    counts[shorter, view, side, move, _SPEEDS - 1] = 1
            unmet = max(unmet, level + 1)
        for level in range(len(_LENGTHS) - 2, 0, -1):
            for side in range(2):
                for move in range(overall.shape[2]):
                    for speed in range(_SPEEDS - 1):
                        longer = counts[level + 1, view, side, move, speed]
                        counts[level, view, side, move, speed] += longer


@compiled
def _smooth(counts: Array, anchors: Array, forecasts: Array) -> None:
    """Turn counts into leanings. A context falls back on the next shorter one."""
    moves = len(forecasts)
    for level in range(len(_LENGTHS)):
        for view in range(_VIEWS):
            for side in range(2):
                for speed in range(_SPEEDS):
                    total = 0.0
                    for step in range(moves):
                        total += counts[level, view, side, step, speed]
                    mean, share = total / moves, 1 / (total + _DOUBT)
                    for step in range(moves):
                        move = step + anchors[view]
                        move -= moves * (move >= moves)
                        lean = counts[level, view, side, step, speed] - mean
                        if level:
                            lean += _DOUBT * forecasts[move, level - 1, view, side, speed]
                        forecasts[move, level, view, side, speed] = lean * share


_HORIZONS = np.array([1.0, 0.99, 0.96, 0.85], np.float32)
"""What is left of a round's evidence a round later."""
_SHRINK = np.float32(3.0)
_WIDE_RATE, _TOP_RATE = np.float32(0.03), np.float32(0.15)
_TINY = np.float32(1e-9)  # Keeps fading sums from becoming subnormal, which is slow.


class HintRegression:
    """A hint is a leaning over the moves. The opponent may follow it, shun it, or answer it.

    Each hint is therefore paired with its answer, the payoff of each move against it. A signed
    weight on each of the two spans all the second-guessing of Dan Egnor's Iocaine Powder.

    At each horizon, the move is regressed on each pair alone, and the regressions are averaged by
    their evidence: that finds one good hint fast. A wide logistic regression adds up many poor
    ones. A second, on top, blends these opinions.
    """

    def __init__(self, payoff: Array, *, hints: int) -> None:
        moves, pairs, opinions = len(payoff), 2 * hints, len(_HORIZONS) + 1
        answer = (payoff - payoff.mean(axis=0)) / math.sqrt((payoff**2).sum() / (moves - 1))
        self._answer = answer.astype(np.float32)
        # By move: the hints, the hints as bets on their likeliest move, and the answers to both.
        self._inputs = np.zeros((moves, 2 * pairs), np.float32)
        self._fits = np.zeros((len(_HORIZONS), 4, pairs), np.float32)
        self._fits[:, 2] = _SHRINK
        self._weights = np.zeros((opinions, 2 * pairs), np.float32)
        self._squares = np.ones(2 * pairs, np.float32)
        self._opinions = np.zeros((moves, opinions), np.float32)
        self._top = np.array([[0.3] * opinions, [1.0] * opinions], np.float32)
        self._chances = np.zeros((2, moves), np.float32)  # The wide regression's, and the top's.

    def predict(self, hints: Array) -> Array:
        _expand(hints, self._answer, self._inputs)
        _forecast(self._inputs, self._weights, self._top[0], self._opinions, self._chances)
        return self._chances[1]  # type: ignore[no-any-return]

    def learn(self, move: int) -> None:
        _refit(self._inputs, move, self._fits, self._weights)
        _adagrad_step(
            self._inputs, self._chances[0], move, _WIDE_RATE, self._weights[-1], self._squares
        )
        _adagrad_step(self._opinions, self._chances[1], move, _TOP_RATE, self._top[0], self._top[1])


@compiled
def _expand(hints: Array, answer: Array, inputs: Array) -> None:
    moves, count = hints.shape
    best = inputs[0, 2 * count :]  # Borrowed, until the answers are written there.
    for hint in range(count):
        best[hint] = _TINY
    for move in range(moves):
        for hint in range(count):
            best[hint] = max(best[hint], hints[move, hint])
    for move in range(moves):
        bets = inputs[move, count:]
        for hint in range(count):
            inputs[move, hint] = hints[move, hint]
            bets[hint] = np.float32(hints[move, hint] == best[hint])
    for hint in range(count):
        best[hint] = 0
    for move in range(moves):
        bets = inputs[move, count:]
        for hint in range(count):
            best[hint] += bets[hint]
    for move in range(moves):
        bets = inputs[move, count:]
        for hint in range(count):
            bets[hint] = (bets[hint] - best[hint] / np.float32(moves)) / (best[hint] + _TINY)
    for move in range(moves):
        answers = inputs[move, 2 * count :]
        for pair in range(2 * count):
            answers[pair] = 0
        for other in range(moves):
            payoff = answer[move, other]
            for pair in range(2 * count):
                answers[pair] += payoff * inputs[other, pair]


@compiled
def _forecast(inputs: Array, weights: Array, top: Array, opinions: Array, chances: Array) -> None:
    moves, wide = len(inputs), len(weights) - 1
    for move in range(moves):
        blend = 0.0
        for opinion in range(len(weights)):
            total = np.float32(0)
            for each in range(inputs.shape[1]):
                total += inputs[move, each] * weights[opinion, each]
            if opinion == wide:
                opinions[move, opinion] = min(max(total, -5), 5)
            else:
                opinions[move, opinion] = math.log(max(1 + moves * float(total), 0.05))
            blend += top[opinion] * opinions[move, opinion]
        chances[0, move], chances[1, move] = math.exp(opinions[move, wide]), math.exp(blend)
    for odds in chances:
        whole = 0.0
        for move in range(moves):
            whole += odds[move]
        for move in range(moves):
            odds[move] /= whole


@compiled
def _adagrad_step(
    inputs: Array, chances: Array, move: int, rate: np.float32, weights: Array, squares: Array
) -> None:
    """One step of AdaGrad on a logistic regression."""
    for each in range(len(weights)):
        slope = inputs[move, each]
        for other in range(len(chances)):
            slope -= chances[other] * inputs[other, each]
        squares[each] += slope * slope
        weights[each] += rate * slope / np.sqrt(squares[each])


@compiled
def _refit(inputs: Array, move: int, fits: Array, weights: Array) -> None:
    """Update each pair's regression, and the weights that average them by their evidence."""
    moves, pairs = len(inputs), fits.shape[2]
    follows, answers = inputs[move, :pairs], inputs[move, pairs:]
    for horizon in range(len(fits)):
        keep, fit = _HORIZONS[horizon], fits[horizon]
        followed, answered, energy, odds = fit[0], fit[1], fit[2], fit[3]
        for pair in range(pairs):
            followed[pair] = keep * followed[pair] + follows[pair] + _TINY
            answered[pair] = keep * answered[pair] + answers[pair] + _TINY
            energy[pair] = keep * energy[pair] + (np.float32(1) - keep) * _SHRINK
        for each in range(moves):
            for pair in range(pairs):
                energy[pair] += inputs[each, pair] * inputs[each, pair]
        for pair in range(pairs):
            odds[pair] = (followed[pair] ** 2 + answered[pair] ** 2) / energy[pair]
        best, total = np.float32(0), np.float32(0)
        for pair in range(pairs):
            best = max(best, odds[pair])
        for pair in range(pairs):
            odds[pair] = _near_exp(np.float32(moves / 2) * (odds[pair] - best)) / energy[pair]
            total += odds[pair]
        follow, answer = weights[horizon, :pairs], weights[horizon, pairs:]
        for pair in range(pairs):
            share = odds[pair] / (total * energy[pair])
            follow[pair], answer[pair] = share * followed[pair], share * answered[pair]


@compiled
def _near_exp(power: float) -> float:
    """Close to `exp` for a power of at most 0, and unlike it, open to vector instructions."""
    value = max(np.float32(1) + power * np.float32(1 / 64), np.float32(0.7))
    for _ in range(6):
        value *= value
    return value  # type: ignore[return-value]
