"""What a confined Python process does, and how it reports a bot's failure."""

import errno
import os
import traceback
from contextlib import suppress
from pathlib import Path

import msgspec

from compete.platform.bot import Bot, seat_bot
from compete.platform.errors import InputError
from compete.platform.options import REQUIRED, options_of, read_options, show_value
from compete.platform.records import Fault
from compete.platform.values import encode
from compete.referee.host import wire
from compete.referee.host.channel import Channel
from compete.referee.host.loader import NotABotError, load_bot
from compete.referee.host.playing import play
from compete.referee.sandbox.breaches import breaches

_read_task = msgspec.json.Decoder(wire.Task).decode
_OUT_OF_MEMORY = encode((Fault.MEMORY, "ran out of memory"))
_ALLOCATION_FAILURES = ("can't allocate memory", "bad_alloc", "not enough memory")


def perform(channel: Channel) -> None:
    try:
        carry_out(channel)
    except wire.ReportedFaultError as error:
        channel.write_line(encode((error.fault, str(error))))
    except NotABotError as error:
        channel.write_line(encode((Fault.CRASH, str(error))))
    except BaseException as error:
        try:
            report = _report(error)
        except MemoryError:
            report = _OUT_OF_MEMORY
        channel.write_line(report)


def carry_out(channel: Channel) -> None:
    match _read_task(channel.read_line()):
        case wire.Play() as task:
            play(task, channel)
        case wire.Inspect() as task:
            channel.write_line(encode((0, _describe(task))))
        case wire.Prove(canary):
            channel.write_line(encode((0, breaches(Path(canary)))))


def _describe(task: wire.Inspect) -> wire.Description:
    kind = load_bot(task.code)
    if not isinstance(kind.game, str | None):
        raise NotABotError(f"its `game` must be a game's name in quotes, not {kind.game!r}")
    bad_option = ""
    try:
        options = read_options(kind, task.options, label=task.name)
        if options:
            seat_bot(kind, seat=0, seed=0, time_left=lambda: 0.0, options=options)
    except InputError as error:
        bad_option = str(error)
    except ValueError as error:
        bad_option = f"{task.name}: {error}"
    return msgspec.structs.replace(describe_class(kind), bad_option=bad_option)


def describe_class(kind: type[Bot]) -> wire.Description:
    return wire.Description(
        game=kind.game,
        summary=(kind.__doc__ or "").strip().partition("\n")[0][:200],
        options={
            option.name: "" if option.default is REQUIRED else show_value(option.default)[:200]
            for option in options_of(kind).values()
        },
    )


def _report(error: BaseException) -> bytes:
    """Print the traceback from the bot's first frame on, and name the fault."""
    if isinstance(error, MemoryError):
        traceback.clear_frames(error.__traceback__)
    told = traceback.TracebackException.from_exception(error)
    ours = (os.path.dirname(__file__), "<frozen importlib")
    told.stack[:] = [frame for frame in told.stack if not frame.filename.startswith(ours)]
    with suppress(OSError):  # The bot may have closed it.
        os.write(2, "".join(told.format()).encode(errors="replace"))
    words = f"{type(error).__name__}: {error}".removesuffix(": ").partition("\n")[0][:300]
    exhausted = (
        isinstance(error, MemoryError)
        or (isinstance(error, OSError) and error.errno == errno.ENOMEM)
        or any(sign in words for sign in _ALLOCATION_FAILURES)
    )
    words = words.encode(errors="replace").decode()
    if exhausted:
        return encode((Fault.MEMORY, f"ran out of memory: {words}"))
    return encode((Fault.CRASH, f"raised {words}"))
