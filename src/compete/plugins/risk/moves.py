"""Named constructors for every move. Each gives a plain tuple: a verb, then whole numbers."""

from collections.abc import Iterable
from typing import TypeAlias

from compete.plugins.risk.board import Territory
from compete.plugins.risk.position import Card

RiskMove: TypeAlias = tuple[str, *tuple[int, ...]]

FIELDS = {
    "claim": ("territory",),
    "place": ("territory", "armies"),
    "trade": ("card", "card", "card"),
    "attack": ("source", "target", "keep"),
    "roll": ("source", "target", "dice"),
    "occupy": ("armies",),
    "fortify": ("source", "target", "armies"),
    "end": (),
}
"""What follows each verb."""


def claim(territory: Territory) -> RiskMove:
    """Put a first army on an empty territory."""
    return ("claim", territory)


def place(territory: Territory, armies: int = 1) -> RiskMove:
    """Put armies from the reserve on a territory of your own."""
    return ("place", territory, armies)


def trade(cards: Iterable[Card]) -> RiskMove:
    """Trade a set. The first card that pictures a territory of yours earns the 2 extra armies."""
    return ("trade", *(card.number for card in cards))


def attack(source: Territory, target: Territory, *, keep: int = 1) -> RiskMove:
    """Fight until the target falls or the source is down to `keep` armies, who roll no dice."""
    return ("attack", source, target, keep)


def roll(source: Territory, target: Territory, *, dice: int) -> RiskMove:
    """Attack with one roll of so many dice."""
    return ("roll", source, target, dice)


def occupy(armies: int) -> RiskMove:
    """Move armies into the territory just conquered."""
    return ("occupy", armies)


def fortify(source: Territory, target: Territory, *, armies: int) -> RiskMove:
    """Move armies between two territories of your own, which ends the turn."""
    return ("fortify", source, target, armies)


def end() -> RiskMove:
    """Stop attacking or, in the fortify phase, end the turn without moving."""
    return ("end",)
