"""Getting a template into shape for forking.

Starting a bot costs little but page faults: one for each page that the fork writes. So whatever
Python does only the first time is done here, once, on a made-up match and a made-up birth.
"""

import os
import resource
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, suppress
from pkgutil import resolve_name
from random import Random

from compete.platform.game import Game
from compete.platform.options import read_options
from compete.platform.values import encode
from compete.referee.host import loader, tasks, wire
from compete.referee.host.channel import Channel
from compete.referee.sandbox.kernel import LIBC_CALLS, libc

_TAKES, _PLIES = 10, 20
_CALLS_OF_A_BIRTH = [
    (os, ["dup2", "closerange", "chdir", "open", "setpgid", "sched_setaffinity", "_exit"]),
    (resource, ["setrlimit"]),
    (libc, LIBC_CALLS),
]


def rehearse_match(recipe: wire.Recipe) -> None:
    if recipe.game:
        with suppress(Exception):  # A real match will report it.
            lines = list(_made_up_match(recipe))
            for _ in range(_TAKES):
                with suppress(StopIteration):
                    tasks.carry_out(_scripted(lines))
        sys.modules.pop(loader.MODULE, None)


def rehearse_birth(be_born: Callable[[Channel, Sequence[int]], object]) -> None:
    """Meanwhile, each call that would change this process is swapped for one that does nothing."""
    launch = encode(wire.Launch(folder="/", scratch="/", scratch_size=1, memory=1))
    with ExitStack() as stack:
        for owner, names in _CALLS_OF_A_BIRTH:
            for name in names:
                stack.callback(setattr, owner, name, getattr(owner, name))
                setattr(owner, name, lambda *_: 0)
        for _ in range(2 * _TAKES):
            be_born(_scripted([launch]), (-1, -1, -1, -1))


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
