"""Built-in bots for `attrition`."""

from compete.platform.hooks import BotEntry, hookimpl


@hookimpl
def compete_bots() -> list[BotEntry]:
    def entry(name: str, target: str, summary: str, *, default: bool = True) -> BotEntry:
        target = f"{__name__}.{target}"
        return BotEntry(
            name=name, target=target, game="attrition", default=default, summary=summary
        )

    return [
        entry("greedy", "baselines:Greedy", "The cheapest step."),
        entry("walker", "baselines:Walker", "The cheapest long walk."),
        entry("hunter", "baselines:Hunter", "Its small army chases the enemy's large one."),
        entry("marshal", "marshal:Marshal", "Searches hunts and escapes.", default=False),
    ]
