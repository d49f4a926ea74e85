"""How a match stands, with its cards, and the questions that a bot asks of it."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cache
from itertools import combinations
from typing import Literal, NamedTuple

from compete.plugins.risk.board import Continent, RiskBoard, Territory, distances
from compete.plugins.risk.odds import Throw


class Phase(StrEnum):
    CLAIM = "claim"
    """Take an empty territory."""
    DEPLOY = "deploy"
    """Place one of the starting armies."""
    TRADE = "trade"
    """The hand is full: trade a set."""
    REINFORCE = "reinforce"
    """Place the reserve, and trade if you like."""
    ATTACK = "attack"
    OCCUPY = "occupy"
    """Move armies into the territory just conquered."""
    FORTIFY = "fortify"
    OVER = "over"


PICTURE_BONUS = 2
FULL_HAND = 5
"""A seat with this many cards must trade. Any five cards hold a set."""


class Kind(StrEnum):
    INFANTRY = "infantry"
    CAVALRY = "cavalry"
    ARTILLERY = "artillery"
    WILD = "wild"


class Card(NamedTuple):
    number: int
    """What moves and events call it: its territory's number, or past those for a wild."""
    kind: Kind
    territory: Territory | None


_ALIKE = {Kind.INFANTRY: 4, Kind.CAVALRY: 6, Kind.ARTILLERY: 8}
_MIXED = 10
_FIRST_SETS = (4, 6, 8, 10, 12, 15)


@cache
def full_deck(territories: int) -> tuple[Card, ...]:
    """A card for each territory, in three kinds, and two wild."""
    kinds = list(_ALIKE)
    pictured = [Card(number, kinds[number % 3], number) for number in range(territories)]
    return (*pictured, Card(territories, Kind.WILD, None), Card(territories + 1, Kind.WILD, None))


def is_set(cards: Sequence[Card]) -> bool:
    """Whether three cards are alike, one of each, or two and a wild."""
    kinds = {card.kind for card in cards}
    return Kind.WILD in kinds or len(kinds) != 2


def rising_worth(sets_traded: int) -> int:
    """The armies for the next set, after so many sets from all seats."""
    if sets_traded < len(_FIRST_SETS):
        return _FIRST_SETS[sets_traded]
    return _FIRST_SETS[-1] + 5 * (sets_traded - len(_FIRST_SETS) + 1)


def fixed_worth(cards: Sequence[Card]) -> int:
    """The armies for a set when its kinds decide. A wild stands for whatever pays best."""
    kinds = [card.kind for card in cards if card.kind is not Kind.WILD]
    return _MIXED if len(set(kinds)) == len(kinds) else _ALIKE[kinds[0]]


class Variant(NamedTuple):
    """The options that bear on play."""

    cards: Literal["rising", "fixed"] = "rising"
    fortify: Literal["adjacent", "connected"] = "adjacent"
    max_rounds: int = 200


class Conquest(NamedTuple):
    """A territory just won, and how many armies may move into it."""

    source: Territory
    target: Territory
    least: int
    most: int


