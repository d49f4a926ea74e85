"""Reading a pool's rated matches into arrays."""

from itertools import compress

import numpy as np

from compete.leaderboard.outcomes import Ints, Outcomes
from compete.leaderboard.roster import Member, roster
from compete.platform.errors import CompeteError
from compete.platform.records import Pool
from compete.platform.store import Store

_RANKS = 1024

# Numbers are packed and joined into one string: a Python tuple a row costs several times as much.
# The plus sign keeps SQLite off the index, since one scan is quicker than a look-up for each row.
_MATCHES = """
SELECT group_concat(id), group_concat((run_id << 40) + rotation) FROM matches
WHERE id >= (SELECT min(id) FROM matches WHERE pool_id = :pool)
    AND id <= (SELECT max(id) FROM matches WHERE pool_id = :pool)
    AND +pool_id = :pool AND status = 'finished' AND rated
"""
_SEATS = """
SELECT group_concat((((match_id - :first) * :seats + seat) * :bots + bot_id) * :ranks + rank)
FROM seats WHERE match_id BETWEEN :first AND :last AND seat < :seats AND rank < :ranks
"""


def load_outcomes(store: Store, pool: Pool) -> tuple[list[Member], Outcomes]:
    """The bots of a stored pool, and its matches in terms of their places in that list."""
    matches, rotations = map(_numbers, store.db.execute(_MATCHES, {"pool": pool.id}).fetchone())
    ids, ranks = _seats(store, pool, matches)
    last_match = np.zeros(ids.max(initial=0) + 1, dtype=np.int64)
    np.maximum.at(last_match, ids.ravel(), matches.repeat(pool.seats))
    members = roster(store, {id_: last for id_, last in enumerate(last_match.tolist()) if last})
    index = np.zeros_like(last_match)
    for place, member in enumerate(members):
        index[list(member.ids)] = place
    bots = index[ids]

    # A version that has met only itself has no rating.
    contested = np.any([bots[:, seat] != bots[:, 0] for seat in range(pool.seats)], axis=0)
    bots, ranks, rotations = (each.compress(contested, axis=0) for each in (bots, ranks, rotations))
    rated = np.bincount(bots.ravel(), minlength=len(members)) > 0
    return list(compress(members, rated)), Outcomes(
        size=int(rated.sum()), bots=(rated.cumsum() - 1)[bots], ranks=ranks, rotation=rotations
    )


def _seats(store: Store, pool: Pool, matches: Ints) -> tuple[Ints, Ints]:
    """The bots' ids and ranks in these matches. One scan is far quicker than a look-up for each."""
    first, last = (int(matches.min()), int(matches.max())) if len(matches) else (1, 0)
    (bots,) = store.db.execute("SELECT coalesce(max(id), 0) + 1 FROM bots").fetchone()
    sizes = {"first": first, "last": last, "seats": pool.seats, "bots": bots, "ranks": _RANKS}
    packed = _numbers(store.db.execute(_SEATS, sizes).fetchone()[0])
    table = np.full((last - first + 1) * pool.seats, -1)
    places, contents = np.divmod(packed, bots * _RANKS)
    table[places] = contents
    seats = table.reshape(-1, pool.seats).take(matches - first, axis=0)
    if seats.min(initial=0) < 0:
        damaged = matches[seats.argmin() // pool.seats]
        raise CompeteError(f"Match {damaged} is damaged: a seat has no rank.")
    return seats // _RANKS, seats % _RANKS


def _numbers(text: str | None) -> Ints:
    return np.fromstring(text or "", dtype=np.int64, sep=",")
