import runpy
from functools import cache
from pathlib import Path
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from compete.bots.attrition.baselines import CheapestStep, Hunter, Walker
from compete.bots.attrition.evaluation import Habits
from compete.bots.attrition.marshal import Marshal
from compete.bots.attrition.routes import Routes
from compete.platform.bot import seat_bot
from compete.plugins.attrition import Army, Attrition, Campaign, Terrain

Raider = runpy.run_path(Path(__file__).parents[3] / "bots" / "raider.py")["Raider"]


def seated(kind, seat=0, *, seed=0, seconds=1.0):
    return seat_bot(kind, seat=seat, seed=seed, time_left=lambda: seconds)


def position(rows, first, second):
    sides = [[Army(id, *army) for id, army in enumerate(side)] for side in (first, second)]
    return Campaign(Terrain(rows), sides)


def moves_of(kind, state, **keywords):
    return {"".join(seated(kind, seed=n, **keywords).choose(state.copy())) for n in range(12)}


def play(state, bots, *, plies, rng):
    """The fights of the first plies."""
    fights = []
    for _ in range(plies):
        moves = {seat: tuple(bots[seat].choose(state.copy())) for seat in state.to_move()}
        if not moves:
            break
        assert [state.why_illegal(seat, move) for seat, move in moves.items()] == [None, None]
        event = state.resolve(moves, rng)
        state.apply(event)
        fights += event["fights"]
        for bot in bots:
            bot.observe(event)
    return fights


def test_greedy_takes_the_cheapest_step_and_walker_pays_more_to_reach_flatland():
    state = position(["hf..", "hwww", "wwww", "wwww"], [((0, 0), 900)], [((3, 2), 900)])
    assert moves_of(CheapestStep, state) == {"S"}
    assert moves_of(Walker, state) == {"E"}


@given(st.integers(0, 10**6))
def test_the_walk_is_the_cheapest_of_all_long_walks(seed):
    terrain = Terrain(Attrition(size=4).setup(2, Random(seed))["terrain"])
    routes = Routes(terrain, start=(0, 0))

    @cache
    def cheapest(cell, steps):
        exits = terrain.exits[cell].values()
        return min(cost + cheapest(to, steps - 1) for to, cost in exits) if steps else 0

    for cell, toll in routes.toll.items():
        assert cheapest(cell, 60) == 60 * routes.rate + toll


@pytest.mark.parametrize("troops", [2, 40, 130, 700])
def test_a_lifetime_is_how_long_a_walker_lasts(troops):
    state = position(["wfh", "##m", "..f"], [((0, 0), troops)], [((2, 1), 10**6)])
    lifetime = Routes(state.terrain, start=(0, 0)).lifetime((0, 0), troops)
    play(state, [seated(Walker, 0), seated(Walker, 1)], plies=lifetime - 1, rng=Random(0))
    assert state.points()[0] == 1


def test_the_hunters_small_army_takes_the_cheap_road_to_the_enemys_large_one():
    rows = ["hww..", "h.#..", "h...h", "wwwww", "wwwww"]
    own, small = [((0, 0), 200), ((0, 3), 300)], ((4, 1), 200)
    assert moves_of(Hunter, position(rows, own, [small, ((0, 4), 300)])) == {"SE", "SS"}


def test_the_hunter_walks_when_it_can_never_meet_its_prey():
    rows = ["h..", "hww", "hww"]
    own = [((0, 0), 200), ((0, 1), 300)]
    assert moves_of(Hunter, position(rows, own, [((2, 0), 300)])) == {"SE"}
    assert moves_of(Hunter, position(rows, own, [((1, 0), 300)])) == {"EE"}


@pytest.mark.parametrize(("way", "habit"), [("S", "chases"), ("E", "walks")])
def test_an_armys_habits_are_learned_from_its_steps(way, habit):
    routes, habits = Routes(Terrain(["h..", "hww", "hww"]), start=(0, 0)), Habits()
    for _ in range(3):
        habits = habits.after(way, routes, cell=(0, 0), rival=(2, 0))
    assert getattr(habits, habit) == max(habits)
    assert habits.forecast(routes, cell=(0, 0), rival=(2, 0))[way] > 0.9


def test_marshal_hunts_an_army_that_would_outlive_it():
    state = position(["..hhh", "hhhhh", *["hhhh."] * 3], [((0, 0), 2000)], [((4, 4), 3000)])
    fights = play(state, [seated(Marshal, 0), seated(Walker, 1)], plies=15, rng=Random(0))
    assert len(fights) == 1


def test_marshal_runs_from_a_hunter_that_it_would_outlive_where_a_walker_is_caught():
    def fights(kind):
        rows = ["......", ".####.", ".####.", ".####.", ".####.", "......"]
        state = position(rows, [((0, 0), 3000)], [((5, 5), 2000)])
        return play(state, [seated(kind, 0), seated(Hunter, 1)], plies=60, rng=Random(0))

    assert fights(Walker)
    assert not fights(Marshal)


def test_marshal_keeps_a_level_race_level_beside_an_enemy_that_is_about_to_die():
    rows = ["..wwwww", *["wwwwwww"] * 3, "wwwwhhh", "wwwwh..", "wwwwhhh"]
    state = position(rows, [((5, 5), 54)], [((0, 0), 5), ((0, 1), 54)])
    play(state, [seated(Marshal, 0), seated(Walker, 1)], plies=60, rng=Random(0))
    assert state.points() == [0, 0]


def test_marshal_with_no_time_moves_as_the_hunter_does():
    game = Attrition()
    state = game.start(game.setup(2, Random(3)))
    assert moves_of(Marshal, state, seconds=0) == moves_of(Hunter, state)


@pytest.mark.parametrize("kind", [CheapestStep, Walker, Hunter, Marshal, Raider])
@pytest.mark.parametrize(
    "options",
    [
        {"size": 2, "armies": (1, 30)},
        {"size": 4, "armies": (9, 30, 20, 2), "start": "mirrored"},
        {"size": 6, "armies": (25,), "terrain": (0, 0, 0, 1, 0)},
    ],
)
def test_every_bot_plays_odd_maps_legally_to_the_end(kind, options):
    game = Attrition(**options)
    for seed in range(3):
        state = game.start(game.setup(2, Random(seed)))
        play(state, [seated(kind, 0), seated(kind, 1)], plies=30, rng=Random(seed))
        assert not state.to_move()


def test_the_bots_are_registered_and_play_through_the_referee(arena):
    bots = ["greedy", "walker", "hunter", "marshal", "mcts:iterations=5"]
    run = arena.run(
        "attrition", bots=bots, against=["random"], matches=1, options={"armies": "9,20"}
    )
    assert [match.status for match in run.matches] == ["finished"] * 5
    assert {seat.fault for match in run.matches for seat in match.seats} == {None}
