from itertools import count

from compete.cli.pace import Pace


def estimates(due, *, seconds_a_match, matches):
    pace = Pace(due, advice="Try a Swiss.", clock=count(0, seconds_a_match).__next__)
    return {played: text for played in range(1, matches + 1) if (text := pace.count())}


def test_a_long_run_is_estimated_early_and_then_seldom():
    text = "At this pace the rest will take about 12 hours. Try a Swiss."
    assert estimates(89_700, seconds_a_match=0.5, matches=1000) == {9: text, 90: text, 900: text}


def test_a_short_run_gets_no_advice_and_one_that_is_nearly_over_no_estimate():
    text = "At this pace the rest will take about 46 seconds."
    assert estimates(100, seconds_a_match=0.5, matches=50) == {9: text}
    assert estimates(10, seconds_a_match=0.5, matches=10) == {}
