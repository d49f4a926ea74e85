"""Writing runs, bots and matches to the store."""

import zlib
from collections.abc import Callable, Hashable, Iterable, Mapping, Sequence
from datetime import UTC, datetime
from functools import cache
from hashlib import blake2b
from operator import itemgetter
from typing import TYPE_CHECKING, Any

from msgspec.structs import asdict, replace

from compete.platform.game_files import known_rules
from compete.platform.records import (
    Entrant,
    Match,
    Played,
    Pool,
    Seat,
    Skipped,
    base_name,
    name_without_version,
)
from compete.platform.store.connection import Store
from compete.platform.store.results import (
    MATCHES_AT_ONCE,
    PACK_AFTER,
    ROTATIONS_IN_A_RUN,
    empty_results,
    pack,
    pack_all,
)
from compete.platform.store.rows import VALUES_IN_A_MOVE, events_blob, move_values
from compete.platform.values import Json, encode, json_text

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_ROWS_AT_ONCE = 50
_RANKS = {1.0: (1, 2), 0.5: (1, 1), 0.0: (2, 1)}

_COPY_MATCH = """
INSERT INTO matches (
    id, run_id, number, rotation, pool_id, status, reason, rated, plies, setup_id, limits, played_at
)
WITH RECURSIVE numbers (n) AS (SELECT 1 UNION ALL SELECT n + 1 FROM numbers LIMIT :count)
SELECT :id + n, :run_id, n, n, :pool_id, 'finished', '', 1, 0, :setup_id, :limits, :played_at
FROM numbers
"""
# Each value is a seat: four times its bot's id, plus 0 for a loss, 1 for a draw or 2 for a win.
# SQLite reads a flat array several times as fast as it reads pairs.
_ADD_SEATS = """
INSERT INTO seats (
    match_id, seat, bot_id, rank, points, detail, moves, seconds, slowest, peak_memory
)
SELECT :first + key / 2, key % 2, value / 4, 1 + (value % 4 = 0), value % 4 / 2.0, '', 0, 0, 0, 0
FROM json_each(:seats)
"""


