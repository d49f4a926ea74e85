"""Databases that released versions wrote. Add one for each new release, and never change one."""

import gzip
import json
import os
from pathlib import Path

import pytest
from handins import write
from installing import add_to_path
from msgspec.structs import replace

import compete
from compete.platform.store import Store, migrations
from compete.platform.store.migrations import MIGRATIONS

RELEASED = Path(__file__).parent / "released"


def unpack(sample, arena):
    """Make the sample the arena's database, and give what its release printed about it."""
    arena.db.write_bytes(gzip.decompress((RELEASED / f"{sample}.db.gz").read_bytes()))
    return json.loads(gzip.decompress((RELEASED / f"{sample}.json.gz").read_bytes()))


def assert_keeps(now, then):
    """Equal, but for keys that were added since."""
    if isinstance(then, dict):
        for key, value in then.items():
            assert_keeps(now[key], value)
    elif isinstance(then, list):
        for pair in zip(now, then, strict=True):
            assert_keeps(*pair)
    else:
        assert now == then


def test_the_current_format_has_a_sample():
    assert (RELEASED / f"format-{len(MIGRATIONS)}.db.gz").exists()


@pytest.mark.parametrize("sample", [each.name[:-6] for each in sorted(RELEASED.glob("*.db.gz"))])
def test_a_released_database_opens_whole(arena, sample):
    then = unpack(sample, arena)["replays"]
    assert_keeps([arena.json_here("replay", match["id"]) for match in then], then)
    assert len(arena.json("matches")["matches"]) == len(then)
    assert arena.json("verify")["problems"] == []


def test_format_1_keeps_its_ratings_and_resumes_without_the_bots_files(arena):
    then = unpack("format-1", arena)
    assert {match["game"] for match in then["replays"]} >= {"gomoku", "rpsls", "risk", "attrition"}
    assert_keeps(arena.json("leaderboard", "--game", "gomoku")["ratings"], then["gomoku_ratings"])
    assert len(arena.json("run", "--resume")["matches"]) == 4


def resumed(sample, arena):
    """Pair each match that resuming plays with the one that the sample's release played."""
    then = unpack(sample, arena)
    listed = arena.json("run", "--resume")["matches"]
    new = [compete.replay(m["id"], db=arena.db) for m in listed if m["id"] > len(then["replays"])]
    assert len(new) == 7
    assert arena.json("verify")["problems"] == []
    return zip(new, then["resumed"], strict=True)


RELEASED_MCTS = {
    "earlier-1.dist-info/METADATA": "Name: earlier\nVersion: 1\n",
    "earlier-1.dist-info/entry_points.txt": "[compete]\nearlier = earlier\n",
    "earlier.py": """
from compete import BotEntry, hookimpl

@hookimpl
def compete_bots():
    version = "6908e8dc446d89718d415f0c4d799586bad8ddd168f9506d63e62efc52ec0ea7"
    return [BotEntry(name="earlier", target="compete.bots.generic.mcts:Mcts", version=version)]
""",
}
"""A package that stands in for the version of `mcts` that the releases had."""


def test_a_run_that_needs_an_earlier_mcts_says_so_and_plays_nothing(arena):
    then = unpack("format-1-mixed", arena)
    refusal = arena.cli("run", "--resume", status=2).stderr
    assert "mcts:iterations=5@a0e1eb02 is not the version" in refusal
    assert len(compete.matches(db=arena.db)) == len(then["replays"])


def test_a_run_of_format_1_resumes_with_the_seatings_that_its_release_would_play(arena):
    write(arena.folder / "installed", RELEASED_MCTS)
    add_to_path(arena, arena.folder / "installed")
    for match, expected in resumed("format-1-mixed", arena):
        assert [[seat.bot, seat.version] for seat in match.seats] == [
            s[:2] for s in expected["seats"]
        ]


def test_a_run_with_built_in_bots_resumes_to_the_matches_that_its_release_would_play(arena):
    for match, expected in resumed("format-13-cut-short", arena):
        assert [[seat.bot, seat.version, seat.rank] for seat in match.seats] == expected["seats"]
        assert match.setup == expected["setup"]
        assert [list(played.move) for played in match.log] == expected["moves"]


