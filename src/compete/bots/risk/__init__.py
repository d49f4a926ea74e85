"""Built-in bots for Risk."""

from compete.platform.hooks import BotEntry, hookimpl


@hookimpl
def compete_bots() -> list[BotEntry]:
    return [
        BotEntry(
            name="aggressor",
            target=f"{__name__}.aggressor:Aggressor",
            version="34643043497198491ca53d2e94b5ac3f066a356c4f7af6aafec3bcb16603a40e",
            game="risk",
            default=True,
            summary="Attacks wherever it has more armies.",
        ),
        BotEntry(
            name="general",
            target=f"{__name__}.general:General",
            version="e2dd1cab196e8a3dd1b6052fa31548848674deb5cf67092d8c0f82566016fbb0",
            game="risk",
            default=True,
            summary="Plans chains of attacks from the odds, and hunts eliminations.",
        ),
    ]
