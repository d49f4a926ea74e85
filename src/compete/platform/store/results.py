"""A pool's rated matches as arrays, which are all that its standings are made from.

A million rows take seconds to read. So the table `packed_results` holds the same results again,
many to a row, and only the matches since the last such row are read one by one. When a stored
match changes, a trigger empties the row that covers it, whose matches are then read one by one too.
"""

import sqlite3
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import TYPE_CHECKING, Any

from compete.platform.errors import CompeteError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

PACK_AFTER = 1000
"""Matches that may be stored before they are packed."""
MATCHES_AT_ONCE = 40_000
"""Matches are read and packed about so many at a time, so that memory does not grow with them."""

HAS_RATED_RESULT = "m.status = 'finished' AND m.rated"
ROTATIONS_IN_A_RUN = 1 << 40
"""A run's id times this, plus a rotation's number, tells rotations apart across runs."""

_END = 2**63 - 1
_UNPACKED = f"""
SELECT m.id, run_id * {ROTATIONS_IN_A_RUN} + rotation, coalesce(seed, 0), digest,
    bot_id, coalesce(rank, 0), coalesce(points, 0), forfeit_ply IS NOT NULL
FROM matches m CROSS JOIN seats ON match_id = m.id
WHERE pool_id = :pool AND m.id > :after AND m.id <= :last AND {HAS_RATED_RESULT}
ORDER BY m.id, seat
"""
_EMPTIED = """
SELECT pool_id, after, last_match FROM (
    SELECT pool_id, last_match, length(results) size,
        lag(last_match, 1, 0) OVER (PARTITION BY pool_id ORDER BY last_match) after
    FROM packed_results
) WHERE size = 0
"""


def empty_results(count: int, *, seats: int) -> "NDArray[np.void]":
    """Make a row for each match. `bot` is an id in the table `bots`. No rank is `rank` 0.

    This is the layout of `packed_results`. To change it, empty that table in a migration.
    """
    import numpy as np  # Not at the top: a run has other work to do meanwhile.

    of_match = [("id", "<i8"), ("rotation", "<i8"), ("seed", "<i8"), ("digest", "<i8")]
    of_seat = [("bot", "<i4"), ("rank", "<i2"), ("points", "<f8"), ("forfeited", "?")]
    return np.zeros(count, dtype=[*of_match, *((*field, (seats,)) for field in of_seat)])


def read_results(sql: sqlite3.Connection, pool: int) -> "Iterator[NDArray[np.void]]":
    """Read the finished, rated matches in order, with those of withdrawn bots, in pieces."""
    import numpy as np

    kind, piece = empty_results(0, seats=_seats(sql, pool)).dtype, bytearray()
    for data in _as_bytes(sql, pool):
        piece += data
        if len(piece) >= MATCHES_AT_ONCE * kind.itemsize:
            yield np.frombuffer(piece, kind)
            piece = bytearray()
    yield np.frombuffer(piece, kind)


def _as_bytes(sql: sqlite3.Connection, pool: int) -> Iterator[bytes]:
    query = "SELECT last_match, results FROM packed_results WHERE pool_id = ? ORDER BY last_match"
    after = 0
    for last, data in chain(sql.execute(query, [pool]), [(_END, b"")]):
        if data:
            yield data
        else:
            yield from (some.tobytes() for some in _read_unpacked(sql, pool, after, last))
        after = last


def pack(sql: sqlite3.Connection, pool: int, *, newest: "NDArray[np.void] | None" = None) -> None:
    """Pack what is not yet packed, inside a transaction. `newest` are about to be stored."""
    unpacked = _read_unpacked(sql, pool, _last_packed(sql, pool), _END)
    _add_rows(sql, pool, chain(unpacked, [] if newest is None else [newest]))


def _add_rows(sql: sqlite3.Connection, pool: int, pieces: "Iterable[NDArray[np.void]]") -> None:
    for results in pieces:
        for start in range(0, len(results), MATCHES_AT_ONCE):
            some = results[start : start + MATCHES_AT_ONCE]
            row = pool, int(some["id"][-1]), some.tobytes()
            sql.execute("INSERT INTO packed_results VALUES (?, ?, ?)", row)


def pack_all(sql: sqlite3.Connection) -> None:
    """Pack again the rows that were emptied, and each pool that has many unpacked matches."""
    emptied = sql.execute(_EMPTIED).fetchall()
    sql.execute("DELETE FROM packed_results WHERE length(results) = 0")
    for pool, after, last in emptied:
        _add_rows(sql, pool, _read_unpacked(sql, pool, after, last))
    for (pool,) in sql.execute("SELECT id FROM pools").fetchall():
        query = "SELECT 1 FROM matches WHERE pool_id = ? AND id > ? LIMIT 1 OFFSET ?"
        if sql.execute(query, [pool, _last_packed(sql, pool), PACK_AFTER // 2]).fetchone():
            pack(sql, pool)


def _last_packed(sql: sqlite3.Connection, pool: int) -> int:
    query = "SELECT coalesce(max(last_match), 0) FROM packed_results WHERE pool_id = ?"
    return int(sql.execute(query, [pool]).fetchone()[0])


def _seats(sql: sqlite3.Connection, pool: int) -> int:
    query = "SELECT coalesce(max(seats), 1) FROM pools WHERE id = ?"
    return int(sql.execute(query, [pool]).fetchone()[0])


def _read_unpacked(
    sql: sqlite3.Connection, pool: int, after: int, last: int
) -> "Iterator[NDArray[np.void]]":
    import numpy as np

    seats = _seats(sql, pool)
    kind: Any = empty_results(0, seats=seats).dtype
    of_seat = [(name, kind[name].base) for name in kind.names]
    cursor = sql.execute(_UNPACKED, {"pool": pool, "after": after, "last": last})
    while len(rows := np.fromiter(islice(cursor, MATCHES_AT_ONCE * seats), of_seat)):
        ids, counts = np.unique(rows["id"], return_counts=True)
        if (counts != seats).any():
            raise CompeteError(f"Match {ids[counts != seats][0]} is damaged: a seat is missing.")
        results = empty_results(len(ids), seats=seats)
        for name in kind.names:
            by_seat = rows[name].reshape(-1, seats)
            results[name] = by_seat if kind[name].shape else by_seat[:, 0]
        yield results
