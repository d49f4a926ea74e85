"""Storing matches that were played elsewhere, each of them once."""

from collections.abc import Sequence
from hashlib import sha256

from compete.leaderboard.records import MOST_BOTS
from compete.leaderboard.results_file import Row
from compete.leaderboard.spellings import with_one_spelling
from compete.platform.errors import InputError
from compete.platform.records import Entrant, Match, Pool, Seat
from compete.platform.store import Reader, Store, Writer
from compete.platform.values import Json, encode

_RANKS = {1.0: (1, 2), 0.5: (1, 1), 0.0: (2, 1)}

_COPY_MATCH = """
INSERT INTO matches (
    id, run_id, number, rotation, pool_id, status, reason, rated, plies, setup_id, limits, played_at
)
WITH RECURSIVE numbers (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM numbers LIMIT :count)
SELECT id + n, run_id, n, n, pool_id, status, reason, rated, plies, setup_id, limits, played_at
FROM matches CROSS JOIN numbers WHERE id = :first AND n > 0
"""
_NAMES_UNDER_LABEL = """
SELECT name FROM bots WHERE id IN (
    SELECT bot_id FROM pools CROSS JOIN matches m ON pool_id = pools.id
    CROSS JOIN seats ON match_id = m.id WHERE game = ? AND pools.version = 0
)
"""
_ADD_SEAT = """
INSERT INTO seats (
    match_id, seat, bot_id, rank, points, detail, moves, seconds, slowest, peak_memory
) VALUES (?, ?, ?, ?, ?, '', 0, 0, 0, 0)
"""


def import_results(
    store: Store, rows: Sequence[Row], *, label: str, source: str, again: bool = False
) -> int | None:
    """Store the rows that are new as a run, and give its id. None if no row is new.

    A file is known by its results, in any order, so saving it another way does not disguise it.
    If a file of this name was imported before and has only grown, the rows added are new.
    """
    rows = with_one_spelling(rows)
    digest = _digest([label, sorted(rows)])
    with store.transaction():
        known = 0 if again else _known_rows(store, rows, label=label, source=source, digest=digest)
        if known == len(rows):
            return None
        pool, writer = Pool(game=label, version=0, seats=2), Writer(store)
        plan = {"file": source, "rows": len(rows)}
        run = writer.start_run(pool, kind="import", plan=plan, digest=None if again else digest)
        _add_rows(store, rows[known:], pool=pool, run=run)
        writer.finish_run(run)
    return run


def import_match(store: Store, match: Match, *, source: str, again: bool = False) -> int | None:
    """Store a match that was read from a game's own format. None if it is there already."""
    seats = [(seat.bot, seat.rank) for seat in match.seats]
    digest = _digest([match.pool, seats, match.setup, match.log])
    with store.transaction():
        if not again and any(run.digest == digest for run in Reader(store).runs()):
            return None
        writer = Writer(store)
        run = writer.start_run(
            match.pool, kind="import", plan={"file": source}, digest=None if again else digest
        )
        writer.add_matches(run, [match])
        writer.finish_run(run)
    return run


def _digest(content: Json) -> str:
    return sha256(encode(content)).hexdigest()


def _known_rows(store: Store, rows: Sequence[Row], *, label: str, source: str, digest: str) -> int:
    imports = {run.digest: run.plan for run in Reader(store).runs() if run.kind == "import"}
    if digest in imports:
        return len(rows)
    sizes = {plan.get("rows", 0) for plan in imports.values() if plan["file"] == source}
    shorter = sorted((size for size in sizes if size < len(rows)), reverse=True)
    return next((size for size in shorter if _digest([label, sorted(rows[:size])]) in imports), 0)


def _require_room(bots: int, *, label: str) -> None:
    if bots > MOST_BOTS:
        raise InputError(
            f"{label} would have {bots:,} bots, and {MOST_BOTS:,} can be rated together. "
            "Nothing was imported."
        )


def _add_rows(store: Store, rows: Sequence[Row], *, pool: Pool, run: int) -> None:
    """The first match is stored as any is. The rest are copied from it, many times faster."""
    writer = Writer(store)
    earlier = {name for (name,) in store.db.execute(_NAMES_UNDER_LABEL, [pool.game])}
    rows = with_one_spelling(rows, known=earlier) if earlier else rows
    names = sorted({row.first for row in rows} | {row.second for row in rows})
    _require_room(len(earlier.union(names)), label=pool.game)
    writer.add_entrants([Entrant(name=name, version="") for name in names], {})
    ids = dict(store.db.execute("SELECT name, id FROM bots WHERE version = ''").fetchall())

    first, second, score = rows[0]
    seats = [
        Seat(bot=first, rank=_RANKS[score][0], points=score),
        Seat(bot=second, rank=_RANKS[score][1], points=1 - score),
    ]
    [model] = writer.add_matches(run, [Match(pool=pool, seats=seats)])
    # The index of seats by bot grows at every bot's place at once, which thrashes a small cache.
    store.db.execute("PRAGMA cache_size = -65536")
    store.db.execute(_COPY_MATCH, {"first": model.id, "count": len(rows)})
    store.db.conn.executemany(
        _ADD_SEAT,
        (
            seat
            for match, (first, second, score) in enumerate(rows[1:], start=model.id + 1)
            for seat in (
                (match, 0, ids[first], _RANKS[score][0], score),
                (match, 1, ids[second], _RANKS[score][1], 1 - score),
            )
        ),
    )
