"""Built-in bots for `gomoku`."""

from compete.platform.hooks import BotEntry, hookimpl


@hookimpl
def compete_bots() -> list[BotEntry]:
    return [
        BotEntry(
            name="greedy",
            target=f"{__name__}.classic.bots:Greedy",
            game="gomoku",
            default=True,
            summary="The best cell by a pattern table, with no search.",
        ),
        BotEntry(
            name="alphabeta",
            target=f"{__name__}.classic.bots:AlphaBeta",
            game="gomoku",
            default=True,
            summary="Alpha-beta search of that table to a fixed depth.",
        ),
        BotEntry(
            name="threats",
            target=f"{__name__}.threats.bot:Threats",
            game="gomoku",
            summary="The strongest: it searches for as long as the clock allows.",
        ),
    ]
