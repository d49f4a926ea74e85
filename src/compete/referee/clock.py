"""A bot's time: some for each move, and a bank for the match."""

from collections.abc import Callable
from time import perf_counter, thread_time

from compete.platform.errors import SandboxError
from compete.platform.records import Limits, TimeControl
from compete.referee.sandbox.interface import Process

BACKSTOP_FACTOR, BACKSTOP_SECONDS = 20, 10.0


class WallClock:
    """Charges the time that passes between a request and its answer."""

    def __init__(self, control: TimeControl, *, load_time: float) -> None:
        self.allow(control)
        self.allowance = load_time  # Until the first call of `allow`.
        self._asked_at = perf_counter()

    def allow(self, control: TimeControl) -> None:
        """Set the terms of the turns to come, with a full bank."""
        self.control, self._move_time = control, control.move_time
        self._set_bank(control.bank)

    def _set_bank(self, bank: float) -> None:
        self.bank, self.allowance = bank, self._move_time + bank
        self.budget = self.control.budget(bank)

    def start(self) -> float:
        """Begin a turn, and give the reading of the bot's own clock from which it is charged."""
        self._asked_at = perf_counter()
        return self._asked_at

    def used(self, *, on_turn: bool) -> float:
        """Seconds charged to this turn, or off turn to the next."""
        return perf_counter() - self._asked_at if on_turn else 0.0

    def stop(self) -> float:
        """End a turn, and give the seconds that it is charged."""
        return perf_counter() - self._asked_at

    def pay(self, seconds: float) -> bool:
        """Settle a turn with the bank. False if the turn ran past its allowance."""
        if seconds > self.allowance:
            return False
        if seconds > self._move_time or self.control.keeps_time:
            self._set_bank(self.control.bank_after(self.bank, seconds))
        return True

    def charge_sleep(self, *, period: float, is_waiting_on_us: Callable[[], bool]) -> float:
        """Charge a bot that is on turn for any sleep since the last check, and give the seconds."""
        return 0.0


class FairClock(WallClock):
    """Charges CPU time, on turn and off, plus time on turn with every thread asleep.

    Waiting for a core costs nothing, so a loaded machine makes nobody forfeit.
    """

    def __init__(self, control: TimeControl, process: Process, *, load_time: float) -> None:
        super().__init__(control, load_time=load_time)
        self._process = process
        self._cpu_time = process.cpu_time
        self._baseline = 0.0
        """Time used is CPU time minus this. Each answer resets it, and sleep lowers it."""
        self._last_check = (0.0, 0.0)
        self._queued = 0.0

    def start(self) -> float:
        self._asked_at = perf_counter()
        return self._baseline

    def used(self, *, on_turn: bool) -> float:
        used = self._cpu_time() - self._baseline - self._process.clock_step
        waited = perf_counter() - self._asked_at
        backstop = BACKSTOP_FACTOR * self.allowance + BACKSTOP_SECONDS
        if not on_turn or used > self.allowance or waited <= backstop:
            return max(used, 0.0)
        # A bot can starve itself, as by yielding its core in a loop. So the machine is to blame
        # only if a process that wants to run is starved too.
        if waited * share_of_a_core() < 2 * self.allowance:
            raise SandboxError(f"a bot was given {used:.3f}s of processor time in {backstop:.0f}s")
        return waited

    def stop(self) -> float:
        baseline = self._baseline
        self._baseline = cpu = self._cpu_time()
        if (seconds := cpu - baseline) <= self._move_time:
            return seconds
        return max(self._move_time, seconds - self._process.clock_step)  # Doubt goes to the bot.

    def charge_sleep(self, *, period: float, is_waiting_on_us: Callable[[], bool]) -> float:
        now = perf_counter()
        if now - self._asked_at < period / 10:  # Looking costs more than a quick move does.
            return 0.0
        (then, cpu_then), self._last_check = self._last_check, (now, cpu := self._cpu_time())
        if (idle := now - max(then, self._asked_at) - (cpu - cpu_then)) < period / 10:
            return 0.0
        queued_before, self._queued = self._queued, self._process.queued_seconds()
        # The cap keeps a referee that was itself held up from charging the gap to the bot.
        slept = min(idle - (self._queued - queued_before), 2 * period)
        # A bot that has answered, or filled its output pipe, is asleep too, so ask that last.
        if slept < period / 10 or not self._process.is_asleep() or is_waiting_on_us():
            return 0.0
        self._baseline -= slept
        return slept


def share_of_a_core() -> float:
    """Keep busy for a second, and give the part of it in which this thread was let run."""
    began, cpu = perf_counter(), thread_time()
    while perf_counter() < began + 1:
        pass
    return (thread_time() - cpu) / (perf_counter() - began)


def clock_for(limits: Limits, process: Process) -> WallClock:
    if limits.clock == "fair":
        return FairClock(limits, process, load_time=limits.load_time)
    return WallClock(limits, load_time=limits.load_time)
