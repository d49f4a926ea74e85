"""The game `attrition`."""

from compete.platform.game import Game
from compete.platform.hooks import hookimpl
from compete.plugins.attrition.rules import Attrition, Campaign
from compete.plugins.attrition.terrain import Army, Cell, Terrain, survivors

__all__ = ["Army", "Attrition", "Campaign", "Cell", "Terrain", "survivors"]


@hookimpl
def compete_games() -> list[type[Game]]:
    return [Attrition]
