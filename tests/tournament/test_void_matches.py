import flawed_games
import pytest

from compete.platform.registry import Registry
from compete.tournament.opening import new_contest
from compete.tournament.settings import Settings
from compete.tournament.venue import Venue


@pytest.mark.parametrize(
    "flaw", ["setup", "why_illegal", "resolve", "event", "redact", "apply", "ranks"]
)
def test_a_game_that_raises_voids_that_match_only_and_blames_no_bot(flaw):
    settings = Settings(
        game="flawed", bots=["random"] * 2, matches=12, options={"flaw": flaw}, seed=1
    )
    matches = []
    with new_contest(settings, Venue(jobs=1), registry=Registry(plugins=[flawed_games])) as contest:
        contest.play(matches.append)

    void = [match for match in matches if match.status == "void"]
    assert 0 < len(void) < len(matches) == 12
    assert all(match.setup == "" for match in matches if match.status == "finished")
    for match in void:
        assert match.reason.startswith("The rules failed: ")
        assert [(seat.rank, seat.fault) for seat in match.seats] == [(None, None)] * 2
