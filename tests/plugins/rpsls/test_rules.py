import tracemalloc
from itertools import product

import pytest

from compete import InputError
from compete.platform.registry import Registry
from compete.plugins.rpsls.rules import Rpsls
from compete.plugins.rpsls.rulesets import RULE_SETS
from compete.testing import check_game

WINS = {
    "ferit": "13 14 21 24 32 34 45 51 52 53",
    "classic": "13 14 21 24 32 35 43 45 51 52",
    "rps": "13 21 32",
}


def after(events, **options):
    state = Rpsls(**options).start({})
    for event in events:
        state.apply(event)
    return state


@pytest.mark.parametrize("rules", WINS)
def test_the_rules_keep_the_platforms_contract(rules):
    check_game(Rpsls(rules=rules, rounds=30))


@pytest.mark.parametrize("rules", WINS)
def test_every_pair_of_moves_scores_as_the_rule_set_says(rules):
    wins = WINS[rules].split()
    for a, b in product(after([], rules=rules).legal_moves(0), repeat=2):
        state = after([(a, b)], rules=rules)
        assert state.points() == (f"{a}{b}" in wins, f"{b}{a}" in wins)
        assert state.beats(a, b) == (f"{a}{b}" in wins)


@pytest.mark.parametrize("rules", RULE_SETS.values(), ids=RULE_SETS)
def test_no_move_gains_against_the_equilibrium(rules):
    assert sum(rules.equilibrium) == pytest.approx(1)
    for move in rules.moves:
        payoffs = zip(rules.payoff[move][1:], rules.equilibrium, strict=True)
        assert sum(payoff * chance for payoff, chance in payoffs) == pytest.approx(0)


@pytest.mark.parametrize(
    ("events", "ranks"),
    [([(5, 1), (2, 2)], (1, 2)), ([(5, 4), (2, 2)], (2, 1)), ([(5, 1), (5, 4)], (1, 1))],
)
def test_more_rounds_won_wins_the_match(events, ranks):
    assert after(events[:1], rounds=2).to_move() == (0, 1)
    state = after(events, rounds=2)
    assert (state.to_move(), state.ranks()) == ((), ranks)


def test_a_seat_that_forfeits_loses_whatever_its_lead():
    state = after([(5, 1)] * 3)
    state.forfeit(0)
    assert (state.to_move(), state.ranks(), state.points()) == ((), (2, 1), (3, 0))


@pytest.mark.parametrize("move", [0, 4, -1, True, 1.0, "1", None, (1,), {"move": 1}])
def test_only_the_rule_sets_whole_numbers_are_moves(move):
    assert after([], rules="rps").why_illegal(0, move) == "a move is a whole number from 1 to 3"


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"rounds": "0"}, "rounds must be a whole number from 1 to 100000, not '0'"),
        ({"rounds": "100001"}, "from 1 to 100000, not '100001'"),
        ({"rules": "chess"}, "rules must be one of ferit, classic, rps, not 'chess'"),
    ],
)
def test_a_bad_option_is_refused_with_what_is_allowed(options, message):
    with pytest.raises(InputError, match=message):
        Registry().game("rpsls", options)


def test_a_copy_and_its_original_go_their_own_ways():
    state = after([(1, 2)] * 255)
    twin = state.copy()
    twin.apply((5, 3))
    twin.legal_moves(0).clear()
    state.apply((4, 4))
    assert (twin.history(0)[-2:], twin.points()) == ([1, 5], (1, 255))
    assert (state.history(0)[-2:], state.points()) == ([1, 4], (0, 255))
    assert state.legal_moves(0) == [1, 2, 3, 4, 5]


def test_a_ply_late_in_a_long_match_copies_none_of_its_history():
    state = after([(1, 2)] * 20_000, rounds=30_000)
    tracemalloc.start()
    twin = state.copy()
    twin.apply((3, 4))
    seen = twin.history(1)[-3:], twin.history(1)[0], len(twin.history(0)), twin.view(0)["last"]
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert seen == ([2, 2, 4], 2, 20_001, [3, 4])
    assert peak < 5000


def test_the_win_rate_forgets_old_rounds_and_the_score_does_not():
    state = after([(1, 2)] * 100 + [(2, 1)] * 40 + [(1, 1)] * 5)
    assert state.gauges() == {"Score": (40, 100), "Win rate, last 50 (%)": [80, 10]}


@pytest.mark.parametrize(("text", "move"), [("2", 2), (" Rock ", 2), ("stone", 2), ("SPOCK", 5)])
def test_a_person_may_type_a_moves_number_or_name(text, move):
    assert after([]).parse_move(text) == move


def test_a_mistyped_move_is_answered_with_the_choices():
    with pytest.raises(ValueError, match=r"1 scissors, 2 stone, 3 paper$"):
        after([], rules="rps").parse_move("lizard")


def test_the_scene_shows_the_score_and_offers_moves_only_to_a_seat_that_is_choosing():
    state = after([(5, 1)] * 21 + [(5, 4)], rounds=23)
    shapes = {shape.id: shape for shape in state.scene()}
    assert [shapes[name].text for name in ("points0", "points1", "throw1")] == ["21", "1", "lizard"]
    assert shapes["past1-1"].title == "Round 22: Spock loses to lizard"
    assert not any(shape.moves for shape in shapes.values())
    assert [move for shape in state.scene(1) for move in shape.moves] == [1, 2, 3, 4, 5]
