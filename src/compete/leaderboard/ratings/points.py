"""The ranking by points: each bot's mean, with an interval that allows for shared luck."""

import math
from collections.abc import Iterator, Sequence
from itertools import groupby, permutations
from statistics import NormalDist

import numpy as np

from compete.leaderboard.ratings.intervals import Z_95, mean_interval, t_95
from compete.leaderboard.ratings.outcomes import (
    Bools,
    Floats,
    Ints,
    bystanders,
    count_matches,
    row_numbers,
    sparse_total,
    total,
)
from compete.leaderboard.rows import BotVersion, MeanScore, shared_ranks

MOST_FORFEITS = 0.1
"""A bot that forfeits a larger share of its matches may be choosing which ones to finish."""


def with_forfeits(points: Floats, *, forfeited: Bools, least: float | None) -> Floats:
    """Give each seat that forfeited the game's least points, or else the fewest that were seen."""
    return np.where(forfeited, points.min(initial=math.inf if least is None else least), points)


def _means_by(keys: Ints, values: Floats | Bools, *, where: Bools) -> Floats:
    """Give each seat the mean of the chosen seats that share its key, or NaN if none does."""
    times, sums = (total(keys.ravel(), each.ravel()) for each in (where, values * where))
    means: Floats = np.divide(sums, times, out=np.full(len(sums), np.nan), where=times > 0)[keys]
    return means


def _beside_quitters(points: Floats, *, bots: Ints, forfeited: Bools) -> Bools:
    """Find the seats that share a table with a bot that may be quitting its losses.

    Such a bot often forfeits, and leads its table in the matches that it finishes.
    """
    every = np.ones_like(forfeited)
    if not forfeited.any():
        return ~every
    whole = every & ~forfeited.any(axis=1, keepdims=True)
    lead = _means_by(bots, points - points.mean(axis=1, keepdims=True), where=whole)
    quits = (_means_by(bots, forfeited, where=every) > MOST_FORFEITS) & (lead > 1e-10)
    found: Bools = (quits[:, None] & (bots[:, None] != bots[:, :, None])).any(axis=2)
    return found


def _for_bystanders(
    points: Floats, *, bots: Ints, table: Ints, forfeited: Bools, luck: Ints, beside_quitter: Bools
) -> Floats:
    """Replace the points of bystanders, so that another's forfeit does not move their means.

    A bystander gets what it scored elsewhere in that seat with that luck. If it never had them,
    it gets NaN, and the match is left out of its mean. But a bot must not rob its rivals of their
    best matches by quitting them. So a sole rival that wins what the forfeit loses keeps that, and
    so does a quitter's rival whom the rules pay more for forfeits than for finished matches.
    A table that finished no match tells nothing of the bystanders, and is always left out.
    """
    is_bystander, is_whole = bystanders(forfeited), forfeited.sum(axis=1) == 0
    if not is_bystander.any():
        return points
    seats = bots.shape[1]
    places = [bots.ravel(), luck.repeat(seats), np.tile(np.arange(seats), len(bots))]
    place = row_numbers(np.column_stack(places)).reshape(points.shape)
    usual = _means_by(place, points, where=np.broadcast_to(is_whole[:, None], points.shape))
    paid = _means_by(bots, points, where=beside_quitter & is_bystander)
    earned = _means_by(bots, points, where=beside_quitter & is_whole[:, None])
    is_paid = beside_quitter & (paid > earned)
    if seats == 2:
        is_paid |= (points > 0) & (points == -points[:, ::-1])
    usual = np.where(np.isnan(usual) & is_paid, points, usual)
    usual[total(table, is_whole)[table] == 0] = np.nan
    return np.where(is_bystander, usual, points)


