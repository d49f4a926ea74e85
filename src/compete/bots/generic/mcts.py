"""Monte Carlo tree search for any game, written against `State` alone.

This is UCT (Kocsis and Szepesvári) with three known extensions. Seats that move at once choose
apart from each other (decoupled UCT). Each iteration plays in a fresh sample of whatever is hidden
(information set MCTS, by Cowling, Powley and Whitehouse). Moves join a node gradually (progressive
widening). Chance needs no node: the rules draw each outcome as often as it deserves.
"""

from collections.abc import Callable, Collection, Sequence
from math import inf, log, sqrt
from random import Random
from typing import Annotated

from compete.platform.bot import Bot
from compete.platform.game import State
from compete.platform.values import Move, encode

_WIDENING = 4
"""After n visits a seat has tried at most this × √n moves, so a huge choice is only sampled."""
_VISITS_TO_EXPAND = 32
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

    def most_visited(self) -> Arm:
        return max(self.arms.values(), key=lambda arm: (arm.visits, arm.mean))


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
            if arrivals > (_VISITS_TO_EXPAND if len(self.bandits) > 1 else 1):
                child = self.children[event] = Node()
        return child


_SPARE_SHARE, _SPARE_SECONDS = 0.2, 0.002
"""Time left unused, for a collection of garbage, freeing the tree and sending the move."""


class Mcts(Bot):
    """Monte Carlo tree search, for any game."""

    def __init__(
        self,
        iterations: Annotated[
            int | None, range(1, 10**9 + 1), "Iterations a move, or none to use the clock."
        ] = None,
        exploration: Annotated[float, "The weight of doubt in UCB1."] = 0.7,
        rollout: Annotated[
            int, range(10**6 + 1), "Random plies before the game's value is asked."
        ] = 0,
    ) -> None:
        self._iterations = iterations
        self._exploration = exploration
        self._rollout = rollout
        self._spare = 0.0

    def choose(self, state: State) -> Move:
        self._spare = self.time_left() * _SPARE_SHARE + _SPARE_SECONDS
        if len(moves := state.legal_moves(self.seat)) == 1:
            return moves[0]
        root = Node()
        hides = (type(state).sample, type(state).redact) != (State.sample, State.redact)
        if self._iterations is not None:
            for _ in range(self._iterations):
                self._iterate(root, state.sample(self.rng), hides=hides)
        else:
            slowest, left = 0.0, self.time_left()
            while left - slowest > self._spare:
                self._iterate(root, state.sample(self.rng), hides=hides)
                before, left = left, self.time_left()
                slowest = max(slowest, before - left)
        if (bandit := root.bandits.get(self.seat)) is None:
            return state.random_move(self.seat, self.rng)
        best = bandit.most_visited()
        if self._compete_by_points:
            self.note(points=round(best.mean, 3), iterations=bandit.visits)
        else:
            self.note(best.mean, iterations=bandit.visits)
        return best.move

    def _iterate(self, node: Node | None, state: State, *, hides: bool) -> None:
        """Walk down until the tree ends, judge the state there, and update each move on the way."""
        rng = self.rng
        path: list[tuple[int, Bandit, Arm]] = []
        while node and (seats := state.to_move()):
            moves = {}
            for seat in seats:
                if (bandit := node.bandits.get(seat)) is None:
                    bandit = node.bandits[seat] = Bandit()
                varies = hides and seat != self.seat
                arm = bandit.pick(
                    state, seat, rng=rng, exploration=self._exploration, varies=varies
                )
                moves[seat] = arm.move
                path.append((seat, bandit, arm))
            event = state.resolve(moves, rng)
            seen = encode(state.redact(event, self.seat))
            state.apply(event)
            node = node.child(seen)
        reward = self._judge(state)
        for seat, bandit, arm in path:
            bandit.learn(arm, reward(seat) or 0.0)

    def _judge(self, state: State) -> Callable[[int], float | None]:
        """Each seat's reward: the game's value if it has one, or else the end of random play."""
        rng, plies, by_points = self.rng, 0, self._compete_by_points
        while seats := state.to_move():
            if plies == self._rollout and not by_points and state.value(self.seat) is not None:
                return state.value
            plies += 1
            if plies % 8 == 0 and self._iterations is None and self.time_left() < self._spare:
                return _points(state) if by_points else lambda _: 0.5
            state.apply(state.resolve({seat: state.random_move(seat, rng) for seat in seats}, rng))
        return _points(state) if by_points else _shares(state.ranks()).__getitem__


def _points(state: State) -> Callable[[int], float]:
    points = state.points()
    return points.__getitem__ if points else lambda _: 0.0


def _shares(ranks: Sequence[int]) -> list[float]:
    """The share of the other seats that each one beat, with a tie as half."""
    rivals = max(1, len(ranks) - 1)
    beaten = [sum(rank < other for other in ranks) + (ranks.count(rank) - 1) / 2 for rank in ranks]
    return [count / rivals for count in beaten]
