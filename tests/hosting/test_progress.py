"""A participant's versions in a game ranked by points. By wins, see test_ladder.py."""

from itertools import count
from random import Random

import pytest

from compete.hosting.progress import rated_versions
from compete.leaderboard.standings import standings
from compete.platform.records import Entrant, Match, Pool, Seat
from compete.platform.store import Reader, Store, Writer


def test_by_points_a_gain_shows_as_one_although_the_opponents_have_improved_by_more():
    store, rng, numbers = Store(None), Random(0), count()
    pool = Pool(game="g", version=1, seats=2, ranked_by="points")
    run = (writer := Writer(store)).start_run(pool, kind="ladder")
    skills = {"house": 0, "ada1": 10, "bob1": -50, "ada2": 20, "bob2": 80}

    def play(*versions):
        writer.make_current("g", [Entrant(name=v.rstrip("12"), version=v) for v in versions])
        for _, number in zip(range(50), numbers, strict=False):
            lead = skills[versions[0]] - skills[versions[1]] + rng.gauss(0, 5)
            seats = [
                Seat(bot=each.rstrip("12"), version=each, points=points, rank=1 + (points < 0))
                for each, points in zip(versions, (lead, -lead), strict=True)
            ]
            match = Match(pool=pool, seats=seats, number=number, rotation=number, seed=number)
            writer.add_matches(run, [match])

    for pair in ("ada1 house", "ada1 bob1", "ada2 house", "ada2 bob2"):
        play(*pair.split())
    found = standings(store, Reader(store).with_id(pool), current=True)
    first, second = rated_versions(found, "ada", ["ada1", "ada2"])

    assert 5 < second.gain.low < 10 < second.gain.high < 15
    assert second.value - first.value == pytest.approx(second.gain.elo)
