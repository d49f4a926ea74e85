"""The database's format, as a named and ordered list. A released migration is never edited."""

import json
import re
import zlib
from collections.abc import Callable
from itertools import product
from typing import TYPE_CHECKING

from compete.platform.records import base_name, match_digest, name_without_version

if TYPE_CHECKING:
    from sqlite_utils import Database

APPLICATION_ID = 0x636D7074  # "cmpt"

_FIRST_TABLES = """
CREATE TABLE migrations (position INTEGER PRIMARY KEY, name TEXT NOT NULL);
CREATE TABLE pools (
    id INTEGER PRIMARY KEY,
    game TEXT NOT NULL,
    version INTEGER NOT NULL,
    seats INTEGER NOT NULL,
    options TEXT NOT NULL,
    fingerprint TEXT NOT NULL,
    UNIQUE (game, version, seats, options, fingerprint)
);
CREATE TABLE sources (hash TEXT PRIMARY KEY, snapshot BLOB NOT NULL);
CREATE TABLE bots (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL,
    version TEXT NOT NULL,
    target TEXT NOT NULL DEFAULT '',
    source TEXT REFERENCES sources (hash),
    options TEXT NOT NULL DEFAULT '{}',
    first_seen TEXT NOT NULL,
    UNIQUE (name, version)
);
CREATE TABLE runs (
    id INTEGER PRIMARY KEY,
    pool_id INTEGER NOT NULL REFERENCES pools (id),
    kind TEXT NOT NULL,
    plan TEXT NOT NULL,
    unconfined INTEGER NOT NULL,
    against TEXT NOT NULL,
    digest TEXT UNIQUE,
    owner TEXT,
    started_at TEXT NOT NULL,
    finished_at TEXT
);
CREATE TABLE skipped (
    run_id INTEGER NOT NULL REFERENCES runs (id),
    bot TEXT NOT NULL,
    reason TEXT NOT NULL
);
CREATE TABLE setups (id INTEGER PRIMARY KEY, hash BLOB NOT NULL UNIQUE, setup TEXT NOT NULL);
CREATE TABLE matches (
    id INTEGER PRIMARY KEY,
    run_id INTEGER NOT NULL REFERENCES runs (id),
    number INTEGER NOT NULL,
    rotation INTEGER NOT NULL,
    pool_id INTEGER NOT NULL REFERENCES pools (id),
    status TEXT NOT NULL,
    reason TEXT NOT NULL,
    rated INTEGER NOT NULL,
    plies INTEGER NOT NULL,
    setup_id INTEGER NOT NULL REFERENCES setups (id),
    seed INTEGER,
    limits TEXT NOT NULL,
    played_at TEXT NOT NULL
);
CREATE INDEX matches_by_pool ON matches (pool_id);
CREATE INDEX matches_by_run ON matches (run_id, number);
CREATE UNIQUE INDEX matches_once ON matches (run_id, number) WHERE status = 'finished';
CREATE TABLE seats (
    match_id INTEGER NOT NULL REFERENCES matches (id),
    seat INTEGER NOT NULL,
    bot_id INTEGER NOT NULL REFERENCES bots (id),
    rank INTEGER,
    points NUMERIC,
    fault TEXT,
    forfeit_ply INTEGER,
    detail TEXT NOT NULL,
    moves INTEGER NOT NULL,
    seconds REAL NOT NULL,
    slowest REAL NOT NULL,
    peak_memory INTEGER NOT NULL,
    PRIMARY KEY (match_id, seat)
) WITHOUT ROWID;
CREATE INDEX seats_by_bot ON seats (bot_id);
CREATE TABLE outputs (
    match_id INTEGER NOT NULL REFERENCES matches (id),
    seat INTEGER NOT NULL,
    output TEXT NOT NULL,
    PRIMARY KEY (match_id, seat)
);
CREATE TABLE moves (
    match_id INTEGER NOT NULL REFERENCES matches (id),
    ply INTEGER NOT NULL,
    seat INTEGER NOT NULL,
    move TEXT NOT NULL,
    seconds REAL NOT NULL,
    PRIMARY KEY (match_id, ply, seat)
) WITHOUT ROWID;
CREATE TABLE events (match_id INTEGER PRIMARY KEY REFERENCES matches (id), events BLOB NOT NULL)
"""


