"""Talking to a bot that is a program of its own, in its dialect."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

from compete.platform.dialect import Dialect
from compete.platform.game import State
from compete.platform.records import Limits
from compete.platform.values import Move, brief, decode
from compete.referee.player import Player
from compete.referee.sandbox.process import Process


@dataclass(frozen=True, kw_only=True)
class Program:
    """How to start a bot that is a program."""

    command: Sequence[str]
    """Its first word is an absolute path."""
    dialect: type[Dialect]
    game: str | None
    settings: Mapping[str, Any] = field(default_factory=dict)

    def settings_with(self, options: Mapping[str, str]) -> dict[str, Any]:
        """Its `[info]` table, with a spec's options laid over it.

        An option that reads as a number becomes one, unless the table has text for that key.
        """
        settings = {**self.settings, **options}
        for key, text in options.items():
            with suppress(ValueError, RecursionError):
                value = decode(text)
                if isinstance(value, int | float) and not isinstance(self.settings.get(key), str):
                    settings[key] = value
        return settings


class ProgramPlayer(Player):
    def __init__(self, process: Process, limits: Limits, dialect: Dialect) -> None:
        super().__init__(process, limits)
        self._dialect = dialect

    def ask(self, state: State) -> None:
        if self.forfeit:
            return
        self.is_waiting = True
        events, self.unseen = self.unseen, []
        self.process.wait_until_idle()
        self._clock.start()
        left = max(0.0, self._limits.move_time - self._clock.used(on_turn=False))
        self._dialect.ask(state, events=events, time_left=left, bank=self._clock.bank)

    def _greet(self) -> None:
        self._dialect.greet()

    def _read(self, line: bytes) -> Move:
        return self._dialect.hear(line)

    def _tell_sleep(self, seconds: float) -> None:
        """Do nothing: no dialect has a message for it."""

    def _explain_silence(self) -> str:
        return "" if self._is_loaded else " (it may not be flushing stdout after each line)"

    def _explain_death(self, printed: str) -> str:
        """Quote its last line, since a program has no traceback."""
        return f" after printing {brief(printed.splitlines()[-1], 200)}" if printed else ""
