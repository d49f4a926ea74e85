"""The database's format, as a named and ordered list. A released migration is never edited."""

from collections.abc import Callable
from typing import TYPE_CHECKING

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


MIGRATIONS: list[Callable[["Database"], None]] = [first_tables, causes, risk_battles, builds]
