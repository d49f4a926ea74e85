"""Built-in bots that play any game."""

from compete.platform.hooks import BotEntry, hookimpl


@hookimpl
def compete_bots() -> list[BotEntry]:
    return [
        BotEntry(
            name="random",
            target=f"{__name__}.chance:RandomBot",
            default=True,
            summary="Any legal move.",
        ),
        BotEntry(
            name="mcts",
            target=f"{__name__}.mcts:Mcts",
            summary="Monte Carlo tree search, on the clock or for iterations=N.",
        ),
    ]
