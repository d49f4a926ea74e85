import json
from random import Random

import pytest
from risk_positions import at, play, random_events, ring_map, start, table

from compete import InputError
from compete.plugins.risk import Phase, moves
from compete.plugins.risk.odds import losses
from compete.plugins.risk.position import rising_worth

AUSTRALIA = {"Indonesia": 1, "New Guinea": 1, "Western Australia": 1, "Eastern Australia": 1}
WILD, OTHER_WILD = 42, 43  # Any other card's kind is its number modulo 3.


def test_the_classic_map_is_the_published_one(reference_data):
    known = json.loads((reference_data / "risk" / "classic_map.json").read_text())
    board = start().board
    borders = sorted(sorted(board.names[each] for each in pair) for pair in board.borders)
    assert borders == known["borders"]
    assert known["continents"] == [
        {"name": name, "bonus": bonus, "territories": [board.names[each] for each in members]}
        for name, bonus, members in board.continents
    ]


@pytest.mark.parametrize("setup", ["claim", "random"])
@pytest.mark.parametrize(("seats", "armies"), [(2, 40), (3, 35), (4, 30), (5, 25), (6, 20)])
def test_play_begins_with_the_published_armies_on_the_board(seats, armies, setup):
    state = start(seats, setup=setup)
    next(event for event in random_events(state) if state.round)
    assert [state.total_armies(seat) for seat in state.seats] == [armies] * seats
    assert min(state.armies) == 1
    assert (state.turn, state.phase, state.reserve) == (0, Phase.REINFORCE, state.income(0))


def test_seats_claim_in_turn_and_then_deploy_one_army_at_a_time():
    state = start()
    play(state, "claim Peru")
    assert state.why_illegal(1, moves.claim(at("Peru"))) == "Peru is already claimed"
    turns = [(state.phase, state.turn) for _ in random_events(state) if not state.round]
    assert turns == [(Phase.CLAIM if n < 42 else Phase.DEPLOY, n % 3) for n in range(1, 105)]


def test_two_seats_share_the_deal_with_a_neutral_that_need_not_be_beaten():
    state = start(2)
    assert [state.owners.count(side) for side in (0, 1, None)] == [14, 14, 14]
    assert state.total_armies(None) == 40
    assert state.phase is Phase.DEPLOY
    state = table({"Peru": 50}, {"Brazil": 1}, rest=None)
    play(state, "attack Peru > Brazil")
    assert not state.to_move()
    assert state.ranks()[:2] == [1, 2]


def test_starting_armies_scale_with_the_map(tmp_path):
    (tmp_path / "ring.map").write_text(ring_map(84))
    assert start(3, map=str(tmp_path / "ring.map")).reserves == [70] * 3


def test_a_map_with_fewer_territories_than_seats_is_refused(tmp_path):
    (tmp_path / "ring.map").write_text(ring_map(4))
    with pytest.raises(InputError, match="has 4 territories, and 5 seats need 5"):
        start(5, map=str(tmp_path / "ring.map"))


