"""The sequential test for `beats`: its arithmetic, and its matches in a real class."""

import json
import shutil
from itertools import pairwise
from random import Random
from statistics import fmean

import pytest
from arena import Arena
from handins import bot, files_in, write
from results import POOL, duel

from compete.classroom.beats import BeatsTest
from compete.platform.errors import InputError
from compete.platform.store import Reader, Store, Writer
from compete.settings import Scheme


def after(scores, **scheme):
    test, scores = BeatsTest(Scheme(**scheme), POOL, bot="ada"), iter(scores)
    while not test.is_over:
        test.add([duel("ada", "staff", next(scores)), duel("staff", "ada", 1 - next(scores))])
    return test


def by_chance(rng, share):
    return [int(rng.random() < share) for _ in range(200)]


def test_a_bot_100_elo_from_the_line_gets_nearly_all_or_nearly_nothing():
    rng = Random(1)
    assert fmean(after(by_chance(rng, 0.64)).share for _ in range(40)) >= 0.95
    assert fmean(after(by_chance(rng, 0.36)).share for _ in range(40)) <= 0.05


def test_the_share_rises_in_small_steps_from_nothing_to_all():
    def evenly(wins):
        return [(n + 1) * wins // 200 - n * wins // 200 for n in range(200)]

    shares = [after(evenly(wins)).share for wins in range(70, 131, 2)]
    steps = [higher - lower for lower, higher in pairwise(shares)]
    assert (shares[0], shares[15], shares[-1]) == (0, 0.5, 1)
    assert 0 <= min(steps) <= max(steps) < 0.15


@pytest.mark.parametrize(("most", "played"), [(200, 32), (7, 6), (2, 2)])
def test_a_perfect_record_is_decided_early_however_few_matches_are_allowed(most, played):
    won, lost = (after([score] * 200, beats_matches=most) for score in (1, 0))
    assert (won.share, won.matches, lost.share, lost.matches) == (1, played, 0, played)


def test_beats_share_moves_the_line():
    three_in_four = [1, 1, 1, 0] * 50
    assert after(three_in_four).share == 1
    assert 0.4 < after(three_in_four, beats_share=0.75).share < 0.6
    assert after(three_in_four, beats_share=0.9).share == 0


def test_too_few_matches_for_one_sample_are_refused():
    with pytest.raises(InputError, match="at least 2"):
        after([], beats_matches=1)


CONFIG = """
game = "rpsls"
options = { rules = "rps", rounds = 3 }
move_time = "20s"
load_time = "60s"
jobs = 1

[marks]
beats = { random = 100 }
beats_matches = 12
"""


def by_luck(name):
    return bot(before=f"# {name}", pick="print(self.rng.random()) or self.rng.choice(moves)")


def marks(arena):
    rows = json.loads(arena.cli_here("marks", "--json").stdout)["marks"]
    return {row["bot"]: row["mark"] for row in rows}


def seen_in_tests(arena):
    """For each bot, the seeds, moves and outputs of its test."""
    found = {}
    for name, *rest in arena.sql(
        "SELECT name, number, seed, output, (SELECT group_concat(move) FROM moves"
        " WHERE match_id = m.id) FROM matches m JOIN runs ON runs.id = run_id"
        " JOIN seats ON seats.match_id = m.id JOIN bots ON bots.id = bot_id"
        " JOIN outputs USING (match_id, seat) WHERE kind = 'beats' ORDER BY number"
    ):
        found.setdefault(name, []).append(rest)
    return found


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    arena = Arena(tmp_path_factory.mktemp("class"))
    write(arena.folder, {"compete.toml": CONFIG, "bots/ada.py": by_luck("ada")})
    arena.drop("bob.py", by_luck("bob"))
    arena.cli_here("run", "--seed=1")
    return arena


@pytest.fixture
def arena(played, tmp_path):
    return Arena(shutil.copytree(played.folder, tmp_path / "class"))


def test_the_default_field_is_the_class_and_the_bots_to_beat(played):
    assert {name for (name,) in played.sql("SELECT name FROM bots")} == {"ada", "bob", "random"}


def test_bots_that_play_alike_get_the_same_mark_whenever_they_arrive(arena):
    arena.drop("cy.py", by_luck("cy"))
    arena.cli_here("run", "--top-up", "--jobs=2")
    seen, found = seen_in_tests(arena), marks(arena)
    assert seen["ada"] == seen["bob"] == seen["cy"]
    assert len({seed for _, seed, *_ in seen["ada"]}) == 12
    assert 0 < found["ada"] == found["bob"] == found["cy"] < 100


def test_neither_another_run_nor_the_same_code_again_buys_another_try(arena):
    seen, before = seen_in_tests(arena), marks(arena)
    arena.drop("ada.py", by_luck("another ada"))
    arena.cli_here("run")
    arena.drop("ada.py", by_luck("ada"))
    arena.cli_here("run")
    assert marks(arena) == before
    assert seen_in_tests(arena) == seen | {"ada": sorted(seen["ada"] * 2)}


def test_a_known_seed_does_not_give_the_luck_away(arena):
    seen = seen_in_tests(arena)
    arena.db.unlink()
    arena.drop("bob.py", by_luck("a classmate whom ada cannot see"))
    arena.cli_here("run", "--seed=1")
    assert seen_in_tests(arena)["ada"][0] != seen["ada"][0]


def test_no_page_shows_a_match_of_a_test(arena):
    arena.cli_here("run", "--resume")  # This writes the site again.
    arena.cli_here("feedback")
    assert set(files_in(arena.folder / "site/replays")) <= {f"{n}.html" for n in range(1, 7)}
    output = seen_in_tests(arena)["ada"][0][2]
    assert output.split()[0].encode() not in files_in(arena.folder / "feedback")["ada.html"]
    assert b"in 4 matches" in files_in(arena.folder / "feedback")["ada.html"]
    with Store(arena.db) as store:
        assert (Reader(store).count(), Reader(store, public=True).count()) == (30, 6)


@pytest.mark.parametrize("again", [["--resume"], ["--top-up"], []])
def test_an_interrupted_test_goes_on_where_it_was(arena, played, monkeypatch, again):
    def interrupt(self, run, matches):
        if run > 1 and arena.sql("SELECT count(*) FROM matches")[0][0] >= 11:
            monkeypatch.undo()
            raise KeyboardInterrupt
        return add_matches(self, run, matches)

    arena.db.unlink()
    add_matches = Writer.add_matches
    monkeypatch.setattr(Writer, "add_matches", interrupt)
    assert "compete run --resume" in arena.cli_here("run", "--seed=1", status=1).stderr
    assert set(marks(arena).values()) == {None}
    arena.cli_here("run", *again)
    assert (seen_in_tests(arena), marks(arena)) == (seen_in_tests(played), marks(played))


def test_more_beats_matches_carry_a_borderline_test_on(arena):
    seen = seen_in_tests(arena)["ada"]
    write(arena.folder, {"compete.toml": CONFIG.replace("= 12", "= 14")})
    arena.cli_here("run", "--resume")
    longer = seen_in_tests(arena)["ada"]
    assert (len(longer), longer[:12]) == (14, seen)


def test_at_a_table_of_three_the_opponent_fills_the_other_seats(tmp_path):
    arena = Arena(tmp_path)
    config = 'game = "openspiel/kuhn_poker"\nseats = 3\nmatches = 3\njobs = 1\n'
    write(tmp_path, {"compete.toml": config + "[marks]\nbeats = { meek = 1 }\nbeats_matches = 40"})
    for name, pick in (("meek", 0), ("alike", 0), ("bold", 1)):
        arena.drop(f"{name}.py", bot(before=f"# {name}", pick=pick))
    arena.cli_here("run", "--seed=1")
    found = marks(arena)
    assert (found["alike"], found["bold"] > 0.9) == (0.5, True)


def test_a_run_from_python_plays_the_tests_too_unless_told_not_to(tmp_path):
    arena = Arena(tmp_path)
    write(arena.folder, {"compete.toml": CONFIG, "bots/ada.py": bot()})
    for no_beats, has_mark in ((True, False), (False, True)):
        arena.run("rpsls", options={"rounds": 3}, move_time=20, no_beats=no_beats)
        [ada] = json.loads(arena.cli_here("marks", "--json").stdout)["marks"]
        assert (ada["mark"] is not None) is has_mark
    arena.run("gomoku", options={"size": 5}, bots=["ada", "random"], move_time=20)
    assert arena.sql("SELECT count(*) FROM runs WHERE kind = 'beats'") == [(1,)]
