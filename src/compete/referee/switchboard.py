"""Waiting for several bots at once, while keeping an eye on all of them."""

import select
from collections.abc import Callable
from functools import partial
from time import monotonic

from compete.referee.player import Player


class Switchboard:
    def __init__(self, *, move_time: float) -> None:
        self._period = min(max(move_time / 10, 0.001), 0.010)
        self._milliseconds = round(self._period * 1000)
        self._next_patrol = monotonic() + self._period
        self._poll = select.poll()
        self._quiet = select.poll()
        """Output pipes with nothing in them yet. Each pipe in `_poll` adds to a move's cost."""
        self._handlers: dict[int, Callable[[], bool]] = {}
        """For each pipe. It is watched until its handler gives False."""
        self.players: list[Player] = []

    def add(self, player: Player) -> None:
        process = player.process
        self.players.append(player)
        self._handlers |= {
            process.answers: player.listen,
            process.output: process.read_output,
            process.requests: process.send_backlog,
        }
        self._poll.register(process.answers, select.POLLIN)
        # A bot that fills the pipe may wait for one patrol, which only the fair clock forgives.
        (self._quiet if player.has_fair_clock else self._poll).register(
            process.output, select.POLLIN
        )
        process.on_backlog(partial(self._poll.register, process.requests, select.POLLOUT))

    def wait(self) -> None:
        """Return when each bot that was asked has answered or faulted."""
        for player in self.players:
            while player.is_waiting:
                for pipe, _ in self._poll.poll(self._milliseconds):
                    if not self._handlers[pipe]():
                        self._poll.unregister(pipe)
                if monotonic() >= self._next_patrol:
                    self._patrol()

    def _patrol(self) -> None:
        for pipe, _ in self._quiet.poll(0):
            self._quiet.unregister(pipe)
            self._poll.register(pipe, select.POLLIN)
        for player in self.players:
            if not player.forfeit:
                player.patrol(period=self._period, is_waiting_on_us=partial(self._is_due, player))
        self._next_patrol = monotonic() + self._period

    def _is_due(self, player: Player) -> bool:
        return any(pipe in player.process.pipes for pipe, _ in self._poll.poll(0))

    def close(self) -> None:
        for player in self.players:
            player.process.close()
