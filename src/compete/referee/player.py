"""A bot in its seat: its process, its clock and its first fault."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from contextlib import suppress
from time import monotonic
from typing import NamedTuple

from msgspec import Raw

from compete.platform.dialect import CHATTER, UNDERSTOOD, ProtocolError
from compete.platform.errors import SandboxError
from compete.platform.game import State
from compete.platform.notes import LARGEST_TOTAL, Note
from compete.platform.records import Fault, Limits, Stage, TimeControl
from compete.platform.text.words import show_bytes, show_seconds
from compete.platform.values import RESIGN, Move, brief, encode, freeze
from compete.referee.clock import clock_for
from compete.referee.in_bot import wire
from compete.referee.sandbox.interface import Process
from compete.referee.sandbox.runtimes import says_out_of_memory

MOST_THREADS = 256
_QUICK_MOVE = 0.0003


class Forfeit(NamedTuple):
    """Why a seat is out. With no `fault`, it resigned."""

    fault: Fault | None
    detail: str
    stage: Stage = Stage.PLAYING
    public: str = ""
    """As much of `detail` as is the referee's own, with nothing that the bot wrote."""

    def sentence(self) -> str:
        """Say what the bot did, in words that follow its name."""
        return f"failed to load: {self.detail}" if self.stage is Stage.LOADING else self.detail

    def public_sentence(self) -> str:
        return self._replace(detail=self.public).sentence().removesuffix(": ")


def judge_move(state: State, seat: int, move: Move) -> Forfeit | None:
    """The forfeit for an illegal move or for resigning, or None for a legal move."""
    if move == RESIGN:
        return Forfeit(None, "resigned", public="resigned")
    try:
        reason = state.why_illegal(seat, move)
    except Exception:
        # Rules that trip over an odd answer must not let a losing bot void its match.
        if (reason := State.why_illegal(state, seat, move)) is None:
            raise
    if reason is None:
        return None
    detail = f"played {brief(move)}: {reason[:300]}".removesuffix(".")
    # Text in a move is the bot's own, and the rules' reason may quote it.
    return Forfeit(Fault.ILLEGAL_MOVE, detail, public="" if b'"' in encode(move) else detail)


