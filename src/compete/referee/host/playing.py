"""A Python bot's side of a match: a replica of the state, kept in step by events."""

import math
import os
import time
from functools import cache
from pkgutil import resolve_name
from typing import Any, NoReturn

from msgspec.structs import replace

from compete.platform.bot import seat_bot
from compete.platform.game import Game, State
from compete.platform.options import read_options
from compete.platform.records import Fault
from compete.platform.values import Move, brief, decode, encode
from compete.referee.host import wire
from compete.referee.host.channel import Channel
from compete.referee.host.loader import load_bot, precompile
from compete.referee.host.seeding import seed_globals


class _Timer:
    """`time_left()`, on the clock that the referee charges."""

    def __init__(self, task: wire.Play) -> None:
        self._now = time.process_time if task.fair_clock else time.monotonic
        self._notice = (0, 0.0)
        self.turn = 0
        self.deadline = self._now() + task.move_time

    def left(self) -> float:
        try:
            if notices := os.read(wire.NOTICES, wire.NOTICE.size << 12):
                self._notice = wire.NOTICE.unpack(notices[-wire.NOTICE.size :])
        except BlockingIOError:
            pass
        turn, slept = self._notice
        return max(0.0, self.deadline - self._now() - (slept if turn == self.turn else 0.0))


def play(task: wire.Play, channel: Channel) -> NoReturn:
    code = task.code
    if code.script and code.bytecode is None:
        code = replace(code, bytecode=precompile(code.script))
        line = encode(code.bytecode)
        channel.write_line(line if len(line) <= wire.LONGEST_LINE else b'""')
    state: State = _game(task.game, encode(task.game_options)).start(task.setup)
    seed_globals(task.seed)
    kind = load_bot(code)
    timer = _Timer(task)
    options = read_options(kind, task.options, label="bot") if task.options else {}
    bot = seat_bot(kind, seat=task.seat, seed=task.seed, time_left=timer.left, options=options)
    line = b"[0,null]"
    while True:
        timer.turn, timer.deadline, events = decode(channel.exchange(line))
        for event in events:
            if type(event) is dict and wire.FORFEIT in event:
                for seat in event[wire.FORFEIT]:
                    state.forfeit(seat)
            else:
                state.apply(event)
                bot.observe(event)
        move = bot.choose(state.copy())
        try:
            line = encode((timer.turn, move))
        except (RecursionError, TypeError, ValueError, OverflowError) as error:
            raise _unsendable(move, error) from None
        # JSON would turn it into None.
        if type(move) is not int and line.find(b"null") >= 0 and _has_no_number(move):
            detail = f"played {brief(move)}, which is not a number"
            raise wire.ReportedFaultError(Fault.ILLEGAL_MOVE, detail)


@cache
def _game(target: str, options: bytes) -> Game:
    """Cached, so that a fork finds the one that its template rehearsed with."""
    rules = resolve_name(target)
    game: Game = rules(**read_options(rules, decode(options), label="game"))
    return game


def _unsendable(move: Move, error: Exception) -> wire.ReportedFaultError:
    if isinstance(error, RecursionError):
        detail = f"returned a move nested more than {wire.DEEPEST_ANSWER} deep"
        return wire.ReportedFaultError(Fault.PROTOCOL, detail)
    detail = f"returned a {type(move).__name__} that cannot be a move: {error}"
    return wire.ReportedFaultError(Fault.ILLEGAL_MOVE, detail)


def _has_no_number(move: Any) -> bool:
    if isinstance(move, list | tuple):
        return any(map(_has_no_number, move))
    return isinstance(move, float) and not math.isfinite(move)
