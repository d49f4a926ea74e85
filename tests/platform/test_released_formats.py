"""Databases that released versions wrote. Add one for each new release, and never change one."""

import gzip
import json
from pathlib import Path

import pytest

import compete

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


def test_a_run_with_built_in_bots_resumes_to_the_matches_that_its_release_would_play(arena):
    then = unpack("format-1-mixed", arena)
    listed = arena.json("run", "--resume")["matches"]
    new = [compete.replay(m["id"], db=arena.db) for m in listed if m["id"] > len(then["replays"])]
    assert len(new) == 7
    for match, expected in zip(new, then["resumed"], strict=True):
        assert [[seat.bot, seat.version, seat.rank] for seat in match.seats] == expected["seats"]
        assert match.setup == expected["setup"]
        assert [list(played.move) for played in match.log] == expected["moves"]
    assert arena.json("verify")["problems"] == []


def test_simulated_risk_battles_are_kept(arena):
    then = unpack("format-1-mixed", arena)
    arena.cli("matches")
    assert [list(row) for row in arena.sql("SELECT * FROM risk_battles")] == then["risk_battles"]
