"""A bot's end of its pipes."""

import os
from collections.abc import Callable

_SMALL = 448  # A buffer of this size still comes from Python's own, faster allocator.
_NEWLINE = ord("\n")


class Channel:
    def __init__(
        self,
        requests: int,
        answers: int,
        *,
        read: Callable[[int, int], bytes] = os.read,
        write: Callable[[int, bytes], int] = os.write,
    ) -> None:
        self._read, self._write = read, write
        self._requests = requests
        self._answers = answers
        self._unread = b""

    def read_line(self) -> bytes:
        """Wait for a line. The process ends here if the referee has gone."""
        line, ending, self._unread = (self._unread or self._more()).partition(b"\n")
        while not ending:
            rest, ending, self._unread = self._more().partition(b"\n")
            line += rest
        return line

    def write_line(self, line: bytes) -> None:
        line += b"\n"
        while line:
            line = line[self._write(self._answers, line) :]

    def exchange(self, line: bytes) -> bytes:
        """Write an answer and wait for the request that follows, which never comes early."""
        if (written := self._write(self._answers, line + b"\n")) <= len(line):
            self.write_line(line[written:])
        data = self._read(self._requests, _SMALL) or os._exit(0)
        while data[-1] != _NEWLINE:
            data += self._more()
        return data

    def _more(self) -> bytes:
        return self._read(self._requests, 1 << 14) or os._exit(0)
