"""Keeping other people's text from acting on a terminal, or from reaching it."""

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TextIO

_ACTIVE = re.compile("[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")


def escaped(text: str) -> str:
    """Spell out control characters as escapes, except for tab and newline."""
    return _ACTIVE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


@contextmanager
def diverted(stream: TextIO, *, to: TextIO) -> Iterator[None]:
    """Redirect a stream by its descriptor, which also catches compiled code and loggers."""
    stream.flush()
    saved = os.dup(stream.fileno())
    os.dup2(to.fileno(), stream.fileno())
    try:
        yield
    finally:
        stream.flush()
        os.dup2(saved, stream.fileno())
        os.close(saved)
