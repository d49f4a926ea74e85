"""The kinds of decision that a seat can face."""

from enum import StrEnum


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
