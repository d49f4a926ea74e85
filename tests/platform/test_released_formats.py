"""Databases that released versions wrote. Add one for each new format, and never change one."""

import gzip
import json
from pathlib import Path

import pytest

from compete.cli.replays import replay_json
from compete.platform.store import Reader, Store
from compete.platform.store.migrations import MIGRATIONS
from compete.platform.values import clone

RELEASED = sorted((Path(__file__).parent / "released").glob("*.db.gz"))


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
    assert RELEASED[-1].name == f"format-{len(MIGRATIONS)}.db.gz"


@pytest.mark.parametrize("sample", RELEASED, ids=lambda path: path.name)
def test_a_released_database_opens_whole(arena, sample):
    arena.db.write_bytes(gzip.decompress(sample.read_bytes()))
    then = json.loads(gzip.decompress(Path(str(sample).replace(".db.", ".json.")).read_bytes()))
    assert {match["game"] for match in then["replays"]} >= {"gomoku", "rpsls", "risk", "attrition"}

    with Store(arena.db) as store:
        replays = [replay_json(Reader(store).match(match["id"])) for match in then["replays"]]
    assert_keeps(clone(replays), then["replays"])
    assert len(arena.json("matches")["matches"]) == len(replays)
    assert arena.json("verify")["problems"] == []
    assert_keeps(arena.json("leaderboard", "--game", "gomoku")["ratings"], then["gomoku_ratings"])
    # Its last run was cut short, and its bots' files are nowhere but in the database.
    assert len(arena.json("run", "--resume")["matches"]) == 4
