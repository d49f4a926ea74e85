"""The game `chess`, the protocol UCI and PGN. python-chess is imported only when it is played."""

from compete.platform.dialect import Dialect
from compete.platform.game import Game
from compete.platform.hooks import MatchFormat, hookimpl
from compete.platform.records import Match
from compete.plugins.chess.rules import Chess

__all__ = ["Chess"]


@hookimpl
def compete_games() -> list[type[Game]]:
    return [Chess]


@hookimpl
def compete_dialects() -> list[type[Dialect]]:
    from compete.plugins.chess.uci import Uci

    return [Uci]


@hookimpl
def compete_formats() -> list[MatchFormat]:
    return [MatchFormat(name="pgn", game="chess", write=_write_pgn, joins=True)]


def _write_pgn(match: Match) -> str:
    game = Chess(**match.pool.options)  # First, since this says how to install python-chess.
    from compete.plugins.chess.pgn import write_pgn

    return write_pgn(match, game)