def test_income_is_a_third_of_the_territories_at_least_three_plus_continents():
    state = table(AUSTRALIA, {}, {"Peru": 1})
    assert [state.income(seat) for seat in state.seats] == [3 + 2, 37 // 3 + 5 + 3 + 5 + 7, 3]


@pytest.mark.parametrize(
    ("attack", "defence", "lost"),
    [((6, 3, 2), (5, 3), (1, 1)), ((4, 4), (4, 4), (2, 0)), ((5,), (4, 4), (0, 1))],
)
def test_highest_meets_highest_and_ties_go_to_the_defender(attack, defence, lost):
    assert losses(attack, defence) == lost


def test_one_roll_uses_the_chosen_dice_against_all_that_the_defender_may():
    state = table({"Peru": 9}, {"Brazil": 5})
    event = play(state, "roll Peru > Brazil 2")
    assert [tuple(map(len, roll)) for roll in event["rolls"]] == [(2, 2)]
    assert state.armies[at("Peru")] + state.armies[at("Brazil")] == 12


@pytest.mark.parametrize("seed", range(5))
def test_an_attack_stops_at_the_armies_to_keep_and_stores_every_roll(seed):
    state = table({"Peru": 10}, {"Brazil": 90})
    event = play(state, "attack Peru > Brazil keep 4", seed=seed)
    assert state.armies[at("Peru")] == 4
    each_roll = [losses(*roll) for roll in event["rolls"]]
    assert tuple(map(sum, zip(*each_roll, strict=True))) == (6, 90 - state.armies[at("Brazil")])


def test_the_conqueror_moves_in_at_least_as_many_armies_as_dice():
    state = table({"Peru": 30})
    play(state, "attack Peru > Brazil")
    most = state.armies[at("Peru")] - 1
    assert state.legal_moves(0) == [moves.occupy(n) for n in range(3, most + 1)]
    play(state, "occupy 5")
    assert (state.owners[at("Brazil")], state.armies[at("Brazil")]) == (0, 5)


@pytest.mark.parametrize(("fortify", "reaches"), [("adjacent", False), ("connected", True)])
def test_fortifying_follows_a_chain_only_if_the_option_says_so(fortify, reaches):
    holding = {"Peru": 5, "Brazil": 1, "North Africa": 1, "Japan": 1}
    state = table(holding, phase=Phase.FORTIFY, fortify=fortify)
    legal = state.legal_moves(0)
    assert (moves.fortify(at("Peru"), at("North Africa"), armies=4) in legal) is reaches
    assert moves.fortify(at("Peru"), at("Japan"), armies=1) not in legal
    assert moves.fortify(at("Peru"), at("Brazil"), armies=5) not in legal
    play(state, "fortify Peru > Brazil 4")
    assert (state.armies[at("Brazil")], state.turn) == (5, 1)


def test_one_card_is_drawn_after_a_turn_with_conquests_and_none_otherwise():
    state = table({"Peru": 30})
    play(state, "attack Peru > Brazil", "occupy", "attack Brazil > Venezuela", "occupy")
    play(state, "end", "end", "place Alaska", "end", "end")
    assert [len(hand) for hand in state.hands] == [1, 0, 0]


def test_sets_rise_in_worth_over_all_seats():
    assert [rising_worth(n) for n in range(9)] == [4, 6, 8, 10, 12, 15, 20, 25, 30]
    state = table({"Peru": 1}, phase=Phase.REINFORCE, reserve=3, hands=[(0, 3, 6), (1, 4, 7)])
    play(state, "trade")
    assert state.reserve == 3 + 4
    play(state, "place Peru", "end", "end", "trade")
    assert state.reserve == state.income(1) + 6


@pytest.mark.parametrize(
    ("cards", "worth"),
    [
        ((0, 3, 6), 4),
        ((1, 4, 7), 6),
        ((2, 5, 8), 8),
        ((0, 1, 2), 10),
        ((1, 4, WILD), 6),
        ((0, 1, WILD), 10),
        ((0, WILD, OTHER_WILD), 10),
        ((0, 3, 1), None),
    ],
)
def test_fixed_sets_pay_by_kind(cards, worth):
    state = table({"Peru": 1}, phase=Phase.REINFORCE, reserve=3, hands=[cards], cards="fixed")
    assert [state.worth(each) for each in state.sets()] == ([worth] if worth else [])


def test_a_pictured_territory_gets_two_armies_once_a_turn():
    holding = {"Alaska": 1, "Greenland": 1, "Ontario": 1}
    state = table(holding, phase=Phase.TRADE, reserve=3, hands=[(0, 3, 6, 1, 4, 7)])
    play(state, "trade Western United, Greenland, Alaska", "trade")
    assert [state.armies[at(name)] for name in holding] == [1, 3, 1]


def test_five_cards_must_be_traded():
    state = table({"Peru": 1}, phase=Phase.FORTIFY, hands=[(), range(5)])
    play(state, "end")
    assert {move[0] for move in state.legal_moves(1)} == {"trade"}
    play(state, "trade")
    assert state.phase is Phase.REINFORCE


@pytest.mark.parametrize(("taken", "trades"), [(1, 0), (2, 1), (3, 1), (4, 2)])
def test_an_elimination_takes_the_cards_and_six_are_traded_down_at_once(taken, trades):
    hands = [(0, 3, 6, 9), (), (12, 15, 18, 21)[:taken]]
    state = table({"Peru": 30}, {}, {"Brazil": 1}, hands=hands)
    play(state, "attack Peru > Brazil", "occupy", *["trade"] * trades)
    assert (state.playing, state.hands[2]) == ([0, 1], [])
    assert len(state.hand) == 4 + taken - 3 * trades
    assert state.phase is (Phase.REINFORCE if trades else Phase.ATTACK)
    assert all(move[0] != "trade" for move in state.legal_moves(0))


def test_traded_cards_return_only_when_the_deck_runs_out():
    state = table({"Peru": 1}, phase=Phase.FORTIFY)
    state.discards, state.conquered = list(state.cards[1:]), True
    assert play(state, "end")["cards"] == [0]
    state.phase, state.conquered = Phase.FORTIFY, True
    assert play(state, "end")["cards"] != [0]
    assert (state.discards, state.deck_size) == ([], 42)


def test_survivors_rank_by_territories_then_armies_and_the_rest_by_how_long_they_lasted():
    holdings = [{"Peru": 60}, {}, {"Brazil": 1}, {"North Africa": 1}, {"Siam": 1, "India": 1}]
    state = table(*holdings, {"Japan": 1, "Ural": 1, "China": 1}, max_rounds=1)
    play(state, "attack Peru > Brazil", "occupy", "attack Brazil > North Africa", "occupy")
    play(state, "end", "end")
    for name in ("Alaska", "Siam", "Japan"):
        play(state, f"place {name}", "end", "end")
    assert not state.to_move()
    assert state.ranks() == [2, 1, 6, 5, 4, 3]


@pytest.mark.parametrize("plies", [0, 20, 60, 150, 171])
def test_a_forfeit_at_a_table_of_four_leaves_three_playing_around_its_armies(plies):
    state, rng = start(4, max_rounds=5), Random(1)
    for _ in range(plies):
        state.apply(state.resolve({state.turn: state.random_move(state.turn, rng)}, rng))
    quitter, armies = state.turn, state.total_armies(state.turn)
    state.forfeit(quitter)
    assert state.total_armies(quitter) == armies
    assert {state.turn for _ in random_events(state)} == set(state.seats) - {quitter}
    assert state.ranks()[quitter] == 4


def test_a_forfeit_in_the_middle_of_a_conquest_leaves_no_empty_territory():
    state = table({"Peru": 30}, {}, {"Japan": 1})
    play(state, "attack Peru > Brazil")
    state.forfeit(0)
    assert (state.armies[at("Brazil")], state.turn, state.phase) == (3, 1, Phase.REINFORCE)


def test_legal_moves_are_usable_with_a_billion_armies():
    state = table({"Peru": 1, "Japan": 1}, phase=Phase.REINFORCE, reserve=10**9)
    legal = state.legal_moves(0)
    assert len(legal) == 2 * 10**9
    assert legal[-1] == moves.place(at("Japan"), 10**9)
    assert legal[:2] == [moves.place(at("Peru"), 1), moves.place(at("Peru"), 2)]
    assert Random(0).choice(legal) in legal
    with pytest.raises(IndexError):
        legal[len(legal)]


@pytest.mark.parametrize(
    ("move", "reason"),
    [
        (moves.attack(at("Peru"), at("Japan")), "no border leads from Peru to Japan"),
        (moves.attack(at("Peru"), at("Argentina")), "Argentina is your own"),
        (moves.attack(at("Brazil"), at("Venezuela")), "Brazil is not yours"),
        (moves.attack(at("Argentina"), at("Brazil")), "Argentina has one army, which must stay"),
        (moves.attack(at("Peru"), -1), "the target must be 0 to 41"),
        (moves.roll(at("Peru"), at("Brazil"), dice=3), "the dice must be 1 to 2"),
        (moves.place(at("Peru")), "the attack phase allows only attack or roll or end"),
        (("attack", at("Peru"), at("Brazil"), True), "with whole numbers"),
        ({"attack": 1}, "a move is a list that starts with one of claim, place"),
    ],
)
def test_a_refusal_names_its_cause(move, reason):
    assert reason in table({"Peru": 3, "Argentina": 1}).why_illegal(0, move)
