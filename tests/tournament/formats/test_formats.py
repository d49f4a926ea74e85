import subprocess
import sys
import tracemalloc
from collections import Counter
from itertools import combinations, islice

import numpy as np
import pytest
from simulated import play, rating_error

from compete.platform.errors import InputError
from compete.settings import Settings
from compete.tournament.formats import FORMATS, schedule_for
from compete.tournament.formats.schedule import Field


def played(name, size, *, seed=0, **settings):
    return play(name, np.linspace(400, -400, size), rng=np.random.default_rng(seed), **settings)


def meetings(results):
    return Counter(pair for each in results for pair in combinations(sorted(each.bots), 2))


def appearances(results):
    return Counter(bot for each in results for bot in each.bots)


def seat_counts(results):
    return Counter(place for each in results for place in enumerate(each.bots))


def spread(counts):
    return max(counts.values()) - min(counts.values())


@pytest.mark.parametrize("size", [2, 3, 8, 9])
@pytest.mark.parametrize("matches", [1, 2, 3])
def test_a_round_robin_pairs_everyone_equally_and_shares_the_first_seat(size, matches):
    results = played("round-robin", size, matches=matches)
    assert meetings(results) == dict.fromkeys(combinations(range(size), 2), matches)
    seats = seat_counts(results)
    assert all(abs(seats[0, bot] - seats[1, bot]) <= 1 for bot in range(size))


@pytest.mark.parametrize(
    ("size", "seats"), [(7, 3), (8, 4), (13, 4), (30, 4), (30, 3), (11, 5), (16, 6)]
)
def test_tables_of_many_are_balanced_in_opponents_and_seats(size, seats):
    results = played("round-robin", size, seats=seats, matches=1)
    assert len(meetings(results)) == size * (size - 1) // 2
    assert spread(meetings(results)) <= 1
    assert (len(seat_counts(results)), spread(seat_counts(results))) == (size * seats, 0)
    assert len(results) <= size * (size - 1) // 2


def test_a_small_field_plays_every_table_and_neighbours_change():
    results = played("round-robin", 5, seats=4, matches=24)
    assert spread(meetings(results)) == spread(seat_counts(results)) == 0
    assert len({each.bots[:2] for each in results}) == 5 * 4


def test_a_huge_schedule_takes_no_memory():
    tracemalloc.start()
    schedule = schedule_for("round-robin", Field(size=320, seats=2, matches=2, seed=1))
    first_tables = list(islice(next(schedule.rounds), 160))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert schedule.total == 320 * 319
    assert len({bot for table in first_tables for bot in table.bots}) == 320
    assert peak < 1 << 20


def test_a_round_robin_needs_no_numpy():
    code = "import sys, compete.tournament.formats.fixed; sys.exit('numpy' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


def test_a_gauntlet_is_the_first_bot_against_the_rest():
    assert meetings(played("gauntlet", 4)) == {(0, 1): 2, (0, 2): 2, (0, 3): 2}


@pytest.mark.parametrize("name", ["round-robin", "gauntlet", "ladder"])
def test_with_against_the_others_meet_only_those(name):
    assert set(meetings(played(name, 4, against=(2, 3)))) == {(0, 2), (0, 3), (1, 2), (1, 3)}
    tables = {tuple(sorted(each.bots)) for each in played(name, 3, seats=4, against=(2,))}
    assert tables == {(0, 2, 2, 2), (1, 2, 2, 2)}


def test_a_large_opposition_is_met_evenly():
    met = meetings(played("gauntlet", 6, seats=3, matches=3))
    assert [met[0, bot] for bot in range(1, 6)] == [6] * 5


@pytest.mark.parametrize("seats", [2, 4])
def test_a_newcomer_plays_only_the_matches_that_it_needs(seats):
    settings = {"seats": seats, "matches": seats, "top_up": True}
    earlier = played("round-robin", 9, **settings)
    added = played("round-robin", 10, earlier=lambda: earlier, **settings)
    assert all(9 in each.bots for each in added)
    assert all(meetings(added)[bot, 9] >= seats for bot in range(9))
    assert played("round-robin", 10, earlier=lambda: earlier + added, **settings) == []


def test_topping_up_evens_out_the_seats():
    earlier = played("round-robin", 2, matches=1)
    added = played("round-robin", 2, matches=2, top_up=True, earlier=lambda: earlier)
    assert [each.bots for each in added] == [earlier[0].bots[::-1]]


