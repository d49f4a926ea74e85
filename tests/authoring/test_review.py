import json

import pytest
from msgspec.structs import replace
from played import random_match, store_run

from compete.authoring.review import review_match, usable_bots
from compete.entrants.environment import Environment
from compete.platform.records import Fault, Played
from compete.platform.registry import Registry
from compete.platform.store import Store
from compete.settings import Settings

BLUNDER = [(3, 3), (4, 4), (4, 3), (3, 4), (5, 3), (6, 0), (6, 3), (2, 3), (7, 3)]
"""On 9 x 9, white lets an open three stand at ply 6."""

COUNTER = """
from compete import Bot

class Counter(Bot):
    def choose(self, state):
        if state.round == 3 and self.seat == 1:
            raise ValueError("enough")
        self.note(seen=state.round)
        return 9 if state.round == 1 else 1
"""

ALWAYS_STONE = """
import sys

for line in sys.stdin:
    print('{"protocol": 1, "move": 2}', flush=True)
"""


def stored(arena, match):
    with Store(arena.db, create=True) as store:
        return store_run(store, [match])[0]


@pytest.fixture
def blunder(arena):
    match = random_match(Registry().game("gomoku", {"size": 9, "openings": "none"}), ["ada", "bob"])
    log = [Played(at + 1, at % 2, move, 0.0) for at, move in enumerate(BLUNDER)]
    seats = [replace(seat, rank=1 + at) for at, seat in enumerate(match.seats)]
    return stored(arena, replace(match, events=BLUNDER, log=log, plies=len(log), seats=seats))


def test_a_review_finds_the_move_that_threw_the_match_away(arena, blunder):
    review = arena.json_here("review", 1, "--bot", "alphabeta:depth=5,reach=1", "--move-time", "2s")
    assert [tuple(each["move"]) for each in review["moves"]] == BLUNDER
    assert (review["moves"][5]["best"] in ([2, 3], [6, 3]), review["problem"]) == (True, "")
    assert review["mistakes"][-1]["ply"] == 6
    assert "bob played 6,0" in review["mistakes"][-1]["text"]


def test_the_usual_reviewer_is_the_games_strongest_bot():
    strongest = {
        "gomoku": "threats",
        "rpsls": "predictor",
        "risk": "general",
        "attrition": "marshal",
    }
    registry = Registry()
    assert {game: usable_bots(game, registry)[0] for game in strongest} == strongest


def test_a_reviewer_that_errs_or_crashes_gives_what_it_can(arena):
    arena.drop("counter.py", COUNTER)
    match = stored(arena, random_match(Registry().game("rpsls", {"rounds": 5}), ["ada", "bob"]))
    with Environment(bots=arena.bots, db=arena.db) as environment:
        review = review_match(match, environment, bot="counter")
    asked = [(each.note["seen"], each.seat) for each in review.opinions]
    assert sorted(asked) == [(0, 0), (0, 1), (2, 0), (2, 1), (3, 0), (4, 0)]
    assert "It gives no estimates" in review.summary() and "enough" in review.problem


def test_a_match_with_hidden_cards_and_a_forfeit_is_reviewed_to_its_end(arena):
    game = Registry().game("risk", {"setup": "random", "max_rounds": 3})
    match = stored(arena, random_match(game, ["ada", "bob", "cy"], fault=Fault.CRASH))
    with Environment(bots=arena.bots, db=arena.db) as environment:
        review = review_match(match, environment, bot="general", settings=Settings(move_time="5ms"))
        assert (review.problem, review.opinions[-1].ply) == ("", match.log[-1].ply)
        assert "at ply 1" in review_match(match, environment, bot="random", deadline=0).problem


def test_a_reviewer_may_be_a_program_that_the_organisers_submission_starts(arena):
    (arena.folder / "compete.toml").write_text('[submission]\ncommand = ["python3", "main.py"]')
    arena.drop("stone/main.py", ALWAYS_STONE)
    stored(arena, random_match(Registry().game("rpsls", {"rounds": 2}), ["ada", "bob"]))
    review = json.loads(arena.cli_here("review", 1, "--bot", "stone", "--json").stdout)
    assert [each["best"] for each in review["moves"]] == [2] * 4


def test_under_a_time_control_a_reviewer_gets_a_share_of_it_and_not_just_the_increment(arena):
    arena.drop("timed.py", COUNTER.replace("seen=state.round", "left=self.time_left()"))
    match = stored(arena, random_match(Registry().game("rpsls", {"rounds": 1}), ["ada", "bob"]))
    with Environment(bots=arena.bots, db=arena.db) as environment:
        review = review_match(match, environment, bot="timed", settings=Settings(time_control=60))
    assert all(1 < each.note["left"] < 3 for each in review.opinions)


def test_the_last_move_is_not_blamed_for_an_adjudicated_result(arena):
    arena.drop("sure.py", COUNTER.replace("seen=state.round", "0.9"))
    match = random_match(Registry().game("rpsls", {"rounds": 1}), ["ada", "bob"])
    seats = [replace(seat, rank=1) for seat in match.seats]
    match = stored(arena, replace(match, seats=seats, adjudication="Adjudicated."))
    with Environment(bots=arena.bots, db=arena.db) as environment:
        review = review_match(match, environment, bot="sure")
    assert [each.loss for each in review.opinions] == [None, None]
