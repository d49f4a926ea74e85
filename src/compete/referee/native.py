"""The referee's half of the conversation with a Python bot's host."""

from collections.abc import Callable, Sequence

from msgspec import Raw

from compete.platform.dialect import ProtocolError
from compete.platform.records import Fault
from compete.platform.values import Json, encode
from compete.referee.answers import quote, read_json
from compete.referee.host import wire


class NativeDialect:
    def __init__(self, task: wire.Task, send: Callable[[bytes], None]) -> None:
        self._task = task
        self._send = send
        self._turn = 0

    def greet(self) -> None:
        self._send(encode(self._task) + b"\n")

    def ask(self, events: Sequence[Raw], deadline: float) -> None:
        self._turn += 1
        self._send(encode((self._turn, deadline, events)) + b"\n")

    def tell_sleep(self, seconds: float) -> None:
        """The host cannot see its own sleep, and `time_left()` must count it."""
        self._send(b"%.6f\n" % seconds)

    def hear(self, line: bytes) -> Json:
        match read_json(line):
            case [turn, move] if turn == self._turn:
                return move
            case [str(fault), str(detail)] if fault in list(Fault):
                raise wire.ReportedFaultError(Fault(fault), detail[:400].partition("\n")[0])
        raise ProtocolError(f"wrote {quote(line)} to the referee's pipe")
