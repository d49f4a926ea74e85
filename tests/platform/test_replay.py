from played import random_match

from compete import Game, State
from compete.platform.replay import Replay, replica_after
from compete.platform.values import clone
from compete.referee.verify import disagreement


class Pile(State):
    """Keeps its first event and adds the later ones to it. Seat 1 is told only zeros."""

    pile = ()

    def to_move(self):
        return [0] if len(self.pile) < 3 else []

    def legal_moves(self, seat):
        return [len(self.pile) + 1]

    def resolve(self, moves, rng):
        return [moves[0]]

    def redact(self, event, seat):
        return [0] if seat else event

    def apply(self, event):
        if self.pile:
            self.pile += event
        else:
            self.pile = event

    def forfeit(self, seat):
        pass

    def ranks(self):
        return [1, 1]


class Piles(Game):
    name = "piles"
    seats = (2,)

    def start(self, setup):
        return Pile()


GAME = Piles()


def test_each_ply_comes_with_the_state_before_it_and_the_loop_leaves_the_last():
    replay = Replay(random_match(GAME, ["ada", "bob"]), GAME, until=2)
    assert [(ply.number, list(replay.state.pile)) for ply in replay] == [(1, []), (2, [1])]
    assert replay.state.pile == [1, 2]


def test_a_replica_holds_only_what_its_seat_saw():
    match = random_match(GAME, ["ada", "bob"])
    piles = [replica_after(match, GAME, seat=seat, ply=2).pile for seat in (0, 1)]
    assert piles == [[1, 2], [0, 0]]


def test_rules_that_keep_an_event_cannot_change_the_stored_match():
    match = random_match(GAME, ["ada", "bob"])
    events = clone(match.events)
    assert disagreement(GAME, match) is None
    assert match.events == events
