"""Whether a student's bot beats an opponent, and what share of that part of the mark it earns.

Two of `compare`'s sequential tests run side by side: is the bot above the line, and is it below?
A yes from either ends the test. Until then the bot is borderline, and its share rises evenly from
0 at the edge of failing to 1 at the edge of passing.
"""

import math
from collections import Counter
from collections.abc import Sequence
from statistics import fmean

from compete.leaderboard.comparison.by_points import ByPoints
from compete.leaderboard.comparison.sprt import ByWins, Sprt
from compete.platform.errors import InputError
from compete.platform.records import Cause, Match, Pool
from compete.platform.text.words import counted, number, percent
from compete.settings import Scheme
from compete.tournament.compare import sample_tables

_MARGIN = 100
"""In Elo. A bot this far from the line is a clear case."""
_ERROR = 0.02
"""The chance that a bot on the line passes outright, and the chance that it fails outright."""
_NEARLY = 0.99
"""This share of a perfect record's evidence counts as perfect, which allows for rounding."""


def sample_size(scheme: Scheme, pool: Pool) -> int:
    """Count the matches of one sample. Raises InputError if the scheme allows fewer."""
    size = sum(table.matches for table in sample_tables(pool))
    if scheme.beats_matches < size:
        raise InputError(f"Under [marks], beats_matches must be at least {size} for this game.")
    return size


class BeatsTest:
    """Takes one bot's samples against one opponent, in order, until it `is_over`.

    A sample that repeats an earlier one counts. The question is how often the bot wins under the
    contest's conditions, and if those allow just one pair of matches, that pair is the answer.
    """

    def __init__(self, scheme: Scheme, pool: Pool, *, bot: str) -> None:
        self.size = sample_size(scheme, pool)
        self.left = scheme.beats_matches // self.size
        """How many more samples the test may take."""
        self.taken = 0
        """How many samples it has taken, counting those with a void match."""
        self._bot, self._line = bot, scheme.beats_share
        self._faults: Counter[str] = Counter()
        elo = 400 * math.log10(self._line / (1 - self._line))
        self._above = Sprt(elo0=elo, elo1=elo + _MARGIN, alpha=_ERROR, beta=_ERROR)
        self._below = Sprt(elo0=elo - _MARGIN, elo1=elo, alpha=_ERROR, beta=_ERROR)
        self._samples: ByPoints | ByWins
        if pool.ranked_by == "points":
            self._samples = ByPoints(bot, self._above, seats=pool.seats)
            best = self._above.llr_of_gains([1]) * self.left
            worst = self._below.llr_of_gains([-1]) * self.left
        else:
            self._samples = ByWins(bot, self._above, seats=pool.seats)
            all_lost = [self.left, *self._samples.counts[1:]]
            best, worst = self._above.llr(all_lost[::-1]), self._below.llr(all_lost)
        # However few matches are allowed, winning them all passes, and losing them all fails.
        self._to_pass = min(self._above.bounds[1], best * _NEARLY)
        self._to_fail = max(self._below.bounds[0], worst * _NEARLY)
        self.share = self._share()
        """The share of the part that the bot has earned so far, from 0 to 1."""

    @property
    def is_decided(self) -> bool:
        return self.share in (0, 1)

    @property
    def is_over(self) -> bool:
        return self.is_decided or not self.left

    @property
    def matches(self) -> int:
        """Count the matches on which the result rests."""
        return self._samples.pairs * self.size

    def add(self, sample: Sequence[Match]) -> None:
        """Take a sample's matches, in order. A sample that the organiser voided earns another."""
        self.taken += 1
        self.left -= all(match.cause is not Cause.ORGANISER for match in sample)
        if all(match.status == "finished" for match in sample):
            own = (seat for match in sample for seat in match.seats if seat.bot == self._bot)
            self._faults.update(seat.fault.replace("_", " ") for seat in own if seat.fault)
            self._samples.count(sample)
            self.share = self._share()

    def explain(self) -> str:
        """Say, for the student, how it went."""
        matches = counted(self.matches, "match")
        if isinstance(self._samples, ByWins):
            counts = self._samples.counts
            score = fmean(range(len(counts)), weights=counts) / (len(counts) - 1)
            result = f"It scored {percent(score)} in {matches}. The line is {percent(self._line)}."
        else:
            gain = self._samples.gain()[0]
            lead = f"{number(abs(gain))} {'fewer' if gain < 0 else 'more'}"
            result = f"On the same luck it made {lead} points a match, over {matches}."
        if faults := ", ".join(self._faults):
            result += f" It forfeited {number(self._faults.total())} ({faults})."
        return result if self.is_decided else f"Borderline. {result}"

    def _share(self) -> float:
        above = below = 0.0
        if self.matches:
            above, below = self._samples.weigh(self._above), self._samples.weigh(self._below)
        from_pass, from_fail = max(0, self._to_pass - above), max(0, below - self._to_fail)
        return round(from_fail / (from_pass + from_fail), 6)
