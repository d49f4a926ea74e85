import pytest
from simulated import coverage


@pytest.mark.parametrize(
    "settings",
    [
        {"bots": 12, "matches": 6, "shared": 0.5, "trials": 100},
        {"bots": 13, "seats": 4, "matches": 12, "shared": 0.5, "trials": 100},
    ],
    ids=["paired matches", "tables of four"],
)
def test_intervals_cover_the_truth_95_times_in_100(settings):
    assert 0.93 <= coverage(**settings) <= 0.97
