"""OpenSpiel's games, as `openspiel/NAME`. OpenSpiel is imported only when one is asked for."""

from compete.platform.dialect import Dialect
from compete.platform.errors import require_extra
from compete.platform.hooks import GameFamily, MatchFormat, hookimpl
from compete.platform.records import Match


@hookimpl
def compete_game_families() -> list[GameFamily]:
    return [
        GameFamily(
            name="openspiel",
            module=f"{__name__}.games",
            extra=("openspiel", "pyspiel"),
            summary="The games of OpenSpiel, with their parameters as options.",
        )
    ]


@hookimpl
def compete_dialects() -> list[type[Dialect]]:
    from compete.plugins.openspiel.gtp import Gtp

    return [Gtp]


@hookimpl
def compete_formats() -> list[MatchFormat]:
    return [MatchFormat(name="sgf", game="openspiel/go", write=_write_sgf, joins=True)]


def _write_sgf(match: Match) -> str:
    require_extra("openspiel", module="pyspiel", needed_by="SGF")
    from compete.plugins.openspiel.sgf import write_sgf

    return write_sgf(match)
