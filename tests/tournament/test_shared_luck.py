import pytest

import compete
from compete import InputError

BOT = "from compete import Bot\nclass B(Bot):\n def choose(self, state): return 1  # {}"


def deals(arena, game="openspiel/leduc_poker", **settings):
    settings = {"bots": ["ada", "random"], "matches": 8, "seed": 1, "bank": "60s"} | settings
    return [match.events[0] for match in arena.play(game, **settings)]


def test_a_rotation_shares_its_deal_and_an_edited_bot_meets_other_deals(arena):
    arena.drop("ada.py", BOT.format("first"))
    first = deals(arena)
    assert first[::2] == first[1::2] != [first[0]] * 4
    assert deals(arena) == first
    arena.drop("ada.py", BOT.format("after reading the replays"))
    assert deals(arena) != first


def test_luck_can_be_fresh_for_points_and_shared_for_wins(arena):
    def seeds(game, **settings):
        run = arena.run(game, bots=["random"] * 2, matches=2, **settings)
        return len({match.seed for match in run.matches})

    assert seeds("openspiel/kuhn_poker", luck="fresh") == 2
    assert seeds("openspiel/liars_dice") == 2
    assert seeds("openspiel/liars_dice", luck="shared") == 1
    with pytest.raises(InputError, match='"shared" or "fresh"'):
        seeds("rpsls", luck="same")


def test_a_resumed_run_keeps_its_deals_and_plays_no_version_that_came_later(arena):
    arena.drop("ada.py", BOT.format("first"))
    whole = deals(arena)
    for table in ("moves", "events", "seats"):
        arena.sql(f"DELETE FROM {table} WHERE match_id > 3")
    arena.sql("DELETE FROM matches WHERE id > 3")
    arena.sql("UPDATE runs SET finished_at = NULL")
    arena.drop("ada.py", BOT.format("after reading the replays"))
    arena.cli("run", "--resume", "--jobs", 1)
    matches = [compete.replay(each.id, db=arena.db) for each in compete.matches(db=arena.db)]
    assert [match.events[0] for match in matches] == whole
    assert len({match.seat_of("ada").version for match in matches}) == 1
