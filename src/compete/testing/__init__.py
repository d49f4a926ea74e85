"""Checks for a game's author to call from a test."""

from compete.testing.conformance import check_game
from compete.testing.contracts import ContractError
from compete.testing.playthrough import check_playthrough

__all__ = ["ContractError", "check_game", "check_playthrough"]
