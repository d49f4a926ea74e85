import numpy as np
from results import rated, series
from simulated import outcomes_of, play

from compete.leaderboard.ratings.cycles import find_cycles
from compete.leaderboard.ratings.elo import fit
from compete.leaderboard.wording import remarks


def ring(bots, **results):
    links = zip(bots, bots[1:] + bots[0], strict=True)
    return [match for winner, loser in links for match in series(winner, loser, **results)]


def test_a_clear_cycle_is_shown():
    dud = [match for bot in "abc" for match in series(bot, "dud", wins=10)]
    found = rated(ring("acb", wins=10) + dud, rotation=2)
    assert [cycle.bots for cycle in found.cycles] == [("a", "c", "b")]
    assert "a beats c (10-0-0), which beats b (10-0-0), which beats a" in [*remarks(found)][-1]


def test_a_longer_cycle_is_found_where_there_is_no_triangle():
    found = rated(ring("abcde", wins=18, losses=2))
    assert [cycle.bots for cycle in found.cycles] == [tuple("abcde")]


def test_a_cycle_that_chance_explains_is_not():
    assert rated(ring("abc", wins=6, losses=4)).cycles == ()
    assert rated(ring("abc", wins=2), rotation=2).cycles == ()


def test_a_field_that_follows_the_elo_curve_seldom_shows_a_cycle():
    rng, alarms = np.random.default_rng(1), 0
    for _ in range(40):
        outcomes = outcomes_of(play("round-robin", [0] * 10, rng=rng, matches=12, shared=0.5), 10)
        alarms += bool(find_cycles(outcomes, fit(outcomes, prior=2).strengths))
    assert alarms <= 2
