"""A bot that is a program of its own, spoken to in its dialect."""

from compete.platform.dialect import Dialect
from compete.platform.game import State
from compete.platform.records import Limits
from compete.platform.values import Move, brief
from compete.referee.player import Player
from compete.referee.process import Process


class ForeignPlayer(Player):
    def __init__(self, process: Process, limits: Limits, dialect: Dialect) -> None:
        super().__init__(process, limits)
        self._dialect = dialect

    def ask(self, state: State) -> None:
        if self.forfeit:
            return
        self.is_waiting = True
        events, self.unseen = self.unseen, []
        self.process.let_settle()
        self._clock.start()
        left = max(0.0, self._limits.move_time - self._clock.used(on_turn=False))
        self._dialect.ask(state, events=events, time_left=left, bank=self._clock.bank)

    def _greet(self) -> None:
        self._dialect.greet()

    def _read(self, line: bytes) -> Move:
        return self._dialect.hear(line)

    def _tell_sleep(self, seconds: float) -> None:
        """No dialect has words for it."""

    def _explain_silence(self) -> str:
        return "" if self._is_loaded else " (it may not be flushing stdout after each line)"

    def _explain_death(self, printed: str) -> str:
        """A program has no traceback to show."""
        return f" after printing {brief(printed.splitlines()[-1], 200)}" if printed else ""
