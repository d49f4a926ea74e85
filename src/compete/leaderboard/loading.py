"""Reading a pool's rated matches into arrays."""

import numpy as np

from compete.leaderboard.outcomes import Outcomes
from compete.leaderboard.roster import Member, roster
from compete.platform.errors import CompeteError
from compete.platform.records import Pool
from compete.platform.store import Store

# A few long strings, because a Python tuple for each row costs three times as much.
_COLUMNS = """
SELECT group_concat(m.id * :seats + seat), group_concat(bot_id), group_concat(rank),
    group_concat((run_id << 40) + rotation)
FROM matches m CROSS JOIN seats ON match_id = m.id
WHERE pool_id = :pool AND status = 'finished' AND rated
"""


def load_outcomes(store: Store, pool: Pool) -> tuple[list[Member], Outcomes]:
    """The bots of a stored pool, and its matches in terms of their places in that list."""
    texts = store.db.execute(_COLUMNS, {"pool": pool.id, "seats": pool.seats}).fetchone()
    places, *columns = (np.fromstring(text or "", dtype=np.int64, sep=",") for text in texts)
    if len(places) % pool.seats or any(len(column) != len(places) for column in columns):
        raise CompeteError(f"A match of {pool.game} is damaged. Find it with: compete verify")
    order = np.argsort(places, kind="stable").reshape(-1, pool.seats)
    ids, ranks, rotations = (column[order] for column in columns)

    last_match = np.zeros(ids.max(initial=0) + 1, dtype=np.int64)
    np.maximum.at(last_match, ids.ravel(), places[order].ravel() // pool.seats)
    members = roster(store, {id_: last for id_, last in enumerate(last_match.tolist()) if last})
    index = np.zeros_like(last_match)
    for place, member in enumerate(members):
        index[list(member.ids)] = place
    bots = index[ids]

    # A version that has met only itself has no rating.
    contested = (bots != bots[:, :1]).any(axis=1)
    rated = np.bincount(bots[contested].ravel(), minlength=len(members)) > 0
    return [member for member, kept in zip(members, rated, strict=True) if kept], Outcomes(
        size=int(rated.sum()),
        bots=(rated.cumsum() - 1)[bots[contested]],
        ranks=ranks[contested],
        rotation=rotations[contested, 0],
    )