class Writer:
    """Each method is one transaction, or part of the `store.transaction()` around it."""

    def __init__(self, store: Store) -> None:
        self._store, self._sql, self._insert = store, store.db.conn, store.insert
        self._found: dict[Hashable, int] = {}
        """Ids of pools and bots, for one call of `add_matches`: a rollback could undo them."""

    def start_run(
        self,
        pool: Pool,
        *,
        kind: str,
        plan: Json = None,
        unconfined: bool = False,
        against: Sequence[str] = (),
        digest: str | None = None,
        skipped: Iterable[Skipped] = (),
    ) -> int:
        """Open a run, of a kind that docs/database.md lists. No two share a `digest`."""
        with self._store.transaction():
            pool_id = self._pool_id(pool)
            statement = "UPDATE pools SET least_points = ? WHERE id = ?"
            self._store.write(statement, pool.least_points, pool_id)
            statement = "UPDATE pools SET rules = ? WHERE game = ? AND version = ?"
            self._store.write(statement, pool.rules_hash, pool.game, pool.version)
            run = self._insert(
                "runs",
                pool_id=pool_id,
                kind=kind,
                plan=json_text(plan),
                unconfined=unconfined,
                against=json_text(against),
                digest=digest,
                started_at=now(),
            )
            for each in skipped:
                self._insert("skipped", run_id=run, bot=each.bot, reason=each.reason)
        return run

    def set_owner(self, run: int, owner: str | None) -> None:
        """Note which process is playing a run, so that no other resumes it meanwhile."""
        self._store.write("UPDATE runs SET owner = ? WHERE id = ?", owner, run)

    def mark_unconfined(self, run: int) -> None:
        self._store.write("UPDATE runs SET unconfined = 1 WHERE id = ?", run)

    def finish_run(self, run: int) -> None:
        self._store.write("UPDATE runs SET finished_at = ? WHERE id = ?", now(), run)

    def give_up_run(self, run: int) -> None:
        self._store.write("UPDATE runs SET given_up_at = ? WHERE id = ?", now(), run)

    def add_entrants(self, entrants: Iterable[Entrant], snapshots: Mapping[str, bytes]) -> None:
        """Remember bots, and each dropped bot's snapshot by its hash, unless already known."""
        with self._store.transaction():
            for entrant in entrants:
                if entrant.source:
                    source = entrant.source, snapshots[entrant.source]
                    self._sql.execute("INSERT OR IGNORE INTO sources VALUES (?, ?)", source)
                self._bot_id(entrant)

    def add_build(self, source: str, built: str, archive: bytes) -> None:
        """Remember the snapshot that a source was built into, unless it has one already."""
        with self._store.transaction():
            self._sql.execute("INSERT OR IGNORE INTO sources VALUES (?, ?)", [built, archive])
            self._sql.execute("INSERT OR IGNORE INTO builds VALUES (?, ?)", [source, built])

    def make_current(self, game: str, entrants: Iterable[Entrant]) -> None:
        """Let each of these bear its bare name in a game. One entered as `ada@1f2e` does not."""
        rows = [(game, each.name, each.version) for each in entrants]
        with self._store.transaction():
            self._sql.executemany(
                "REPLACE INTO current_versions VALUES (?, ?, ?)",
                [row for row in rows if row[2] and name_without_version(*row[1:]) == row[1]],
            )

    def add_matches(self, run: int, matches: Sequence[Match]) -> list[Match]:
        """Store whole matches, and give them back with their ids."""
        stored_at = now()
        with self._store.transaction():
            self._found.clear()
            stored = [self._add_match(run, each, each.played_at or stored_at) for each in matches]
            if any(match.id % PACK_AFTER == 0 for match in stored):
                pack_all(self._sql)
        return stored

    def add_results(self, run: int, pool: Pool, results: Sequence[tuple[str, str, float]]) -> None:
        """Store matches of which only two names and the first one's score are known.

        The first is stored as any match is. The rest are copied from it, many times faster.
        """
        first, second, score = results[0]
        sides = zip((first, second), _RANKS[score], (score, 1 - score), strict=True)
        seats = [Seat(bot=bot, rank=rank, points=points) for bot, rank, points in sides]
        with self._store.transaction():
            names = sorted({*map(itemgetter(0), results), *map(itemgetter(1), results)})
            ids = {name: self._bot_id(Entrant(name=name, version="")) for name in names}
            [model] = self.add_matches(run, [Match(pool=pool, seats=seats)])
            rest = _as_packed(results, bots=ids, run=run, first_id=model.id)[1:]
            if len(rest) >= PACK_AFTER:
                pack_all(self._sql)  # A row that a deletion emptied may span the new matches' ids.
                pack(self._sql, model.pool.id, newest=rest)
            stored = next(self._store.db.query("SELECT * FROM matches WHERE id = ?", [model.id]))
            self._sql.execute(_COPY_MATCH, stored | {"count": len(rest)})
            self._add_imported_seats(rest, first_id=model.id + 1)
            pack_all(self._sql)

    def _add_imported_seats(self, packed: "NDArray[np.void]", *, first_id: int) -> None:
        # These last until the store is closed, as it soon is after an import.
        self._sql.execute("PRAGMA cache_size = -65536")
        self._sql.execute("PRAGMA threads = 2")
        # This index grows in many places at once, so for many rows it is quicker to make anew.
        if is_bulk := len(packed) >= max(first_id, PACK_AFTER):
            self._sql.execute("DROP INDEX seats_by_bot")
        for start in range(0, len(packed), MATCHES_AT_ONCE):
            some = packed[start : start + MATCHES_AT_ONCE]
            coded = (some["bot"] * 4 + some["points"] * 2).astype(int).ravel().tolist()
            self._sql.execute(_ADD_SEATS, {"first": first_id + start, "seats": json_text(coded)})
        if is_bulk:
            self._sql.execute("CREATE INDEX seats_by_bot ON seats (bot_id)")

    def replace_risk_battles(self, rows: Iterable[tuple[int, int, int, int]]) -> None:
        """Store a simulation of Risk's dice, in place of any earlier one."""
        with self._store.transaction():
            self._sql.execute("DELETE FROM risk_battles")
            self._sql.executemany("INSERT INTO risk_battles VALUES (?, ?, ?, ?)", rows)

    def _add_match(self, run: int, match: Match, played_at: str) -> Match:
        pool_id = self._once(encode(match.pool), self._pool_id, match.pool)
        setup = encode(match.setup)
        match_id = self._insert(
            "matches",
            run_id=run,
            number=match.number,
            rotation=match.rotation,
            pool_id=pool_id,
            rules=match.pool.rules_hash,
            status=match.status,
            cause=match.cause,
            reason=match.reason,
            adjudication=match.adjudication,
            rated=match.rated,
            plies=match.plies,
            setup_id=self._find_or_insert(
                "setups", {"hash": blake2b(setup, digest_size=16).digest()}, setup=setup.decode()
            ),
            seed=match.seed,
            digest=match.digest,
            limits=json_text(match.limits),
            played_at=played_at,
        )
        self._add_seats(match_id, match)
        for seat, notes in match.notes.items():
            public, packed = seat in match.public_notes, zlib.compress(encode(notes), 1)
            self._insert("notes", match_id=match_id, seat=seat, public=public, notes=packed)
        for last_ply, seed in match.earlier_seeds.items():
            self._insert("earlier_seeds", match_id=match_id, last_ply=last_ply, seed=seed)
        self._add_moves(match_id, match.log)
        if events := events_blob(match.events):
            self._insert("events", match_id=match_id, events=events)
        pool = replace(match.pool, id=pool_id)
        return replace(match, id=match_id, run=run, pool=pool, played_at=played_at)

    def _add_moves(self, match_id: int, log: Sequence[Played]) -> None:
        values, most = move_values(log), VALUES_IN_A_MOVE * _ROWS_AT_ONCE
        # Many rows to a statement: SQLite then keeps its place in the table, and is twice as fast.
        for start in range(0, len(values), most):
            some = values[start : start + most]
            self._sql.execute(_moves_statement(len(some) // VALUES_IN_A_MOVE), [match_id, *some])

    def _add_seats(self, match_id: int, match: Match) -> None:
        for index, seat in enumerate(match.seats):
            row = asdict(seat)
            del row["label"]
            entrant = Entrant(name=row.pop("bot"), version=row.pop("version"))
            bot = self._once((entrant.name, entrant.version), self._bot_id, entrant)
            if output := row.pop("output"):
                self._insert("outputs", match_id=match_id, seat=index, output=output)
            self._insert("seats", match_id=match_id, seat=index, bot_id=bot, **row)

    def _once(self, key: Hashable, find: Callable[[Any], int], what: object) -> int:
        if key not in self._found:
            self._found[key] = find(what)
        return self._found[key]

    def _pool_id(self, pool: Pool) -> int:
        """Store a pool and its rules, which may be newer than the run that a match is added to."""
        if rules := known_rules(pool.rules_hash):
            statement = "INSERT INTO sources VALUES (?1, ?2) ON CONFLICT (hash) DO UPDATE"
            statement += " SET snapshot = ?2 WHERE snapshot != ?2"
            self._sql.execute(statement, [rules.hash, rules.archive])
        key = asdict(pool) | {"options": json_text(dict(sorted(pool.options.items())))}
        del key["id"], key["least_points"], key["rules_hash"]
        return self._find_or_insert("pools", key)

    def _bot_id(self, entrant: Entrant) -> int:
        key = {"name": entrant.name, "version": entrant.version}
        return self._find("bots", key) or self._insert(
            "bots",
            **key,
            base_name=base_name(entrant.alias_of or entrant.name, entrant.version),
            target=entrant.target,
            source=entrant.source or None,
            options=json_text(entrant.options),
            first_seen=now(),
        )

    def _find_or_insert(self, table: str, key: dict[str, Any], **rest: Any) -> int:
        return self._find(table, key) or self._insert(table, **key, **rest)

    def _find(self, table: str, key: dict[str, Any]) -> Any:
        query = f"SELECT id FROM {table} WHERE {' IS ? AND '.join(key)} IS ?"
        return self._store.value(query, *key.values())


def _as_packed(
    results: Sequence[tuple[str, str, float]], *, bots: Mapping[str, int], run: int, first_id: int
) -> "NDArray[np.void]":
    """Imported results, in the form of `empty_results`."""
    import numpy as np

    packed, numbers = empty_results(len(results), seats=2), np.arange(len(results))
    packed["id"] = first_id + numbers
    packed["rotation"] = run * ROTATIONS_IN_A_RUN + numbers
    for seat in (0, 1):
        packed["bot"][:, seat] = list(map(bots.__getitem__, map(itemgetter(seat), results)))
    scores = np.array(list(map(itemgetter(2), results)))
    packed["points"] = np.column_stack([scores, 1 - scores])
    packed["rank"] = 1 + (packed["points"] == 0)
    return packed


@cache
def _moves_statement(count: int) -> str:
    return "INSERT INTO moves VALUES " + ", ".join(["(?1, ?, ?, ?, ?)"] * count)


def now() -> str:
    """The time, as the database keeps it."""
    return datetime.now(UTC).isoformat(timespec="seconds")
