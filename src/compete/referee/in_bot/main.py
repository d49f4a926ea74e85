"""What a confined Python process does: read one task from the referee, and carry it out."""

import math
import os
import sys
import time
import traceback
from contextlib import suppress
from functools import partial
from pathlib import Path
from pkgutil import resolve_name
from random import Random
from typing import NoReturn, get_args

import msgspec

from compete.platform.bot import Bot, seat_bot
from compete.platform.errors import InputError
from compete.platform.game import start_at_random
from compete.platform.options import REQUIRED, options_of, read_options, show_value
from compete.platform.records import Fault, TimeControl
from compete.platform.values import decode, encode
from compete.referee.in_bot import wire
from compete.referee.in_bot.guard import bar_installed_bots, hide_other_libraries
from compete.referee.in_bot.loader import NotABotError, load_bot, load_game, precompile
from compete.referee.in_bot.sampler import start_sampling
from compete.referee.in_bot.session import BotSession, fault_of, traceback_of
from compete.referee.sandbox.stack import print_stack_when_stopped

_read_task = msgspec.json.Decoder(wire.Task).decode
_OUT_OF_MEMORY = encode((Fault.MEMORY, "ran out of memory"))
_WARM_UP_PLIES = 40


class Channel:
    """A bot's end of its pipes. The process ends at a read if the referee has gone."""

    def __init__(self) -> None:
        self._unread = b""
        self._notice = (0, 0.0)

    def read_line(self) -> bytes:
        line, ending, self._unread = self._unread.partition(b"\n")
        while not ending:
            data = os.read(wire.REQUESTS, 1 << 14) or os._exit(0)
            rest, ending, self._unread = data.partition(b"\n")
            line += rest
        return line

    def write_line(self, line: bytes) -> None:
        line += b"\n"
        while line:
            line = line[os.write(wire.ANSWERS, line) :]

    def refuse(self, error: Exception) -> None:
        """Say why the process could not be started, in place of the empty first line."""
        self.write_line(f"{error!s:.1000}.".replace("\n", " ").encode(errors="replace"))

    def slept(self, turn: int) -> float:
        """The sleep that the referee has charged in this turn."""
        try:
            if notices := os.read(wire.NOTICES, wire.NOTICE.size << 12):
                self._notice = wire.NOTICE.unpack(notices[-wire.NOTICE.size :])
        except BlockingIOError:
            pass
        noticed, seconds = self._notice
        return seconds if noticed == turn else 0.0


class _Timer:
    """Gives `time_left()` and `bank_left()` on the clock that the referee charges."""

    def __init__(self, control: TimeControl, channel: Channel, *, is_fair: bool) -> None:
        self._now = time.process_time if is_fair else time.perf_counter
        self._slept = self._read_sleep = channel.slept if is_fair else lambda turn: 0.0
        self.turn = 0
        self.times = [self._now() + control.budget(control.bank), math.inf, control.bank]
        """When this move should end, when the bot forfeits, and the bank as the move began."""

    def left(self) -> float:
        return max(0.0, self.times[0] - self._slept(self.turn) - self._now())

    def bank_left(self) -> float:
        _, forfeits_at, bank = self.times
        return max(0.0, min(bank, forfeits_at - self._slept(self.turn) - self._now()))

    def refund(self, seconds: float) -> None:
        """Give back the sampler's time, and from now on read the sleep in the sampler's thread.

        That read lets other threads run, so in the bot's thread nearly every sample would hit it.
        """
        self.times[0] += seconds
        slept = {self.turn: self._read_sleep(self.turn)}
        self._slept = lambda turn: slept.get(turn, 0.0)


def perform_task(channel: Channel) -> None:
    """Answer the referee's task, or report the fault that stopped it."""
    try:
        print_stack_when_stopped()
        match _read_task(channel.read_line()):
            case wire.Play() as task:
                _play(task, channel)
            case wire.Inspect() as task:
                channel.write_line(encode((0, _inspect(task, channel))))
            case wire.Compile(script):
                channel.write_line(encode((0, precompile(script))))
            case wire.Call(target, keywords):
                channel.write_line(encode((0, resolve_name(target)(**keywords))))
            case wire.Prove(canary):
                # Only Linux can import it.
                from compete.referee.sandbox.linux.breaches import breaches

                channel.write_line(encode((0, breaches(Path(canary)))))
    except BaseException as error:
        try:
            if isinstance(error, MemoryError):
                traceback.clear_frames(error.__traceback__)
            with suppress(OSError):  # The bot may have closed stderr.
                os.write(2, traceback_of(error).encode(errors="replace"))
            report = encode(fault_of(error))
        except MemoryError:
            report = _OUT_OF_MEMORY
        channel.write_line(report)


