import copy
import itertools
import random

import numpy
import pytest
from small_games import Draws, TicTacToe, game_of

from compete import HiddenState, Shape
from compete.testing import ContractError, check_game
from compete.testing.contracts import Contract

TABLE = Shape("table", "rect", w=1, h=1)
TICKS = itertools.count()


def draws(**methods):
    return game_of(type("Broken", (Draws,), methods), seats=(3,))


class ShowsTheDeal(Draws, HiddenState):
    def resolve_deal(self, rng):
        return (0, rng.randint(1, 20))

    def text(self, seat=None):
        return str(self.hands)


class LearnsTheOtherHand(Draws, HiddenState):
    def observation(self, seat):
        return numpy.float32([sum(self.hands[seat - 1])])


def resolve_and_deal(self, moves, rng):
    event = Draws.resolve(self, moves, rng)
    self.hands[event[0]].append(1)
    return event


def resolve_from_a_hidden_deck(self, moves, rng):
    self.drawn = getattr(self, "drawn", 0) + 1
    return (*moves, self.drawn)


def redact_in_place(self, event, seat):
    event[1] = None
    return event


def apply_only_tuples(self, event):
    self.hands[event[0]].append(event[1] if isinstance(event, tuple) else 0)


def apply_and_keep_the_event(self, event):
    self.hands[event[0]].append(event[1])
    event.append("seen")


def apply_and_remember_resolve(self, event):
    self.hands[event[0]].append(event[1] and event[1] + getattr(self, "bonus", 0))


def resolve_and_leave_a_note(self, moves, rng):
    self.bonus = 1
    return Draws.resolve(self, moves, rng)


def resolve_to_a_list(self, moves, rng):
    return list(Draws.resolve(self, moves, rng))


def start_and_spoil_the_setup(self, setup):
    setup["spoiled"] = True
    return Draws(setup["seats"])