@dataclass(kw_only=True)
class Position:
    """Everything on the table. Lists are indexed by territory or by seat."""

    board: RiskBoard = field(repr=False)
    variant: Variant
    owners: list[int | None]
    """None for a territory that is empty or neutral."""
    armies: list[int]
    reserves: list[int]
    """The armies that each seat has yet to place."""
    hands: list[list[Card | None]]
    """None for a card that is hidden from this replica."""
    playing: list[int]
    """The seats that are neither eliminated nor forfeited."""
    out: list[int] = field(default_factory=list)
    """The other seats, in the order in which they left."""
    discards: list[Card] = field(default_factory=list)
    sets_traded: int = 0
    round: int = 0
    """From 1. It is 0 while the starting armies are placed."""
    turn: int = 0
    """The seat to move."""
    phase: Phase = Phase.CLAIM
    conquest: Conquest | None = None
    """Set in the occupy phase."""
    conquered: bool = False
    """Whether this turn has earned its card."""
    picture_paid: bool = False
    """Whether this turn has had its 2 armies for a pictured territory."""
    last_route: tuple[Territory, Territory] | None = None
    last_roll: tuple[Throw, ...] | None = None
    """The source and target of the move just played, and its last dice, if it had them."""

    @property
    def seats(self) -> range:
        return range(len(self.hands))

    @property
    def reserve(self) -> int:
        """The armies that the seat to move has yet to place."""
        return self.reserves[self.turn]

    @property
    def hand(self) -> list[Card]:
        """The cards of the seat to move."""
        return [card for card in self.hands[self.turn] if card is not None]

    @property
    def cards(self) -> tuple[Card, ...]:
        """Every card in the game, by number."""
        return full_deck(len(self.owners))

    @property
    def deck_size(self) -> int:
        return len(self.cards) - len(self.discards) - sum(map(len, self.hands))

    def unseen(self) -> list[Card]:
        """The cards in the deck and, in a replica, those hidden in other hands."""
        seen = set(self.discards).union(*self.hands)
        return [card for card in self.cards if card not in seen]

    def territories(self, seat: int | None) -> list[Territory]:
        return [territory for territory, owner in enumerate(self.owners) if owner == seat]

    def total_armies(self, seat: int) -> int:
        """A seat's armies on the board."""
        return sum([self.armies[at] for at, owner in enumerate(self.owners) if owner == seat])

    def enemies(self, territory: Territory) -> list[Territory]:
        """The neighbours of a territory that have another owner."""
        owners, owner = self.owners, self.owners[territory]
        return [other for other in self.board.neighbours[territory] if owners[other] != owner]

    def holder(self, continent: Continent) -> int | None:
        """The seat that owns all of a continent, if one does."""
        owners, members = self.owners, continent.territories
        first = owners[members[0]] if members else None
        for territory in members:
            if owners[territory] != first:
                return None
        return first

    def income(self, seat: int) -> int:
        """The armies that a seat would get if its turn began now, before any trade."""
        bonuses = sum(each.bonus for each in self.board.continents if self.holder(each) == seat)
        return max(3, self.owners.count(seat) // 3) + bonuses

    def attacks(self) -> list[tuple[Territory, Territory]]:
        """Each (source, target) from which the seat to move has the armies to attack."""
        owners, armies, seat = self.owners, self.armies, self.turn
        return [
            (source, target)
            for source, targets in enumerate(self.board.neighbours)
            if owners[source] == seat and armies[source] > 1
            for target in targets
            if owners[target] != seat
        ]

    def destinations(self, source: Territory) -> list[Territory]:
        """Where the armies of a territory may fortify."""
        owners, owner, neighbours = self.owners, self.owners[source], self.board.neighbours
        if self.variant.fortify == "adjacent":
            return [other for other in neighbours[source] if owners[other] == owner]
        return list(distances([source], neighbours, through=lambda it: owners[it] == owner))[1:]

    @property
    def may_trade(self) -> bool:
        """After a conquest, the only trades are those that a full hand forces."""
        return self.phase is Phase.TRADE or (self.phase is Phase.REINFORCE and not self.conquered)

    def sets(self) -> list[tuple[Card, ...]]:
        """The sets that the seat to move may trade now."""
        return list(filter(is_set, combinations(self.hand, 3))) if self.may_trade else []

    def best_set(self) -> tuple[Card, ...] | None:
        """The set that pays most now, sparing wild cards where it can."""

        def merit(cards: tuple[Card, ...]) -> tuple[int, int, bool]:
            plain = sum(card.territory is not None for card in cards)
            return self.worth(cards), plain, self.pictured(cards) is not None

        return max(self.sets(), key=merit, default=None)

    def worth(self, cards: tuple[Card, ...]) -> int:
        """The armies that a set would add to the reserve."""
        fixed = self.variant.cards == "fixed"
        return fixed_worth(cards) if fixed else rising_worth(self.sets_traded)

    def pictured(self, cards: tuple[Card, ...]) -> Territory | None:
        """The territory that would get 2 more armies if the seat to move traded this set."""
        for _, _, territory in () if self.picture_paid else cards:
            if territory is not None and self.owners[territory] == self.turn:
                return territory
        return None