def first_tables(db: "Database") -> None:
    # One statement at a time: `executescript` would commit the migration's transaction.
    for statement in _FIRST_TABLES.split(";"):
        db.execute(statement)
    db.execute(f"PRAGMA application_id = {APPLICATION_ID}")


def causes(db: "Database") -> None:
    """Format 1 kept a void match's cause, and a fault's stage, only at the start of a sentence."""
    db.execute("ALTER TABLE matches ADD COLUMN cause TEXT")
    db.execute(
        "UPDATE matches SET cause = iif(reason LIKE 'The machine failed%', 'machine', 'rules')"
        " WHERE status = 'void'"
    )
    db.execute("ALTER TABLE seats ADD COLUMN stage TEXT")
    db.execute(
        "UPDATE seats SET stage = iif(detail LIKE 'failed to load: %', 'loading', 'playing')"
        " WHERE fault IS NOT NULL"
    )


def risk_battles(db: "Database") -> None:
    """In format 1, `compete risk simulate` made this table on first use, so it may exist."""
    db.execute(
        "CREATE TABLE IF NOT EXISTS risk_battles ("
        " attackers INTEGER, defenders INTEGER, battles INTEGER NOT NULL,"
        " wins INTEGER NOT NULL, PRIMARY KEY (attackers, defenders)) WITHOUT ROWID"
    )


def builds(db: "Database") -> None:
    """What each source was built into. Both are snapshots' hashes. Only the result is kept."""
    db.execute(
        "CREATE TABLE builds"
        " (source TEXT PRIMARY KEY, built TEXT NOT NULL REFERENCES sources (hash))"
    )


def clocks_in_pools(db: "Database") -> None:
    """Split each pool by move time and bank. Its first run's clock keeps the pool's id.

    A pool also says how it is ranked: by points if it has one seat, and so far by wins otherwise.
    """
    db.execute(
        "CREATE TABLE new_pools (id INTEGER PRIMARY KEY, game TEXT NOT NULL,"
        " version INTEGER NOT NULL, seats INTEGER NOT NULL, options TEXT NOT NULL,"
        " fingerprint TEXT NOT NULL, move_time REAL, bank REAL, ranked_by TEXT NOT NULL,"
        " UNIQUE (game, version, seats, options, fingerprint, move_time, bank, ranked_by))"
    )
    db.execute(
        "INSERT INTO new_pools SELECT *, NULL, NULL, iif(seats = 1, 'points', 'wins') FROM pools"
    )
    db.execute("DROP TABLE pools")
    db.execute("ALTER TABLE new_pools RENAME TO pools")
    # A run has one clock. It is in its plan, or in its match if a person played.
    runs = db.execute(
        "SELECT id, pool_id, plan, (SELECT limits FROM matches WHERE run_id = runs.id LIMIT 1)"
        " FROM runs ORDER BY id"
    )
    splits: dict[int, dict[tuple[float | None, ...], int]] = {}
    for run, old, stored_plan, stored_limits in runs.fetchall():
        plan = json.loads(stored_plan) or {}
        limits = plan.get("limits") or json.loads(stored_limits or "null")
        clock = tuple(round(limits[key], 6) if limits else None for key in ("move_time", "bank"))
        if old not in splits:
            splits[old] = {clock: old}
            db.execute("UPDATE pools SET move_time = ?, bank = ? WHERE id = ?", [*clock, old])
        if clock not in splits[old]:
            added = db.execute(
                "INSERT INTO pools SELECT NULL, game, version, seats, options, fingerprint, ?, ?,"
                " ranked_by FROM pools WHERE id = ?",
                [*clock, old],
            )
            splits[old][clock] = added.lastrowid or 0
        if (new := splits[old][clock]) != old:
            db.execute("UPDATE runs SET pool_id = ? WHERE id = ?", [new, run])
            db.execute("UPDATE matches SET pool_id = ? WHERE run_id = ?", [new, run])
        if "pool" in plan:
            plan["pool"] |= {"move_time": clock[0], "bank": clock[1], "id": new}
            plan["pool"]["ranked_by"] = "points" if plan["pool"]["seats"] == 1 else "wins"
            db.execute("UPDATE runs SET plan = ? WHERE id = ?", [json.dumps(plan), run])