BROKEN = [
    (Contract.DECLARATION, game_of(Draws, version=0)),
    (Contract.DECLARATION, game_of(Draws, default_seats=5)),
    (Contract.DECLARATION, game_of(Draws, sides=6)),
    (Contract.DECLARATION, game_of(Draws, setups=3)),
    (Contract.OPTIONS, game_of(Draws, __init__=lambda self, *, deck=object: None)),
    (Contract.SETUP, game_of(Draws, setup=lambda *_: {"seats": 2, "tick": next(TICKS)})),
    (Contract.SETUP, game_of(Draws, setup=lambda *_: {"seats": 2, "deck": object})),
    (Contract.START, game_of(Draws, start=start_and_spoil_the_setup)),
    (Contract.START, game_of(Draws, start=lambda *_: Draws(2 + next(TICKS) % 2))),
    (Contract.TO_MOVE, draws(to_move=lambda self: (0, 0))),
    (Contract.TO_MOVE, draws(to_move=lambda self: 0)),
    (Contract.LEGAL_MOVES, draws(legal_moves=lambda *_: [])),
    (Contract.LEGAL_MOVES, draws(legal_moves=lambda *_: [["draw", 6]])),
    (Contract.LEGAL_MOVES, draws(why_illegal=lambda *_: "no")),
    (Contract.LEGAL_MOVES, draws(random_move=lambda *_: ("draw", 7))),
    (Contract.ILLEGAL_MOVES, draws(why_illegal=lambda *_: None)),
    (Contract.ILLEGAL_MOVES, draws(why_illegal=lambda s, _, m: None if m[1] in (6, 20) else "no")),
    (
        Contract.ILLEGAL_MOVES,  # It takes 6.0 for 6.
        draws(why_illegal=lambda s, seat, m: None if m in s.legal_moves(seat) else "no"),
    ),
    (Contract.NOTATION, draws(format_move=lambda _, move: move[0])),
    (Contract.NOTATION, draws(parse_move=lambda _, text: ("draw", int(text.split(",")[1][:-1])))),
    (Contract.RESOLVE, draws(resolve=resolve_and_deal)),
    (Contract.RESOLVE, draws(resolve=resolve_from_a_hidden_deck)),
    (Contract.CHANCE, draws(resolve=lambda _, moves, rng: (*moves, 1 + random.random()))),
    (Contract.CHANCE, draws(random_move=lambda *_: ("draw", (6, 6, 20)[next(TICKS) % 3]))),
    (Contract.APPLY, draws(apply=lambda self, e: self.hands[e[0]].append(random.random()))),
    (Contract.COPIES, draws(copy=lambda self: self)),
    (Contract.COPIES, draws(copy=lambda self: copy.copy(self))),
    (Contract.COPIES, draws(copy=lambda self: type(self)(3))),
    (Contract.EVENTS, draws(resolve=lambda _, moves, rng: (*moves, 1j))),
    (Contract.EVENTS, draws(apply=apply_only_tuples)),
    (Contract.EVENTS, draws(resolve=resolve_to_a_list, apply=apply_and_keep_the_event)),
    (Contract.REDACT, draws(resolve=resolve_to_a_list, redact=redact_in_place)),
    (Contract.REPLICAS, draws(redact=lambda _, event, seat: (seat, event[1]))),
    (Contract.SECRETS, draws(view=lambda self, seat: self.hands)),
    (Contract.SAMPLE, draws(sample=lambda self, rng: type(self)(3))),
    (Contract.SAMPLE, draws(sample=lambda self, rng: None)),
    (Contract.REPLAYS, draws(resolve=resolve_and_leave_a_note, apply=apply_and_remember_resolve)),
    (Contract.FORFEITS, draws(forfeit=lambda *_: None)),
    (Contract.ENDING, draws(to_move=lambda self: (0,))),
    (Contract.RANKS, draws(ranks=lambda self: [0, 1, 2])),
    (Contract.RANKS, draws(ranks=lambda self: [1, 2])),
    (Contract.NUMBERS, draws(value=lambda *_: -1)),
    (Contract.NUMBERS, draws(points=lambda self: [float("nan")] * 3)),
    (
        Contract.NUMBERS,
        game_of(type("Low", (Draws,), {"points": lambda _: [-1] * 3}), seats=(3,), least_points=0),
    ),
    (Contract.NUMBERS, draws(gauges=lambda self: {"Cards": [1]})),
    (Contract.PICTURES, draws(text=lambda *_: None)),
    (Contract.VIEWS, game_of(ShowsTheDeal)),
    (Contract.PICTURES, draws(describe=lambda _, event: f"drew {event[1]:d}")),
    (Contract.PICTURES, draws(scene=lambda *_: [Shape("a", "circle", r=1)])),
    (Contract.PICTURES, draws(scene=lambda *_: [TABLE, TABLE])),
    (Contract.PICTURES, draws(scene=lambda *_: [TABLE, Shape("a", "star")])),
    (Contract.PICTURES, draws(scene=lambda *_: [TABLE, Shape("a", "rect", fill="red")])),
    (Contract.PICTURES, draws(scene=lambda *_: [TABLE, Shape("a", "line", points=[1, 2])])),
    (Contract.LEARNING, draws(all_moves=lambda _: [("draw", 6)])),
    (Contract.LEARNING, draws(all_moves=lambda self: self.legal_moves(0) * 2)),
    (Contract.LEARNING, draws(observation=lambda *_: numpy.zeros(2))),
    (Contract.LEARNING, draws(observation=lambda self, seat: numpy.float32(self.hands[seat]))),
    (Contract.LEARNING, game_of(LearnsTheOtherHand)),
    (
        Contract.SECRETS,
        draws(observation=lambda self, _: numpy.float32([sum(filter(None, self.hands[0]))])),
    ),
    (Contract.CLICKS, draws(scene=lambda *_: [TABLE, Shape("a", "rect", moves=["pass"])])),
    (Contract.CLICKS, draws(scene=lambda *_: [TABLE, Shape("a", "rect", part=(0, "draw"))])),
]


@pytest.mark.parametrize("game", [game_of(TicTacToe), game_of(Draws, seats=(2, 3, 4))])
def test_a_sound_game_passes(game):
    assert check_game(game) is None


@pytest.mark.parametrize(("contract", "game"), BROKEN, ids=[each.name for each, _ in BROKEN])
def test_a_broken_game_fails_with_the_name_of_its_contract(contract, game):
    with pytest.raises(ContractError) as failure:
        check_game(game, max_plies=50)
    assert failure.value.contract == contract, failure.value
    assert contract.value in str(failure.value)


def test_every_contract_is_shown_by_a_broken_game():
    assert {contract for contract, _ in BROKEN} == set(Contract)


def test_a_failure_says_where_it_was_found_and_keeps_the_games_own_traceback():
    with pytest.raises(ContractError, match="small with 3 seats, at ply 1") as failure:
        check_game(draws(apply=lambda *_: 1 / 0))
    assert isinstance(failure.value.__cause__, ZeroDivisionError)


@pytest.mark.parametrize("arguments", [{"matches": 0}, {"seats": 3}])
def test_a_check_that_would_try_nothing_is_refused(arguments):
    with pytest.raises(ValueError, match=next(iter(arguments))):
        check_game(game_of(TicTacToe), **arguments)
