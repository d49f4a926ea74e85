"""The matches that compare two sets of values, and what they say.

The run's entrants are the first set, the second set, and then any opponents. With no opponents the
two sets play each other. Otherwise each plays the opponents, from the same setups.
"""

from collections.abc import Mapping, Sequence
from itertools import cycle, islice

import numpy as np
from msgspec import Struct

from compete.leaderboard.comparison.by_points import mean_gain
from compete.leaderboard.comparison.sprt import ByWins, Comparison, Sprt
from compete.leaderboard.ratings.outcomes import Floats
from compete.leaderboard.ratings.points import with_forfeits
from compete.platform.game import shares_beaten
from compete.platform.records import Match, Seat
from compete.tournament.formats.schedule import Table
from compete.tournament.plan import Plan

SIDES = ("first", "second")
"""The names that the two sets play under."""


class Duel(Struct, frozen=True):
    values: Sequence[Mapping[str, str]]
    """The options that each side played with."""
    matches: Sequence[Match]
    """With no moves, and with only the end of what a bot that faulted printed."""

    @property
    def counts(self) -> bool:
        return all(match.status == "finished" for match in self.matches)

    def faults(self, side: int) -> list[Seat]:
        """List a side's seat in each match in which it faulted."""
        seats = (_seats(match, side) for match in self.matches)
        return [faulted[0] for own in seats if (faulted := [each for each in own if each.fault])]


def tables_of(plan: Plan, duel: int) -> list[Table]:
    """List a duel's tables. Several opponents take turns."""
    seats = plan.pool.seats
    if not plan.against:
        return [Table((0, *[1] * (seats - 1)), seats)]
    first = duel % len(plan.against)
    others = tuple(islice(cycle(plan.against), first, first + seats - 1))
    return [Table((side, *others), seats) for side in (0, 1)]


def gains(duels: Sequence[Sequence[Match]]) -> Floats:
    """Give each duel's lead for its first side."""
    first, second = results(duels).T
    leads: Floats = (first - second).round(10)
    return leads


def results(duels: Sequence[Sequence[Match]]) -> Floats:
    """Give each side's mean in each duel, in points or in the share of rivals beaten."""
    pool = duels[0][0].pool
    sides = [
        [[(match, own[0]) for match in duel if (own := _seats(match, side))] for side in (0, 1)]
        for duel in duels
    ]
    if pool.ranked_by == "wins":
        scores = np.array([[[_share(*each) for each in own] for own in duel] for duel in sides])
    else:
        seats = np.array([[[seat for _, seat in own] for own in duel] for duel in sides])
        points = np.vectorize(lambda seat: float(seat.points or 0))(seats)
        forfeited = np.vectorize(lambda seat: seat.forfeit_ply is not None)(seats)
        scores = with_forfeits(points, forfeited=forfeited, least=pool.least_points)
    means: Floats = scores.mean(axis=2)
    return means


def closing_test(plan: Plan) -> Comparison:
    if plan.against:
        return _ByGains(SIDES[0], Sprt(), size=2 * plan.pool.seats)
    return ByWins(SIDES[0], Sprt(), seats=plan.pool.seats)


class _ByGains(Comparison):
    """Tests whether the first side does better against the opponents than the second does."""

    def __init__(self, new: str, test: Sprt, *, size: int) -> None:
        super().__init__(new, test, size=size)
        self._duels: list[Sequence[Match]] = []
        self._is_repeat: list[bool] = []
        self._more_faults = 0

    @property
    def forfeits_more(self) -> bool:
        pool = self._duels[0][0].pool
        return pool.ranked_by == "points" and pool.least_points is None and self._more_faults > 0

    def gain(self) -> tuple[float, float, float]:
        if not self.pairs:
            return 0.0, 0.0, 0.0
        leads = gains(self._duels)
        return mean_gain(leads, widest=float(np.abs(leads).max()), samples=self.pairs)

    def _count(self, matches: Sequence[Match], *, is_repeat: bool) -> None:
        self._duels.append(matches)
        self._is_repeat.append(is_repeat)
        duel = Duel((), matches)
        self._more_faults += len(duel.faults(0)) - len(duel.faults(1))

    def weigh(self, test: Sprt, *, with_repeats: bool = False) -> float:
        chosen = ~np.array(self._is_repeat) | with_repeats
        llr = test.llr_of_gains(gains(self._duels)[chosen].tolist())
        return min(llr, 0.0) if self.forfeits_more else llr


def _seats(match: Match, side: int) -> list[Seat]:
    return [seat for seat in match.seats if seat.bot == SIDES[side]]


def _share(match: Match, own: Seat) -> float:
    """Give the share of the other seats that it beat. If all forfeited, it beat none."""
    ranks = [seat.rank or 0 for seat in match.seats]
    return shares_beaten(ranks)[ranks.index(own.rank)] if own.rank else 0.0
