"""From a pool's stored matches to its standings."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import compress, groupby
from statistics import NormalDist
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from compete.leaderboard.ratings.cycles import find_cycles
from compete.leaderboard.ratings.elo import ELO_PER_LOG_ODDS, MEAN_ELO, Fit, fit
from compete.leaderboard.ratings.intervals import Z_95
from compete.leaderboard.ratings.outcomes import (
    Bools,
    ByOpponent,
    Ints,
    Outcomes,
    count_matches,
    first_alike,
)
from compete.leaderboard.ratings.points import Means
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

Results: TypeAlias = NDArray[np.void]
"""As `PoolReader.results` gives them."""
_Played: TypeAlias = tuple[list[BotVersion], Ints, Results]
"""The versions that played, each seat's index into that list, and the matches."""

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
) -> Standings:
    """The standings of a stored pool: one from `Reader.pools`, or of a stored match.

    With `current`, only each bot's latest version is listed and ranked. Its matches against
    earlier versions still count, for up to `MOST_UNLISTED` of them.
    With `run`, only that run's matches count. None do that seated a row of `bots` in `without`.
    """
    load = partial(_load, store, pool.game)
    with store.read_transaction():
        reader = PoolReader(store, pool.id, run=run, without=without)
        versions, bots, results = load(reader.results())
        if excess := _excess((versions, bots, results), current=current):
            versions, bots, results = load(results[~np.isin(bots, excess).any(axis=1)])
        has_rounds = scores_rounds(pool, registry)
        rounds = rounds_table(store, pool, run=run, current=current) if has_rounds else ()
        withdrawn = reader.withdrawn()
    if len(versions) > MOST_BOTS:
        raise CompeteError(f"{pool.game} has {len(versions):,} bots: {MOST_BOTS:,} can be rated.")
    listed = np.array([version.latest or not current for version in versions], dtype=bool)
    first = first_alike(bots, results["digest"])
    is_repeat = first != np.arange(len(first))
    repeats = count_matches(bots[is_repeat], size=len(versions)).tolist()
    versions = [replace(each, repeats=n) for each, n in zip(versions, repeats, strict=True)]
    table = Standings(
        pool=pool,
        prior=prior,
        matches=len(results),
        repeats=int(is_repeat.sum()),
        rounds=rounds,
        withdrawn=withdrawn,
    )
    if results["forfeited"].all():  # There is no match, or nobody has finished one.
        return table
    rank = _by_points if pool.ranked_by == "points" else _by_wins
    return rank(table, (versions, bots, results), first=first, listed=listed)


def _excess(played: _Played, *, current: bool) -> list[int]:
    """Choose the earlier versions for which there is no room: those that played longest ago."""
    versions, bots, results = played
    earlier = [place for place, version in enumerate(versions) if not version.latest]
    room = max(0, MOST_BOTS - len(versions) + len(earlier))
    if (excess := len(earlier) - (min(room, MOST_UNLISTED) if current else room)) <= 0:
        return []
    last_match = np.zeros(len(versions), dtype=np.int64)
    np.maximum.at(last_match, bots, results["id"][:, None])
    return sorted(earlier, key=last_match.item)[:excess]