def no_ranks_if_all_forfeit(db: "Database") -> None:
    """Format 1 rated a match that every seat forfeited, usually as a draw."""
    forfeited = (
        "SELECT match_id FROM seats JOIN matches ON matches.id = match_id"
        " JOIN pools ON pools.id = pool_id WHERE forfeit_ply IS NOT NULL"
        " GROUP BY match_id HAVING count(*) = max(pools.seats)"
    )
    db.execute(f"UPDATE matches SET rated = 0 WHERE id IN ({forfeited} AND max(pools.seats) > 1)")
    db.execute(f"UPDATE seats SET rank = NULL WHERE match_id IN ({forfeited})")


def public_details(db: "Database") -> None:
    """Format 1 mixed a bot's words with the referee's. Keep the sentences that hold none."""
    referees_own = re.compile(
        r"(failed to load: )?("
        r"took [\d.e+]+m?s( while it was not its turn)?, and had [\d.e+]+m?s"
        r"|used more than its [\d.]+[MG]|overfilled its scratch folder"
        r"|started more than \d+ threads|played [-\d(), ]+: .*|resigned|)"
    )
    db.execute("ALTER TABLE seats ADD COLUMN public_detail TEXT NOT NULL DEFAULT ''")
    rows = db.execute("SELECT detail, match_id, seat FROM seats WHERE detail != ''").fetchall()
    for detail, *seat in rows:
        public = found[0] if (found := referees_own.match(detail)) else ""
        db.execute(
            "UPDATE seats SET public_detail = ? WHERE match_id = ? AND seat = ?",
            [public.removesuffix(": "), *seat],
        )


def rulings(db: "Database") -> None:
    """What the organiser withdrew or voided, kept so that it can be undone."""
    db.execute(
        "CREATE TABLE rulings (id INTEGER PRIMARY KEY, action TEXT NOT NULL, bot TEXT,"
        " run_id INTEGER REFERENCES runs (id), match_id INTEGER REFERENCES matches (id),"
        " reason TEXT NOT NULL, made_at TEXT NOT NULL)"
    )
    db.execute(
        "CREATE TABLE voids (ruling_id INTEGER NOT NULL REFERENCES rulings (id),"
        " match_id INTEGER NOT NULL REFERENCES matches (id),"
        " undone_by INTEGER REFERENCES rulings (id), PRIMARY KEY (ruling_id, match_id))"
    )
    db.execute("ALTER TABLE seats ADD COLUMN voided_rank INTEGER")
    db.execute("ALTER TABLE bots ADD COLUMN base_name TEXT NOT NULL DEFAULT ''")
    for id_, name, version in db.execute("SELECT id, name, version FROM bots").fetchall():
        db.execute("UPDATE bots SET base_name = ? WHERE id = ?", [base_name(name, version), id_])


