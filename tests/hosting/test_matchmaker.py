"""The hosted ladder's choices, with simulated results and the real store and standings."""

import pytest
from simulated_ladder import Simulation

from compete.hosting.matchmaker import MEETINGS
from compete.hosting.progress import rated_versions
from compete.leaderboard import standings
from compete.tournament.plan import seeded


def test_a_newcomer_among_thirty_plays_first_and_soon_has_a_useful_rating():
    contest = Simulation()
    for number in range(30):
        contest.enter(f"bot{number}", 30 * (number - 14.5))
    contest.play(600)
    contest.enter("newcomer", 250)
    contest.play(60)

    point = contest.row("newcomer")
    assert point.matches >= 60
    assert point.low < 1750 < point.high < point.low + 2 * 125


@pytest.mark.parametrize("elo", [0, 500])
def test_it_rests_at_its_allowance_however_clear_the_places_look(elo):
    contest = Simulation(base=60)
    contest.enter("a", 0)
    contest.enter("b", elo)
    assert contest.play() == 30
    assert contest.play() == 0


def test_it_rests_when_every_match_is_void():
    contest = Simulation(base=10)
    contest.enter("a", 0)
    contest.enter("b", 0)
    assert contest.play(status="void") < 30


def test_a_stream_of_new_versions_starves_nobody():
    contest = Simulation()
    for name in "abcdefgh":
        contest.enter(name, 0)
    for upload in range(1, 17):
        contest.enter("eager", 0, versions=upload)
        contest.play(4)
    assert min(contest.played.values()) >= 6


def test_a_slow_bot_waits_for_the_quick_ones_and_then_gets_its_matches():
    contest = Simulation(base=40)
    contest.seconds["slow"] = 200
    for name in ["slow", *"abcde"]:
        contest.enter(name, 0)
    contest.play(40)
    assert contest.played["slow"] == 4
    contest.play()
    assert contest.played["slow"] >= 40


def test_a_tenth_version_must_hold_its_rating_over_far_more_matches():
    contest = Simulation(base=40)
    for name in "abcdef":
        contest.enter(name, 0)
    contest.enter("eager", 0, versions=10)
    contest.play()
    assert contest.played["eager"] >= 5 * 40 > 2 * max(contest.played[name] for name in "abcdef")


def test_every_version_meets_the_bots_that_marks_depend_on():
    contest = Simulation(base=20, must_meet=["weak"])
    contest.enter("weak", -1500, versions=0)
    for name in "abc":
        contest.enter(name, 0)
    contest.play()
    met = contest.standings().head_to_head["weak"]
    assert min(sum(met[name]) for name in "abc") >= MEETINGS


@pytest.mark.parametrize("bots", [2, 6])
def test_tables_of_many_seats_are_filled_however_few_the_bots(bots):
    contest = Simulation(seats=4, base=24)
    for number in range(bots):
        contest.enter(f"bot{number}", 0)
    contest.play()
    assert [each.matches >= 20 for each in contest.standings().ratings] == [True] * bots


def test_two_bots_that_repeat_two_matches_rest_with_the_certainty_of_two():
    contest = Simulation(base=60, repeats=True)
    contest.enter("a", 2000)
    contest.enter("b", 0)
    assert (contest.play(), contest.play()) == (30, 0)
    assert contest.row("a").wins == 60 and contest.row("a").better_than_next < 0.9


def test_bots_that_repeat_themselves_spend_their_matches_on_new_opponents():
    contest = Simulation(base=60, repeats=True)
    for number in range(12):
        contest.enter(f"bot{number}", 150 * number)
    assert contest.play() <= 12 * 60 / 2
    assert contest.play() == 0

    found = contest.standings()
    assert min(len(found.head_to_head[row.bot]) for row in found.rows) >= 9


def test_a_gain_shows_as_one_although_the_field_has_improved_by_more():
    contest, versions = Simulation(), []
    contest.enter("house", 0, versions=0)
    for own, others in [(100, -100), (330, 500)]:
        contest.enter("ada", own)
        versions.append(contest.entries["ada"].entrant.version)
        for name in "bcd":
            contest.enter(name, others)
            contest.play(60)

    first, second = rated_versions(contest.standings(), "ada", [*versions, "unplayed", versions[0]])
    assert second.value == contest.row("ada").value and second.before == first.version
    assert 0 < second.gain.low < 230 < second.gain.high
    assert second.gain.elo == pytest.approx(second.value - first.value, abs=0.02)


@pytest.mark.parametrize("most_earlier", [1000, 2, 0])
def test_a_version_that_is_put_back_is_rated_and_seeded_by_its_strength(monkeypatch, most_earlier):
    """With little room for earlier versions, the matches that it had are against nobody left."""
    monkeypatch.setattr(standings, "MOST_UNLISTED", most_earlier)
    contest = Simulation(base=40)
    contest.enter("house", 0, versions=0)
    contest.enter("ada", 800)
    first = contest.entries["ada"]
    for _ in range(3):
        contest.enter("bob", 0)
        contest.enter("cy", 0)
        contest.play()
        contest.enter("ada", -400)
    contest.play()
    contest.enter("ada", 800, version=first.entrant.version)

    assert contest.play() == 0 or most_earlier < 1000
    entrants = [each.entrant for each in contest.entries.values()]
    assert seeded(entrants[::-1], contest.standings())[0] == first.entrant


def test_a_version_whose_opponents_have_all_gone_is_tied_to_the_new_field():
    contest = Simulation(base=20)
    contest.enter("ada", 800)
    contest.enter("bob", 0)
    first = contest.entries["ada"].entrant
    contest.play()
    for name in ("ada", "bob", "cy"):
        contest.enter(name, 0)
    contest.play()
    contest.enter("ada", 800, version=first.version)
    assert contest.row("ada").group == 2

    contest.play()
    assert (contest.row("ada").group, contest.row("ada").rank) == (1, 1)


def test_by_points_matches_with_replaced_opponents_are_made_up_for():
    contest = Simulation(base=40, ranked_by="points")
    for name in "abcdef":
        contest.enter(name, 0)
    contest.play()
    for _ in range(3):
        for name in "bcdef":
            contest.enter(name, 0, versions=0)
        contest.played.clear()
        contest.play()
        assert contest.played["a"] >= 40
        assert contest.play() == 0
