"""Making this process behave like a bot's, as far as it can while a debugger still works in it."""

import os
import pdb
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, chdir, contextmanager
from functools import partial
from pathlib import Path
from unittest.mock import patch

from compete.entrants.snapshot import is_part_of_bot
from compete.platform.text.terminal import diverted


@contextmanager
def scratch_folder(bot: Path | None) -> Iterator[None]:
    """Work where a bot does: in a folder that holds nothing but copies of its own files."""
    # Windows cannot remove a file that the bot has left open.
    folder = tempfile.TemporaryDirectory(prefix="compete-", ignore_cleanup_errors=True)
    with folder as scratch, chdir(scratch):
        for file in filter(is_part_of_bot, bot.iterdir()) if bot and bot.is_dir() else ():
            (shutil.copytree if file.is_dir() else shutil.copy)(file, file.name)
        with patch.object(sys, "dont_write_bytecode", True):
            yield


@contextmanager
def silenced() -> Iterator[None]:
    """No breakpoint stops, and nothing that is printed shows."""
    with (
        open(os.devnull, "w", encoding="utf-8") as nowhere,
        diverted(sys.stdout, to=nowhere),
        diverted(sys.stderr, to=nowhere),
        patch.object(sys, "breakpointhook"),
        patch.object(pdb.Pdb, "set_trace"),
        _untraced(),
    ):
        yield


@contextmanager
def _untraced() -> Iterator[None]:
    """An IDE follows lines with a trace function or, from Python 3.12, with `sys.monitoring`."""
    with ExitStack() as stack:
        stack.callback(sys.settrace, sys.gettrace())
        sys.settrace(None)
        if monitoring := getattr(sys, "monitoring", None):
            swap = partial(monitoring.register_callback, monitoring.DEBUGGER_ID)
            for event in (monitoring.events.LINE, monitoring.events.JUMP):
                stack.callback(swap, event, swap(event, None))
        yield
