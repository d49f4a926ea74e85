"""Risk as the platform sees it: the state of a match, the options, and the setup."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from random import Random
from types import MappingProxyType
from typing import Annotated, Literal, Self

from compete.platform.errors import InputError
from compete.platform.game import Game, State
from compete.platform.scene import Shape
from compete.platform.text.words import counted
from compete.platform.values import Event, Json, Move, encode
from compete.plugins.risk import legality, notation, play
from compete.plugins.risk.board import RiskBoard
from compete.plugins.risk.legality import LegalMoves
from compete.plugins.risk.mapfile import is_classic, load_board
from compete.plugins.risk.play import continue_setup
from compete.plugins.risk.position import Phase, Position, Variant

_CARD_STRENGTH = 2
_TURNS_OF_INCOME = 3


class RiskState(Position, State):
    """What a bot is given. `Position` has the fields and queries that it plans with."""

    def to_move(self) -> Sequence[int]:
        return () if self.phase is Phase.OVER else (self.turn,)

    def legal_moves(self, seat: int) -> LegalMoves:
        return LegalMoves(legality.families(self) if seat in self.to_move() else ())

    def why_illegal(self, seat: int, move: Move) -> str | None:
        return legality.why_illegal(self, move) if seat in self.to_move() else "it is not your turn"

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

    def is_public_move(self, move: Move) -> bool:
        return True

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
        return notation.table(self, seat)

    def scene(self, seat: int | None = None) -> Sequence[Shape]:
        from compete.plugins.risk.picture import draw  # A bot's process has no use for it.

        return draw(self, seat)

    def gauges(self) -> Mapping[str, Sequence[float]]:
        return {
            "Armies": [self.total_armies(seat) for seat in self.seats],
            "Territories": [self.owners.count(seat) for seat in self.seats],
        }

    def describe(self, event: Event) -> str:
        return notation.caption(self, event)

    def format_move(self, move: Move) -> str:
        return notation.format_move(self, move)

    def parse_move(self, text: str) -> Move:
        return notation.parse_move(self, text)


_STARTING_ARMIES = {2: 40, 3: 35, 4: 30, 5: 25, 6: 20}
_CLASSIC_TERRITORIES = 42


class Risk(Game):
    """Conquer the world with dice and hidden cards, at a table of two to six.

    A turn has three steps. First place new armies: one for every three territories that you hold,
    at least three, and a bonus for each whole continent. Then attack neighbours as often as you
    like. Last, move armies once between your own territories.

    The attacker rolls up to three dice, and the defender up to two. Highest meets highest, the
    lower die loses an army, and ties go to the defender. One army always stays behind.

    A turn with a conquest earns a card. Three alike, one of each kind, or two and a wild can be
    traded for armies, and with five cards you must. Whoever eliminates a seat takes its cards.

    The last seat wins. If the rounds run out first, the seat with the most territories does.
    """

    name = "risk"
    least_points = 0
    seats = tuple(_STARTING_ARMIES)
    default_seats = 3
    options_for_people = MappingProxyType({"setup": "random", "max_rounds": 30})

    def __init__(
        self,
        *,
        map: Annotated[str, "classic, or a Conquest or Domination map file."] = "classic",
        setup: Annotated[
            Literal["claim", "random"], "Whether bots choose their start, or it is dealt."
        ] = "claim",
        cards: Annotated[
            Literal["rising", "fixed"], "Whether a set pays by the sets before it, or by its kinds."
        ] = "rising",
        fortify: Annotated[
            Literal["adjacent", "connected"], "Fortify across one border, or along a chain."
        ] = "adjacent",
        max_rounds: Annotated[
            int, range(1, 1001), "After these, survivors rank by territories, then armies."
        ] = 200,
    ) -> None:
        self._map = map
        self._all_dealt = setup == "random"
        self._variant = Variant(cards=cards, fortify=fortify, max_rounds=max_rounds)

    @cached_property
    def _board(self) -> RiskBoard:
        # Once only, so that a file edited during a run cannot part a pool from its fingerprint.
        return load_board(self._map)

    def fingerprint(self) -> str:
        from hashlib import sha256

        if is_classic(self._map):
            return ""
        return sha256(encode(self._board.to_json())).hexdigest()[:16]

    def setup(self, seats: int, rng: Random) -> Json:
        board = self._board
        size = len(board.names)
        sides: list[int | None] = [0, 1, None] if seats == 2 else [*range(seats)]
        if size < len(sides):
            has = counted(size, "territory")
            raise InputError(f"{self._map} has {has}, and {seats} seats need {len(sides)}.")
        allowance = round(_STARTING_ARMIES[seats] * size / _CLASSIC_TERRITORIES)
        owners: list[int | None] = [None] * size
        armies = [0] * size
        reserves = dict.fromkeys(sides, allowance)
        if self._all_dealt or None in sides:
            shuffled = rng.sample(board.territories, size)
            for position, side in enumerate(sides):
                share = shuffled[position :: len(sides)]
                dealt_whole = self._all_dealt or side is None
                extra = rng.choices(share, k=allowance - len(share)) if dealt_whole else []
                for territory in share + extra:
                    owners[territory] = side
                    armies[territory] += 1
                    reserves[side] -= 1
        return {
            "seats": seats,
            "map": board.to_json(),
            "owners": owners,
            "armies": armies,
            "reserves": [reserves[seat] for seat in range(seats)],
        }

    def start(self, setup: Json) -> RiskState:
        seats = range(setup["seats"])
        state = RiskState(
            board=RiskBoard.from_json(setup["map"]),
            variant=self._variant,
            owners=list(setup["owners"]),
            armies=list(setup["armies"]),
            reserves=list(setup["reserves"]),
            hands=[[] for _ in seats],
            playing=list(seats),
        )
        continue_setup(state, order=state.playing)
        return state
