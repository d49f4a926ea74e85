"""Running a game's file in a bot's process with no bot, to see whether a crash was the rules'."""

from collections.abc import Sequence
from random import Random
from time import process_time

from compete.platform.game import HiddenState, State
from compete.platform.game_modules import describe_error
from compete.platform.values import Event, Json, clone, encode
from compete.referee.in_bot import wire
from compete.referee.in_bot.loader import load_game

_MOST_PLIES, _MOST_SECONDS = 20_000, 2


def rehearse(
    target: str,
    options: Json,
    setup: Json = None,
    events: Sequence[Event] | None = None,
    crash: str = "",
) -> str:
    """Give the error that the rules raise, if any, as they follow the events that a seat saw.

    If a bot's `crash` came from inside the rules, look for the same error in legal play from there.
    """
    try:
        game = load_game(target, encode(options))
        if events is None or isinstance(replica := game.start(setup), HiddenState):
            return ""
        for event in events:
            if type(event) is dict and wire.FORFEIT in event:
                for seat in event[wire.FORFEIT]:
                    replica.forfeit(seat)
            else:
                replica.apply(event)
        replica.copy()
    except Exception as error:
        return describe_error(error)
    try:
        if crash:
            _search(replica)
    except Exception as error:
        if crash.startswith(f"raised {type(error).__name__}"):
            return describe_error(error)
    return ""


def _search(replica: State) -> None:
    """Play on at random, and ask what a searching bot may ask."""
    rng, state = Random(0), replica.sample(Random(0))
    deadline = process_time() + _MOST_SECONDS
    for _ in range(_MOST_PLIES):
        if process_time() > deadline:
            return
        state.points()
        if seats := state.to_move():
            for seat in seats:
                state.view(seat)
                state.value(seat)
            state.apply(clone(state.resolve({s: state.random_move(s, rng) for s in seats}, rng)))
        else:
            state.ranks()
            state = replica.sample(rng)
