"""Waiting for several bots at once, while keeping an eye on all of them."""

import select
from collections.abc import Sequence
from functools import partial
from time import monotonic

from compete.referee.player import Player


class Switchboard:
    def __init__(self, *, move_time: float) -> None:
        self._period = min(max(move_time / 10, 0.001), 0.010)
        self._next_patrol = monotonic() + self._period
        self._poll = select.poll()
        self._owners: dict[int, Player] = {}
        self.players: list[Player] = []

    def add(self, player: Player) -> None:
        self.players.append(player)
        self._watch(player, player.process.answers, select.POLLIN)
        self._watch(player, player.process.output, select.POLLIN)

    def wait_for(self, players: Sequence[Player]) -> None:
        """Return when each of these has answered or faulted."""
        for player in players:
            while player.is_waiting:
                for each in players:
                    if each.process.unsent and not each.forfeit:
                        self._watch(each, each.process.requests, select.POLLOUT)
                for pipe, _ in self._poll.poll(self._period * 1000):
                    self._serve(pipe)
                if monotonic() >= self._next_patrol:
                    self._patrol()

    def _serve(self, pipe: int) -> None:
        player = self._owners[pipe]
        process = player.process
        if player.forfeit:
            self._poll.unregister(pipe)
        elif pipe == process.answers:
            player.listen()
        elif pipe == process.requests:
            process.send()
            self._poll.unregister(pipe)
        elif not process.read_output():
            self._poll.unregister(pipe)

    def _watch(self, player: Player, pipe: int, condition: int) -> None:
        self._owners[pipe] = player
        self._poll.register(pipe, condition)

    def _patrol(self) -> None:
        for player in self.players:
            if not player.forfeit:
                player.patrol(period=self._period, is_waiting_on_us=partial(self._is_due, player))
        self._next_patrol = monotonic() + self._period

    def _is_due(self, player: Player) -> bool:
        return any(self._owners[pipe] is player for pipe, _ in self._poll.poll(0))

    def close(self) -> None:
        for player in self.players:
            player.process.close()
