"""From a pool's stored matches to its standings."""

from collections.abc import Iterator, Sequence
from statistics import NormalDist

import numpy as np

from compete.leaderboard.bradley_terry import ELO_PER_LOG_ODDS
from compete.leaderboard.circles import find_circles
from compete.leaderboard.elo import MEAN_ELO, Fit, fit
from compete.leaderboard.head_to_head import HeadToHead
from compete.leaderboard.loading import load_outcomes
from compete.leaderboard.outcomes import Ints, Outcomes
from compete.leaderboard.records import (
    DEFAULT_PRIOR,
    MOST_BOTS,
    Circle,
    Estimate,
    Rating,
    Standings,
)
from compete.leaderboard.roster import Member
from compete.leaderboard.rounds import rounds_table, scores_rounds
from compete.platform.errors import CompeteError, InputError
from compete.platform.records import Pool
from compete.platform.registry import Registry
from compete.platform.store import Store

_MOST_PRIOR = 1000
_Z_95 = NormalDist().inv_cdf(0.975)


def standings(
    store: Store, pool: Pool, *, prior: float = DEFAULT_PRIOR, registry: Registry | None = None
) -> Standings:
    """The standings of a stored pool: one from `Reader.pools`, or of a stored match."""
    check_prior(prior)
    members, outcomes = load_outcomes(store, pool)
    if not members:
        return Standings(pool=pool, prior=prior)
    if len(members) > MOST_BOTS:
        raise CompeteError(f"{pool.game} has {len(members):,} bots: {MOST_BOTS:,} can be rated.")
    fitted = fit(outcomes, prior=prior)
    order = _best_first(fitted)
    labels = [member.label for member in members]
    head_to_head = HeadToHead(
        [labels[bot] for bot in order],
        wins=outcomes.wins[np.ix_(order, order)],
        draws=outcomes.draws[np.ix_(order, order)],
    )
    circles = [[labels[bot] for bot in each] for each in find_circles(outcomes, fitted.strengths)]
    return Standings(
        pool=pool,
        prior=prior,
        matches=len(outcomes.bots),
        ratings=tuple(_ratings(members, outcomes=outcomes, fitted=fitted, order=order)),
        first_seat=_estimates(fitted, around=0)[-1] if fitted.knows_first_seat else None,
        circles=tuple(_circle(bots, head_to_head) for bots in circles),
        head_to_head=head_to_head,
        rounds=rounds_table(store, pool) if scores_rounds(pool, registry) else (),
    )


def check_prior(prior: float) -> None:
    if not 0 <= prior <= _MOST_PRIOR:
        raise InputError(f"The prior must be from 0 to {_MOST_PRIOR} virtual draws, not {prior:g}.")


def _best_first(fitted: Fit) -> Ints:
    """The largest group first. Ties stay in the order of their names, whatever the rounding."""
    sizes = np.bincount(fitted.groups)[fitted.groups]
    return np.lexsort((-fitted.strengths[:-1].round(7), fitted.groups, -sizes))


def _estimates(fitted: Fit, *, around: float) -> list[Estimate]:
    elos = around + fitted.strengths * ELO_PER_LOG_ODDS
    margins = _Z_95 * fitted.uncertainty.errors() * ELO_PER_LOG_ODDS
    rows = np.column_stack([elos, elos - margins, elos + margins]).round(2) + 0.0  # Never -0.0.
    return [Estimate(*row) for row in rows.tolist()]


def _ratings(
    members: Sequence[Member], *, outcomes: Outcomes, fitted: Fit, order: Ints
) -> Iterator[Rating]:
    estimates = _estimates(fitted, around=MEAN_ELO)
    records = _match_records(outcomes).tolist()
    scores = (outcomes.wins + outcomes.draws / 2).sum(axis=1) / outcomes.meetings.sum(axis=1)
    gaps = fitted.strengths[order[:-1]] - fitted.strengths[order[1:]]
    leads = gaps / np.maximum(fitted.uncertainty.gap_errors(order[:-1], order[1:]), 1e-9)
    group, rank = 1, 1
    for place, bot in enumerate(order.tolist()):
        last = place + 1 == len(order) or fitted.groups[order[place + 1]] != fitted.groups[bot]
        member, (wins, draws, losses) = members[bot], records[bot]
        yield Rating(
            bot=member.label,
            name=member.name,
            version=member.version,
            latest=member.latest,
            ids=member.ids,
            group=group,
            rank=rank,
            **estimates[bot]._asdict(),
            matches=wins + draws + losses,
            wins=wins,
            draws=draws,
            losses=losses,
            score=round(float(scores[bot]), 4),
            better_than_next=None if last else round(NormalDist().cdf(leads[place]), 4),
            perfect="won" if scores[bot] == 1 else "lost" if scores[bot] == 0 else None,
        )
        group, rank = (group + 1, 1) if last else (group, rank + 1)


def _match_records(outcomes: Outcomes) -> Ints:
    """Each bot's wins, draws and losses in whole matches, however many seats it held in them."""
    bots, ranks = outcomes.bots.T.copy(), outcomes.ranks.T.copy()
    on_top = ranks == ranks.min(axis=0)
    counts = np.zeros(outcomes.size * 3, dtype=np.int64)
    for seat, bot in enumerate(bots):
        own = bots == bot
        result = np.where((own & on_top).any(axis=0), (~own & on_top).any(axis=0), 2)
        counts += np.bincount((bot * 3 + result)[~own[:seat].any(axis=0)], minlength=len(counts))
    return counts.reshape(-1, 3)


def _circle(bots: Sequence[str], head_to_head: HeadToHead) -> Circle:
    arrows = zip(bots, [*bots[1:], bots[0]], strict=True)
    return Circle(tuple(bots), tuple(head_to_head[winner][loser] for winner, loser in arrows))
