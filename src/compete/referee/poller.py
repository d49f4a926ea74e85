"""Waiting for several bots at once."""

from functools import partial
from time import monotonic

from compete.referee.player import Player
from compete.referee.sandbox.interface import Pipes


class Poller:
    """Waits on the pipes of a match's players, and checks their limits every few milliseconds."""

    def __init__(self, *, move_time: float) -> None:
        self._period = min(max(move_time / 10, 0.001), 0.010)
        self._milliseconds = round(self._period * 1000)
        self._next_check = monotonic() + self._period
        self._pipes: Pipes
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

    def _check_limits(self) -> None:
        self._pipes.sweep()
        for player in self.players:
            if player.process.is_running:
                player.check_limits(
                    period=self._period,
                    is_waiting_on_us=partial(self._pipes.is_waiting_on_us, player.process),
                )
        self._next_check = monotonic() + self._period

    def close(self) -> None:
        for player in self.players:
            player.process.close()
