"""From a pool's stored matches to its standings."""

from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial, reduce
from itertools import groupby
from statistics import NormalDist

import numpy as np

from compete.leaderboard.ratings.cycles import find_cycles
from compete.leaderboard.ratings.elo import ELO_PER_LOG_ODDS, MEAN_ELO, Fit, fit
from compete.leaderboard.ratings.intervals import Z_95
from compete.leaderboard.ratings.outcomes import (
    RANKED,
    Bools,
    ByOpponent,
    Ints,
    Outcomes,
    by_rotation,
    count_matches,
)
from compete.leaderboard.ratings.points import Means
from compete.leaderboard.ratings.repeats import first_of_each, keyed_by_play, without_repeats
from compete.leaderboard.ratings.spool import Rows, make_rows, with_merged
from compete.leaderboard.rounds import rounds_table, scores_rounds
from compete.leaderboard.rows import (
    MOST_BOTS,
    BotVersion,
    Cycle,
    Estimate,
    Points,
    Rating,
    Score,
    Standings,
    label_versions,
    shared_ranks,
)
from compete.platform.errors import CompeteError, unknown
from compete.platform.records import DEFAULT_PRIOR, Pool
from compete.platform.registry import Registry
from compete.platform.store import PoolReader, Store

MOST_UNLISTED = 1000
"""Earlier versions whose matches count for the current ones. A fit's cost grows with the cube."""


def standings(
    store: Store,
    pool: Pool,
    *,
    prior: float = DEFAULT_PRIOR,
    registry: Registry | None = None,
    current: bool = False,
    run: int | None = None,
    without: Collection[int] = (),
    without_runs: Collection[int] = (),
) -> Standings:
    """Work out the standings of a stored pool: one from `Reader.pools`, or of a stored match.

    With `current`, only each bot's latest version is listed and ranked. Its matches against
    earlier versions still count, for up to `MOST_UNLISTED` of them.
    With `run`, only that run's matches count. None do that seated a row of `bots` in `without`,
    or that belong to `without_runs`.
    """
    read = partial(PoolReader, store, pool.id, run=run, without_runs=without_runs)
    with store.read_transaction():
        reader = read(without=without)
        played = _Played(store, pool, reader.results())
        if excess := _excess(played, current=current):
            rest = read(without=[*without, *excess])
            played = _Played(store, pool, rest.results())
        has_rounds = scores_rounds(pool, registry)
        rounds = rounds_table(store, pool, run=run, current=current) if has_rounds else ()
        withdrawn = reader.withdrawn()
    if (size := len(played.versions)) > MOST_BOTS:
        raise CompeteError(f"{pool.game} has {size:,} bots: {MOST_BOTS:,} can be rated.")
    table = Standings(
        pool=pool, prior=prior, matches=played.count, rounds=rounds, withdrawn=withdrawn
    )
    if all(rows["forfeited"].all() for rows in played):  # Nobody has finished a match.
        return replace(table, repeats=played.repeats(first_of_each(played))[0])
    listed = np.array([version.latest or not current for version in played.versions], dtype=bool)
    rank = _by_points if pool.ranked_by == "points" else _by_wins
    return rank(table, played, listed=listed)


class _Played:
    """The matches that rank somebody, in pieces that split no rotation, to be read many times.

    They have the fields of `empty_results` that their ranking needs, and a `weight` of 1.
    Each `bot` is an index into `versions`.
    """

    def __init__(self, store: Store, pool: Pool, results: Iterable[Rows]) -> None:
        stored = label_versions(store, pool.game)
        version_of = _places(stored)
        kept = ["id", "digest", *RANKED, *["seed", "points"] * (pool.ranked_by == "points")]
        self.count, self.has_digests = 0, False
        self.last_match = np.zeros(len(version_of), dtype=np.int64)
        """The id of the last match of each row of the table `bots`, or 0."""

        def contested(rows: Rows) -> Rows:
            """Leave out each match in which one version held several seats, and all of them."""
            seated = version_of.take(rows["bot"].T, mode="clip")
            _require_every(seated >= 0, rows, part="bot")
            if pool.seats > 1:
                rows = rows.compress((seated != seated[0]).any(axis=0))
            self.count += len(rows)
            self.has_digests |= bool(rows["digest"].any())
            for bots in rows["bot"].T:
                np.maximum.at(self.last_match, bots.astype(np.int64), rows["id"].copy())
            return make_rows(rows[kept], weight=np.ones(len(rows)))

        self._matches = by_rotation(map(contested, results))
        self.versions = [
            replace(version, ids=ids)
            for version in stored
            if (ids := tuple(filter(self.last_match.item, version.ids)))
        ]
        self._places = _places(self.versions)

    def __iter__(self) -> Iterator[Rows]:
        for rows in self._matches:
            rows["bot"] = self._places.take(rows["bot"])
            yield rows

    def repeats(self, different: Iterable[Rows]) -> tuple[int, list[BotVersion]]:
        """Count the matches that are not among the `different` ones: all, and each version's."""
        count = partial(count_matches, size=len(self.versions))
        *by_bot, repeats = (count(self) - count(different)).tolist()
        versions = zip(self.versions, by_bot, strict=True)
        return repeats, [replace(version, repeats=n) for version, n in versions]


