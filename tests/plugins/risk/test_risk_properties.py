"""What holds throughout random matches, under every option."""

import json
from dataclasses import asdict, replace
from itertools import islice
from random import Random

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from risk_positions import random_events, start, table

from compete.platform.values import decode, encode, freeze
from compete.plugins.risk import Phase, Risk
from compete.plugins.risk.moves import FIELDS
from compete.testing import check_game

matches = st.fixed_dictionaries(
    {
        "seats": st.integers(2, 6),
        "seed": st.integers(0, 10**6),
        "setup": st.sampled_from(["claim", "random"]),
        "cards": st.sampled_from(["rising", "fixed"]),
        "fortify": st.sampled_from(["adjacent", "connected"]),
        "max_rounds": st.integers(8, 16),
    }
)
few = settings(max_examples=12)


def all_armies(state):
    return sum(state.armies) + sum(state.reserves)


def test_the_game_keeps_the_platforms_contract():
    check_game(Risk(setup="random", max_rounds=2), matches=1)


@few
@given(matches)
def test_armies_and_cards_are_conserved(match):
    state = start(**match)
    for event in random_events(state, seed=match["seed"]):
        after = state.copy()
        after.apply(event)
        change = -sum(event.get("losses", ()))
        if event["move"][0] == "trade":
            cards = tuple(state.cards[number] for number in event["move"][1:])
            change += state.worth(cards) + 2 * (state.pictured(cards) is not None)
        if (
            after.to_move()
            and after.round
            and (after.round, after.turn) != (state.round, state.turn)
        ):
            change += after.income(after.turn)
        assert all_armies(after) == all_armies(state) + change
        assert after.armies.count(0) == (after.phase is Phase.OCCUPY) or after.phase is Phase.CLAIM
        assert min(after.armies + after.reserves) >= 0
        placed = [*after.discards, *(card for hand in after.hands for card in hand)]
        assert len(set(placed)) == len(placed) == 44 - after.deck_size
        held = sum(map(len, after.hands)) - sum(map(len, state.hands))
        drew = state.phase is Phase.FORTIFY and state.conquered
        assert held == drew - 3 * (event["move"][0] == "trade")


@few
@given(matches)
def test_a_move_is_accepted_exactly_if_it_is_listed(match):
    state, rng = start(**match), Random(match["seed"])
    for event in islice(random_events(state, seed=match["seed"]), 0, None, 5):
        legal = state.legal_moves(state.turn)
        for move in [event["move"], *rng.choices(legal, k=3)]:
            assert state.why_illegal(state.turn, move) is None
            spot = rng.randrange(len(move))
            part = rng.choice([rng.randint(-1, 44), move[spot] + 1]) if spot else None
            near = (*move[:spot], part if spot else rng.choice(list(FIELDS)), *move[spot + 1 :])
            assert (state.why_illegal(state.turn, near) is None) == (near in legal)


scalars = st.none() | st.booleans() | st.integers(-2, 45) | st.floats() | st.text(max_size=3)
json_values = st.recursive(
    scalars | st.sampled_from(list(FIELDS)),
    lambda inner: st.lists(inner, max_size=4) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=6,
)


@given(json_values | st.tuples(st.sampled_from(list(FIELDS)), scalars, scalars, json_values))
def test_any_json_value_is_judged_and_can_be_shown(value):
    state, move = table({"Peru": 4}), freeze(value)
    listed = [encode(each) for each in state.legal_moves(0)]
    assert (state.why_illegal(0, move) is None) == (encode(move) in listed)
    assert state.format_move(move)


@few
@given(matches)
def test_a_replica_agrees_on_all_that_its_seat_may_see_and_knows_nothing_else(match):
    state, replica = start(**match), start(**match)
    seat = match["seed"] % match["seats"]
    for event in random_events(state, seed=match["seed"]):
        hands = [hand if n == seat else [None] * len(hand) for n, hand in enumerate(state.hands)]
        assert replica == replace(state, hands=hands)
        replica.apply(decode(encode(state.redact(event, seat))))


def test_a_sample_fills_hidden_cards_from_those_unseen():
    replica = table({"Peru": 1}, hands=[(0, 1)])
    replica.discards, replica.hands[1] = list(replica.cards[2:38]), [None] * 4
    before = asdict(replica)
    guesses = [{card.number for card in replica.sample(Random(n)).hands[1]} for n in range(20)]
    assert {len(guess) for guess in guesses} == {4}
    assert set().union(*guesses) == set(range(38, 44))
    assert asdict(replica) == before


def test_value_follows_strength():
    weak, strong = (table({"Peru": armies}, {}, {"Japan": 5}) for armies in (1, 200))
    assert 0 < weak.value(0) < strong.value(0) < 1
    assert sum(map(strong.value, strong.seats)) == pytest.approx(1)


@pytest.mark.parametrize("seats", range(2, 7))
def test_random_matches_end_with_one_seat_left(seats):
    state = start(seats)
    for _ in random_events(state, wild=0):
        pass
    assert len(state.playing) == 1
    assert sorted(state.ranks()) == list(range(1, seats + 1))


SPY = """
    import gc, json
    from compete import Bot
    from compete.plugins.risk import RiskState

    class Spy(Bot):
        def __init__(self):
            self.heard, self.round = [], 0

        def observe(self, event):
            self.heard += [card for card in event.get("cards", ()) if card is not None]

        def choose(self, state):
            if state.round > self.round:
                self.round = state.round
                replicas = [each for each in gc.get_objects() if type(each) is RiskState]
                known = {card.number for s in replicas for hand in s.hands for card in hand if card}
                print(json.dumps(sorted({*known, *self.heard})))
            return state.random_move(self.seat, self.rng)
"""


def test_no_opponents_card_reaches_a_bots_process(arena):
    arena.drop("spy.py", SPY)
    options = {"setup": "random", "max_rounds": 4}
    (match,) = arena.play(
        "risk", bots=["spy", "random", "random"], matches=1, seed=1, options=options
    )
    seat = [each.bot for each in match.seats].index("spy")
    gains = [
        (move.seat, event.get("cards", []))
        for move, event in zip(match.log, match.events, strict=True)
    ]
    own = {card for mover, cards in gains if mover == seat for card in cards}
    others = {card for mover, cards in gains if mover != seat for card in cards}
    known = {card for line in match.seat_of("spy").output.splitlines() for card in json.loads(line)}
    assert others - own
    assert known
    assert known <= own


def test_the_referee_plays_on_with_three_after_a_crash_at_a_table_of_four(arena):
    arena.drop(
        "quitter.py",
        """
        from compete import Bot

        class Quitter(Bot):
            def choose(self, state):
                assert state.round < 2
                return state.random_move(self.seat, self.rng)
        """,
    )
    bots, options = ["quitter", *["random"] * 3], {"setup": "random", "max_rounds": 3}
    (match,) = arena.play("risk", bots=bots, seats=4, matches=1, seed=1, options=options)
    quitter = match.seat_of("quitter")
    assert (match.status, quitter.fault, quitter.rank) == ("finished", "crash", 4)
    assert len({move.seat for move in match.log if move.ply > quitter.forfeit_ply}) == 3
