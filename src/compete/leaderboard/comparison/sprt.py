"""Whether a new bot beats an old one: a sequential probability ratio test on Elo.

`counts` say how often each result came up, from the worst to the best: five for pairs of matches
(0, ½, 1, 1½ and 2 points), three for single ones, and more for a rotation of more seats.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass
from statistics import fmean
from typing import Literal, TypeAlias

from compete.leaderboard.ratings.intervals import Z_95
from compete.leaderboard.rows import Estimate
from compete.platform.errors import InputError
from compete.platform.records import Cause, Match

Verdict: TypeAlias = Literal["better", "not_better", "undecided"]

_UNSEEN = 1e-3
"""The count given to a result that has not come up, so that either hypothesis can be fitted."""
_WIDEST, _WIDEST_NORMALIZED = 1000, 100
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
    normalized: bool = False
    """Whether the two gains are normalized Elo, which is scaled by the spread of the results."""

    def __post_init__(self) -> None:
        widest = _WIDEST_NORMALIZED if self.normalized else _WIDEST
        if not -widest <= self.elo0 < self.elo1 <= widest:
            raise InputError(
                f"--elo0 must be below --elo1, and both within {widest} of zero, "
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
        """Give the log-likelihood ratio. Each hypothesis takes its likeliest spread of results."""
        if not any(counts):
            return 0.0
        seen = [count or _UNSEEN for count in counts]
        fit = _fit_normalized if self.normalized else _fit_logistic
        shares = zip(seen, fit(seen, self.elo1), fit(seen, self.elo0), strict=True)
        return sum(count * math.log(one / other) for count, one, other in shares)

    def llr_of_gains(self, gains: Sequence[float]) -> float:
        """Give that ratio for gains in points, by a sequential t-test for small effects.

        Points have no scale of their own. So a number of Elo stands for the same mean, in standard
        deviations, as it has over a pair of even matches with no draws: 30 Elo is 0.12.
        """
        low, high = (_standardised(elo) for elo in (self.elo0, self.elo1))
        size = math.sqrt(fmean(gain * gain for gain in gains))
        seen = fmean(gains) / size if size else 0.0
        return len(gains) * (high - low) * (seen - (high + low) / 2)

    def verdict(self, llr: float) -> Verdict:
        low, high = self.bounds
        return "better" if llr >= high else "not_better" if llr <= low else "undecided"


def estimate(counts: Sequence[float]) -> Estimate:
    """Estimate the gain in Elo with its 95% interval, always finite."""
    samples = sum(counts)
    if not samples:
        return Estimate(0.0, -_WIDEST, _WIDEST)
    results = list(zip(counts, _results(counts), strict=True))
    mean = sum(count * result for count, result in results) / samples
    variance = sum(count * (result - mean) ** 2 for count, result in results) / samples
    margin = Z_95 * math.sqrt(variance / samples)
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


def _standardised(elo: float) -> float:
    """Divide a pair's mean lead by its root mean square, at these odds and with no draws."""
    lead = 2 * _score(elo) - 1
    return lead * math.sqrt(2 / (1 + lead**2))


def _elo(score: float) -> float:
    score = min(max(score, _score(-_WIDEST)), _score(_WIDEST))
    return 400 * math.log10(score / (1 - score))


def _fit_logistic(counts: Sequence[float], elo: float) -> list[float]:
    mean = _score(elo)
    return _likeliest(counts, [result - mean for result in _results(counts)])


def _fit_normalized(counts: Sequence[float], elo: float) -> list[float]:
    """Find the likeliest shares whose lead over a half is so many standard deviations.

    This is Van den Bergh's iteration, which makes that condition linear about the last shares.
    """
    results, matches = _results(counts), (len(counts) - 1) / 2
    lead = elo * math.log(10) / 800 * math.sqrt(matches)
    shares = [1 / len(counts)] * len(counts)
    for _ in range(_MOST_STEPS):
        mean = fmean(results, shares)
        spread = math.sqrt(fmean([(result - mean) ** 2 for result in results], shares))
        gaps = [each - 0.5 - lead * (spread + (each - mean) ** 2 / spread) / 2 for each in results]
        before, shares = shares, _likeliest(counts, gaps)
        if math.dist(before, shares) < 1e-9:
            break
    return shares


