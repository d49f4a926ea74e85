"""Whether a new bot beats an old one: a sequential probability ratio test on logistic Elo.

`counts` say how often each result came up, from the worst to the best: five for pairs of matches
(0, ½, 1, 1½ and 2 points), or three for single ones.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b
from statistics import NormalDist
from typing import Literal, TypeAlias

from compete.leaderboard.records import Estimate
from compete.platform.errors import InputError
from compete.platform.records import Match
from compete.platform.values import encode

Verdict: TypeAlias = Literal["better", "not_better", "undecided"]

_UNSEEN = 1e-3
"""The count given to a result that has not come up, so that either hypothesis can be fitted."""
_WIDEST = 1000
_MOST_STEPS = 100

STALE_PAIRS = 12
"""After this many repeats or void pairs in a row, more play is taken to be pointless."""


@dataclass(frozen=True, kw_only=True)
class Sprt:
    """Is the gain `elo1` rather than `elo0`? `alpha` and `beta` are the two rates of error."""

    elo0: float = 0.0
    elo1: float = 30.0
    alpha: float = 0.05
    beta: float = 0.05

    def __post_init__(self) -> None:
        if not -_WIDEST <= self.elo0 < self.elo1 <= _WIDEST:
            raise InputError(
                f"--elo0 must be below --elo1, and both within {_WIDEST} of zero, "
                f"not {self.elo0:g} and {self.elo1:g}."
            )
        for flag, rate in (("alpha", self.alpha), ("beta", self.beta)):
            if not 0 < rate < 0.5:
                raise InputError(f"--{flag} must be between 0 and 0.5, not {rate:g}.")

    @property
    def bounds(self) -> tuple[float, float]:
        """The log-likelihood ratios at which the test stops."""
        return math.log(self.beta / (1 - self.alpha)), math.log((1 - self.beta) / self.alpha)

    def llr(self, counts: Sequence[float]) -> float:
        """The log-likelihood ratio, each hypothesis taking its likeliest spread of results."""
        if not any(counts):
            return 0.0
        seen = [count or _UNSEEN for count in counts]
        return _log_likelihood(seen, _score(self.elo1)) - _log_likelihood(seen, _score(self.elo0))

    def verdict(self, llr: float) -> Verdict:
        low, high = self.bounds
        return "better" if llr >= high else "not_better" if llr <= low else "undecided"


def estimate(counts: Sequence[float]) -> Estimate:
    """The gain in Elo with its 95% interval, always finite."""
    samples = sum(counts)
    if not samples:
        return Estimate(0.0, -_WIDEST, _WIDEST)
    results = list(zip(counts, _results(counts), strict=True))
    mean = sum(count * result for count, result in results) / samples
    variance = sum(count * (result - mean) ** 2 for count, result in results) / samples
    margin = NormalDist().inv_cdf(0.975) * math.sqrt(variance / samples)
    # Samples that all agree show no spread, yet this share of the opposite could have been missed.
    missed = 1 - 0.05 ** (1 / samples)
    low = min(mean - margin, mean * (1 - missed))
    high = max(mean + margin, mean + (1 - mean) * missed)
    edge = 0.25 / (samples + 1)
    elo = _elo(min(max(mean, edge), 1 - edge))
    return Estimate(elo, min(elo, _elo(low)), max(elo, _elo(high)))


def _results(counts: Sequence[float]) -> list[float]:
    return [place / (len(counts) - 1) for place in range(len(counts))]


def _score(elo: float) -> float:
    return 1 / (1 + math.pow(10, -elo / 400))


def _elo(score: float) -> float:
    score = min(max(score, _score(-_WIDEST)), _score(_WIDEST))
    return 400 * math.log10(score / (1 - score))


def _log_likelihood(counts: Sequence[float], mean: float) -> float:
    """Of the likeliest distribution with this mean, up to a constant.

    That distribution divides each observed share by `1 + slope * (result - mean)`, for the one
    slope at which the mean comes out right.
    """
    gaps = [(count, result - mean) for count, result in zip(counts, _results(counts), strict=True)]
    low, high = -1 / (1 - mean), 1 / mean
    slope = 0.0
    for _ in range(_MOST_STEPS):
        pulls = [(count, gap / (1 + slope * gap)) for count, gap in gaps]
        excess = sum(count * pull for count, pull in pulls)
        step = excess / sum(count * pull * pull for count, pull in pulls)
        if excess * step < 1e-12:
            break
        # Newton's method, kept inside what is known to bracket the slope.
        low, high = (slope, high) if excess > 0 else (low, slope)
        slope = slope + step if low < slope + step < high else (low + high) / 2
    return -sum(count * math.log1p(slope * gap) for count, gap in gaps)


class Comparison:
    """Takes seat-swapped pairs of whole matches, in order, and stops counting at a verdict."""

    def __init__(self, new: str, test: Sprt) -> None:
        self.test = test
        self.counts = [0] * 5
        """Distinct pairs in which the new bot scored 0, ½, 1, 1½ and 2."""
        self.repeats = 0
        self.void = 0
        """Pairs with a match that was void, or that both bots forfeited."""
        self.llr = 0.0
        self.verdict: Verdict = "undecided"
        self._new = new
        self._with_repeats = [0] * 5
        self._seen: set[bytes] = set()
        self._stale = 0
        self._halves: dict[int, Match] = {}

    @property
    def pairs(self) -> int:
        return sum(self.counts)

    @property
    def is_stale(self) -> bool:
        return self._stale >= STALE_PAIRS

    @property
    def is_over(self) -> bool:
        return self.verdict != "undecided" or self.is_stale

    def add(self, match: Match) -> None:
        if self.is_over:
            return
        if (other := self._halves.pop(match.rotation, None)) is None:
            self._halves[match.rotation] = match
            return
        self._stale += 1
        if other.seats[0].rank is None or match.seats[0].rank is None:
            self.void += 1
            return
        result = self._half_points(other) + self._half_points(match)
        self._with_repeats[result] += 1
        digest = blake2b(encode([_transcript(other), _transcript(match)]), digest_size=16).digest()
        if digest in self._seen:
            self.repeats += 1
            return
        self._seen.add(digest)
        self._stale = 0
        self.counts[result] += 1
        self.llr = self.test.llr(self.counts)
        verdict = self.test.verdict(self.llr)
        # The test must give the same verdict with repeats counted. If a bot wins 90 pairs in one
        # way and loses 10 in ten ways, the distinct pairs alone would say that it loses 10 to 1.
        if verdict != "undecided" and verdict == self.test.verdict(
            self.test.llr(self._with_repeats)
        ):
            self.verdict = verdict

    def _half_points(self, match: Match) -> int:
        return 1 if match.winner is None else 2 * (match.winner == self._new)


def _transcript(match: Match) -> list[object]:
    """All that happened in a match, apart from its times."""
    moves = [played.move for played in match.log]
    return [match.setup, moves, match.events, [seat.rank for seat in match.seats]]
