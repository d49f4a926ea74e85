"""A bot's end of its two pipes."""

import os
import select


class Channel:
    def __init__(self, requests: int, answers: int) -> None:
        self._requests = requests
        self._answers = answers
        self._unread = b""

    def read_line(self) -> bytes:
        """Wait for a line. The process ends here if the referee has gone."""
        data = self._unread
        while b"\n" not in data:
            data += os.read(self._requests, 1 << 14) or os._exit(0)
        line, _, self._unread = data.partition(b"\n")
        return line

    def has_line(self) -> bool:
        return bool(self._unread or select.select([self._requests], [], [], 0)[0])

    def write_line(self, line: bytes) -> None:
        line += b"\n"
        while line:
            line = line[os.write(self._answers, line) :]