def _by_wins(table: Standings, played: _Played, *, first: Ints, listed: Bools) -> Standings:
    versions, bots, results = played
    ranks = results["rank"].copy()
    if not ranks.all():
        damaged = results["id"][ranks.argmin() // ranks.shape[1]]
        raise CompeteError(f"Match {damaged} is damaged: a seat has no rank.")
    outcomes = Outcomes(
        size=len(versions),
        bots=bots,
        ranks=ranks,
        rotation=results["rotation"].copy(),
        forfeited=results["forfeited"],
    )
    samples = outcomes.without_repeats(first) if table.repeats else outcomes
    fitted = fit(samples, prior=table.prior)
    order = _best_first(fitted)
    order, unlisted = order[listed[order]], order[~listed[order]]
    labels = [version.bot for version in versions]
    head_to_head = ByOpponent(
        {labels[bot]: bot for bot in order.tolist()},
        tables=[outcomes.wins, outcomes.draws, outcomes.wins.T],
        make=lambda *counts: Score(*map(int, counts)),
    )
    cycles = [each for each in find_cycles(samples, fitted.strengths) if listed[each].all()]
    return replace(
        table,
        ratings=tuple(_ratings(versions, outcomes=outcomes, fitted=fitted, order=order)),
        unlisted=tuple(_ratings(versions, outcomes=outcomes, fitted=fitted, order=unlisted)),
        first_seat=_estimates(fitted, around=0)[-1] if fitted.knows_first_seat else None,
        cycles=tuple(_cycle([labels[bot] for bot in each], head_to_head) for each in cycles),
        head_to_head=head_to_head,
        gap=partial(_gap, fitted, labels),
    )


def _by_points(table: Standings, played: _Played, *, first: Ints, listed: Bools) -> Standings:
    versions, bots, results = played
    _, start, rotation = np.unique(results["rotation"], return_index=True, return_inverse=True)
    luck = results["seed"][start][rotation]
    means = Means(
        size=len(versions),
        bots=bots,
        points=results["points"],
        forfeited=results["forfeited"],
        luck=luck,
        sample=luck[first],
        least=table.pool.least_points,
        earlier=[place for place, version in enumerate(versions) if not version.latest],
    )
    scores = list(means.ranking(versions, listed=listed))
    labels = [version.bot for version in versions]
    places = {label: place for place, label in enumerate(labels)}
    beside = ByOpponent(
        {score.bot: places[score.bot] for score in scores},
        tables=means.beside(),
        make=lambda matches, points: Points(int(matches), points),
    )
    return replace(
        table,
        scores=tuple(scores),
        unlisted=tuple(means.ranking(versions, listed=~listed)),
        points_beside=beside,
        gap=partial(_gap, means, labels),
    )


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
    versions: Sequence[BotVersion], *, outcomes: Outcomes, fitted: Fit, order: Ints
) -> Iterator[Rating]:
    estimates = _estimates(fitted, around=MEAN_ELO)
    counts = _wins_draws_losses(outcomes).tolist()
    scores = (outcomes.wins + outcomes.draws / 2).sum(axis=1) / outcomes.meetings.sum(axis=1)
    for group, (_, members) in enumerate(groupby(order.tolist(), fitted.groups.item), start=1):
        bots = np.array(list(members))
        gaps = fitted.strengths[bots[:-1]] - fitted.strengths[bots[1:]]
        leads = gaps / np.maximum(fitted.uncertainty.gap_errors(bots[:-1], bots[1:]), 1e-9)
        chances = [*(round(NormalDist().cdf(lead), 4) for lead in leads), None]
        ranks = shared_ranks(fitted.strengths[bots].round(7))
        for bot, rank, chance in zip(bots.tolist(), ranks, chances, strict=True):
            wins, draws, losses = counts[bot]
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


def _wins_draws_losses(outcomes: Outcomes) -> Ints:
    """Count each bot's wins, draws and losses. A match counts once, even with several seats."""
    bots, ranks = outcomes.bots.T.copy(), outcomes.ranks.T.copy()
    on_top = ranks == ranks.min(axis=0)
    counts = np.zeros(outcomes.size * 3, dtype=np.int64)
    for seat, bot in enumerate(bots):
        own = bots == bot
        result = np.where((own & on_top).any(axis=0), (~own & on_top).any(axis=0), 2)
        counts += np.bincount((bot * 3 + result)[~own[:seat].any(axis=0)], minlength=len(counts))
    return counts.reshape(-1, 3)


def _cycle(bots: Sequence[str], head_to_head: Mapping[str, Mapping[str, Score]]) -> Cycle:
    arrows = zip(bots, [*bots[1:], bots[0]], strict=True)
    return Cycle(tuple(bots), tuple(head_to_head[winner][loser] for winner, loser in arrows))


def _load(store: Store, game: str, results: Results) -> _Played:
    """Number the versions that played, and leave out the matches that rank nobody."""
    ids = results["bot"].astype(np.int64)
    played = np.bincount(ids.ravel())
    versions = label_versions(store, game, set(np.flatnonzero(played).tolist()))
    index = np.zeros_like(played)
    for place, version in enumerate(versions):
        index[list(version.ids)] = place
    bots = index[ids]

    # A match in which one version held several seats, and all of them, ranks nobody.
    contested = np.any([seated != bots[:, 0] for seated in bots.T], axis=0) | (bots.shape[1] == 1)
    if contested.all():
        return versions, bots, results
    bots, results = bots[contested], results[contested]
    ranked = np.bincount(bots.ravel(), minlength=len(versions)) > 0
    return list(compress(versions, ranked)), (ranked.cumsum() - 1)[bots], results


def latest_pools(pools: Sequence[Pool], *, game: str, registry: Registry) -> list[Pool]:
    """Take each game's first pool, or only that of `game`, which must be known."""
    latest: dict[str, Pool] = {}
    for pool in pools:
        latest.setdefault(pool.game, pool)
    if game and game not in latest and game not in registry.games:
        raise unknown("game", game, [*latest, *registry.games])
    return [pool for pool in latest.values() if game in ("", pool.game)]
