"""Showing where a Python bot was when it ran out of time.

The referee signals the bot's process, and `faulthandler` prints each thread's stack and lets the
signal end the process. It does that in C, so it works whatever the bot is doing.
"""

import faulthandler
import linecache
import os
import re
import signal
import sys
from traceback import FrameSummary, StackSummary

STOP_FILE = ".compete-stop"
"""Windows has no signals, so there the referee makes this file in the bot's scratch folder."""

_HEADING = re.compile(r"(?:Current thread|Thread) 0x[0-9a-f]+ .*\(most recent call first\):\n")
_FRAME = re.compile(r'^  File "(.*)", line (\d{1,9}) in (.*)$', re.MULTILINE)
_ESCAPE = re.compile(r"\\x[89a-f][0-9a-f]|\\u(?!d[89a-f])[0-9a-f]{4}")
_REFEREE = os.path.dirname(os.path.dirname(__file__))
_THREADING = os.path.join(os.path.dirname(linecache.__file__), "threading.py")
_PLUMBING = (_REFEREE, "<frozen ", "<string>", _THREADING)

if sys.platform == "win32":
    import threading  # Only here: its hook would slow each fork.
    import time

    def print_stack_when_stopped() -> None:
        def watch(path: str) -> None:
            while not os.path.exists(path):
                time.sleep(0.1)
            faulthandler.dump_traceback(2)
            os._exit(1)

        threading.Thread(target=watch, args=[os.path.abspath(STOP_FILE)], daemon=True).start()

else:
    STOP_SIGNAL = signal.SIGUSR2

    def print_stack_when_stopped() -> None:
        faulthandler.register(STOP_SIGNAL, file=2, chain=True)


def as_traceback(earlier: str, last: str, *, folder: str) -> str:
    """Join a bot's output, with the stacks in the `last` of it rewritten as tracebacks."""
    text, *threads = _HEADING.split(last)
    text = earlier + text
    for thread in threads:
        frames = [
            FrameSummary(file, int(line), _unescaped(name), line=_source(file, int(line), folder))
            for escaped, line, name in reversed(_FRAME.findall(thread))
            if not (file := _unescaped(escaped)).startswith(_PLUMBING)
        ]
        if frames:
            text += "\n" if text and not text.endswith("\n") else ""
            text += "Stopped here (most recent call last):\n"
            text += "".join(StackSummary.from_list(frames).format())
    return text


def _unescaped(text: str) -> str:
    """Undo faulthandler's escapes. It leaves a backslash, as in a path on Windows, as it is."""
    return _ESCAPE.sub(lambda found: chr(int(found[0][2:], 16)), text)


def _source(file: str, line: int, folder: str) -> str:
    """Read a line of the bot's own. The bot could have printed any path, so no other is opened."""
    is_own = folder and os.path.isfile(file) and os.path.realpath(file).startswith(folder + os.sep)
    return linecache.getline(file, line)[:200] if is_own else ""
