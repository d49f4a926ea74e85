"""The cards, and what a set of them is worth."""

from collections.abc import Sequence
from enum import StrEnum
from functools import cache
from typing import NamedTuple

from compete.plugins.risk.board import Territory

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
