from collections import Counter

import pytest

from compete.leaderboard.bracket import first_round, score_round
from compete.platform.errors import InputError
from compete.platform.records import Result
from compete.tournament.formats import schedule_for
from compete.tournament.formats.schedule import Field, rotated


def play(size, ranks_of, matches=2):
    """The seats of every match, with each one's ranks given by `ranks_of(bots, number)`."""
    results = []
    field = Field(size=size, seats=2, matches=matches, seed=0, results=lambda: results)
    for tables in schedule_for("knockout", field).rounds:
        for table in tables:
            for turn in range(table.matches):
                ranks = ranks_of(bots := rotated(table.bots, turn), len(results))
                results.append(Result(bots, ranks, (not any(ranks),) * 2))
    return [result.bots for result in results]


def better_seed_wins(bots, _):
    return (1, 2) if bots[0] < bots[1] else (2, 1)


def test_the_best_seeds_get_the_byes_and_meet_last():
    assert first_round(6) == [(0, None), (3, 4), (1, None), (2, 5)]
    assert play(6, better_seed_wins, matches=1) == [(3, 4), (2, 5), (0, 3), (1, 2), (0, 1)]


@pytest.mark.parametrize("size", range(2, 20))
def test_every_series_puts_one_bot_out_and_has_both_seatings(size):
    seatings = Counter(play(size, lambda bots, _: better_seed_wins(bots[::-1], _), matches=4))
    assert len(seatings) == 2 * (size - 1) and set(seatings.values()) == {2}


def test_a_level_series_plays_on_twice_and_then_goes_to_the_higher_seed():
    assert play(3, lambda *_: (1, 2)) == [(1, 2), (2, 1)] * 3 + [(0, 1), (1, 0)] * 3
    upset = play(3, lambda bots, number: (1, 1) if number < 3 else (1, 2))
    assert upset[:5] == [(1, 2), (2, 1), (1, 2), (2, 1), (0, 2)]


def test_two_bots_that_forfeit_every_match_both_go_out():
    def ranks(bots, number):
        return (0, 0) if {*bots} == {0, 3} else better_seed_wins(bots, number)

    assert play(4, ranks) == [(0, 3), (3, 0), (1, 2), (2, 1)]


def test_by_points_the_total_decides_and_a_forfeit_never_pays():
    def winner(*results):
        return score_round([(0, 1)], results, by_points=True)[0].winner

    narrow_win = Result((0, 1), (1, 2), (False, False), (1, -1))
    assert winner(narrow_win, narrow_win, Result((1, 0), (1, 2), (False, False), (9, -9))) == 1
    assert winner(narrow_win, Result((1, 0), (2, 1), (True, False), (9, -9))) == 0
    assert winner(narrow_win, Result((1, 0), (2, 1), (False, False), (9, -9), resigned=(0,))) == 0


@pytest.mark.parametrize("setting", [{"seats": 3}, {"against": (1,)}, {"top_up": True}])
def test_what_a_knockout_cannot_do_is_refused(setting):
    with pytest.raises(InputError, match="A knockout pairs"):
        schedule_for(
            "knockout", Field(**{"size": 4, "seats": 2, "matches": 2, "seed": 0} | setting)
        )


def test_a_run_is_seeded_by_the_standings_names_its_champion_and_draws_its_bracket(arena):
    for name in ("rock", "paper", "also_rock"):
        throw = f"state.parse_move({name.removeprefix('also_')!r})"
        source = f"class B(Bot):\n    def choose(self, state):\n        return {throw}"
        arena.drop(f"{name}.py", f"from compete import Bot\n{source}")
    arena.run("rpsls", bots=["rock", "paper"], options={"rounds": 1})
    command = ["run", "--game=rpsls", "--option=rounds=1", "--format=knockout", "--jobs=1"]
    run = arena.json(*command, "--bot=also_rock", "--bot=rock", "--bot=paper")

    first_seats = [match["seats"][0]["bot"] for match in run["matches"]]
    assert first_seats == ["rock", "also_rock"] * 3 + ["paper", "rock"]
    assert run["champion"] == "paper"
    assert "paper is the champion" in (arena.folder / "site" / "index.html").read_text()
    assert "rock, the higher seed" in arena.cli("run", "--resume").stdout
