from collections import Counter
from fractions import Fraction
from itertools import product
from math import floor, sqrt
from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from compete import InputError
from compete.platform.registry import Registry
from compete.plugins.attrition import Army, Attrition, Campaign, Terrain, survivors
from compete.testing import check_game

COSTS = {".": 1, "h": 2, "f": 3, "m": 4, "w": 5}
STEPS = [(0, 1), (1, 0), (0, -1), (-1, 0)]
seeds = st.integers(0, 2**32)


@st.composite
def games(draw):
    size = draw(st.integers(2, 12))
    return Attrition(
        size=size,
        armies=tuple(draw(st.lists(st.integers(1, 200), min_size=1, max_size=min(size, 6)))),
        terrain=draw(st.tuples(*[st.integers(0, 3)] * 5).filter(any) | st.just((0, 0, 0, 1, 0))),
        start=draw(st.sampled_from(["crossed", "mirrored"])),
    )


def opening(game, seed=0):
    return game.start(game.setup(2, Random(seed)))


def position(first, second, rows=("...", "...", "...")):
    sides = [[Army(id, *army) for id, army in enumerate(side)] for side in (first, second)]
    return Campaign(Terrain(rows), sides)


def after(state, first, second, seed=0):
    state = state.copy()
    state.apply(state.resolve({0: tuple(first), 1: tuple(second)}, Random(seed)))
    return state


@pytest.mark.parametrize(
    ("start", "cells"), [("crossed", [(8, 9), (9, 9)]), ("mirrored", [(9, 9), (8, 9)])]
)
def test_the_armies_start_in_opposite_corners(start, cells):
    first, second = opening(Attrition(start=start)).armies
    assert first == (Army(0, (0, 0), 2000), Army(1, (1, 0), 3000))
    assert second == (Army(0, cells[0], 2000), Army(1, cells[1], 3000))


@given(games(), seeds)
def test_start_cells_are_distinct_passable_and_connected(game, seed):
    state = opening(game, seed)
    rows = state.terrain.rows
    open_ = {(y, x) for y, row in enumerate(rows) for x, letter in enumerate(row) if letter != "#"}
    flood, edge = set(), {(0, 0)} & open_
    while edge:
        flood |= edge
        edge = {(y + dy, x + dx) for y, x in edge for dy, dx in STEPS} & open_ - flood
    cells = [army.cell for side in state.armies for army in side]
    assert len(set(cells)) == len(cells)
    assert flood.issuperset(cells)


def test_terrain_follows_its_weights_and_a_quarter_of_mountains_are_impassable():
    counts = Counter("".join(opening(Attrition(size=100)).terrain.rows))
    for letter, share in {".": 0.4, "h": 0.2, "f": 0.2, "m": 0.075, "#": 0.025, "w": 0.1}.items():
        assert counts[letter] == pytest.approx(10_000 * share, abs=400 * sqrt(share))


@given(st.integers(1, 10**9), st.sampled_from(list(COSTS)), st.sampled_from(list(COSTS)))
def test_a_step_wears_an_army_by_the_cost_of_both_cells(troops, here, there):
    state = position([((0, 0), troops)], [((2, 2), 99)], rows=[here + there + ".", "...", "..."])
    cost = COSTS[here] + COSTS[there]
    left = floor(troops * (1 - Fraction(cost, 250)))
    assert after(state, "E", "N").armies[0] == ((Army(0, (0, 1), left),) if left else ())
    assert survivors(troops, cost) == left < troops


@given(games(), seeds)
def test_every_match_ends_within_as_many_plies_as_the_largest_army_has_troops(game, seed):
    state, rng = opening(game, seed), Random(seed)
    for _ in range(max(game.options["armies"])):
        if state.to_move():
            state = after(state, state.random_move(0, rng), state.random_move(1, rng), seed)
    assert not state.to_move()
    assert 0 in state.points()


@given(st.integers(2, 5000), st.integers(2, 5000))
def test_a_fight_is_won_in_proportion_to_the_troops_left_after_the_step(own, enemy):
    state, rng = position([((0, 0), own)], [((0, 2), enemy)]), Random(own)
    own, enemy = survivors(own, 2), survivors(enemy, 2)
    rolls = [state.resolve({0: ("E",), 1: ("W",)}, rng)["fights"] for _ in range(600)]
    assert {tuple(fight["troops"]) for (fight,) in rolls} == {(own, enemy)}
    wins = sum(fight["winner"] == 0 for (fight,) in rolls)
    assert wins / 600 == pytest.approx(own / (own + enemy), abs=0.09)


def test_one_troop_against_two_wins_one_fight_in_three_and_the_winner_loses_nothing():
    state = position([((0, 0), 2)], [((0, 2), 3)])
    results = Counter(tuple(after(state, "E", "W", seed).points()) for seed in range(1500))
    assert set(results) == {(1, 0), (0, 2)}
    assert results[1, 0] == pytest.approx(500, abs=70)


def test_swapping_cells_is_no_fight():
    state = after(position([((0, 0), 250)], [((0, 1), 500)]), "E", "W")
    assert state.armies == [(Army(0, (0, 1), 248),), (Army(0, (0, 0), 496),)]


