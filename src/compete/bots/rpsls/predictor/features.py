"""A feature is something that an opponent might look at, with a few possible values.

Every feature is a weighted sum of signals, modulo its size. That one form gives a period (the
round, modulo p), a joint context (the signals as digits) and modular arithmetic alike.
The catalogues list the features that are considered, and give simpler ones a higher prior.
"""

from collections.abc import Iterable, Iterator, Sequence
from functools import cache
from itertools import combinations, product
from math import prod
from typing import NamedTuple

import numpy as np

from compete.bots.rpsls.predictor import signals as s
from compete.bots.rpsls.predictor.compiled import Array, compiled

TERMS = 4


class Feature(NamedTuple):
    terms: tuple[tuple[int, int], ...]
    """Pairs of a signal and its multiplier."""
    size: int
    weight: float = 1.0


class FeatureSet:
    """Features, each with a cell for each of its values. The cells are numbered straight through.

    Each family comes with its share of the prior, which its members divide by weight.
    """

    def __init__(self, *families: tuple[float, Iterable[Feature]]) -> None:
        forms, prior = [], []
        for share, family in families:
            features = list(family)
            total = sum(feature.weight for feature in features)
            for terms, size, weight in features:
                padding = [(s.ZERO, 0)] * (TERMS - len(terms))
                signals, multipliers = zip(*terms, *padding, strict=True)
                forms.append((*signals, *multipliers, size))
                prior.append(share * weight / total)
        self._forms = np.array(forms, np.uint16)
        self._every = np.arange(len(forms), dtype=np.uint32)
        self._last = self._every, self._every
        self.prior = np.array(prior) / sum(prior)
        self.sizes = self._forms[:, -1].astype(int)
        self.starts = np.concatenate([[0], self.sizes.cumsum()]).astype(np.uint32)
        self.periodic = self._forms[:, 0] == s.ROUND

    def cells(self, rows: Array) -> Array:
        """For each row, the cell in which it falls under each feature."""
        # Several models ask about the same rows in turn. Catalogues are shared between bots, so
        # the pair is read and replaced as one.
        asked, cells = self._last
        if asked is not rows:
            cells = self.cells_under(self._every, rows)
            self._last = rows, cells
        return cells

    def cells_under(self, features: Array, rows: Array) -> Array:
        cells = np.empty((len(rows), len(features)), np.uint32)
        _locate(self._forms, self.starts, features, rows, cells)
        return cells


@compiled
def _locate(forms: Array, starts: Array, features: Array, rows: Array, cells: Array) -> None:
    for row in range(len(rows)):
        for column in range(len(features)):
            feature, total = features[column], 0
            for term in range(TERMS):
                total += rows[row, forms[feature, term]] * forms[feature, TERMS + term]
            cells[row, column] = starts[feature] + np.uint32(total) % np.uint32(forms[feature, -1])


def _signal(signal: int, size: int, weight: float = 1.0) -> Feature:
    return Feature(((signal, 1),), size, weight)


def _periods(longest: int) -> list[Feature]:
    return [_signal(s.ROUND, period, period**-1.2) for period in range(2, longest + 1)]


def _lags(longest: int, moves: int) -> list[Feature]:
    # An opponent is likelier to look at my moves than at its own.
    return [
        _signal(s.lag(side, back), moves, back**-1.5 / (1 + side))
        for back in range(1, longest + 1)
        for side in s.SIDES
    ]


def _joint(parts: Sequence[Feature]) -> Feature:
    """All of the parts at once. Only the last may be a signal that outgrows its size."""
    terms, size = [], 1
    for part in parts:
        terms += [(signal, multiplier * size) for signal, multiplier in part.terms]
        size *= part.size
    return Feature(tuple(terms), size, prod(part.weight for part in parts))


def _sums(
    groups: Iterable[Sequence[Feature]], moves: int, *, signs_only: bool
) -> Iterator[Feature]:
    """Sums of multiples, modulo the number of moves. A table does not care about the first's."""
    odds = {multiplier: 0.15 for multiplier in range(2, moves - 1) if not signs_only}
    odds |= {1: 1.0, moves - 1: 0.4}
    for parts in groups:
        signals = [part.terms[0][0] for part in parts]
        weight = prod(part.weight for part in parts)
        for rest in product(odds, repeat=len(parts) - 1):
            terms = tuple(zip(signals, (1, *rest), strict=True))
            yield Feature(terms, moves, weight * prod(odds[each] for each in rest))


def _window_sums(side: int, moves: int) -> list[Feature]:
    return [_signal(s.summary(side, w, s.SUM), moves, 1 / min(w, 20)) for w in s.WINDOWS]