@pytest.mark.parametrize("size", range(2, 13))
def test_a_swiss_repeats_no_pairing_and_no_bye_while_it_need_not(size):
    for rounds in range(1, size + size % 2):
        for seed in range(3):
            results = played("swiss", size, rounds=rounds, matches=1, seed=seed)
            assert len(meetings(results)) == len(results) == rounds * (size // 2)
            assert all(appearances(results)[bot] >= rounds - 1 for bot in range(size))


def test_a_swiss_pairs_winners_with_winners_and_rests_a_loser():
    results = played("swiss", 17, rounds=2, matches=1)
    losers = {each.bots[each.ranks.index(2)] for each in results[:8]}
    assert sum(len(losers & set(each.bots)) == 1 for each in results[8:]) == 1
    assert set(range(17)) - set(appearances(results[8:])) < losers


def test_a_swiss_of_many_seats_shares_the_byes():
    results = played("swiss", 10, seats=4, matches=1, rounds=5)
    assert appearances(results) == dict.fromkeys(range(10), 4)


def test_a_ladder_spends_its_budget_and_is_more_accurate_than_a_round_robin_of_that_size():
    assert len(played("ladder", 7, budget=101)) == 101
    field = {"trials": 5, "bots": 20}
    assert rating_error("ladder", budget=760, **field) < rating_error(
        "round-robin", matches=4, **field
    )


def test_a_bot_that_always_crashes_does_not_soak_up_the_budget():
    results = played("ladder", 10, budget=400, crashers={3})
    assert len(results) == 400
    assert appearances(results)[3] <= 10


def test_a_ladder_ends_when_its_bots_only_repeat_their_matches(arena):
    for name, move in (("ada", 1), ("bo", 2), ("cy", 3)):
        arena.drop(f"{name}.py", f"def get_robot_move(A, B, i): return {move}")
    settings = {"format": "ladder", "budget": 100, "options": {"rounds": 3}, "jobs": 1}
    matches = arena.run("rpsls", bots=["ada", "bo", "cy"], **settings).matches
    assert len({tuple(seat.bot for seat in match.seats) for match in matches}) == 6
    assert len(matches) < 30


def test_a_hopeless_bot_gets_a_limited_share():
    results = play(
        "ladder", [0, 50, 100, 150, 200, -5000], rng=np.random.default_rng(1), budget=300
    )
    assert appearances(results)[5] <= 1.5 * 100 + 2


def test_a_ladder_spends_on_the_newcomer_to_a_rated_field():
    earlier = played("round-robin", 8, matches=20)
    added = played("ladder", 9, budget=20, earlier=lambda: earlier)
    assert appearances(added)[8] == 20


@pytest.mark.parametrize(
    ("name", "seats"),
    [(n, seats) for n in FORMATS for seats in ([2] if n == "knockout" else [2, 3])],
)
def test_a_format_repeats_itself_and_knows_its_length(name, seats):
    results = played(name, 7, seats=seats, matches=3)
    assert results == played(name, 7, seats=seats, matches=3)
    assert len(results) == schedule_for(name, Field(size=7, seats=seats, matches=3, seed=1)).total


@pytest.mark.parametrize(
    ("name", "settings", "complaint"),
    [
        ("swis", {}, "Did you mean 'swiss'"),
        ("round-robin", {"rounds": 3}, "--rounds is for --format swiss"),
        ("swiss", {"budget": 3}, "--budget is for --format ladder"),
        ("swiss", {"against": (0,)}, "takes no --against"),
        ("swiss", {"top_up": True}, "takes no --top-up"),
        ("gauntlet", {"against": (0, 1, 2)}, "none is left"),
        ("round-robin", {"seats": 4}, "Too few bots"),
    ],
)
def test_senseless_settings_are_refused_at_once(name, settings, complaint):
    with pytest.raises(InputError, match=complaint):
        schedule_for(name, Field(**{"size": 3, "seats": 2, "matches": 2, "seed": 1} | settings))


@pytest.mark.parametrize(("name", "count"), [("rounds", 0), ("budget", -1), ("matches", 0)])
def test_a_count_below_one_never_reaches_a_format(name, count):
    with pytest.raises(InputError, match=f"{name} must be from 1 to"):
        Settings(**{name: count})


@pytest.mark.parametrize("name", ["round-robin", "gauntlet", "swiss", "ladder"])
def test_with_one_seat_every_format_gives_each_bot_the_same_matches(name):
    field = Field(size=3, seats=1, matches=4, seed=1, by_points=True)
    played = Counter()
    for tables in schedule_for(name, field).rounds:
        for table in tables:
            played[table.bots] += table.matches
    assert played[0,] == played[1,] == played[2,] > 0
