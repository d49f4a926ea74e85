"""Built-in bots for `attrition`."""

from compete.platform.hooks import BotEntry, hookimpl


@hookimpl
def compete_bots() -> list[BotEntry]:
    return [
        BotEntry(
            name="greedy",
            target=f"{__name__}.baselines:CheapestStep",
            version="0b08bfa0edfe44f9d9859caba89dcc03467a907e1cae7ccc84b219d00490f1d8",
            game="attrition",
            default=True,
            summary="The cheapest step.",
        ),
        BotEntry(
            name="walker",
            target=f"{__name__}.baselines:Walker",
            version="603ded5f0760b751c50f1bf6c8b9eff6f3c9900a05ae30967cec9be7d5b129ae",
            game="attrition",
            default=True,
            summary="The cheapest long walk.",
        ),
        BotEntry(
            name="hunter",
            target=f"{__name__}.baselines:Hunter",
            version="d4afa2a14af1af3f244e23c43cb40b88e5fdf28b3b0316d5d99ce88c1a7e8e51",
            game="attrition",
            default=True,
            summary="Its small army chases the enemy's large one.",
        ),
        BotEntry(
            name="marshal",
            target=f"{__name__}.marshal:Marshal",
            version="87c7143f6e397f3d3907d4a4f2f33f2d81797511aac33e503fcacbe5b23f8685",
            game="attrition",
            summary="Searches hunts and escapes.",
        ),
    ]
