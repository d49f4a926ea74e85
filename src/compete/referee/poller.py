"""Waiting for several bots at once."""

from functools import partial
from time import monotonic

from compete.referee.player import Player
from compete.referee.sandbox.interface import Pipes

_WAITS_BEFORE_SHARING = 8
"""So a bot that counts the cores as it loads, or in its first moves, sees them all."""


class Poller:
    """Waits on the pipes of a match's players, and checks their limits every few milliseconds.

    With `shares_core`, it keeps this thread and the quick bots to one core until `free_cores`.
    """

    def __init__(self, *, move_time: float, shares_core: bool = False) -> None:
        self._shares_core = shares_core
        self._period = min(max(move_time / 10, 0.001), 0.010)
        self._milliseconds = round(self._period * 1000)
        self._next_check = monotonic() + self._period
        self._pipes: Pipes
        self._waits = 0
        self.players: list[Player] = []

    def add(self, player: Player) -> None:
        if not self.players:
            self._pipes = player.process.pipes_class()
        self.players.append(player)
        # A bot that fills the pipe may wait for the next check, which only the fair clock forgives.
        self._pipes.add(player.process, player.listen, can_wait=player.has_fair_clock)

    def wait(self) -> None:
        """Return when each bot that was asked has answered or faulted."""
        for player in self.players:
            while player.is_waiting:
                self._pipes.wait(self._milliseconds)
                if monotonic() >= self._next_check:
                    self._check_limits()
        self._waits += 1
        if self._waits == _WAITS_BEFORE_SHARING:
            self._share_core()

    def _share_core(self) -> None:
        if self._shares_core and self.players and self._waits >= _WAITS_BEFORE_SHARING:
            self._pipes.share_core({each.process for each in self.players if each.is_quick()})

    def _check_limits(self) -> None:
        self._pipes.sweep()
        for player in self.players:
            if player.process.is_running:
                player.check_limits(
                    period=self._period,
                    is_waiting_on_us=partial(self._pipes.is_waiting_on_us, player.process),
                )
        self._share_core()
        self._next_check = monotonic() + self._period

    def free_cores(self) -> None:
        """Let the referee and every bot use all their cores again."""
        if self.players:
            self._pipes.share_core(set())

    def close(self) -> None:
        for player in self.players:
            player.process.close()