class Player(ABC):
    """A bot's process, as the referee sees it. Its first answer means that it has loaded."""

    def __init__(self, process: Process, limits: Limits) -> None:
        self.process = process
        self._limits = limits
        self._clock = clock_for(limits, process)
        self._unread = b""
        self._is_confined = False
        self._is_loaded = False
        self.has_fair_clock = limits.clock == "fair"
        self.unseen: list[Raw] = []
        self.clocks: Sequence[float] = ()
        """For a program's `Dialect.clocks`."""
        self.is_waiting = True
        self.answer: Move = None
        """Its last answer, with tuples in place of lists."""
        self.note: Note | None = None
        """The note that came with its last answer."""
        self.notes: dict[int, Note] = {}
        """The notes of its legal moves, by ply."""
        self.public_notes = False
        self._noted_bytes = 0
        self.seconds = 0.0
        self.forfeit: Forfeit | None = None
        self.failed_seconds = 0.0
        """The time of the turn on which it forfeited."""
        self.peak_memory = 0
        self._next_measure = (0.0, 0.0)
        """The readings of its CPU clock and of the wall clock, at either of which to look again."""

    @abstractmethod
    def ask(self, state: State) -> None:
        """Start a turn, unless it has forfeited. The request takes `unseen` with it."""

    def _greet(self) -> None:  # noqa: B027 (a Python bot is sent its task as it starts)
        """Say what must wait until the process is confined."""

    @abstractmethod
    def _read(self, line: bytes) -> Move:
        """The answer in one line, or CHATTER. Raises ProtocolError or ReportedFaultError."""

    def _tell_sleep(self, seconds: float) -> None:  # noqa: B027 (no dialect has a message for it)
        """Pass on that the bot has been charged for sleep in this turn."""

    def finish(self) -> None:  # noqa: B027 (only programs are told)
        """Say that the match is over. It `is_waiting` until its last words are in."""

    def _explain_silence(self) -> str:
        return ""

    def _explain_death(self, printed: str) -> str:
        return ""

    def keep_note(self, ply: int, note: Note) -> None:
        self._noted_bytes += len(encode(note))
        if self._noted_bytes <= LARGEST_TOTAL:
            self.notes[ply] = note
        elif "value" in note:
            self.notes[ply] = {"value": note["value"]}

    def allow(self, control: TimeControl) -> None:
        """Change the time for the turns to come, for a caller that keeps the clock itself."""
        self._clock.allow(control)

    def time_to_forfeit(self) -> float:
        """Give the seconds that its next turn may take."""
        return 0.0 if self.forfeit else self._clock.allowance - self._clock.used(on_turn=False)

    def listen(self) -> bool:
        """Take in whatever has arrived on the answer pipe. False once there will be no more."""
        return self._hear(self.process.read_answers())

    def _hear(self, data: bytes) -> bool:
        if not self.process.is_running:
            return False
        if not data:
            self._diagnose_death()
            return False
        lines = (self._unread + data).replace(b"\r", b"\n").split(b"\n")
        self._unread = lines.pop() if len(lines[-1]) <= wire.LONGEST_LINE else b""
        try:
            for line in lines:
                if not self._is_confined:
                    self._hear_sandbox(line)
                elif line and not self.forfeit:
                    self._hear_bot(line)
        except ProtocolError as error:
            self._fail(Fault.PROTOCOL, private=str(error))
        except wire.ReportedFaultError as error:
            self._fail(error.fault, private=self.process.tidy(str(error)))
        return True

    def _hear_sandbox(self, line: bytes) -> None:
        if line:
            raise SandboxError(line.decode(errors="replace").removesuffix("."))
        self._begin()
        self._greet()

    def _begin(self) -> None:
        self._is_confined = True
        self._clock.stop()  # What the process did to get this far is not its bot's time.
        self._clock.start()

    def _hear_bot(self, line: bytes) -> None:
        wire.check_length(line)
        answer = self._read(line)
        if answer is UNDERSTOOD:
            return
        if answer is CHATTER:
            self.process.note(line)
        elif not self.is_waiting:
            raise ProtocolError(f"answered {wire.quote(line)} out of turn")
        elif self._is_loaded:
            self._end_turn(freeze(answer))
        elif (seconds := self._clock.stop()) > self._clock.allowance:
            self._time_out(seconds, answered=True)
        else:
            self._clock.allow(self._limits)
            self.answer, self.is_waiting, self._is_loaded = answer, False, True

    def _end_turn(self, move: Move) -> bool:
        """Stop the clock and take the move. Gives whether it came in time."""
        self.seconds = seconds = self._clock.stop()
        if not self._clock.pay(seconds):
            self._time_out(seconds, answered=True)
            return False
        self.answer = move
        self.is_waiting = False
        return True

    def check_limits(self, *, period: float, is_waiting_on_us: Callable[[], bool]) -> None:
        """Check the limits that the kernel does not hold, on turn and off."""
        if self.is_waiting:
            slept = self._clock.charge_sleep(period=period, is_waiting_on_us=is_waiting_on_us)
            if slept and self._is_confined:
                self._tell_sleep(slept)
        used = self._clock.used(on_turn=self.is_waiting)
        if not self._is_confined:
            if used > max(self._clock.allowance, self.process.seconds_to_start):
                raise SandboxError("the bot's process did not start")
        elif excess := self._find_excess(period=period):
            self._fail(Fault.MEMORY, excess)
        elif used > self._clock.allowance:
            self._time_out(used, answered=False)

    def _find_excess(self, *, period: float) -> str:
        """Say what it has too much of. Only running adds any, so one that hardly ran can wait."""
        cpu, now = self.process.cpu_time(), monotonic()
        if cpu < self._next_measure[0] and now < self._next_measure[1]:
            return ""
        self._next_measure = (cpu + 2 * period, now + 10 * period)
        if self.measure_memory() > self._limits.memory:
            return f"used more than its {show_bytes(self._limits.memory)}"
        if self.process.has_overfilled_scratch():
            return "overfilled its scratch folder"
        if self.process.thread_count() - 1 > MOST_THREADS:
            return f"started more than {MOST_THREADS} threads"
        return ""

    def is_quick(self) -> bool:
        """Tell whether it would gain by sharing the referee's core, and could lose no time by it.

        Only the fair clock forgives a wait for a core.
        """
        return (
            self.has_fair_clock
            and self.process.is_running
            and self.seconds < _QUICK_MOVE
            and self._clock.used(on_turn=False) < _QUICK_MOVE
            and self.process.thread_count() == 1
        )

    def measure_memory(self) -> int:
        if self.process.is_running:
            self.peak_memory = max(self.peak_memory, self.process.memory())
        return self.peak_memory

    def _time_out(self, seconds: float, *, answered: bool) -> None:
        if answered:
            late = show_seconds(seconds - self._clock.allowance)
            detail, hint = f"answered {late} past {self._explain_limit()}", ""
        else:
            when = "" if self.is_waiting else " while it was not its turn,"
            detail = f"was stopped{when} for passing {self._explain_limit()}"
            hint = self._explain_silence()
        self._fail(Fault.TIMEOUT, detail, private=hint, seconds=seconds)

    def _explain_limit(self) -> str:
        limit, bank = show_seconds(self._clock.allowance), self._clock.bank
        if not self._is_loaded:
            return f"its limit of {limit} for loading"
        if (control := self._clock.control).keeps_time:
            return f"the {limit} that it had left of its time control of {control.as_flag()}"
        if not bank:
            return f"its move time of {limit}, with no time in its bank"
        move_time = show_seconds(control.move_time)
        return (
            f"its limit of {limit} ({move_time} a move, plus {show_seconds(bank)} left in its bank)"
        )

    def _diagnose_death(self) -> None:
        seconds, ending = self._seconds_on_turn(), self.process.end()
        if not self._is_confined:
            raise SandboxError(f"the bot's process {ending} before it was confined")
        printed = self.process.transcript().strip()
        fault = Fault.MEMORY if says_out_of_memory(printed) else Fault.CRASH
        self._fail(fault, ending, private=self._explain_death(printed), seconds=seconds)

    def _seconds_on_turn(self) -> float:
        with suppress(OSError):  # Its process may be gone, and its clock with it.
            return self._clock.stop() if self.is_waiting else 0.0
        return 0.0

    def _fail(
        self, fault: Fault, public: str = "", *, private: str = "", seconds: float | None = None
    ) -> None:
        """Forfeit. The reason is `public` and then `private`, which alone may quote the bot."""
        if self.forfeit:  # It is out already, and its process was left running.
            self._stop()
            return
        if self._is_loaded:
            self.failed_seconds = self._seconds_on_turn() if seconds is None else seconds
        if fault is Fault.MEMORY and private:  # It says that it ran out, so it wanted this much.
            self.peak_memory = max(self.peak_memory, self._limits.memory)
        stage = Stage.PLAYING if self._is_loaded else Stage.LOADING
        self.forfeit = Forfeit(fault, public + private, stage, public)
        self._stop()

    def dismiss(self, forfeit: Forfeit) -> None:
        if self.forfeit is None:  # It answered in time, with an illegal move or by resigning.
            self.failed_seconds = self.seconds
        self.forfeit = forfeit
        if forfeit.fault or not self.may_be_kept():
            self._stop()

    def dispute(self, state: State) -> str:
        """See `Dialect.dispute`."""
        return ""

    def explain_illegal_move(self) -> str:
        """See `Dialect.explain_illegal_move`."""
        return ""

    def may_be_kept(self) -> bool:
        """Tell whether its process could go on to another match."""
        return False

    def _stop(self) -> None:
        self.is_waiting = False
        if self.process.is_running:
            self.measure_memory()
            self.process.end()
