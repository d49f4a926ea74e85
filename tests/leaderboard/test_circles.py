import numpy as np
from results import rated, series
from simulated import outcomes_of, play

from compete.leaderboard.circles import find_circles
from compete.leaderboard.elo import fit
from compete.leaderboard.reports import remarks


def ring(bots, **results):
    links = zip(bots, bots[1:] + bots[0], strict=True)
    return [match for winner, loser in links for match in series(winner, loser, **results)]


def test_a_clear_circle_is_shown():
    dud = [match for bot in "abc" for match in series(bot, "dud", wins=10)]
    found = rated(ring("acb", wins=10) + dud, rotation=2)
    assert [circle.bots for circle in found.circles] == [("a", "c", "b")]
    assert "a beats c (10-0-0), which beats b (10-0-0), which beats a" in [*remarks(found)][-1]


def test_a_longer_circle_is_found_where_there_is_no_triangle():
    found = rated(ring("abcde", wins=18, losses=2))
    assert [circle.bots for circle in found.circles] == [tuple("abcde")]


def test_a_circle_that_chance_explains_is_not():
    assert rated(ring("abc", wins=6, losses=4)).circles == ()
    assert rated(ring("abc", wins=2), rotation=2).circles == ()


def test_a_field_that_follows_the_elo_curve_seldom_shows_a_circle():
    rng, alarms = np.random.default_rng(1), 0
    for _ in range(40):
        outcomes = outcomes_of(play("round-robin", [0] * 10, rng=rng, matches=12, shared=0.5), 10)
        alarms += bool(find_circles(outcomes, fit(outcomes, prior=2).strengths))
    assert alarms <= 2
