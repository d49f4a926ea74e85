"""The ranking by points: each bot's mean, with an interval that allows for shared luck."""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import groupby, pairwise, permutations
from operator import itemgetter
from statistics import NormalDist

import numpy as np

from compete.leaderboard.ratings.intervals import Z_95, mean_interval, t_95
from compete.leaderboard.ratings.outcomes import (
    Bools,
    Floats,
    Ints,
    add_at,
    bystanders,
    count_matches,
    sparse_total,
    total,
)
from compete.leaderboard.ratings.spool import Rows, Spool, key_of, make_rows, merged, with_merged
from compete.leaderboard.rows import BotVersion, MeanScore, shared_ranks

MOST_FORFEITS = 0.1
"""A bot that forfeits a larger share of its matches may be choosing which ones to finish."""
_LEFT_OUT = 4
"""The worst grade of `Means._unfairness`: that of a bystander with nothing to count."""


def with_forfeits(points: Floats, *, forfeited: Bools, least: float | None) -> Floats:
    """Give each seat that forfeited the game's least points, or else the fewest that were seen."""
    return np.where(forfeited, points.min(initial=math.inf if least is None else least), points)


def _is_whole(matches: Rows) -> Bools:
    """Mark the matches that nobody forfeited, in a column."""
    return np.asarray(~matches["forfeited"].any(axis=1, keepdims=True))


def _table(bots: Ints) -> Ints:
    """Give each match a key for its set of bots."""
    return key_of(*np.sort(bots, axis=1).T)


def _sums_by(keys: Ints, values: Floats | Bools, *, where: Bools | bool, size: int) -> Floats:
    """Count the chosen seats under each key, and add up their values."""
    chosen = np.broadcast_to(where, keys.shape)
    return np.array([total(keys.ravel(), e.ravel(), size=size) for e in (chosen, values * chosen)])


def _mean(sums: Floats) -> Floats:
    """Give the means of `_sums_by`, with NaN where no seat was chosen."""
    means: Floats = np.divide(
        sums[1], sums[0], out=np.full(len(sums[0]), np.nan), where=sums[0] > 0
    )
    return means


def _means_by_bot(
    matches: Iterable[Rows],
    value: Callable[[Rows], Floats | Bools],
    *,
    where: Callable[[Rows], Bools | bool],
    size: int,
) -> Floats:
    sums = (_sums_by(rows["bot"], value(rows), where=where(rows), size=size) for rows in matches)
    return _mean(sum(sums, np.zeros((2, size))))


def _quitters(matches: Spool, *, size: int) -> Bools:
    """Find the bots that often forfeit, and lead their tables in the matches that they finish."""

    def lead(rows: Rows) -> Floats:
        leads: Floats = rows["points"] - rows["points"].mean(axis=1, keepdims=True)
        return leads

    shares = _means_by_bot(matches, itemgetter("forfeited"), where=lambda _: True, size=size)
    leads = _means_by_bot(matches, lead, where=_is_whole, size=size)
    return (shares > MOST_FORFEITS) & (leads > 1e-10)


def _beside(marked: Bools, bots: Ints) -> Bools:
    """Find the seats that share a table with another bot that is marked."""
    found = np.zeros(bots.shape, dtype=bool)
    for bot in bots.T if marked.any() else ():
        found |= marked[bot][:, None] & (bots != bot[:, None])
    return found


def _for_bystanders(matches: Spool, *, quitters: Bools) -> Iterator[Rows]:
    """Replace what is `counted` for bystanders, so that another's forfeit does not move a mean.

    A bystander gets what it scored elsewhere in that seat with that luck. If it never had them,
    it gets NaN, and the match is left out of its mean. But a bot must not rob its rivals of their
    best matches by quitting them. So a sole rival that wins what the forfeit loses keeps that, and
    so does a quitter's rival whom the rules pay more for forfeits than for finished matches.
    A table that finished no match tells nothing of the bystanders, and is always left out.
    """

    def beside_quitters(chosen: Callable[[Rows], Bools]) -> Floats:
        return _means_by_bot(
            matches,
            itemgetter("points"),
            where=lambda rows: _beside(quitters, rows["bot"]) & chosen(rows),
            size=len(quitters),
        )

    gains = beside_quitters(lambda rows: bystanders(rows["forfeited"])) > beside_quitters(_is_whole)

    def replaced(rows: Rows) -> Rows:
        bots, points, is_whole = rows["bot"], rows["points"], _is_whole(rows)
        keys = key_of(bots, rows["luck"][:, None], np.arange(bots.shape[1]))
        place = np.unique(keys, return_inverse=True)[1].reshape(bots.shape)
        usual = _mean(_sums_by(place, points, where=is_whole, size=0))[place]
        is_paid = _beside(quitters, bots) & gains[bots]
        if bots.shape[1] == 2:
            is_paid |= (points > 0) & (points == -points[:, ::-1])
        usual = np.where(np.isnan(usual) & is_paid, points, usual)
        rows["counted"] = np.where(bystanders(rows["forfeited"]), usual, points)
        return make_rows(rows, key=_table(bots), amount=is_whole.sum(axis=1))

    for rows, tables in with_merged(map(replaced, Spool(matches, by=itemgetter("luck")))):
        rows["counted"][bystanders(rows["forfeited"]) & (tables["amount"] == 0)[:, None]] = np.nan
        yield rows


