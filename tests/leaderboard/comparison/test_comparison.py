import json
import math

import pytest
from hypothesis import given
from hypothesis import strategies as st
from results import duel, table
from simulated import sequential_tests

from compete.leaderboard.comparison.sprt import STALE_PAIRS, ByWins, Sprt, estimate
from compete.platform.errors import InputError


def test_it_matches_fastchess(reference_data):
    expected = json.loads((reference_data / "ratings/expected.json").read_text())
    assert Sprt().bounds == pytest.approx(expected["sprt"]["bounds_at_alpha_beta_0.05"], abs=1e-3)
    for case in expected["sprt"]["cases"]:
        llr = Sprt(elo0=case["elo0"], elo1=case["elo1"]).llr(case["counts"])
        assert llr == pytest.approx(case["llr"], abs=0.005)
    for case in expected["pair_elo"]["cases"]:
        elo, low, high = estimate(case["pairs"])
        assert (elo, (high - low) / 2) == pytest.approx(
            (case["elo"], case["half_width_95"]), abs=0.01
        )


@pytest.mark.parametrize(
    ("counts", "elo0", "elo1", "llr"),
    [
        ([365, 16618, 36229, 16974, 390], 0, 2, 2.25),
        ([127, 4883, 10712, 5150, 104], -1.75, 0.25, 3.01),
    ],
)
def test_normalized_elo_gives_the_ratios_that_fastchess_does(counts, elo0, elo1, llr):
    assert Sprt(elo0=elo0, elo1=elo1, normalized=True).llr(counts) == pytest.approx(llr, abs=0.005)


def test_with_only_whole_wins_and_losses_it_is_walds_test_of_a_coin():
    chance = 1 / (1 + 10 ** (-30 / 400))
    wald = 600 * math.log(chance / 0.5) + 400 * math.log((1 - chance) / 0.5)
    assert Sprt().llr([400, 0, 0, 0, 600]) == pytest.approx(wald, abs=1e-3)


def test_its_rates_of_error_hold():
    test = Sprt(elo1=100)
    assert sequential_tests(test, elo=0, trials=200)["better"] <= 0.07
    assert sequential_tests(test, elo=100, trials=50)["better"] >= 0.9


@given(st.lists(st.sampled_from([0, 0, 1, 7, 10**6]), min_size=5, max_size=5))
def test_any_counts_give_finite_figures_that_mirror_when_the_bots_swap(counts):
    test = Sprt(elo0=-10, elo1=10)
    assert test.llr(counts) == pytest.approx(-test.llr(counts[::-1]), rel=1e-4, abs=1e-4)
    elo, low, high = estimate(counts)
    assert -1001 < low <= elo <= high < 1001


@pytest.mark.parametrize("settings", [{"elo1": 0}, {"elo0": math.nan}, {"alpha": 0}, {"beta": 0.5}])
def test_senseless_hypotheses_are_refused(settings):
    with pytest.raises(InputError, match=f"--{next(iter(settings))}"):
        Sprt(**settings)


def compared(pairs):
    """Each pair is the new bot's score in both matches, and the setup."""
    comparison = ByWins("new", Sprt())
    for rotation, (score, setup) in enumerate(pairs):
        comparison.add(duel("new", "old", score, number=2 * rotation, digest=hash(setup) or -1))
        comparison.add(
            duel("old", "new", 1 - score, number=2 * rotation + 1, digest=hash(setup) or -1)
        )
    return comparison


def test_counting_stops_at_the_verdict():
    comparison = compared([(int(n < 50), n) for n in range(200)])
    assert (comparison.verdict, comparison.counts) == ("better", [0, 0, 0, 0, 36])


def test_one_match_repeated_is_no_evidence():
    comparison = compared([(1, "always this")] * 200)
    assert (comparison.verdict, comparison.is_over) == ("undecided", True)
    assert (comparison.pairs, comparison.repeats) == (1, STALE_PAIRS)


def test_a_bot_that_mostly_wins_in_one_way_is_not_condemned_for_its_varied_losses():
    comparison = compared([(1, "the same") if n % 4 else (0, n) for n in range(400)])
    assert comparison.verdict == "undecided"


def test_a_pair_with_a_void_match_counts_for_nothing():
    comparison = ByWins("new", Sprt())
    comparison.add(duel("new", "old", 1))
    comparison.add(table(["old", "new"], [None, None], status="void"))
    assert (comparison.pairs, comparison.void, comparison.llr) == (0, 1, 0)


def test_with_more_seats_a_sample_is_a_rotation_and_each_seat_beaten_counts():
    comparison = ByWins("new", Sprt(), seats=3)
    tables = [(["new", "old", "old"], [1, 2, 3]), (["old", "old", "new"], [1, 2, 2])]
    for number, (bots, ranks) in enumerate([*tables, (["old", "new", "old"], [1, 2, 3])]):
        comparison.add(table(bots, ranks, number=number))
    assert (comparison.pairs, comparison.counts.index(1), len(comparison.counts)) == (1, 7, 13)
