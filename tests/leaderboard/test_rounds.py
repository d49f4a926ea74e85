import pytest
from results import rated, stored

from compete.leaderboard.rounds import rounds_table
from compete.platform.records import Fault, Match, Pool, Seat
from compete.platform.store import Reader

POOL = Pool(game="rpsls", version=1, seats=2)


def contest(bot, robot, *, wins, losses, forfeit_at=None, **fields):
    fault = {"fault": Fault.CRASH, "forfeit_ply": forfeit_at} if forfeit_at else {}
    is_ahead = wins > losses and not forfeit_at
    seats = [
        Seat(bot=bot, rank=2 - is_ahead, points=wins, **fault),
        Seat(bot=robot, rank=1 + is_ahead, points=losses),
    ]
    return Match(pool=POOL, seats=seats, plies=forfeit_at or 100, **fields)


def ranking(matches):
    return {row.bot: (row.rank, *row.mean) for row in rated(matches).rounds}


def test_bots_are_ranked_by_rounds_won_and_not_by_matches():
    found = ranking(
        [contest("safe", "r", wins=20, losses=0), contest("bold", "r", wins=45, losses=55)]
    )
    assert found == {"bold": (1, 45, 0, 55), "r": (2, 27.5, 40, 32.5), "safe": (3, 20, 80, 0)}


def test_playing_more_matches_or_more_of_a_weak_opponent_earns_nothing():
    easy = {bot: contest(bot, "easy", wins=90, losses=0) for bot in "ab"}
    hard = [contest(bot, "hard", wins=10, losses=20) for bot in "ab"]
    found = ranking([easy["a"], *[easy["b"]] * 5, *hard])
    assert found["a"] == found["b"] == (1, 50, 40, 10)


def test_a_forfeit_loses_the_rounds_that_are_left_and_the_opponent_keeps_its_rate():
    found = ranking(
        [
            contest("quits", "r", wins=6, losses=3, forfeit_at=11),
            contest("a", "b", wins=50, losses=5),
        ]
    )
    assert found["quits"] == (3, 6, 1, 93)
    assert found["r"] == (2, 30, 10, 60)


@pytest.mark.parametrize("ply", [1, 11])
def test_a_crash_lifts_nobody_above_an_equal_bot(ply):
    whole = [contest("shaky", bot, wins=40, losses=40) for bot in "ab"]
    played = (ply - 1) * 0.4
    crash = contest("shaky", "a", wins=played, losses=played, forfeit_at=ply)
    found = ranking([*whole, crash])
    assert found["a"] == found["b"] == (1, 40, 20, 40)


def test_an_opponent_that_forfeits_at_once_counts_only_for_a_bot_with_no_other():
    crashes = [contest("dud", bot, wins=0, losses=0, forfeit_at=1) for bot in "ac"]
    found = ranking([contest("a", "b", wins=40, losses=40), *crashes])
    assert found["a"] == found["b"] == (2, 40, 20, 40)
    assert (found["c"], found["dud"]) == ((1, 100, 0, 0), (4, 0, 0, 100))


def test_a_contest_is_one_runs_entrants_by_its_robots():
    with stored([contest("a", "r1", wins=1, losses=99)]) as store:
        unrated = contest("a", "r1", wins=0, losses=0, rated=False)
        matches = [contest("a", "r1", wins=80, losses=5), contest("a", "r2", wins=60, losses=5)]
        stored([*matches, unrated], store=store)
        [row] = rounds_table(store, Reader(store).pools()[0], run=2, against=["r1", "r2"])
    assert (row.bot, row.matches, row.mean.wins) == ("a", 2, 70)
    assert row.against == {"r1": (80, 15, 5), "r2": (60, 35, 5)}
