"""A bot's time: an allowance for each move, and a bank for the match."""

from collections.abc import Callable
from time import clock_gettime, monotonic, thread_time

from compete.platform.records import Limits
from compete.referee.sandbox import procfs

BACKSTOP_FACTOR, BACKSTOP_SECONDS = 20, 10.0


class StarvedError(Exception):
    """The machine gave a bot too little time to judge it by."""


class WallClock:
    """Charges the time that passes between a request and its answer."""

    def __init__(self, limits: Limits) -> None:
        self._move_time = limits.move_time
        self.bank = limits.bank
        self.allowance = limits.load_time
        self._asked_at = monotonic()

    def allow(self, move_time: float) -> None:
        """Set the time for the turns to come. Until then it has the budget for loading."""
        self._move_time, self.allowance = move_time, move_time + self.bank

    def start(self) -> float:
        """Begin a turn, and give the reading of the bot's own clock at which its move time ends."""
        self._asked_at = monotonic()
        return self._asked_at + self._move_time

    def used(self, *, on_turn: bool) -> float:
        """Seconds charged to this turn, or off turn to the next."""
        return monotonic() - self._asked_at if on_turn else 0.0

    def stop(self) -> float:
        """End a turn, and give the seconds that it is charged."""
        return monotonic() - self._asked_at

    def draw_on_bank(self, seconds: float) -> bool:
        """Pay for a turn that ran past its move time. False if the bank cannot."""
        if seconds > self.allowance:
            return False
        self.bank -= seconds - self._move_time
        self.allowance = self._move_time + self.bank
        return True

    def charge_sleep(self, *, period: float, is_waiting_on_us: Callable[[], bool]) -> float:
        """Charge a bot that is on turn for any sleep since the last look, and give the seconds."""
        return 0.0


class FairClock(WallClock):
    """Charges CPU time, on turn and off, plus time on turn with every thread asleep.

    Waiting for a core costs nothing, so a loaded machine makes nobody forfeit.
    """

    def __init__(self, limits: Limits, pid: int) -> None:
        super().__init__(limits)
        self._pid = pid
        self._cpu_clock = procfs.cpu_clock(pid)
        self._paid = 0.0
        """Its CPU time when it last answered, less the sleep that it has been charged since."""
        self._last_look = (0.0, 0.0)

    def start(self) -> float:
        self._asked_at = monotonic()
        return self._paid + self._move_time

    def used(self, *, on_turn: bool) -> float:
        used = clock_gettime(self._cpu_clock) - self._paid
        waited = monotonic() - self._asked_at
        backstop = BACKSTOP_FACTOR * self.allowance + BACKSTOP_SECONDS
        if not on_turn or used > self.allowance or waited <= backstop:
            return used
        # A bot can starve itself, as by yielding its core in a loop. So the machine is to blame
        # only if a process that wants to run is starved too.
        if waited * share_of_a_core() < 2 * self.allowance:
            raise StarvedError(f"was given {used:.3f}s of processor time in {backstop:.0f}s")
        return waited

    def stop(self) -> float:
        paid = self._paid
        self._paid = cpu = clock_gettime(self._cpu_clock)
        return cpu - paid

    def charge_sleep(self, *, period: float, is_waiting_on_us: Callable[[], bool]) -> float:
        now = monotonic()
        if now - self._asked_at < period / 10:  # Looking costs more than a quick move does.
            return 0.0
        awake = clock_gettime(self._cpu_clock) + procfs.queued_seconds(self._pid)
        (then, was_awake), self._last_look = self._last_look, (now, awake)
        # A bot that has answered, or filled its output pipe, is asleep too, so ask that second.
        if not procfs.is_asleep(self._pid) or is_waiting_on_us():
            return 0.0
        # The cap keeps a referee that was itself held up from charging the gap to the bot.
        slept = min(now - max(then, self._asked_at) - (awake - was_awake), 2 * period)
        self._paid -= max(slept, 0.0)
        return max(slept, 0.0)


def share_of_a_core() -> float:
    """Keep busy for a second, and give the part of it in which this thread was let run."""
    began, cpu = monotonic(), thread_time()
    while monotonic() < began + 1:
        pass
    return (thread_time() - cpu) / (monotonic() - began)


def is_fair(limits: Limits) -> bool:
    return limits.clock == "fair" and procfs.AVAILABLE


def clock_for(limits: Limits, pid: int) -> WallClock:
    return FairClock(limits, pid) if is_fair(limits) else WallClock(limits)