def _summaries(moves: int, *, windows: Sequence[int]) -> Iterator[Feature]:
    kinds = {s.SUM: moves, s.COMMONEST: moves, s.FIRST_COMMONEST: moves, s.RAREST: moves}
    for side, window in product(s.SIDES, windows):
        short = {s.LOWEST: moves, s.HIGHEST: moves, s.VARIETY: moves, s.MEAN: 2 * moves}
        for kind, size in (kinds | short if window <= 5 else kinds).items():
            weight = (1 if kind in kinds else 0.3) / (1 + 3 * side)
            yield _signal(s.summary(side, window, kind), size, weight)


def _outcomes() -> Iterator[Feature]:
    yield _signal(s.LEAD, 3)
    yield from (_signal(s.OUTCOME + back, 3, 3 / (1 + back)) for back in range(s.OUTCOMES))
    yield from (_signal(s.STREAK + line, s.LONGEST_STREAK + 1) for line in range(3))


def _scores(moves: int) -> Iterator[Feature]:
    yield from _outcomes()
    yield from (_signal(s.GUESS + guess, moves, 2) for guess in range(s.GUESSES))
    counters = [*range(s.TALLY, s.TALLY + 3), *range(s.COUNT, s.COUNT + moves)]
    yield from (_signal(counter, size, 0.2) for counter in counters for size in (2, 3, 5))


@cache
def simple(moves: int) -> FeatureSet:
    """Features that are cheap enough to be combined with one another."""
    near, clock = _lags(4, moves), _signal(s.ROUND, moves)
    return FeatureSet(
        (1.0, [_signal(s.ZERO, 1)]),
        (3.0, _lags(24, moves)),
        (3.0, _periods(40)),
        (0.3, _summaries(moves, windows=(3, 5, 10, 20, s.WINDOWS[-1]))),
        (0.2, _scores(moves)),
        (0.5, map(_joint, combinations(near, 2))),
        (0.4, _sums(combinations(near, 2), moves, signs_only=True)),
        (0.1, _sums(product(near, [clock]), moves, signs_only=False)),
        (0.1, _sums(combinations(near[:4], 3), moves, signs_only=True)),
    )


@cache
def broad(moves: int) -> FeatureSet:
    """Every feature that is worth a table of its own."""
    near, clock = _lags(3, moves), _signal(s.ROUND, moves)
    my_sums, their_sums = _window_sums(s.MINE, moves), _window_sums(s.THEIRS, moves)
    pairs_and_clock = [(*pair, clock) for pair in combinations(near, 2)]
    tallies = [_signal(s.TALLY + outcome, moves) for outcome in range(3)]
    return FeatureSet(
        (1.0, [_signal(s.ZERO, 1)]),
        (4.0, _lags(s.LAGS, moves)),
        (2.0, _periods(256)),
        (0.6, _summaries(moves, windows=s.WINDOWS)),
        (0.3, _scores(moves)),
        # Several things at once.
        (1.0, map(_joint, combinations(_lags(12, moves), 2))),
        (0.3, map(_joint, combinations(_lags(5, moves), 3))),
        (0.05, map(_joint, combinations(near, 4))),
        (0.5, map(_joint, product(near, _periods(24)))),
        (0.1, (_joint((*pair, p)) for pair in combinations(near[:4], 2) for p in _periods(5))),
        (0.2, map(_joint, product(near[:4], _outcomes()))),
        # Arithmetic.
        (0.6, _sums(combinations(_lags(6, moves), 2), moves, signs_only=False)),
        (0.4, _sums(combinations(_lags(12, moves), 2), moves, signs_only=True)),
        (0.1, _sums(product(near[:2], _lags(32, moves)[24:]), moves, signs_only=True)),
        (0.3, _sums(combinations(_lags(6, moves), 3), moves, signs_only=True)),
        (0.1, _sums(combinations(_lags(4, moves)[:7], 3), moves, signs_only=False)),
        (0.1, _sums(combinations(near, 4), moves, signs_only=True)),
        (0.3, _sums(product(_lags(12, moves) + my_sums, [clock]), moves, signs_only=False)),
        (0.1, _sums(pairs_and_clock, moves, signs_only=False)),
        (0.1, _sums(product(my_sums[:5], their_sums[:5] + near[:2]), moves, signs_only=True)),
        (0.05, _sums(zip(my_sums[5:], their_sums[5:], strict=True), moves, signs_only=True)),
        (0.05, _sums(product(near[:2], tallies), moves, signs_only=True)),
    )


@cache
def gates(moves: int) -> FeatureSet:
    """Features by whose value an opponent might choose between whole strategies."""
    mine, theirs = _lags(1, moves)
    return FeatureSet(
        (1.0, _periods(5)),
        (1.0, [mine, theirs, _signal(s.OUTCOME, 3), mine._replace(size=2)]),
    )


@cache
def no_gate() -> FeatureSet:
    return FeatureSet((1.0, [_signal(s.ZERO, 1)]))
