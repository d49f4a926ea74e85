"""Built-in bots that play any game."""

from compete.platform.hooks import BotEntry, hookimpl


@hookimpl
def compete_bots() -> list[BotEntry]:
    return [
        BotEntry(
            name="random",
            target=f"{__name__}.chance:RandomBot",
            version="0497a1d4dadc0ddea3cbb90273b9b8396be64e5dc34aba14fc3bf1984161dfd8",
            default=True,
            summary="Any legal move.",
        ),
        BotEntry(
            name="mcts",
            target=f"{__name__}.mcts:Mcts",
            version="0edcaf0f914f5fc085ed50ef8985a363934c8f12a6ec1fd73bc769745d9d0181",
            searches=True,
            summary="Monte Carlo tree search, on the clock or for iterations=N.",
        ),
    ]