def test_a_class_keeps_its_marks_once_its_tests_for_beats_are_played(arena):
    then = unpack("format-13-class", arena)
    write(arena.folder, then["files"])
    assert "compete run --resume" in arena.cli_here("marks").stdout
    arena.cli_here("run", "--resume")
    assert_keeps(arena.json("marks")["marks"], then["marks"])


def test_simulated_risk_battles_are_kept(arena):
    then = unpack("format-1-mixed", arena)
    arena.cli("matches")
    assert [list(row) for row in arena.sql("SELECT * FROM risk_battles")] == then["risk_battles"]


def test_a_released_database_is_read_where_it_cannot_be_migrated(arena):
    then = unpack("format-1", arena)["replays"]
    before = arena.db.read_bytes()
    arena.db.chmod(0o444)
    if os.access(arena.db, os.W_OK):
        pytest.skip("this user may write any file")
    assert len(compete.matches(db=arena.db)) == len(then)
    assert arena.db.read_bytes() == before


def test_a_pool_that_mixes_clocks_is_split_and_keeps_every_match_and_id(arena):
    unpack("format-1", arena)
    # Its first run again, as the release would have stored it with a longer move time.
    [(pool, played)] = arena.sql("SELECT pool_id, count(*) FROM matches WHERE run_id = 1")
    [(run,)] = arena.sql(
        "INSERT INTO runs SELECT NULL, pool_id, kind, json_set(plan, '$.limits.move_time', 10.0),"
        " unconfined, against, NULL, NULL, started_at, finished_at FROM runs WHERE id = 1"
        " RETURNING id"
    )
    arena.sql(
        "UPDATE matches SET run_id = ?, limits = json_set(limits, '$.move_time', 10.0)"
        " WHERE id = 1",
        run,
    )
    before = arena.sql("SELECT id, pool_id FROM matches ORDER BY id")

    slow, *others = matches = compete.matches(db=arena.db)
    assert [(match.id, match.pool.id) for match in others] == before[1:]
    assert played > 1 and slow.id == 1 and slow.pool.id not in {id_ for _, id_ in before}
    assert slow.pool == replace(others[0].pool, move_time=10, id=slow.pool.id)
    assert others[0].pool.id == pool
    for match in (each for each in matches if each.limits):
        assert (match.pool.move_time, match.pool.bank) == (
            match.limits.move_time,
            match.limits.bank,
        )
    assert arena.json_here("verify")["problems"] == []


def test_old_double_forfeits_lose_their_draw_and_old_exceptions_are_private(arena):
    unpack("format-1", arena)
    arena.sql("UPDATE seats SET rank = 1, fault = 'crash', forfeit_ply = 1 WHERE match_id = 1")
    details = ["raised KeyError: 'secret'", "played (19, 3): x must be 0 to 18"]
    for seat, detail in enumerate(details):
        arena.sql("UPDATE seats SET detail = ? WHERE match_id = 1 AND seat = ?", detail, seat)

    match = compete.replay(1, db=arena.db)
    assert not match.rated
    assert [(seat.rank, seat.detail, seat.public_detail) for seat in match.seats] == [
        (None, details[0], ""),
        (None, details[1], details[1]),
    ]


@pytest.mark.parametrize("game", ["rpsls", "openspiel/kuhn_poker"])
def test_the_migration_finds_the_digests_that_the_referee_gives(arena, game):
    arena.drop("quits.py", "from compete import Bot\nclass Quits(Bot):\n  def choose(s, _): 1 / 0")
    options = {"rounds": 9} if game == "rpsls" else {}
    arena.run(game, bots=["random", "random", "quits"], options=options)
    given = arena.sql("SELECT digest FROM matches")
    with Store(arena.db) as store:
        store.db.execute("ALTER TABLE matches DROP COLUMN digest")
        migrations.digests(store.db)
    assert arena.sql("SELECT digest FROM matches") == given and all(each for (each,) in given)
