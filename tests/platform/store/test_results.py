from contextlib import suppress
from random import Random

import pytest
from msgspec.structs import replace
from results import POOL, duel, stored

from compete import InputError
from compete.platform.store import Store, results, rulings, writing

OTHER = replace(POOL, game="other")


@pytest.fixture
def store(monkeypatch):
    """Two pools whose matches take turns, in packed rows of five."""
    monkeypatch.setattr(results, "MATCHES_AT_ONCE", 5)
    for module in (writing, results):
        monkeypatch.setattr(module, "PACK_AFTER", 4)
    with Store(None) as store:
        for pool in [POOL, OTHER] * 3:
            stored([duel("a", "b", n % 2, pool=pool) for n in range(12)], store=store)
        yield store


def read(store):
    return [b"".join(map(bytes, results.read_results(store.db.conn, pool))) for pool in (1, 2)]


def packed_rows(store):
    return set(store.db.execute("SELECT * FROM packed_results"))


def test_voiding_a_match_packs_only_its_own_row_again(store):
    before = packed_rows(store)
    rulings.void(store, match=2, reason="x")
    after = packed_rows(store)
    assert (len(before) > 10, len(before - after), len(after - before)) == (True, 1, 1)


def test_an_import_that_takes_the_ids_of_deleted_matches_counts_each_once(store):
    sql, writer = store.db.conn, writing.Writer(store)
    sql.executescript("DELETE FROM matches WHERE id > 65; DELETE FROM seats WHERE match_id > 65")
    writer.add_results(writer.start_run(OTHER, kind="import"), OTHER, [("a", "b", 1)] * 20)
    ids = [id_ for piece in results.read_results(sql, 2) for id_ in piece["id"].tolist()]
    assert ids == [id_ for (id_,) in sql.execute("SELECT id FROM matches WHERE pool_id = 2")]


@pytest.mark.parametrize("seed", range(5))
def test_packed_results_are_those_of_the_matches_after_any_changes(store, seed):
    rng, sql = Random(seed), store.db.conn
    changes = [
        lambda match: rulings.void(store, match=match, reason="x"),
        lambda match: rulings.void(store, run=1 + match % 6, reason="x"),
        lambda match: rulings.restore(store, match=match),
        lambda match: rulings.restore(store, run=1 + match % 6),
        lambda match: sql.execute(f"UPDATE matches SET pool_id = 3 - pool_id WHERE id = {match}"),
        lambda match: sql.execute(f"UPDATE seats SET points = 7 WHERE match_id = {match}"),
        lambda match: sql.executescript(
            f"DELETE FROM matches WHERE id > {match + 50};"
            f" DELETE FROM seats WHERE match_id > {match + 50}"
        ),
        lambda _: stored([duel("a", "c", 1, pool=rng.choice([POOL, OTHER]))] * 3, store=store),
    ]
    for _ in range(60):
        with suppress(InputError):
            rng.choice(changes)(rng.randint(1, 72))
        found = read(store)
        sql.execute("SAVEPOINT unpacked")
        sql.execute("DELETE FROM packed_results")
        assert read(store) == found
        sql.execute("ROLLBACK TO unpacked")
        sql.execute("RELEASE unpacked")
        sql.execute("DELETE FROM voids WHERE match_id NOT IN (SELECT id FROM matches)")