def _places(versions: Sequence[BotVersion]) -> Ints:
    """Map ids in the table `bots` to indices of versions. Any other id, clipped, gets -1."""
    places = {id_: place for place, version in enumerate(versions) for id_ in version.ids}
    return np.array([places.get(id_, -1) for id_ in range(max(places, default=0) + 2)])


def _require_every(has: Bools, matches: Rows, *, part: str) -> None:
    """Raise CompeteError if a seat lacks a part. `has` holds a row for each seat."""
    if not has.all():
        damaged = matches["id"][~has.all(axis=0)].min()
        raise CompeteError(f"Match {damaged} is damaged: a seat has no {part}.")


def _excess(played: _Played, *, current: bool) -> list[int]:
    """Give the ids of the earlier versions for which there is no room: those longest unplayed."""
    earlier = [list(version.ids) for version in played.versions if not version.latest]
    room = max(0, MOST_BOTS - len(played.versions) + len(earlier))
    excess = max(0, len(earlier) - (min(room, MOST_UNLISTED) if current else room))
    earlier.sort(key=lambda ids: played.last_match[ids].max())
    return [id_ for ids in earlier[:excess] for id_ in ids]


def _by_wins(table: Standings, played: _Played, *, listed: Bools) -> Standings:
    repeats, versions, size = 0, played.versions, len(played.versions)
    records = reduce(np.add, (_wins_draws_losses(rows, size=size) for rows in played))
    outcomes = samples = Outcomes(played, size=size, seats=table.pool.seats)
    if played.has_digests:
        different = by_rotation(without_repeats(played))
        repeats, versions = played.repeats(different)
        samples = Outcomes(different, size=size, seats=table.pool.seats)
    fitted = fit(samples, prior=table.prior)
    order = _best_first(fitted)
    order, unlisted = order[listed[order]], order[~listed[order]]
    ratings = partial(_ratings, versions, outcomes=outcomes, records=records, fitted=fitted)
    labels = [version.bot for version in versions]
    head_to_head = ByOpponent(
        {labels[bot]: bot for bot in order.tolist()},
        meetings=outcomes.meetings,
        tables=[outcomes.wins, outcomes.draws, outcomes.wins.T],
        make=lambda wins, draws, losses: Score(int(wins), int(draws), int(losses)),
    )
    cycles = [each for each in find_cycles(samples, fitted.strengths) if listed[each].all()]
    return replace(
        table,
        repeats=repeats,
        ratings=tuple(ratings(order=order)),
        unlisted=tuple(ratings(order=unlisted)),
        first_seat=_estimates(fitted, around=0)[-1] if fitted.knows_first_seat else None,
        cycles=tuple(_cycle([labels[bot] for bot in each], head_to_head) for each in cycles),
        head_to_head=head_to_head,
        most_met=head_to_head.most_met,
        gap=partial(_gap, fitted, labels),
    )


def _by_points(table: Standings, played: _Played, *, listed: Bools) -> Standings:
    repeats, versions = played.repeats(first_of_each(played))
    means = Means(
        _with_samples(played),
        size=len(versions),
        least=table.pool.least_points,
        earlier=[place for place, version in enumerate(versions) if not version.latest],
    )
    scores = list(means.ranking(versions, listed=listed))
    labels = [version.bot for version in versions]
    places = {label: place for place, label in enumerate(labels)}
    tables = means.beside()
    beside = ByOpponent(
        {score.bot: places[score.bot] for score in scores},
        meetings=tables[0],
        tables=tables,
        make=lambda matches, points: Points(int(matches), points),
    )
    return replace(
        table,
        repeats=repeats,
        scores=tuple(scores),
        unlisted=tuple(means.ranking(versions, listed=~listed)),
        points_beside=beside,
        most_met=beside.most_met,
        gap=partial(_gap, means, labels),
    )


