"""From a pool's stored matches to its standings."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import compress, groupby
from statistics import NormalDist

import numpy as np

from compete.leaderboard.cycles import find_cycles
from compete.leaderboard.elo import ELO_PER_LOG_ODDS, MEAN_ELO, Fit, fit
from compete.leaderboard.outcomes import Floats, Ints, Outcomes
from compete.leaderboard.records import (
    DEFAULT_PRIOR,
    MOST_BOTS,
    BotVersion,
    Cycle,
    Estimate,
    Rating,
    Score,
    Standings,
    label_versions,
    shared_ranks,
)
from compete.leaderboard.rounds import rounds_table, scores_rounds
from compete.platform.errors import CompeteError, InputError, unknown
from compete.platform.records import Pool
from compete.platform.registry import Registry
from compete.platform.store import PoolReader, Reader, Store
from compete.platform.store.pools import RANKS

_MOST_PRIOR = 1000
_Z_95 = NormalDist().inv_cdf(0.975)


def standings(
    store: Store,
    pool: Pool,
    *,
    prior: float = DEFAULT_PRIOR,
    registry: Registry | None = None,
    current: bool = False,
) -> Standings:
    """The standings of a stored pool: one from `Reader.pools`, or of a stored match.

    With `current`, each bot's latest version alone is listed and ranked. No rating changes.
    """
    check_prior(prior)
    with store.read_transaction():
        versions, outcomes = _load_outcomes(store, pool)
        withdrawn = PoolReader(store, pool.id).withdrawn()
        has_rounds = versions and scores_rounds(pool, registry)
        rounds = rounds_table(store, pool, current=current) if has_rounds else ()
    if not versions:
        return Standings(pool=pool, prior=prior, withdrawn=withdrawn)
    if len(versions) > MOST_BOTS:
        raise CompeteError(f"{pool.game} has {len(versions):,} bots: {MOST_BOTS:,} can be rated.")
    fitted = fit(outcomes, prior=prior)
    listed = np.array([version.latest or not current for version in versions])
    order = _best_first(fitted)
    order = order[listed[order]]
    labels = [version.bot for version in versions]
    head_to_head = HeadToHead(
        [labels[bot] for bot in order],
        wins=outcomes.wins[np.ix_(order, order)],
        draws=outcomes.draws[np.ix_(order, order)],
    )
    cycles = [each for each in find_cycles(outcomes, fitted.strengths) if listed[each].all()]
    return Standings(
        pool=pool,
        prior=prior,
        matches=len(outcomes.bots),
        ratings=tuple(_ratings(versions, outcomes=outcomes, fitted=fitted, order=order)),
        first_seat=_estimates(fitted, around=0)[-1] if fitted.knows_first_seat else None,
        cycles=tuple(_cycle([labels[bot] for bot in each], head_to_head) for each in cycles),
        head_to_head=head_to_head,
        rounds=rounds,
        unlisted=tuple(compress(versions, ~listed)),
        withdrawn=withdrawn,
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
    versions: Sequence[BotVersion], *, outcomes: Outcomes, fitted: Fit, order: Ints
) -> Iterator[Rating]:
    estimates = _estimates(fitted, around=MEAN_ELO)
    records = _match_records(outcomes).tolist()
    scores = (outcomes.wins + outcomes.draws / 2).sum(axis=1) / outcomes.meetings.sum(axis=1)
    for group, (_, members) in enumerate(groupby(order.tolist(), fitted.groups.item), start=1):
        bots = np.array(list(members))
        gaps = fitted.strengths[bots[:-1]] - fitted.strengths[bots[1:]]
        leads = gaps / np.maximum(fitted.uncertainty.gap_errors(bots[:-1], bots[1:]), 1e-9)
        chances = [*(round(NormalDist().cdf(lead), 4) for lead in leads), None]
        ranks = shared_ranks(fitted.strengths[bots])
        for bot, rank, chance in zip(bots.tolist(), ranks, chances, strict=True):
            wins, draws, losses = records[bot]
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


def _cycle(bots: Sequence[str], head_to_head: "HeadToHead") -> Cycle:
    arrows = zip(bots, [*bots[1:], bots[0]], strict=True)
    return Cycle(tuple(bots), tuple(head_to_head[winner][loser] for winner, loser in arrows))


def _load_outcomes(store: Store, pool: Pool) -> tuple[list[BotVersion], Outcomes]:
    """The bots of a stored pool, and its matches in terms of their places in that list."""
    reader = PoolReader(store, pool.id)
    matches, rotations = map(_numbers, reader.packed_matches())
    stored = Reader(store).versions()
    ids, ranks = _seats(reader, matches, seats=pool.seats, bots=stored[-1].id + 1 if stored else 1)
    last_match = np.zeros(ids.max(initial=0) + 1, dtype=np.int64)
    np.maximum.at(last_match, ids.ravel(), matches.repeat(pool.seats))
    versions = label_versions(
        stored, {n: last for n, last in enumerate(last_match.tolist()) if last}
    )
    index = np.zeros_like(last_match)
    for place, version in enumerate(versions):
        index[list(version.ids)] = place
    bots = index[ids]

    # A version that has met only itself has no rating.
    contested = np.any([bots[:, seat] != bots[:, 0] for seat in range(pool.seats)], axis=0)
    bots, ranks, rotations = (each.compress(contested, axis=0) for each in (bots, ranks, rotations))
    rated = np.bincount(bots.ravel(), minlength=len(versions)) > 0
    return list(compress(versions, rated)), Outcomes(
        size=int(rated.sum()), bots=(rated.cumsum() - 1)[bots], ranks=ranks, rotation=rotations
    )


def _seats(reader: PoolReader, matches: Ints, *, seats: int, bots: int) -> tuple[Ints, Ints]:
    """The bots' ids and ranks in these matches."""
    first, last = (int(matches.min()), int(matches.max())) if len(matches) else (1, 0)
    packed = _numbers(reader.packed_seats(first, last, seats=seats, bots=bots))
    table = np.full((last - first + 1) * seats, -1)
    places, contents = np.divmod(packed, bots * RANKS)
    table[places] = contents
    table = table.reshape(-1, seats).take(matches - first, axis=0)
    if table.min(initial=0) < 0:
        damaged = matches[table.argmin() // seats]
        raise CompeteError(f"Match {damaged} is damaged: a seat has no rank.")
    return table // RANKS, table % RANKS


def _numbers(text: str | None) -> Ints:
    return np.fromstring(text or "", dtype=np.int64, sep=",")


class HeadToHead(Mapping[str, Mapping[str, Score]]):
    """Results between each two bots. A row is made on demand: 1,000 bots have a million scores."""

    def __init__(self, bots: Sequence[str], *, wins: Floats, draws: Floats) -> None:
        self._bots, self._wins, self._draws = bots, wins, draws
        self._places = {bot: place for place, bot in enumerate(bots)}

    def __getitem__(self, bot: str) -> Mapping[str, Score]:
        place = self._places[bot]
        scores = np.column_stack([self._wins[place], self._draws[place], self._wins[:, place]])
        rows = zip(self._bots, scores.astype(int).tolist(), strict=True)
        return {opponent: Score(*score) for opponent, score in rows if any(score)}

    def __iter__(self) -> Iterator[str]:
        return iter(self._bots)

    def __len__(self) -> int:
        return len(self._bots)


def latest_pools(pools: Sequence[Pool], *, game: str | None, registry: Registry) -> list[Pool]:
    """The first of these pools for a game, or for each game. An unheard-of game is an error."""
    latest: dict[str, Pool] = {}
    for pool in pools:
        latest.setdefault(pool.game, pool)
    if game is not None and game not in latest and game not in registry.games:
        raise unknown("game", game, [*latest, *registry.games])
    return [pool for pool in latest.values() if game in (None, pool.game)]
