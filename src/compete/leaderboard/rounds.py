"""The ranking by rounds won, for games in which every ply is a round worth a point."""

from collections import Counter, defaultdict
from collections.abc import Collection
from dataclasses import replace
from statistics import fmean

from compete.leaderboard.rows import Rounds, RoundsRow, label_versions, shared_ranks
from compete.platform.records import Pool
from compete.platform.registry import Registry
from compete.platform.store import PoolReader, Store


def scores_rounds(pool: Pool, registry: Registry | None = None) -> bool:
    """Tell whether a pool has a ranking by rounds."""
    if pool.version == 0 or pool.seats != 2 or pool.ranked_by != "wins":
        return False
    game = (registry or Registry()).kind_of(pool)
    return game is not None and game.scores_rounds


def rounds_table(
    store: Store,
    pool: Pool,
    *,
    run: int | None = None,
    against: Collection[str] = (),
    current: bool = False,
) -> tuple[RoundsRow, ...]:
    """Rank bots by rounds won, in a pool or in one of its runs.

    Those named in `against` get no row, and with `current` nor do earlier versions.
    A bot that forfeits loses the rounds that are left, so leaving early protects no lead. Its
    opponent is measured on the rounds that were played, so a crash is no gift to that bot.
    """
    meetings = PoolReader(store, pool.id, run=run).round_totals()
    versions = label_versions(store, pool.game)
    labels = {id_: version.bot for version in versions for id_ in version.ids}

    unlisted = {*against, *(version.bot for version in versions if current and not version.latest)}
    totals: dict[str, dict[str, Counter[str]]] = defaultdict(lambda: defaultdict(Counter))
    for meeting in meetings:
        bot, opponent = labels[meeting.pop("bot")], labels[meeting.pop("opponent")]
        if bot != opponent and bot not in unlisted:
            totals[bot][opponent].update(meeting)
    rows = [_unranked_row(bot, by_opponent) for bot, by_opponent in totals.items()]
    rows.sort(key=lambda row: (-round(row.mean.wins, 6), row.mean.losses, row.bot))
    ranks = shared_ranks(round(row.mean.wins, 6) for row in rows)
    return tuple(replace(row, rank=rank) for row, rank in zip(rows, ranks, strict=True))


def _unranked_row(bot: str, by_opponent: dict[str, Counter[str]]) -> RoundsRow:
    against, weights = {}, []
    for opponent, sums in sorted(by_opponent.items()):
        length, counted = sums["rounds"] / sums["matches"], sum(sums[key] for key in Rounds._fields)
        if counted:
            against[opponent] = Rounds(*(sums[key] * length / counted for key in Rounds._fields))
        else:  # The opponent forfeited at once, every time.
            against[opponent] = Rounds(length, 0, 0)
        # A few rounds say little, so less than one whole match weighs that much less.
        weights.append(min(1, counted / length) if counted else 0)
    parts = zip(*against.values(), strict=True)
    mean = Rounds(*(fmean(part, weights if any(weights) else None) for part in parts))
    counts = {key: sum(e[key] for e in by_opponent.values()) for key in ("matches", "forfeits")}
    return RoundsRow(bot=bot, rank=0, mean=mean, against=against, **counts)
