"""The ranking by rounds won, for games in which every ply is a round worth a point."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from statistics import fmean

from compete.leaderboard.rows import Rounds, RoundsRow, label_versions, shared_ranks
from compete.platform.records import Pool
from compete.platform.registry import Registry
from compete.platform.store import PoolReader, Store
from compete.platform.store.pools import RoundTotals


def scores_rounds(pool: Pool, registry: Registry | None = None) -> bool:
    """Whether a pool has a ranking by rounds."""
    if pool.version == 0 or pool.seats != 2 or pool.ranked_by != "wins":
        return False
    game = (registry or Registry()).games.get(pool.game)
    return game is not None and game.scores_rounds


def rounds_table(
    store: Store,
    pool: Pool,
    *,
    run: int | None = None,
    against: Collection[str] = (),
    current: bool = False,
) -> tuple[RoundsRow, ...]:
    """Bots by rounds won, in a pool or in one of its runs.

    Those named in `against` get no row, and with `current` nor do earlier versions.
    The rounds that a forfeit leaves unplayed are lost by the bot that forfeits, and won by its
    opponent: leaving early must neither protect a lead nor cost the other bot its points.
    """
    meetings = PoolReader(store, pool.id).round_totals(run=run)
    versions = label_versions(store, pool.game, {meeting.bot for meeting in meetings})
    labels = {id_: version.bot for version in versions for id_ in version.ids}

    unlisted = {*against, *(version.bot for version in versions if current and not version.latest)}
    by_bot: dict[str, dict[str, list[RoundTotals]]] = defaultdict(lambda: defaultdict(list))
    for meeting in meetings:
        bot, opponent = labels[meeting.bot], labels[meeting.opponent]
        if bot != opponent and bot not in unlisted:
            by_bot[bot][opponent].append(meeting)
    return _ranked(by_bot)


def _ranked(by_bot: Mapping[str, Mapping[str, list[RoundTotals]]]) -> tuple[RoundsRow, ...]:
    against = {
        bot: {opponent: _per_match(met) for opponent, met in sorted(opponents.items())}
        for bot, opponents in by_bot.items()
    }
    means = {
        bot: Rounds(*(fmean(column) for column in zip(*rounds.values(), strict=True)))
        for bot, rounds in against.items()
    }
    rows: list[RoundsRow] = []
    order = sorted(means, key=lambda bot: (-round(means[bot].wins, 6), means[bot].losses, bot))
    ranks = shared_ranks(round(means[bot].wins, 6) for bot in order)
    for bot, rank in zip(order, ranks, strict=True):
        met = [each for meetings in by_bot[bot].values() for each in meetings]
        counts = {key: sum(getattr(each, key) for each in met) for key in ("matches", "forfeits")}
        rows.append(RoundsRow(bot=bot, rank=rank, mean=means[bot], against=against[bot], **counts))
    return tuple(rows)


def _per_match(meetings: list[RoundTotals]) -> Rounds:
    matches = sum(meeting.matches for meeting in meetings)
    return Rounds(*(sum(getattr(m, key) for m in meetings) / matches for key in Rounds._fields))
