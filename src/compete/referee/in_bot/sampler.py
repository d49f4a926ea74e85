"""Finding where a bot's time goes, by looking at its stack about once a millisecond."""

import _thread
import os
import sys
import time
from collections import defaultdict
from collections.abc import Callable
from heapq import nlargest
from itertools import takewhile
from traceback import walk_stack
from types import CodeType

from compete.platform.bot import Bot
from compete.platform.values import encode
from compete.referee.in_bot.wire import FunctionTime

_INTERVAL = 0.001
_MOST_FUNCTIONS = 12
_OURS = os.path.dirname(__file__)
_CLOCKS = (Bot.time_left.__code__, Bot.bank_left.__code__)
"""The bot calls these, so their time is its own, though they run our code."""


def start_sampling(*, refund: Callable[[float], None]) -> None:
    """Sample this thread. `refund` gets the CPU time that sampling takes.

    The process is killed without warning. So it keeps printing its totals, each time as one line
    of JSON, and what the bot prints is dropped.
    """
    report, nowhere = os.dup(2), os.open(os.devnull, os.O_WRONLY)
    os.dup2(nowhere, 1)
    os.dup2(nowhere, 2)
    # Otherwise samples would fall mostly on the calls that let other threads run.
    sys.setswitchinterval(_INTERVAL / 10)
    # `Thread.start` waits for its thread, and that wait would be sampled as the bot's.
    _thread.start_new_thread(_sample, (_thread.get_ident(), report, refund))


def _sample(thread: int, report: int, refund: Callable[[float], None]) -> None:
    own: defaultdict[CodeType, float] = defaultdict(float)
    total: defaultdict[CodeType, float] = defaultdict(float)
    samples, refunded, then = 0, 0.0, time.perf_counter()
    while True:
        time.sleep(_INTERVAL)
        codes = [frame.f_code for frame, _ in walk_stack(sys._current_frames()[thread])]
        top = next((at for at, code in enumerate(codes) if code in _CLOCKS), 0)
        stack = list(takewhile(lambda code: not code.co_filename.startswith(_OURS), codes[top:]))
        # A call into C can hold this thread up, so a sample stands for all the time since the last.
        seconds = time.perf_counter() - then
        if stack:
            own[stack[0]] += seconds
            for code in set(stack):
                total[code] += seconds
            samples += 1
            if samples < 20 or samples % 10 == 0 or seconds > 10 * _INTERVAL:
                os.write(report, encode((sum(own.values()), _costliest(own, total))) + b"\n")
        refund((spent := time.thread_time()) - refunded)
        refunded, then = spent, time.perf_counter()


def _costliest(own: dict[CodeType, float], total: dict[CodeType, float]) -> list[FunctionTime]:
    codes = {c for each in (own, total) for c in nlargest(_MOST_FUNCTIONS, each, each.__getitem__)}
    return [
        FunctionTime(c.co_qualname, c.co_filename, c.co_firstlineno, own.get(c, 0.0), total[c])
        for c in codes
    ]
