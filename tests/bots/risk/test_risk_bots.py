import shutil
from pathlib import Path
from random import Random

import pytest
from risk_positions import at, ring_map, start, table

from compete.bots.generic.chance import RandomBot
from compete.bots.risk.aggressor import Aggressor
from compete.bots.risk.general import General
from compete.bots.risk.general.evaluation import BattleOdds, resistance
from compete.platform.bot import seat_bot
from compete.plugins.risk import Phase, conquest_odds, moves

STARTER = Path(__file__).parents[3] / "bots" / "stacker.py"


def play_on(state, kinds, *, seed=0, one_turn=False):
    """Let the bots play legal moves to the end, or for seat 0's turn, and give those moves."""
    bots = [seat_bot(kind, seat=n, seed=seed, time_left=lambda: 1) for n, kind in enumerate(kinds)]
    rng, played = Random(seed), []
    while state.to_move() and not (one_turn and state.turn):
        played.append(bots[state.turn].choose(state.copy()))
        assert state.why_illegal(state.turn, played[-1]) is None
        state.apply(state.resolve({state.turn: played[-1]}, rng))
    return played


def test_aggressor_attacks_only_where_it_leads_and_then_marches_to_the_front():
    holding = {"Argentina": 9, "Peru": 4, "Brazil": 4}
    state = table(holding, {"Venezuela": 3, "North Africa": 5})
    stop, march = play_on(state, [Aggressor], one_turn=True)
    assert (stop, march[0], march[1], march[3]) == (moves.end(), "fortify", at("Argentina"), 8)
    state = table(holding, {"Venezuela": 3, "North Africa": 2})
    assert play_on(state, [Aggressor], one_turn=True)[0] == moves.attack(
        at("Brazil"), at("North Africa")
    )


def test_general_chains_attacks_to_take_a_continent():
    holdings = {"Siam": 1}, {"Peru": 30}, {"Alaska": 30}
    state = table(*holdings, phase=Phase.REINFORCE, reserve=10, rest=None)
    play_on(state, [General], one_turn=True)
    assert state.holder(state.board.continent_of[at("Indonesia")]) == 0


def test_general_prefers_the_attack_that_breaks_a_continent():
    board = start().board
    europe, names = board.continent_of[at("Iceland")].territories, board.names
    state = table({"North Africa": 4}, {names[each]: 1 for each in europe}, {"Japan": 1}, rest=None)
    _, _, target, _ = play_on(state, [General], one_turn=True)[0]
    assert target in europe


def test_general_spares_its_armies_while_a_third_seat_would_gain_from_the_fight():
    state = start(4, max_rounds=1)
    play_on(state, [General] * 4)
    assert sum(state.armies) > 80  # Of 132. Taking all that is worth its losses leaves about 50.


def test_general_holds_a_set_until_it_pays_for_an_elimination():
    def turn(victim):
        hands = [(0, 3, 6), (), (1, 2, 4, 7)]
        walls = dict.fromkeys(("Venezuela", "Argentina", "India", "China", "Indonesia"), 200)
        holding = {"Peru": 1, "Siam": 40}
        state = table(holding, walls, victim, phase=Phase.REINFORCE, reserve=3, hands=hands)
        state.sets_traded = 8
        state.armies[at("Brazil")] = victim.get("Brazil", 200)
        return play_on(state, [General], one_turn=True)[0][0], state.playing

    assert turn({"Japan": 15}) == ("place", [0, 1, 2])
    assert turn({"Brazil": 15}) == ("trade", [0, 1])


def test_general_hunts_a_scattered_seat_with_several_stacks():
    victim = {"Argentina": 3, "Madagascar": 2, "Japan": 3}
    holding = {"Peru": 2, "Egypt": 2, "Mongolia": 2}
    state = table(holding, {}, victim, phase=Phase.REINFORCE, reserve=30, hands=[(), (), range(4)])
    state.sets_traded = 8
    play_on(state, [General], one_turn=True)
    assert state.playing == [0, 1]


@pytest.mark.parametrize(("attackers", "defenders"), [(3, 2), (10, 10), (100, 110), (400, 200)])
def test_the_forecast_of_one_battle_is_near_the_exact_odds(attackers, defenders):
    odds, _ = BattleOdds("exact").outlook(attackers, resistance(defenders))
    expected = conquest_odds(attackers, defenders) if attackers < 128 else 1
    assert odds == pytest.approx(expected, abs=0.015)


@pytest.mark.parametrize(("rival", "seats"), [(RandomBot, 2), (Aggressor, 4)])
def test_general_wins_most_matches(rival, seats):
    wins = 0
    for seed in range(4):
        state, seat = start(seats, seed=seed), seed % seats
        play_on(state, [General if n == seat else rival for n in range(seats)], seed=seed)
        wins += state.ranks()[seat] == 1
    assert wins >= 3


def test_the_bots_play_legally_on_a_one_way_map_with_every_option(tmp_path):
    one_way = [
        line.rsplit(" ", 2)[0] if line.count(" ") == 4 else line
        for line in ring_map(20).split("\n")
    ]
    (tmp_path / "ring.map").write_text("\n".join(one_way))
    options = {"cards": "fixed", "fortify": "connected", "max_rounds": 30}
    for seats in (2, 6):
        state = start(seats, map=str(tmp_path / "ring.map"), **options)
        assert state.board.counts()["one_way"] == 40
        play_on(state, [General, Aggressor] * (seats // 2))


def test_the_starter_is_short_and_every_bot_plays_through_the_referee(arena):
    arena.bots.mkdir()
    shutil.copy(STARTER, arena.bots)
    bots = ["stacker", "general", "aggressor", "random"]
    (match,) = arena.play("risk", bots=bots, seats=4, matches=1, seed=1, move_time="10s")
    assert [(seat.fault, seat.moves > 30) for seat in match.seats] == [(None, True)] * 4
    assert len(STARTER.read_text().splitlines()) < 40


def test_general_can_plan_from_the_model_inside_the_sandbox(arena):
    pytest.importorskip("xgboost")
    bots = ["general:odds=model", "random"]
    run = arena.run("risk", bots=bots, seats=2, matches=1, seed=1, move_time="10s", load_time="2m")
    assert run.matches[0].winner.startswith("general")
    assert BattleOdds("model").outlook(10, 9)[0] != BattleOdds("exact").outlook(10, 9)[0]
