"""The ranking by rounds won, for games in which every ply is a round worth a point."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping
from statistics import fmean
from typing import NamedTuple

from compete.leaderboard.records import Rounds, RoundsRow
from compete.leaderboard.roster import roster
from compete.platform.records import Pool
from compete.platform.registry import Registry
from compete.platform.store import Store

_RATED = "pool_id = :pool AND status = 'finished' AND rated"

# The ply of a forfeit is not a round, so a whole match is at least as long as any other.
_WHOLE_MATCH = f"SELECT max(plies) FROM matches WHERE {_RATED}"

_MEETINGS = f"""
SELECT own.bot_id, other.bot_id, count(*), max(m.id), count(own.forfeit_ply),
    total(own.points + iif(own.forfeit_ply IS NULL, unplayed, 0)),
    total(other.points + iif(own.forfeit_ply IS NULL, 0, unplayed)),
    total(played - own.points - other.points)
FROM (
    SELECT id, coalesce(ended - 1, plies) played, iif(ended IS NULL, 0, :whole - ended + 1) unplayed
    FROM (
        SELECT id, plies, (SELECT min(forfeit_ply) FROM seats WHERE match_id = id) ended
        FROM matches WHERE {_RATED} AND (:run IS NULL OR run_id = :run)
    )
) m
JOIN seats own ON own.match_id = m.id
JOIN seats other ON other.match_id = m.id AND other.seat != own.seat
GROUP BY 1, 2
"""


class _Meeting(NamedTuple):
    """The sums of one bot's matches against another."""

    bot: int
    opponent: int
    matches: int
    last_match: int
    forfeits: int
    wins: float
    losses: float
    draws: float


def scores_rounds(pool: Pool, registry: Registry | None = None) -> bool:
    """Whether a pool has a ranking by rounds."""
    if pool.version == 0 or pool.seats != 2:
        return False
    game = (registry or Registry()).games.get(pool.game)
    return game is not None and game.scores_rounds


def rounds_table(
    store: Store, pool: Pool, *, run: int | None = None, against: Collection[str] = ()
) -> tuple[RoundsRow, ...]:
    """Bots by rounds won, in a pool or in one of its runs. Those named in `against` get no row.

    The rounds that a forfeit leaves unplayed are lost by the bot that forfeits, and won by its
    opponent: leaving early must neither protect a lead nor cost the other bot its points.
    """
    (whole,) = store.db.execute(_WHOLE_MATCH, {"pool": pool.id}).fetchone()
    rows = store.db.execute(_MEETINGS, {"pool": pool.id, "run": run, "whole": whole})
    meetings = [_Meeting(*row) for row in rows]
    in_order = sorted(meetings, key=lambda meeting: meeting.last_match)
    members = roster(store, {meeting.bot: meeting.last_match for meeting in in_order})
    labels = {id_: member.label for member in members for id_ in member.ids}

    by_bot: dict[str, dict[str, list[_Meeting]]] = defaultdict(lambda: defaultdict(list))
    for meeting in meetings:
        bot, opponent = labels[meeting.bot], labels[meeting.opponent]
        if bot != opponent and bot not in against:
            by_bot[bot][opponent].append(meeting)
    return _ranked(by_bot)


def _ranked(by_bot: Mapping[str, Mapping[str, list[_Meeting]]]) -> tuple[RoundsRow, ...]:
    against = {
        bot: {opponent: _per_match(met) for opponent, met in sorted(opponents.items())}
        for bot, opponents in by_bot.items()
    }
    means = {
        bot: Rounds(*(fmean(column) for column in zip(*rounds.values(), strict=True)))
        for bot, rounds in against.items()
    }
    rows: list[RoundsRow] = []
    for bot in sorted(means, key=lambda bot: (-means[bot].wins, means[bot].losses, bot)):
        counts: Counter[str] = Counter()
        for meeting in (each for met in by_bot[bot].values() for each in met):
            counts.update(matches=meeting.matches, forfeits=meeting.forfeits)
        tied = rows and rows[-1].mean.wins == means[bot].wins
        rank = rows[-1].rank if tied else len(rows) + 1
        rows.append(RoundsRow(bot=bot, rank=rank, mean=means[bot], against=against[bot], **counts))
    return tuple(rows)


def _per_match(meetings: list[_Meeting]) -> Rounds:
    matches = sum(meeting.matches for meeting in meetings)
    return Rounds(
        wins=sum(meeting.wins for meeting in meetings) / matches,
        draws=sum(meeting.draws for meeting in meetings) / matches,
        losses=sum(meeting.losses for meeting in meetings) / matches,
    )