def packed_results(db: "Database") -> None:
    """See results.py. A pool's rows cover its matches from the first on, with no gap."""
    db.execute(
        "CREATE TABLE packed_results (pool_id INTEGER NOT NULL REFERENCES pools (id),"
        " last_match INTEGER NOT NULL, results BLOB NOT NULL, PRIMARY KEY (last_match, pool_id))"
    )
    for table, match in (("matches", "id"), ("seats", "match_id")):
        for change in ("update", "delete"):
            db.execute(
                f"CREATE TRIGGER unpack_after_{change}_of_{table} AFTER {change} ON {table}"
                f" BEGIN DELETE FROM packed_results WHERE last_match >= OLD.{match}; END"
            )


_CONTEST_TABLES = """
CREATE TABLE contest (key TEXT PRIMARY KEY, value TEXT NOT NULL);
CREATE TABLE participants (
    id INTEGER PRIMARY KEY,
    name TEXT NOT NULL UNIQUE,
    likeness TEXT NOT NULL UNIQUE,
    token_hash TEXT NOT NULL UNIQUE,
    cookie_hash TEXT NOT NULL UNIQUE,
    organiser INTEGER NOT NULL,
    joined_at TEXT NOT NULL,
    submission_id INTEGER REFERENCES submissions (id)
);
CREATE TABLE submissions (
    id INTEGER PRIMARY KEY,
    participant_id INTEGER NOT NULL REFERENCES participants (id),
    filename TEXT NOT NULL,
    submitted_at TEXT NOT NULL,
    status TEXT NOT NULL,
    problem TEXT NOT NULL,
    report TEXT NOT NULL,
    bot_id INTEGER REFERENCES bots (id)
);
CREATE INDEX submissions_by_participant ON submissions (participant_id, bot_id);
CREATE TABLE uploads (
    submission_id INTEGER PRIMARY KEY REFERENCES submissions (id),
    content BLOB NOT NULL
);
CREATE TABLE challenges (
    id INTEGER PRIMARY KEY,
    participant_id INTEGER NOT NULL REFERENCES participants (id),
    opponent TEXT NOT NULL,
    asked_at TEXT NOT NULL,
    match_id INTEGER REFERENCES matches (id)
);
CREATE INDEX challenges_by_participant ON challenges (participant_id);
CREATE INDEX challenges_waiting ON challenges (participant_id) WHERE match_id IS NULL;
CREATE TABLE rating_history (
    name TEXT NOT NULL,
    version TEXT NOT NULL,
    value REAL NOT NULL,
    low REAL NOT NULL,
    high REAL NOT NULL,
    matches INTEGER NOT NULL,
    at TEXT NOT NULL
);
CREATE INDEX rating_history_by_name ON rating_history (name)
"""


def hosted_contest(db: "Database") -> None:
    """The participants of `compete host`, and what they upload and ask for."""
    for statement in _CONTEST_TABLES.split(";"):
        db.execute(statement)


def saved_standings(db: "Database") -> None:
    """The last standings of a very large pool. An edit to any stored match deletes them."""
    db.execute(
        "CREATE TABLE saved_standings (pool_id INTEGER PRIMARY KEY REFERENCES pools (id),"
        " made_from TEXT NOT NULL, standings BLOB NOT NULL)"
    )
    for table in ("matches", "seats", "bots"):
        for change in ("update", "delete"):
            db.execute(
                f"CREATE TRIGGER unsave_after_{change}_of_{table} AFTER {change} ON {table}"
                " BEGIN DELETE FROM saved_standings; END"
            )


def notes(db: "Database") -> None:
    """What a seat noted with its moves: a JSON object by ply, compressed with zlib."""
    db.execute(
        "CREATE TABLE notes (match_id INTEGER NOT NULL REFERENCES matches (id),"
        " seat INTEGER NOT NULL, public INTEGER NOT NULL, notes BLOB NOT NULL,"
        " PRIMARY KEY (match_id, seat))"
    )