def _likeliest(counts: Sequence[float], distances: Sequence[float]) -> list[float]:
    """Find the likeliest shares of the results under which the mean of their `distances` is 0.

    Each observed share is divided by `1 + slope * distance`, for the one slope that does that.
    """
    gaps = list(zip(counts, distances, strict=True))
    low, high = -1 / max(distances), -1 / min(distances)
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
    return [count / sum(counts) / (1 + slope * gap) for count, gap in gaps]


class Comparison(ABC):
    """Takes whole matches, in order, and stops counting at a verdict.

    Each `size` matches make one sample, which is called a pair even if it holds more than two.
    """

    def __init__(self, new: str, test: Sprt, *, size: int) -> None:
        self.test, self.size = test, size
        self.pairs = 0
        self.repeats = 0
        self.void = 0
        """Pairs with a match that was void, or that gave nobody anything."""
        self.llr = 0.0
        self.verdict: Verdict = "undecided"
        self._new = new
        self._stale = 0
        self._unfinished: dict[int, list[Match]] = {}
        self._seen: set[tuple[int, ...]] = set()

    @property
    def is_stale(self) -> bool:
        return self._stale >= STALE_PAIRS

    @property
    def is_over(self) -> bool:
        return self.verdict != "undecided" or self.is_stale

    @property
    def forfeits_more(self) -> bool:
        """Whether its forfeits alone keep the new bot from being better."""
        return False

    def add(self, match: Match) -> None:
        if self.is_over or match.cause is Cause.MACHINE:  # That one is played again.
            return
        matches = self._unfinished.setdefault(match.number // self.size, [])
        matches.append(match)
        if len(matches) < self.size:
            return
        del self._unfinished[match.number // self.size]
        self._stale += 1
        if any(each.status == "void" or not each.rated for each in matches):
            self.void += 1
            return
        digests = tuple(each.digest for each in matches)
        is_repeat = all(digests) and digests in self._seen
        self._seen.add(digests)
        self._count(matches, is_repeat=is_repeat)
        if is_repeat:
            self.repeats += 1
            return
        self._stale, self.pairs = 0, self.pairs + 1
        self.llr = self.weigh(self.test)
        verdict = self.test.verdict(self.llr)
        # The test must give the same verdict with repeats counted. If a bot wins 90 pairs in one
        # way and loses 10 in ten ways, the distinct pairs alone would say that it loses 10 to 1.
        with_repeats = self.weigh(self.test, with_repeats=True) if verdict != "undecided" else 0
        if verdict == self.test.verdict(with_repeats):
            self.verdict = verdict

    def count(self, matches: Sequence[Match]) -> None:
        """Take in a whole sample, even a repeat, for a caller that comes to its own verdict."""
        self._count(matches, is_repeat=False)
        self.pairs += 1

    @abstractmethod
    def gain(self) -> tuple[float, float, float]:
        """Give the new bot's gain, in Elo or in points, and the ends of its 95% interval."""

    @abstractmethod
    def _count(self, matches: Sequence[Match], *, is_repeat: bool) -> None:
        """Take in one sample."""

    @abstractmethod
    def weigh(self, test: Sprt, *, with_repeats: bool = False) -> float:
        """Give a test's log-likelihood ratio for the samples so far."""


class ByWins(Comparison):
    """A sample is a rotation, in which the new bot has each seat once and the old one the rest."""

    def __init__(self, new: str, test: Sprt, *, seats: int = 2) -> None:
        super().__init__(new, test, size=seats)
        self.counts = [0] * (2 * seats * (seats - 1) + 1)
        """Distinct samples in which the new bot scored 0, ½, 1 and so on: 1 a seat beaten."""
        self._with_repeats = self.counts.copy()

    def gain(self) -> Estimate:
        return estimate(self.counts)

    def _count(self, matches: Sequence[Match], *, is_repeat: bool) -> None:
        result = sum(map(self._half_points, matches))
        self._with_repeats[result] += 1
        self.counts[result] += not is_repeat

    def weigh(self, test: Sprt, *, with_repeats: bool = False) -> float:
        return test.llr(self._with_repeats if with_repeats else self.counts)

    def _half_points(self, match: Match) -> int:
        own = match.seat_of(self._new).rank or 0
        others = [seat.rank or 0 for seat in match.seats if seat.bot != self._new]
        return sum((own < rank) + (own <= rank) for rank in others)
