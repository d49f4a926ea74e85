"""The start of a Python bot's process in the portable back end."""

import os
import sys
import time

from compete.platform.values import decode
from compete.referee.in_bot import wire
from compete.referee.in_bot.loader import preload
from compete.referee.in_bot.main import Channel, perform_task
from compete.referee.sandbox.runtimes import enter_scratch


class _Channel(Channel):
    """It gets no notices, so `time_left()` counts all of a turn in which the bot did not run."""

    def read_line(self) -> bytes:
        line = super().read_line()
        self._idle_when_asked = _idle_seconds()
        return line

    def slept(self, turn: int) -> float:
        return max(0.0, _idle_seconds() - self._idle_when_asked)


def _idle_seconds() -> float:
    return time.perf_counter() - time.process_time()


def main() -> None:
    # The pipes move to the numbers that `Channel` uses, out of the way of `print` and `input`.
    os.dup2(0, wire.REQUESTS, inheritable=False)
    os.dup2(1, wire.ANSWERS, inheritable=False)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    channel = _Channel()
    try:
        modules, prepare, rules = decode(sys.argv[1])
        preload(modules, prepare=prepare, rules=rules)
        enter_scratch(os.getcwd())
    except Exception as error:
        channel.refuse(error)
    else:
        channel.write_line(b"")
        perform_task(channel)
    finally:
        os._exit(127)