def _with_samples(played: _Played) -> Iterator[Rows]:
    """Give each match the `luck` of its rotation, and the `sample` of the match that it repeats."""

    def with_luck(rows: Rows) -> Rows:
        _, first, rotation = np.unique(rows["rotation"], return_index=True, return_inverse=True)
        rows = make_rows(rows, luck=rows["seed"][first][rotation])
        return keyed_by_play(rows, "bot", "points", "forfeited", "luck")

    for rows, firsts in with_merged(map(with_luck, played)):
        yield make_rows(rows[["id", "bot", "points", "forfeited", "luck"]], sample=firsts["luck"])


def _gap(measured: Fit | Means, labels: Sequence[str], bot: str, other: str) -> Estimate | None:
    if bot not in labels or other not in labels:
        return None
    one, two = labels.index(bot), labels.index(other)
    if measured.groups[one] != measured.groups[two] or not (found := measured.gap(one, two)):
        return None
    lead, margin = found
    return Estimate(lead, lead - margin, lead + margin)


def _best_first(fitted: Fit) -> Ints:
    """Order the bots by rating, the largest group first. Ties stay in order of name."""
    sizes = np.bincount(fitted.groups)[fitted.groups]
    return np.lexsort((-fitted.strengths[:-1].round(7), fitted.groups, -sizes))


def _estimates(fitted: Fit, *, around: float) -> list[Estimate]:
    elos = around + fitted.strengths * ELO_PER_LOG_ODDS
    margins = Z_95 * fitted.uncertainty.errors() * ELO_PER_LOG_ODDS
    rows = np.column_stack([elos, elos - margins, elos + margins]).round(2) + 0.0  # Never -0.0.
    return [Estimate(*row) for row in rows.tolist()]


def _ratings(
    versions: Sequence[BotVersion], *, outcomes: Outcomes, records: Ints, fitted: Fit, order: Ints
) -> Iterator[Rating]:
    estimates = _estimates(fitted, around=MEAN_ELO)
    scores = (outcomes.wins + outcomes.draws / 2).sum(axis=1) / outcomes.meetings.sum(axis=1)
    for group, (_, members) in enumerate(groupby(order.tolist(), fitted.groups.item), start=1):
        bots = np.array(list(members))
        gaps = fitted.strengths[bots[:-1]] - fitted.strengths[bots[1:]]
        leads = gaps / np.maximum(fitted.uncertainty.gap_errors(bots[:-1], bots[1:]), 1e-9)
        chances = [*(round(NormalDist().cdf(lead), 4) for lead in leads), None]
        ranks = shared_ranks(fitted.strengths[bots].round(7))
        for bot, rank, chance in zip(bots.tolist(), ranks, chances, strict=True):
            wins, draws, losses = records[bot].tolist()
            yield Rating(
                **vars(versions[bot]),
                group=group,
                rank=rank,
                **estimates[bot]._asdict(),
                matches=wins + draws + losses,
                wins=wins,
                draws=draws,
                losses=losses,
                score=round(float(scores[bot]), 4),
                better_than_next=chance,
                perfect="won" if scores[bot] == 1 else "lost" if scores[bot] == 0 else None,
            )


def _wins_draws_losses(matches: Rows, *, size: int) -> Ints:
    """Count each bot's wins, draws and losses. A match counts once, even with several seats."""
    bots, ranks = matches["bot"].T.copy(), matches["rank"].T.copy()
    _require_every(ranks > 0, matches, part="rank")
    on_top = ranks == ranks.min(axis=0)
    counts = np.zeros(size * 3, dtype=np.int64)
    for seat, bot in enumerate(bots):
        own = bots == bot
        result = np.where((own & on_top).any(axis=0), (~own & on_top).any(axis=0), 2)
        counts += np.bincount((bot * 3 + result)[~own[:seat].any(axis=0)], minlength=len(counts))
    return counts.reshape(-1, 3)


def _cycle(bots: Sequence[str], head_to_head: Mapping[str, Mapping[str, Score]]) -> Cycle:
    arrows = zip(bots, [*bots[1:], bots[0]], strict=True)
    return Cycle(tuple(bots), tuple(head_to_head[winner][loser] for winner, loser in arrows))


def latest_pools(pools: Sequence[Pool], *, game: str, registry: Registry) -> list[Pool]:
    """Take each game's first pool, or only that of `game`, which must be known."""
    latest: dict[str, Pool] = {}
    for pool in pools:
        latest.setdefault(pool.game, pool)
    if game and game not in latest and game not in registry.games:
        raise unknown("game", game, [*latest, *registry.games])
    return [pool for pool in latest.values() if game in ("", pool.game)]