class Means:
    """Matches among `size` bots, a row for each match and a column for each seat.

    Each set of bots that a bot has sat with weighs the same, however often they met. Matches with
    the same `luck` had the same chance, and those with the same `sample` count as one. The
    `earlier` versions of bots, and quitters, are company only for those that have had no other.
    """

    def __init__(
        self,
        *,
        size: int,
        bots: Ints,
        points: Floats,
        forfeited: Bools,
        luck: Ints,
        sample: Ints,
        least: float | None,
        earlier: Sequence[int] = (),
    ) -> None:
        self.size, self._seated, self._forfeited, self._least = size, bots, forfeited, least
        self._luck, self._sample = luck, sample
        self._points = with_forfeits(points, forfeited=forfeited, least=least)
        self._range = float(self._points.min()), float(self._points.max())
        table = row_numbers(np.sort(bots, axis=1))
        beside_quitter = _beside_quitters(self._points, bots=bots, forfeited=forfeited)
        self._counted = counted = _for_bystanders(
            self._points,
            bots=bots,
            table=table,
            forfeited=forfeited,
            luck=luck,
            beside_quitter=beside_quitter,
        )
        # A newer version cannot meet the earlier ones, so they would set equal bots apart.
        is_past = np.isin(bots, earlier).any(axis=1, keepdims=True)
        for is_unfair in (is_past, beside_quitter):
            has_fair = total(bots.ravel(), ~(np.isnan(counted) | is_unfair).ravel(), size=size) > 0
            counted = np.where(is_unfair & has_fair[bots], np.nan, counted)
        # A bot that was never more than a bystander has only what the rules gave it.
        is_unmeasured = total(bots.ravel(), ~np.isnan(counted).ravel(), size=size) == 0
        counted = np.where(is_unmeasured[bots], self._points, counted)
        self.groups = 1 + (is_unmeasured & ~forfeited.any(axis=1).all())
        """2 for a bot that was only ever a bystander, if any match was played out. Else 1."""

        match, seat = np.nonzero(~np.isnan(counted))
        bot, scored = bots[match, seat], counted[match, seat]
        weights = _weights(bot, table=table[match], size=size)
        self.means = total(bot, weights * scored, size=size)
        sample = np.unique(sample, return_inverse=True)[1]
        self._samples = int(sample.max()) + 1
        keys = bot * self._samples + sample[match]
        # How far each sample pulls each bot's mean.
        self._keys, pulls = sparse_total(keys, weights * (scored - self.means[bot]))
        owner = self._keys // self._samples
        # Samples of unequal weight are worth fewer equal ones.
        self._worth = 1 / total(owner, sparse_total(keys, weights)[1] ** 2, size=size)
        self._pulls = pulls * np.sqrt(self._worth / np.maximum(self._worth - 1, 1e-9))[owner]
        self._errors = np.sqrt(total(owner, self._pulls**2, size=size))

    def ranking(self, versions: Sequence[BotVersion], *, listed: Bools) -> Iterator[MeanScore]:
        """Rank by mean and then by share of forfeits, or the other way round with no `least`."""
        seated = self._seated
        matches = count_matches(seated, size=self.size)
        forfeits = np.bincount(seated[self._forfeited], minlength=self.size)
        means = [float(f"{mean:.10g}") if abs(mean) > 1e-10 else 0.0 for mean in self.means]
        shares = forfeits / matches
        first = shares if self._least is None else np.zeros(self.size)

        def key(bot: int) -> tuple[float, ...]:
            return self.groups[bot], first[bot], -means[bot], shares[bot]

        order = sorted(np.flatnonzero(listed).tolist(), key=key)
        for group, members in groupby(order, self.groups.item):
            bots = list(members)
            ranks = shared_ranks(map(key, bots))
            for bot, rank, below in zip(bots, ranks, [*bots[1:], None], strict=True):
                low, high = self._interval(bot, mean=means[bot])
                is_by_mean = below is not None and first[bot] == first[below]
                yield MeanScore(
                    **vars(versions[bot]),
                    group=group,
                    rank=rank,
                    mean=means[bot],
                    low=low,
                    high=high,
                    matches=int(matches[bot]),
                    forfeits=int(forfeits[bot]),
                    better_than_next=self._chance_above(bot, below or 0) if is_by_mean else None,
                )

    def beside(self) -> tuple[Floats, Floats]:
        """Tables of bots by bots: how often the two sat together, and the row's points in all.

        As in the means, another's forfeit moves no bystander's average, if it has any other score.
        """
        sums = np.zeros((4, self.size**2))
        is_known = ~np.isnan(self._counted)
        amounts = [np.ones_like(is_known), self._points, is_known, np.nan_to_num(self._counted)]
        for own, other in permutations(range(self._seated.shape[1]), 2):
            keys = self._seated[:, own] * self.size + self._seated[:, other]
            sums += [total(keys, each[:, own], size=self.size**2) for each in amounts]
        counts, points, known, known_points = sums
        np.divide(known_points * counts, known, out=points, where=known > 0)
        counts[:: self.size + 1] = 0
        return counts.reshape(self.size, -1), points.reshape(self.size, -1)

    def gap(self, bot: int, other: int) -> tuple[float, float] | None:
        """One bot's lead over another, and half the width of its 95% interval.

        Only the company that both have had is counted. None if there is none.
        """
        is_its, is_others = ((self._seated == each).any(axis=1) for each in (bot, other))
        rows = np.flatnonzero(is_its != is_others)
        seated = self._seated[rows]
        company = row_numbers(np.sort(np.where(np.isin(seated, [bot, other]), -1, seated), axis=1))
        shared = np.intersect1d(company[is_its[rows]], company[is_others[rows]])
        if not len(rows := rows[np.isin(company, shared)]):
            return None
        present, bots = np.unique(self._seated[rows], return_inverse=True)
        alike = Means(
            size=len(present),
            bots=bots.reshape(len(rows), -1),
            points=self._points[rows],
            forfeited=self._forfeited[rows],
            luck=self._luck[rows],
            sample=self._sample[rows],
            least=self._range[0],
        )
        one, two = present.searchsorted([bot, other]).tolist()
        lead, (error, samples) = alike.means[one] - alike.means[two], alike._gap_error(one, two)
        widest = self._range[1] - self._range[0]
        low, high = mean_interval(lead, error=error, samples=samples, within=(-widest, widest))
        return float(lead), float(max(lead - low, high - lead))

    def _interval(self, bot: int, *, mean: float) -> tuple[float, float]:
        error, samples = self._errors[bot], self._worth[bot]
        return mean_interval(mean, error=error, samples=samples, within=self._range)

    def _gap_error(self, bot: int, other: int) -> tuple[float, float]:
        """Give the standard error of a difference, and its samples. Shared luck cancels out."""
        pulls = np.zeros(self._samples)
        for each, sign in ((bot, 1), (other, -1)):
            its = slice(*self._keys.searchsorted(np.array([each, each + 1]) * self._samples))
            pulls[self._keys[its] % self._samples] += sign * self._pulls[its]
        return math.sqrt(pulls @ pulls), min(self._worth[bot], self._worth[other])

    def _chance_above(self, bot: int, other: int) -> float:
        error, samples = self._gap_error(bot, other)
        error = max(error * t_95(samples) / Z_95, 1e-9)
        chance = NormalDist().cdf((self.means[bot] - self.means[other]) / error)
        # A few samples may all agree by chance, as coins may all fall heads.
        return round(float(min(chance, 1 - 0.5 ** (samples + 1))), 4)


def _weights(bot: Ints, *, table: Ints, size: int) -> Floats:
    """Give each seat its share of its bot's mean."""
    places, place, times = np.unique(table * size + bot, return_inverse=True, return_counts=True)
    weights: Floats = 1 / (times[place] * np.bincount(places % size)[bot])
    return weights
