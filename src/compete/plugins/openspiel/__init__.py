"""OpenSpiel's games, as `openspiel/NAME`. OpenSpiel is imported only when one is asked for."""

from compete.platform.hooks import GameFamily, hookimpl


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
