"""The game `rpsls`: rock, paper, scissors, lizard, Spock."""

from compete.platform.game import Game
from compete.platform.hooks import MatchFormat, hookimpl


@hookimpl
def compete_games() -> list[type[Game]]:
    from compete.plugins.rpsls.rules import Rpsls

    return [Rpsls]


@hookimpl
def compete_formats() -> list[MatchFormat]:
    from compete.plugins.rpsls.ferit import write_all_moves

    return [
        MatchFormat(
            name="ferit",
            game="rpsls",
            write=write_all_moves,
            suffix=".txt",
            filename="all_moves.txt",
        )
    ]
