"""Getting a template into shape for forking.

Starting a bot costs little but page faults: one for each page that the fork writes. So whatever
Python does only the first time is done here, once, on a made-up match.
"""

import os
import sys
from collections.abc import Iterator
from contextlib import suppress
from pkgutil import resolve_name
from random import Random

from compete.platform.game import Game
from compete.platform.options import read_options
from compete.platform.values import encode
from compete.referee.host import loader, tasks, wire
from compete.referee.host.channel import Channel

_MATCHES, _PLIES = 10, 20


def rehearse(recipe: wire.Recipe) -> None:
    if recipe.game:
        with suppress(Exception):  # A real match will report it.
            lines = list(_made_up_match(recipe))
            for _ in range(_MATCHES):
                with suppress(StopIteration):
                    tasks.carry_out(_scripted(lines))
        sys.modules.pop(loader.MODULE, None)


def _scripted(lines: list[bytes]) -> Channel:
    unread = iter(lines)
    return Channel(0, 0, read=lambda *_: next(unread) + b"\n", write=lambda _, data: len(data))


def _made_up_match(recipe: wire.Recipe) -> Iterator[bytes]:
    rules, rng = resolve_name(recipe.game), Random(0)
    game: Game = rules(**read_options(rules, recipe.game_options, label="game"))
    setup = game.setup(min(game.seats), rng)
    script = os.path.join(os.path.dirname(__file__), "stand_in.py")
    yield encode(
        wire.Play(
            code=wire.Code(script=script, bytecode=loader.precompile(script)),
            options={},
            game=recipe.game,
            game_options=recipe.game_options,
            setup=setup,
            seat=0,
            seed=0,
            move_time=1,
            fair_clock=True,
        )
    )
    state, events = game.start(setup), list[object]()
    for turn in range(_PLIES):
        if not (seats := state.to_move()):
            return
        if 0 in seats:
            yield encode((turn, 1.0, events))
            events = []
        events.append(state.resolve({seat: state.random_move(seat, rng) for seat in seats}, rng))
        state.apply(events[-1])
