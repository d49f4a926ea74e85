"""A Python bot's side of a match: a replica of the state, kept in step by events."""

import math
import time
from pkgutil import resolve_name
from typing import Any, NoReturn

from compete.platform.bot import seat_bot
from compete.platform.game import State
from compete.platform.options import read_options
from compete.platform.records import Fault
from compete.platform.values import Move, brief, decode, encode
from compete.referee.host import wire
from compete.referee.host.channel import Channel
from compete.referee.host.loader import load_bot
from compete.referee.host.seeding import seed_globals


class _Timer:
    """`time_left()`, on the clock that the referee charges."""

    def __init__(self, task: wire.Play, channel: Channel) -> None:
        self._now = time.process_time if task.fair_clock else time.monotonic
        self._channel = channel
        self.deadline = self._now() + task.move_time

    def left(self) -> float:
        while self._channel.has_line():
            self.deadline -= float(self._channel.read_line())
        return max(0.0, self.deadline - self._now())


def play(task: wire.Play, channel: Channel) -> NoReturn:
    rules = resolve_name(task.game)
    state: State = rules(**read_options(rules, task.game_options, label="game")).start(task.setup)
    seed_globals(task.seed)
    kind = load_bot(task.code)
    timer = _Timer(task, channel)
    options = read_options(kind, task.options, label="bot") if task.options else {}
    bot = seat_bot(kind, seat=task.seat, seed=task.seed, time_left=timer.left, options=options)
    channel.write_line(b"[0,null]")
    while True:
        request = decode(channel.read_line())
        if type(request) is not list:  # A notice of sleep in a turn that has ended.
            continue
        turn, timer.deadline, events = request
        for event in events:
            if type(event) is dict and wire.FORFEIT in event:
                for seat in event[wire.FORFEIT]:
                    state.forfeit(seat)
            else:
                state.apply(event)
                bot.observe(event)
        channel.write_line(_answer(turn, bot.choose(state.copy())))


def _answer(turn: int, move: Move) -> bytes:
    try:
        line = encode((turn, move))
    except RecursionError:
        detail = f"returned a move nested more than {wire.DEEPEST_ANSWER} deep"
        raise wire.ReportedFaultError(Fault.PROTOCOL, detail) from None
    except (TypeError, ValueError, OverflowError) as error:
        detail = f"returned a {type(move).__name__} that cannot be a move: {error}"
        raise wire.ReportedFaultError(Fault.ILLEGAL_MOVE, detail) from None
    if b"null" in line and _has_no_number(move):  # JSON would turn it into None.
        raise wire.ReportedFaultError(
            Fault.ILLEGAL_MOVE, f"played {brief(move)}, which is not a number"
        )
    return line


def _has_no_number(move: Any) -> bool:
    if isinstance(move, list | tuple):
        return any(map(_has_no_number, move))
    return isinstance(move, float) and not math.isfinite(move)
