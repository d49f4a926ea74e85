"""Built-in bots for Risk."""

from compete.platform.hooks import BotEntry, hookimpl


@hookimpl
def compete_bots() -> list[BotEntry]:
    return [
        BotEntry(
            name="aggressor",
            target=f"{__name__}.aggressor:Aggressor",
            game="risk",
            default=True,
            summary="Attacks wherever it has more armies.",
        ),
        BotEntry(
            name="general",
            target=f"{__name__}.general:General",
            game="risk",
            default=True,
            summary="Plans chains of attacks from the odds, and hunts eliminations.",
        ),
    ]
