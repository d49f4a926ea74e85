"""Talking to a Python bot, through the code in `in_bot/` that runs in its process."""

from time import monotonic
from typing import Any

import msgspec

from compete.platform.dialect import ProtocolError
from compete.platform.game import State
from compete.platform.notes import Note, bounded
from compete.platform.records import Fault, Limits
from compete.platform.values import Json, Move, encode
from compete.referee.in_bot import wire
from compete.referee.player import Player
from compete.referee.sandbox.interface import Process

_read_plain_answer = msgspec.json.Decoder(tuple[int, int | str | tuple[int | str, ...]]).decode
_SECONDS_FOR_STACK = 1.0
_NO_STACK = b"It had answered, so it was on no line. To see its slow parts: compete check --profile"


class PythonPlayer(Player):
    def __init__(self, process: Process, limits: Limits, task: wire.Task) -> None:
        super().__init__(process, limits)
        self._turn = 0
        self._slept = (0, 0.0)
        self._stack_due = 0.0
        process.send(encode(task) + b"\n")

    def ask(self, state: State) -> None:
        if not self.forfeit:
            self.is_waiting = True
            self._turn += 1
            self.note = None
            clock = self._clock
            began = clock.start()
            times = (began + clock.budget, began + clock.allowance, clock.bank)
            self.process.send(encode((self._turn, times, self.unseen)) + b"\n")
            self.unseen = []

    def listen(self) -> bool:
        # Nearly always one whole line with a flat move, which needs no splitting or freezing.
        data = self.process.read_answers()
        try:
            turn, move = _read_plain_answer(data)
        except (msgspec.DecodeError, UnicodeDecodeError):
            return self._hear(data)
        if turn != self._turn or not (turn and self.is_waiting) or self._unread:
            return self._hear(data)
        return self._end_turn(move)

    def _read(self, line: bytes) -> Move:
        move, self.note = _read_noted_answer(line, turn=self._turn)
        return move

    def _time_out(self, seconds: float, *, answered: bool) -> None:
        if not self.forfeit:
            if answered:
                self.process.note(_NO_STACK)
            else:
                self.process.interrupt()
                self._stack_due = monotonic() + _SECONDS_FOR_STACK
            super()._time_out(seconds, answered=answered)
        elif answered or monotonic() > self._stack_due:
            self._fail(Fault.TIMEOUT)

    def _fail(self, fault: Fault, public: str = "", **more: Any) -> None:
        if self.forfeit:  # It has printed its stack, or its moment is over.
            self._stack_due = 0.0
            self._stop()
        else:
            super()._fail(fault, public, **more)

    def _stop(self) -> None:
        """Leave one that is printing its stack to the poller, so that no other bot waits for it."""
        if self.process.is_running and monotonic() < self._stack_due:
            self.measure_memory()
            self.is_waiting = True
        else:
            super()._stop()

    def _tell_sleep(self, seconds: float) -> None:
        """Tell the bot how long it has slept: `time_left()` cannot measure that itself."""
        turn, before = self._slept
        self._slept = (self._turn, seconds + (before if turn == self._turn else 0.0))
        self.process.notify(wire.NOTICE.pack(*self._slept))


def read_answer(line: bytes, *, turn: int) -> Json:
    """Read a line from a Python bot. Raises ProtocolError, or the fault that it reports."""
    return _read_noted_answer(line, turn=turn)[0]


def _read_noted_answer(line: bytes, *, turn: int) -> tuple[Json, Note | None]:
    match wire.read_json(line):
        case [number, move] if number == turn:
            return move, None
        case [number, move, note] if number == turn:
            return move, bounded(note)
        case [str(fault), str(detail)] if fault in list(Fault):
            raise wire.ReportedFaultError(Fault(fault), detail[:400].partition("\n")[0])
    raise ProtocolError(f"wrote {wire.quote(line)} to the referee's pipe")
