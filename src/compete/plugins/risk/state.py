"""A match of Risk as the platform sees it."""

from collections.abc import Mapping, Sequence
from random import Random
from typing import Self

from compete.platform.game import State
from compete.platform.scene import Shape
from compete.platform.values import Event, Json, Move
from compete.plugins.risk import legality, narration, notation, play
from compete.plugins.risk.movelist import MoveList
from compete.plugins.risk.phase import Phase
from compete.plugins.risk.position import Position

_CARD_STRENGTH = 2
_TURNS_OF_INCOME = 3


class RiskState(Position, State):
    """What a bot is given. `Position` has the fields and queries that it plans with."""

    def to_move(self) -> Sequence[int]:
        return () if self.phase is Phase.OVER else (self.turn,)

    def legal_moves(self, seat: int) -> MoveList:
        return MoveList(legality.families(self) if seat in self.to_move() else ())

    def why_illegal(self, seat: int, move: Move) -> str | None:
        return legality.objection(self, move) if seat in self.to_move() else "it is not your turn"

    def random_move(self, seat: int, rng: Random) -> Move:
        return legality.random_move(self, rng)

    def resolve(self, moves: Mapping[int, Move], rng: Random) -> Event:
        return play.outcome(self, moves[self.turn], rng)

    def apply(self, event: Event) -> None:
        play.advance(self, event)

    def forfeit(self, seat: int) -> None:
        play.withdraw(self, seat)

    def ranks(self) -> Sequence[int]:
        standings = [
            (0, self.out.index(seat))
            if seat in self.out
            else (1, self.owners.count(seat), self.total_armies(seat))
            for seat in self.seats
        ]
        return [1 + sum(other > standing for other in standings) for standing in standings]

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        twin.__dict__ = self.__dict__.copy()
        twin.owners, twin.armies = self.owners.copy(), self.armies.copy()
        twin.playing, twin.out = self.playing.copy(), self.out.copy()
        twin.reserves, twin.discards = self.reserves.copy(), self.discards.copy()
        twin.hands = [hand.copy() for hand in self.hands]
        return twin

    def value(self, seat: int) -> float:
        """A seat's share of the strength at the table: armies, cards and income."""
        if seat not in self.playing:
            return 0.0
        strengths = {
            each: self.total_armies(each)
            + self.reserves[each]
            + _CARD_STRENGTH * len(self.hands[each])
            + _TURNS_OF_INCOME * self.income(each)
            for each in self.playing
        }
        return strengths[seat] / sum(strengths.values())

    def redact(self, event: Event, seat: int) -> Event:
        if seat == self.turn or "cards" not in event:
            return event
        return event | {"cards": [None] * len(event["cards"])}

    def sample(self, rng: Random) -> Self:
        twin = self.copy()
        if hidden := sum(hand.count(None) for hand in self.hands):
            guesses = rng.sample(self.unseen(), hidden)
            twin.hands = [[card or guesses.pop() for card in hand] for hand in self.hands]
        return twin

    def view(self, seat: int) -> Json:
        return {
            "phase": self.phase.value,
            "turn": self.turn,
            "round": self.round,
            "playing": list(self.playing),
            "owners": list(self.owners),
            "armies": list(self.armies),
            "reserves": list(self.reserves),
            "hand": [card._asdict() for card in self.hands[seat] if card],
            "hand_sizes": [len(hand) for hand in self.hands],
            "discards": [card.number for card in self.discards],
            "sets_traded": self.sets_traded,
            "conquered": self.conquered,
            "conquest": self.conquest._asdict() if self.conquest else None,
        }

    def text(self, seat: int | None = None) -> str:
        return narration.table(self, seat)

    def scene(self, seat: int | None = None) -> Sequence[Shape]:
        from compete.plugins.risk.picture import draw  # A bot's process has no use for it.

        return draw(self, seat)

    def gauges(self) -> Mapping[str, Sequence[float]]:
        return {
            "Armies": [self.total_armies(seat) for seat in self.seats],
            "Territories": [self.owners.count(seat) for seat in self.seats],
        }

    def describe(self, event: Event) -> str:
        return narration.caption(self, event)

    def format_move(self, move: Move) -> str:
        return notation.format_move(self, move)

    def parse_move(self, text: str) -> Move:
        return notation.parse_move(self, text)