def earlier_seeds(db: "Database") -> None:
    """The seeds of the plies that a match took over from the one that it was played on from."""
    db.execute(
        "CREATE TABLE earlier_seeds (match_id INTEGER NOT NULL REFERENCES matches (id),"
        " last_ply INTEGER NOT NULL, seed INTEGER NOT NULL, PRIMARY KEY (match_id, last_ply))"
    )


def freestyle_caro(db: "Database") -> None:
    """Rename the rule of Gomoku matches that were played while a line of six won in `caro`."""
    db.execute(
        "UPDATE pools SET options = json_set(options, '$.rule', 'freestyle-caro')"
        " WHERE game = 'gomoku' AND json_extract(options, '$.rule') = 'caro'"
    )
    db.execute(
        "UPDATE runs SET plan = json_set(plan, '$.pool.options.rule', 'freestyle-caro')"
        " WHERE json_extract(plan, '$.pool.game') = 'gomoku'"
        " AND json_extract(plan, '$.pool.options.rule') = 'caro'"
    )


def digests(db: "Database") -> None:
    """Find each match's digest. Without the rules, only a deal shows that chance was drawn."""
    db.execute("ALTER TABLE matches ADD COLUMN digest INTEGER NOT NULL DEFAULT 0")
    db.execute("DELETE FROM packed_results")  # They gain the digest.
    matches = db.execute(
        "SELECT m.id, setup, seed, events FROM events JOIN matches m ON m.id = match_id"
        " JOIN setups ON setups.id = setup_id WHERE seed IS NOT NULL"
    )
    found = []
    for id_, setup, seed, events in matches:
        query = "SELECT ply, move FROM moves WHERE match_id = ? ORDER BY ply, seat"
        moves, events = db.execute(query, [id_]).fetchall(), zlib.decompress(events)
        has_deal = not events.startswith(b"[null") and (not moves or moves[0][0] > 1)
        query = "SELECT seat, forfeit_ply FROM seats WHERE match_id = ? AND forfeit_ply IS NOT NULL"
        digest = match_digest(
            setup=setup.encode(),
            moves=f"[{','.join(move for _, move in moves)}]".encode(),
            events=events,
            forfeits=dict(db.execute(query, [id_]).fetchall()),
            seed=seed if has_deal else None,
        )
        found.append((digest, id_))
    db.conn.executemany("UPDATE matches SET digest = ? WHERE id = ?", found)


_SINCE_FORMAT_13 = """
ALTER TABLE runs ADD COLUMN given_up_at TEXT;
-- What a forfeit scores. OpenSpiel's games have always given it their least.
ALTER TABLE pools ADD COLUMN least_points REAL;
UPDATE pools SET least_points = (
    SELECT min(points) FROM matches JOIN seats ON match_id = id
    WHERE pool_id = pools.id AND forfeit_ply IS NOT NULL
) WHERE game LIKE 'openspiel/%';
-- Faults are few, and are searched for.
CREATE INDEX seats_at_fault ON seats (match_id) WHERE fault IS NOT NULL;
-- The version that bears each name in each game.
CREATE TABLE current_versions (
    game TEXT NOT NULL, name TEXT NOT NULL, version TEXT NOT NULL, PRIMARY KEY (game, name)
) WITHOUT ROWID;
-- Uploads outlast their verdicts, and a participant may have more time or more storage.
ALTER TABLE submissions ADD COLUMN server_failed INTEGER NOT NULL DEFAULT 0;
CREATE INDEX submissions_waiting ON submissions (id) WHERE status = 'checking';
ALTER TABLE participants ADD COLUMN deadline TEXT;
ALTER TABLE participants ADD COLUMN extra_storage INTEGER NOT NULL DEFAULT 0;
ALTER TABLE participants ADD COLUMN chosen_after INTEGER NOT NULL DEFAULT 0;
UPDATE participants SET chosen_after = coalesce(submission_id, 0);
-- A pool's clock may keep unused time, a match may be adjudicated, and rules may be stored.
ALTER TABLE pools ADD COLUMN keeps_time INTEGER NOT NULL DEFAULT 0;
ALTER TABLE matches ADD COLUMN adjudication TEXT NOT NULL DEFAULT '';
ALTER TABLE pools ADD COLUMN rules TEXT NOT NULL DEFAULT '';
ALTER TABLE matches ADD COLUMN rules TEXT NOT NULL DEFAULT '';
-- It was only a copy. The triggers that emptied it go too.
DROP TABLE saved_standings
"""


