"""The game `gomoku`."""

from compete.platform.game import Game
from compete.platform.hooks import hookimpl
from compete.plugins.gomoku.board import Board, Cell
from compete.plugins.gomoku.rules import Gomoku

__all__ = ["Board", "Cell", "Gomoku"]


@hookimpl
def compete_games() -> list[type[Game]]:
    return [Gomoku]