def test_own_armies_share_a_cell_without_merging_and_fight_in_turn():
    state = position([((0, 1), 250), ((1, 0), 250)], [((1, 2), 250)])
    assert after(state, "SE", "N").armies[0] == (Army(0, (1, 1), 248), Army(1, (1, 1), 248))
    ends = [after(state, "SE", "W", seed) for seed in range(800)]
    left = Counter(tuple(army.id for army in end.armies[0]) for end in ends)
    assert left == pytest.approx({(0, 1): 400, (1,): 200, (): 200}, abs=55)
    assert all(bool(end.armies[0]) != bool(end.armies[1]) for end in ends)


def test_an_army_that_wears_away_on_the_step_does_not_fight():
    state = after(position([((0, 0), 1)], [((0, 2), 2)]), "E", "W")
    assert (list(state.fights), state.ranks(), state.points()) == ([], (2, 1), [0, 1])


def test_losing_the_last_armies_together_is_a_draw():
    state = after(position([((0, 0), 1)], [((2, 2), 1)]), "E", "W")
    assert (state.to_move(), state.ranks()) == ((), (1, 1))


@pytest.mark.parametrize(
    ("move", "reason"),
    [
        (("N",), "(0, 0) can go S, but not N"),
        (("E",), "(0, 0) can go S, but not E"),
        (("s",), "'N', 'E', 'S' or 'W', not 's'"),
        (("S", "S"), "one direction for each living army, such as ['S']"),
        ("S", "one direction for each living army"),
    ],
)
def test_an_illegal_move_is_told_why(move, reason):
    state = position([((0, 0), 9)], [((2, 2), 9)], rows=[".#.", "...", "..."])
    assert reason in state.why_illegal(0, move)


def test_a_lazy_list_of_moves_behaves_as_the_whole_list():
    moves = position([((1, 1), 9)] * 4 + [((0, 0), 9)], [((2, 2), 9)]).legal_moves(0)
    whole = list(product(*["NESW"] * 4, "ES"))
    assert list(moves) == [moves[index] for index in range(len(moves))] == whole
    assert (moves[-1], moves[5:50:7]) == (whole[-1], whole[5:50:7])
    assert whole[9] in moves
    assert ("N",) * 5 not in moves
    with pytest.raises(IndexError):
        moves[len(whole)]


def test_checking_and_sampling_never_list_the_joint_moves():
    state = position([((1, 1), 9)] * 30, [((2, 2), 9)])
    moves = state.legal_moves(0)
    assert len(moves) == 4**30
    for move in (state.random_move(0, Random(0)), Random(0).choice(moves)):
        assert state.why_illegal(0, move) is None
        assert move in moves


@pytest.mark.parametrize("text", ["S E", "se", " s, e ", "south East"])
def test_a_move_may_be_typed_loosely(text):
    assert opening(Attrition()).parse_move(text) == ("S", "E")


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"size": "1"}, "size must be a whole number from 2 to 100"),
        ({"armies": "100,0"}, "armies must be"),
        ({"size": "2", "armies": "1,1,1"}, "size 2 takes 1 to 2 armies, not 3"),
        ({"terrain": "1,2"}, "five weights"),
        ({"terrain": "0,0,0,0,0"}, "not all 0"),
        ({"terrain": "1,1,1,1,-1"}, "none negative"),
        ({"start": "random"}, "one of crossed, mirrored"),
    ],
)
def test_bad_options_are_refused_with_their_cause(options, cause):
    with pytest.raises(InputError, match=cause):
        Registry().game("attrition", options)


@pytest.mark.parametrize("options", [{"size": 2}, {"size": 12, "armies": (40,) * 8}])
def test_crowded_maps_keep_the_contracts(options):
    check_game(Attrition(**options), matches=1)


def test_the_terminal_shows_the_map_with_the_armies_on_it():
    state = position([((0, 0), 9), ((0, 0), 8)], [((2, 1), 7)], rows=[".h#", "fmw", "..."])
    assert state.text().splitlines()[:6] == [
        "     0  1  2",
        "  0 A+  h  #",
        "  1  f  m  w",
        "  2  . B1  .",
        "Seat 0: A1 9 at (0, 0), A2 8 at (0, 0)",
        "Seat 1: B1 7 at (2, 1)",
    ]


def test_the_replay_shows_terrain_armies_by_size_fights_and_troops():
    state = position([((0, 0), 250)], [((0, 2), 1000)], rows=["..w", "...", "..."])
    shapes = {shape.id: shape for shape in state.scene()}
    assert shapes["cell 0 2"].fill != shapes["cell 0 1"].fill
    assert shapes["army 0 0"].r < shapes["army 1 0"].r
    assert state.gauges() == {"Troops": [250, 1000]}
    event = state.resolve({0: ("E",), 1: ("W",)}, Random(0))
    assert state.describe(event) == "At (0, 1), seat 1's 976 destroyed 248, with odds of 80%."
    state.apply(event)
    assert state.describe(event) in [shape.title for shape in state.scene()]
