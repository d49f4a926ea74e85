import os
import sqlite3
from contextlib import closing

import pytest
from msgspec.structs import replace

from compete import CompeteError, Fault, InputError, Match, Seat
from compete.platform.records import Limits, Played, Pool
from compete.platform.store import (
    MatchFilter,
    PoolReader,
    Reader,
    Store,
    Writer,
    connection,
    rulings,
)
from compete.platform.store.pools import RunningPoolReader

POOL = Pool(game="g", version=1, seats=2, options={"size": 3})
MATCH = Match(
    pool=POOL,
    seats=[
        Seat(bot="'; DROP TABLE moves; --", rank=1, points=2.5, moves=1, output="hello"),
        Seat(bot="b", rank=2, fault=Fault.CRASH, forfeit_ply=2, detail="raised"),
    ],
    plies=2,
    setup={"opening": [[1, 1]]},
    events=[[0, 0], None],
    log=[Played(1, 0, (0, 0), 0.25)],
    seed=2**63 - 1,
    limits=Limits(move_time=1, bank=0),
    against=["b"],
    public_notes=[],
)


def store_one(path):
    with Store(path, create=True) as store:
        writer = Writer(store)
        return writer.add_matches(writer.start_run(POOL, kind="run", against=["b"]), [MATCH])[0]


def test_a_match_comes_back_as_it_went_in(tmp_path):
    stored = store_one(tmp_path / "c.db")

    with Store(tmp_path / "c.db") as store:
        assert Reader(store).match(stored.id) == stored
        assert Reader(store).count(MatchFilter(versions=([1],), fault="crash")) == 1
        assert Reader(store).count(MatchFilter(fault="timeout")) == 0


def test_a_match_that_fails_midway_leaves_nothing_of_itself():
    with Store(None) as store:
        writer = Writer(store)
        run = writer.start_run(POOL, kind="run")
        with pytest.raises(sqlite3.IntegrityError):
            writer.add_matches(run, [replace(MATCH, log=[*MATCH.log, *MATCH.log])])

        assert [store.db[table].count for table in ("matches", "seats", "moves")] == [0, 0, 0]


def sqlite_file(statement):
    def make(path):
        with closing(sqlite3.connect(path)) as other:
            other.execute(statement)

    return make


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda path: path.write_text("My thesis.\n" * 100), "not a compete database"),
        (lambda path: path.write_text("x"), "not a compete database"),
        (sqlite_file("CREATE TABLE matches (id)"), "not a compete database"),
        (lambda path: (store_one(path), sqlite_file("PRAGMA user_version = 999")(path)), "newer"),
    ],
    ids=["text", "one byte", "another program's", "newer"],
)
def test_a_file_that_we_cannot_own_is_refused_untouched(tmp_path, make, message):
    make(path := tmp_path / "c.db")
    before = path.read_bytes()

    with pytest.raises(InputError, match=message):
        Store(path, create=True)

    assert path.read_bytes() == before
    assert list(tmp_path.iterdir()) == [path]


def test_a_new_migration_runs_once_and_a_failed_one_changes_nothing(tmp_path, monkeypatch):
    stored = store_one(path := tmp_path / "c.db")
    released = connection.MIGRATIONS

    def add_notes(db):
        db.execute("ALTER TABLE matches ADD COLUMN note TEXT")

    def fail(db):
        raise RuntimeError

    monkeypatch.setattr(connection, "MIGRATIONS", [*released, add_notes, fail])
    with pytest.raises(RuntimeError):
        Store(path)
    monkeypatch.setattr(connection, "MIGRATIONS", [*released, add_notes])
    for _ in range(2):
        with Store(path) as store:
            assert [row["name"] for row in store.db["migrations"].rows][-1] == "add_notes"
            assert Reader(store).match(stored.id) == stored


@pytest.mark.skipif(os.name != "posix" or os.getuid() == 0, reason="needs modes that hold")
@pytest.mark.parametrize("locked", ["c.db", "."])
def test_a_read_only_database_opens_for_reading_alone(tmp_path, locked):
    stored = store_one(path := tmp_path / "c.db")
    (tmp_path / locked).chmod(0o555)
    try:
        with Store(path) as store:
            assert Reader(store).match(stored.id) == stored
        with pytest.raises(InputError, match=r"Cannot write to .*c\.db: .* is read-only"):
            store_one(path)
        assert list(tmp_path.iterdir()) == [path]
    finally:
        tmp_path.chmod(0o755)


def test_a_full_database_names_its_path_and_loses_nothing(tmp_path):
    stored = store_one(path := tmp_path / "c.db")
    with Store(path) as store:
        store.db.execute("PRAGMA max_page_count = 1")
        with pytest.raises(CompeteError, match=r"Cannot write to .*c\.db: .*disk is full"):
            Writer(store).add_matches(1, [replace(MATCH, number=n) for n in range(1, 500)])
        assert list(Reader(store).ids(MatchFilter())) == [stored.id]


def test_running_sums_equal_those_read_afresh_through_new_matches_and_rulings(tmp_path):
    running = None
    for step in range(4):
        stored = store_one(tmp_path / "c.db")
        with Store(tmp_path / "c.db") as store:
            if step == 2:
                rulings.void(store, match=1, reason="A power cut.")
            running = RunningPoolReader(store, stored.pool.id, earlier=running)
            afresh = PoolReader(store, stored.pool.id)
            assert (running.usage(), running.counts()) == (afresh.usage(), afresh.counts())
    assert running.counts() == {"rated": 3, "void": 1}