class Means:
    """Matches among `size` bots, each with an `id`, and a `bot`, `points` and `forfeited` by seat.

    Each set of bots that a bot has sat with weighs the same, however often they met. Matches with
    the same `luck` had the same chance, and those with the same `sample` count as one. The
    `earlier` versions of bots, and quitters, are company only for those that have had no other.
    """

    def __init__(
        self,
        matches: Iterable[Rows],
        *,
        size: int,
        least: float | None,
        earlier: Sequence[int] = (),
    ) -> None:
        self.size, self._least, self._earlier = size, least, earlier
        self._matches = _spooled(matches)
        fewest = min(float(rows["points"].min()) for rows in self._matches)
        fewest = fewest if least is None else min(fewest, least)
        self._matches = _spooled(_with_forfeits(rows, least=fewest) for rows in self._matches)
        self._played = count_matches(self._matches, size=size)[:-1]
        self._forfeits = np.zeros(size, dtype=np.int64)
        ends, has_whole = [], False
        for rows in self._matches:
            self._forfeits += np.bincount(rows["bot"][rows["forfeited"]], minlength=size)
            ends += [rows["points"].min(), rows["points"].max()]
            has_whole |= bool(_is_whole(rows).any())
        self._range = float(min(ends)), float(max(ends))
        self._quitters = np.zeros(size, dtype=bool)
        if self._forfeits.any():
            self._quitters = _quitters(self._matches, size=size)
            self._matches = _spooled(_for_bystanders(self._matches, quitters=self._quitters))

        fairest = np.full(size, _LEFT_OUT)
        for rows in self._matches:
            np.minimum.at(fairest, rows["bot"].ravel(), self._unfairness(rows).ravel())
        self.groups = 1 + ((fairest == _LEFT_OUT) & has_whole)
        """2 for a bot that was only ever a bystander, if any match was played out. Else 1."""
        self._measure(self._seats(rows, fairest=fairest) for rows in self._matches)

    def _unfairness(self, matches: Rows) -> Ints:
        """Grade the seats, from 0. A bot's mean is over those of its seats that are fairest."""
        bots = matches["bot"]
        # A newer version cannot meet the earlier ones, so they would set equal bots apart.
        is_past = np.isin(bots, self._earlier).any(axis=1, keepdims=True)
        grades = 2 * is_past + _beside(self._quitters, bots)
        return np.where(np.isnan(matches["counted"]), _LEFT_OUT, grades)

    def _seats(self, matches: Rows, *, fairest: Ints) -> Rows:
        """Give a row for each seat that counts, with a `key` for its bot at its table."""
        grades = self._unfairness(matches)
        # A bot that was never more than a bystander has only what the rules gave it.
        scored = np.where(grades == _LEFT_OUT, matches["points"], matches["counted"])
        match, seat = np.nonzero(grades == fairest[matches["bot"]])
        bot = matches["bot"][match, seat]
        return make_rows(
            id=matches["id"][match],
            key=key_of(_table(matches["bot"])[match], bot),
            amount=np.ones(len(bot)),
            bot=bot,
            sample=matches["sample"][match],
            scored=scored[match, seat],
        )

    def _measure(self, seats: Iterable[Rows]) -> None:
        """Find each bot's mean, its standard error, and how many samples that is worth."""
        weighed = (
            make_rows(
                id=rows["id"],
                key=key_of(rows["sample"], rows["bot"]),
                amount=np.column_stack([rows["amount"], rows["scored"]]) / table["amount"][:, None],
                bot=rows["bot"],
                sample=rows["sample"],
            )
            for rows, table in with_merged(seats)
        )
        self._samples = Spool(map(merged, weighed), by=itemgetter("sample"))
        """Each `amount` is some seats' weight, and their points times it. A table weighs 1."""
        sums = np.zeros((2, self.size))
        for rows in self._samples:
            sums += [total(rows["bot"], each, size=self.size) for each in rows["amount"].T]
        self._tables = np.maximum(sums[0], 1)
        self.means = sums[1] / self._tables
        squares = np.zeros((2, self.size))
        for rows in map(merged, self._samples):
            amounts = rows["amount"][:, 0] / self._tables[rows["bot"]], self._pulls(rows)
            squares += [total(rows["bot"], each**2, size=self.size) for each in amounts]
        # Samples of unequal weight are worth fewer equal ones.
        self._worth = 1 / np.where(squares[0] > 0, squares[0], 1)
        self._widening = np.sqrt(self._worth / np.maximum(self._worth - 1, 1e-9))
        self._errors = np.sqrt(squares[1]) * self._widening

    def _pulls(self, samples: Rows) -> Floats:
        """Say how far each sample pulls its bot's mean."""
        bot, (weight, points) = samples["bot"], samples["amount"].T
        pulls: Floats = (points - weight * self.means[bot]) / self._tables[bot]
        return pulls

    def ranking(self, versions: Sequence[BotVersion], *, listed: Bools) -> Iterator[MeanScore]:
        """Rank by mean and then by share of forfeits, or the other way round with no `least`."""
        means = [float(f"{mean:.10g}") if abs(mean) > 1e-10 else 0.0 for mean in self.means]
        shares = self._forfeits / self._played
        first = shares if self._least is None else np.zeros(self.size)

        def key(bot: int) -> tuple[float, ...]:
            return self.groups[bot], first[bot], -means[bot], shares[bot]

        order = sorted(np.flatnonzero(listed).tolist(), key=key)
        for group, members in groupby(order, self.groups.item):
            bots = list(members)
            chances = [
                self._chance_above(bot, below, error=error) if first[bot] == first[below] else None
                for (bot, below), error in zip(pairwise(bots), self._gap_errors(bots), strict=True)
            ]
            ranks = shared_ranks(map(key, bots))
            for bot, rank, chance in zip(bots, ranks, [*chances, None], strict=True):
                error, samples = self._errors[bot], self._worth[bot]
                low, high = mean_interval(
                    means[bot], error=error, samples=samples, within=self._range
                )
                yield MeanScore(
                    **vars(versions[bot]),
                    group=group,
                    rank=rank,
                    mean=means[bot],
                    low=low,
                    high=high,
                    matches=int(self._played[bot]),
                    forfeits=int(self._forfeits[bot]),
                    better_than_next=chance,
                )

    def beside(self) -> tuple[Floats, Floats]:
        """Give tables of bots by bots: how often the two sat together, and the row's points in all.

        As in the means, another's forfeit moves no bystander's average, if it has any other score.
        """
        counts, points, known, known_points = sums = np.zeros((4, self.size, self.size))
        for rows in self._matches:
            bots, counted = rows["bot"], rows["counted"]
            amounts = np.ones(bots.shape), rows["points"], 1.0 - np.isnan(counted)
            for table, each in zip(sums, [*amounts, np.nan_to_num(counted)], strict=True):
                for own, other in permutations(range(bots.shape[1]), 2):
                    add_at(table, (bots[:, own], bots[:, other]), each[:, own].copy())
        np.divide(known_points * counts, known, out=points, where=known > 0)
        np.fill_diagonal(counts, 0)
        return counts, points

    def gap(self, bot: int, other: int) -> tuple[float, float] | None:
        """Give one bot's lead over another, and half the width of its 95% interval.

        Only the company that both have had is counted. None if there is none.
        """

        def of_one_of_them(rows: Rows) -> Rows:
            seated = rows["bot"].T.copy()
            has = [np.any(seated == each, axis=0) for each in (bot, other)]
            rows, is_its = (each.compress(has[0] != has[1]) for each in (rows, has[0]))
            company = _table(np.where(np.isin(rows["bot"], [bot, other]), -1, rows["bot"]))
            return make_rows(rows, key=company, amount=1 * np.column_stack([is_its, ~is_its]))

        shared = _spooled(
            rows.compress(company["amount"].all(axis=1))
            for rows, company in with_merged(map(of_one_of_them, self._matches))
        )
        if not any(map(len, shared)):
            return None
        alike = Means(shared, size=self.size, least=self._range[0])
        lead, [error] = alike.means[bot] - alike.means[other], alike._gap_errors([bot, other])
        samples, widest = alike._worth[[bot, other]].min(), self._range[1] - self._range[0]
        low, high = mean_interval(lead, error=error, samples=samples, within=(-widest, widest))
        return float(lead), float(max(lead - low, high - lead))

    def _gap_errors(self, bots: Sequence[int]) -> Floats:
        """Give the standard error of each bot's lead over the next. Shared luck cancels out."""
        place = np.full(self.size, -1)
        place[list(bots)] = range(len(bots))
        # Gap n is the one above the bot in place n. The first and the last have only one bot.
        gaps = len(bots) + 1
        squares = np.zeros(gaps)
        for rows in self._samples:
            rows = rows.compress(place[rows["bot"]] >= 0)
            above = np.unique(rows["sample"], return_inverse=True)[1] * gaps + place[rows["bot"]]
            pulls = self._pulls(rows) * self._widening[rows["bot"]]
            keys, leads = sparse_total(np.append(above, above + 1), np.append(-pulls, pulls))
            squares += total(keys % gaps, leads**2, size=gaps)
        return np.sqrt(squares[1:-1])

    def _chance_above(self, bot: int, other: int, *, error: float) -> float:
        samples = min(self._worth[bot], self._worth[other])
        error = max(error * t_95(samples) / Z_95, 1e-9)
        chance = NormalDist().cdf((self.means[bot] - self.means[other]) / error)
        # A few samples may all agree by chance, as coins may all fall heads.
        return round(float(min(chance, 1 - 0.5 ** (samples + 1))), 4)


def _spooled(matches: Iterable[Rows]) -> Spool:
    return Spool(matches, by=itemgetter("id"))


def _with_forfeits(matches: Rows, *, least: float) -> Rows:
    points = with_forfeits(matches["points"], forfeited=matches["forfeited"], least=least)
    return make_rows(matches, points=points, counted=points)
