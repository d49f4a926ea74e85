"""Risk for two to six seats. The names here are what a bot's author needs."""

from typing import TYPE_CHECKING

from compete.platform.hooks import hookimpl
from compete.plugins.risk import moves
from compete.plugins.risk.board import Continent, RiskBoard, Territory
from compete.plugins.risk.odds import conquest_odds
from compete.plugins.risk.position import Card, Kind, Phase
from compete.plugins.risk.rules import Risk, RiskState

if TYPE_CHECKING:
    import click

__all__ = [
    "Card",
    "Continent",
    "Kind",
    "Phase",
    "Risk",
    "RiskBoard",
    "RiskState",
    "Territory",
    "conquest_odds",
    "moves",
]


@hookimpl
def compete_games() -> list[type[Risk]]:
    return [Risk]


@hookimpl
def compete_commands() -> "list[click.Command]":
    from compete.plugins.risk.commands import risk

    return [risk]