def since_format_13(db: "Database") -> None:
    for statement in _SINCE_FORMAT_13.split(";"):
        db.execute(statement)
    for change, table in product(("update", "delete"), ("matches", "seats", "bots")):
        db.execute(f"DROP TRIGGER unsave_after_{change}_of_{table}")
    # A change to a match empties only the packed row that covers it, not all the later ones.
    for table, match, pool in (
        ("matches", "{0}.id", "{0}.pool_id"),
        ("seats", "{0}.match_id", "(SELECT pool_id FROM matches WHERE id = {0}.match_id)"),
    ):
        empty = (
            "UPDATE packed_results SET results = x'' WHERE rowid = (SELECT rowid"
            f" FROM packed_results WHERE last_match >= {match} AND pool_id = {pool}"
            " ORDER BY last_match LIMIT 1);"
        )
        for change, rows in (("update", ["OLD", "NEW"]), ("delete", ["OLD"])):
            name, body = f"unpack_after_{change}_of_{table}", " ".join(map(empty.format, rows))
            db.execute(f"DROP TRIGGER {name}")
            db.execute(f"CREATE TRIGGER {name} AFTER {change} ON {table} BEGIN {body} END")
    # `keeps_time` sets pools apart, and SQLite cannot change a table's constraint in place.
    [(pools,)] = db.execute("SELECT sql FROM sqlite_master WHERE name = 'pools'")
    db.execute(
        pools.replace("pools", "new_pools", 1).replace("ranked_by)", "ranked_by, keeps_time)")
    )
    db.execute("INSERT INTO new_pools SELECT * FROM pools")
    db.execute("DROP TABLE pools")
    db.execute("ALTER TABLE new_pools RENAME TO pools")
    freestyle_caro(db)
    digests(db)
    # So far, a name's current version was that of its latest run.
    played = db.execute(
        "SELECT game, name, bots.version FROM bots CROSS JOIN seats ON bot_id = bots.id"
        " JOIN matches m ON m.id = match_id JOIN pools ON pools.id = pool_id"
        " WHERE bots.version != '' GROUP BY game, bots.id ORDER BY max(run_id), max(m.id)"
    )
    for game, name, version in played.fetchall():
        if name_without_version(name, version) == name:
            db.execute("REPLACE INTO current_versions VALUES (?, ?, ?)", [game, name, version])
    # Each plan spells out its luck, and loses the keys that plans no longer have. Format 1 drew a
    # setup for each rotation, and never shared luck. The rest of such a run gets the usual setups.
    query = "SELECT id, plan FROM runs WHERE json_extract(plan, '$.entrants') IS NOT NULL"
    for run, stored in db.execute(query).fetchall():
        plan = json.loads(stored)
        settings = plan.setdefault("settings", {})
        is_shared = plan.pop("same_setups", False) and plan["pool"]["ranked_by"] == "points"
        plan["luck"] = settings.get("luck") or ("shared" if is_shared else "fresh")
        settings.pop("required", None)
        db.execute("UPDATE runs SET plan = ? WHERE id = ?", [json.dumps(plan), run])


MIGRATIONS: list[Callable[["Database"], None]] = [
    first_tables,
    causes,
    risk_battles,
    builds,
    clocks_in_pools,
    no_ranks_if_all_forfeit,
    public_details,
    rulings,
    packed_results,
    hosted_contest,
    saved_standings,
    notes,
    earlier_seeds,
    since_format_13,
]
