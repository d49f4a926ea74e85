"""Built-in bots for `rpsls`."""

from compete.platform.hooks import BotEntry, hookimpl


@hookimpl
def compete_bots() -> list[BotEntry]:
    return [
        BotEntry(
            name="nash",
            target=f"{__name__}.nash:Nash",
            game="rpsls",
            default=True,
            summary="The equilibrium mix, which nobody beats and which beats nobody.",
        ),
        BotEntry(
            name="robot",
            target=f"{__name__}.robots:Robot",
            game="rpsls",
            default=True,
            summary="The 16 sparring robots of the FERIT contest's winner: robot:kind=22.",
        ),
        BotEntry(
            name="predictor",
            target=f"{__name__}.predictor.bot:Predictor",
            game="rpsls",
            summary="The strongest: general models of the opponent, mixed, with a look-ahead.",
        ),
        BotEntry(
            name="lstm",
            target=f"{__name__}.lstm.bot:Lstm",
            game="rpsls",
            extra=("torch", "torch"),
            summary="The design that won the FERIT contest: an LSTM trained during the match.",
        ),
    ]