def _load(code: wire.Code, channel: Channel, *, seed: int) -> type[Bot]:
    def forfeit(reason: str) -> NoReturn:
        """End at once: the bot could catch an exception, and play on as another bot."""
        own = (code.above or [os.path.dirname(code.script)])[-1]
        stack = traceback.walk_stack(sys._getframe())
        frames = traceback.StackSummary.extract(
            reversed([each for each in stack if each[0].f_code.co_filename.startswith(own)])
        )
        with suppress(OSError):
            os.write(2, "".join(frames.format()).encode(errors="replace"))
        channel.write_line(encode((Fault.CRASH, reason)))
        os._exit(1)

    if code.barred:
        bar_installed_bots(code.barred, forfeit=forfeit)
    if code.libraries:
        hide_other_libraries(code.libraries)
    return load_bot(code, seed=seed)


def _play(task: wire.Play, channel: Channel) -> NoReturn:
    rules = task.code.rules
    assert rules
    replica = load_game(rules.target, encode(rules.options)).start(task.setup)
    kind = _load(task.code, channel, seed=task.seed)
    timer = _Timer(rules.clock, channel, is_fair=task.fair_clock)
    session = BotSession(
        kind,
        replica,
        seat=task.seat,
        seed=task.seed,
        options=task.options,
        time_left=timer.left,
        bank_left=timer.bank_left,
        by_points=task.by_points,
    )
    if task.code.is_profiled:
        start_sampling(refund=timer.refund)
    channel.write_line(b"[0,null]")
    while True:
        timer.turn, timer.times, events = decode(channel.read_line())
        session.observe(events)
        channel.write_line(session.answer(timer.turn))


def warm_up(preload: wire.Preload) -> None:
    """Play a few random plies in a template, so that its forks find the game's caches filled."""
    game, rng = load_game(preload.game, encode(preload.game_options)), Random(0)
    state = start_at_random(game, seats=min(game.seats), rng=rng)
    for _ in range(_WARM_UP_PLIES):
        if seats := state.to_move():
            moves = {seat: state.copy().random_move(seat, rng) for seat in seats}
            state.apply(state.resolve(moves, rng))


def _inspect(task: wire.Inspect, channel: Channel) -> wire.Description:
    kind = _load(task.code, channel, seed=0)
    if not isinstance(kind.game, str | None):
        raise NotABotError(f"its `game` must be a game's name in quotes, not {kind.game!r}")
    describe = partial(describe_class, kind)
    if task.game and kind.game is not None and kind.game.lower() != task.game.lower():
        return describe()
    try:
        options = read_options(kind, task.options, label=task.name)
    except InputError as error:
        return describe(bad_option=str(error))
    timer = _Timer(task.clock, channel, is_fair=True)
    construct = partial(seat_bot, kind, seed=0, time_left=timer.left, bank_left=timer.bank_left)
    try:
        for seat in range(task.seats):  # One that refuses some seats may still play.
            try:
                construct(seat=seat, options=options)
                break
            except Exception:
                if seat == task.seats - 1:
                    raise
    except ValueError as error:
        if not options:
            raise
        return describe(bad_option=f"{task.name}: {error}")
    return describe()


def describe_class(kind: type[Bot], *, bad_option: str = "") -> wire.Description:
    return wire.Description(
        game=kind.game,
        summary=(kind.__doc__ or "").strip().partition("\n")[0][:200],
        options={
            option.name: "" if option.default is REQUIRED else show_value(option.default)[:200]
            for option in options_of(kind).values()
        },
        fractional=[
            option.name
            for option in options_of(kind).values()
            if float in (option.type, *get_args(option.type))
        ],
        bad_option=bad_option,
    )
