"""The game `gomoku`."""

from compete.platform.game import Game
from compete.platform.hooks import MatchFormat, hookimpl
from compete.plugins.gomoku.board import Board, Cell
from compete.plugins.gomoku.rules import Gomoku

__all__ = ["Board", "Cell", "Gomoku"]


@hookimpl
def compete_games() -> list[type[Game]]:
    return [Gomoku]


@hookimpl
def compete_formats() -> list[MatchFormat]:
    from compete.plugins.gomoku.psq import read_psq, write_psq

    return [MatchFormat(name="psq", game="gomoku", suffix=".psq", read=read_psq, write=write_psq)]
