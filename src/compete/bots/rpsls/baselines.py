"""The equilibrium, and the robots on which Brando Koch practised before the 2022 FERIT contest.

A robot's strategy is a function of `a`, its opponent's moves, and `i`, the round counted from 0.
It returns a move, or None to leave the move to chance.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Annotated, Literal

from compete.platform.bot import Bot
from compete.platform.values import Event
from compete.plugins.rpsls.rules import RpslsState

Moves = Sequence[int]
Strategy = Callable[[Moves, int], int | None]


def _answers(table: Mapping[int, int], *, opening: int, otherwise: int | None = None) -> Strategy:
    return lambda a, i: table.get(a[-1], otherwise) if i else opening


def _late_copier(*, lag: int, after: int) -> Strategy:
    def strategy(a: Moves, i: int) -> int:
        if i > 10 and a[-3] == 2:
            return 2
        if i > 30:
            return a[-1]
        return 1 if i > after and a[-lag] == 5 else 5

    return strategy


def _pair_watcher(a: Moves, i: int) -> int:
    if i < 10:
        return 5
    if a[-1] == a[-2] and a[-1] in (3, 5):
        return 4 if a[-1] == 5 else 1
    return {1: 3, 2: 2, 4: 4}.get(a[-1], 5)


def _timetable(move_at: Callable[[int], int]) -> Strategy:
    """Plays by the round's number, but answers Spock with the lizard."""
    return lambda a, i: 4 if i and a[-1] == 5 else move_at(i)


def _by_first_divisor(moves: Mapping[int, int]) -> Callable[[int], int]:
    return lambda i: next((move for divisor, move in moves.items() if i % divisor == 0), 5)


STRATEGIES: dict[int, Strategy] = {
    1: _answers({1: 1, 2: 2, 4: 3}, opening=5, otherwise=5),
    2: lambda a, i: a[-1] if i else 5,
    3: _answers({5: 4}, opening=4, otherwise=5),
    4: _answers({4: 3, 2: 5}, opening=4, otherwise=4),
    10: _answers({4: 3, 1: 5, 2: 5}, opening=2),
    11: _answers({1: 3, 2: 2, 3: 1, 4: 4, 5: 4}, opening=5),
    12: lambda a, i: None,
    13: _late_copier(lag=2, after=3),
    14: _late_copier(lag=4, after=5),
    15: lambda a, i: 5 if i < 10 else a[-3],
    16: _pair_watcher,
    20: _timetable(lambda i: (1, 2, 2, 3, 4, 5, 5, 5, 5, 5)[i % 10]),
    21: _timetable(lambda i: 2 if i % 10 in (3, 4) or (i % 10 < 2 and i % 3 != 2) else 5),
    22: _timetable(_by_first_divisor({7: 4, 5: 3, 3: 5, 2: 1})),
    23: _timetable(lambda i: 2 if i % 10 < 5 else 5),
    24: _timetable(_by_first_divisor({2: 1, 3: 5, 5: 3, 7: 4})),
}
Kind = Literal[1, 2, 3, 4, 10, 11, 12, 13, 14, 15, 16, 20, 21, 22, 23, 24]


class Robot(Bot):
    """A sparring robot. Under `rps`, its lizard is played as scissors and its Spock as stone."""

    game = "rpsls"

    def __init__(self, *, kind: Annotated[Kind, "Which robot."] = 1) -> None:
        self._strategy = STRATEGIES[kind]
        self._theirs: list[int] = []

    def observe(self, event: Event) -> None:
        self._theirs.append(event[1 - self.seat])

    def choose(self, state: RpslsState) -> int:
        moves = state.rules.moves
        move = self._strategy(self._theirs, state.round)
        return self.rng.choice(moves) if move is None else moves[(move - 1) % len(moves)]


class Nash(Bot):
    """Draws each move from the equilibrium, so every opponent breaks even in the long run."""

    game = "rpsls"

    def choose(self, state: RpslsState) -> int:
        return self.rng.choices(state.rules.moves, weights=state.rules.equilibrium)[0]
