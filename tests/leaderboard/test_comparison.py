from results import duel, table

from compete.leaderboard.comparison import STALE_PAIRS, Comparison
from compete.leaderboard.sprt import Sprt


def compared(pairs):
    """Each pair is the new bot's score in both matches, and the setup."""
    comparison = Comparison("new", Sprt())
    for rotation, (score, setup) in enumerate(pairs):
        comparison.add(duel("new", "old", score, rotation=rotation, setup=setup))
        comparison.add(duel("old", "new", 1 - score, rotation=rotation, setup=setup))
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
    comparison = Comparison("new", Sprt())
    comparison.add(duel("new", "old", 1))
    comparison.add(table(["old", "new"], [None, None], status="void"))
    assert (comparison.pairs, comparison.void, comparison.llr) == (0, 1, 0)
