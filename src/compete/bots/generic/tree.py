"""The statistics of a Monte Carlo search, and how they choose the next move to try."""

from collections.abc import Collection
from math import inf, log, sqrt
from random import Random

from compete.platform.game import State
from compete.platform.values import Move, encode

_WIDENING = 4
"""After n visits a seat has tried at most this × √n moves, so a huge choice is only sampled."""
_RIPENESS = 32
"""Visits before the outcome of a simultaneous ply gets a node. There are many such outcomes, and
a node that is seldom reached only blurs the value with a ply of random moves."""


class Arm:
    """One move of one seat at one node."""

    __slots__ = ("doubt", "mean", "move", "visits")

    def __init__(self, move: Move) -> None:
        self.move = move
        self.visits = 0
        self.mean = 0.0
        self.doubt = 1.0
        """1 / √visits, kept because every choice reads it for every arm."""


class Bandit:
    """One seat's choice at one node. It sees its own rewards, and no other seat's move."""

    __slots__ = ("arms", "complete", "high", "low", "visits")

    def __init__(self) -> None:
        self.arms: dict[bytes, Arm] = {}
        self.visits = 0
        self.low, self.high = inf, -inf
        self.complete = False

    def pick(
        self, state: State, seat: int, *, rng: Random, exploration: float, varies: bool
    ) -> Arm:
        """A new move if there is room for one, and otherwise the best by UCB1.

        `varies` says that the legal moves may differ between visits, with what is hidden.
        """
        arms: Collection[Arm] = self.arms.values()
        if varies:
            arms = [arm for arm in arms if state.why_illegal(seat, arm.move) is None]
        has_room = (varies or not self.complete) and len(arms) ** 2 <= _WIDENING**2 * self.visits
        if has_room and (new := self._widen(state, seat, rng=rng, tried=len(arms))):
            return new
        # Rewards may all lie within a hair of each other, so exploration is scaled to their range.
        weight = exploration * (self.high - self.low + 1e-9) * sqrt(log(self.visits))
        highest = -inf
        for arm in arms:
            if (bound := arm.mean + weight * arm.doubt) > highest:
                best, highest = arm, bound
        return best

    def _widen(self, state: State, seat: int, *, rng: Random, tried: int) -> Arm | None:
        move = state.random_move(seat, rng)
        if (key := encode(move)) in self.arms:
            moves = state.legal_moves(seat)
            self.complete = tried >= len(moves)
            if self.complete:
                return None
            # Of any `tried` + 1 moves in a row, one is new.
            first = rng.randrange(len(moves))
            for back in range(tried + 1):
                if (key := encode(move := moves[first - back])) not in self.arms:
                    break
        return self.arms.setdefault(key, Arm(move))

    def learn(self, arm: Arm, reward: float) -> None:
        self.visits += 1
        arm.visits += 1
        arm.mean += (reward - arm.mean) / arm.visits
        arm.doubt = 1 / sqrt(arm.visits)
        if reward < self.low:
            self.low = reward
        if reward > self.high:
            self.high = reward

    def favourite(self) -> Move:
        return max(self.arms.values(), key=lambda arm: (arm.visits, arm.mean)).move


class Node:
    """All the states that look alike to the searching seat after the events that lead here."""

    __slots__ = ("arrivals", "bandits", "children")

    def __init__(self) -> None:
        self.bandits: dict[int, Bandit] = {}
        self.children: dict[bytes, Node] = {}
        self.arrivals: dict[bytes, int] = {}

    def child(self, event: bytes) -> "Node | None":
        """The node after an event, as the searching seat sees it, once it has come up enough."""
        if (child := self.children.get(event)) is None:
            self.arrivals[event] = arrivals = self.arrivals.get(event, 0) + 1
            if arrivals > (_RIPENESS if len(self.bandits) > 1 else 1):
                child = self.children[event] = Node()
        return child
