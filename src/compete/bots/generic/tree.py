"""What `mcts` remembers: the tree, and how each move has fared wherever it was played."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Sequence
from math import inf, log, sqrt
from random import Random

from compete.platform.game import State, shares_beaten
from compete.platform.values import Move, encode

_WIDENING = 4
"""After n visits a seat has tried at most this × √n moves, so a huge choice is only sampled."""
_RANKED_WIDENING = 2
"""The same where the likeliest moves come first."""
_VISITS_TO_EXPAND = 32
"""Visits before the outcome of a simultaneous ply gets a node. There are many such outcomes, and
a node that is seldom reached only blurs the value with a ply of random moves."""
_MOVES_A_VISIT = 16
"""A node is searched for a win in one move once it has a visit for this many untried moves."""
_KEPT_WEIGHT = 0.2
"""What a move's average counts for, one turn later."""
_AVERAGE_VISITS = 10
"""In a choice, a move's average counts as much as this many visits of its own."""


class MoveAverages:
    """One seat's mean reward after each move, at whatever point of an iteration it was played."""

    def __init__(self) -> None:
        self._means: dict[Move, float] = defaultdict(lambda: 1.0)
        self._weights: dict[Move, float] = defaultdict(float)
        self.mean = self._means.__getitem__

    def learn(self, moves: Iterable[Move], reward: float) -> None:
        means, weights = self._means, self._weights
        for move in moves:
            weights[move] = weight = weights[move] + 1.0
            means[move] += (reward - means[move]) / weight

    def fade(self) -> None:
        """Make what was learnt in earlier positions count for less."""
        for move in self._weights:
            self._weights[move] *= _KEPT_WEIGHT


class Arm:
    """One move of one seat at one node."""

    __slots__ = ("doubt", "effort", "mean", "move", "proof", "visits")

    def __init__(self, move: Move) -> None:
        self.move = move
        self.visits = 0
        self.mean = 0.0
        self.doubt = 1.0
        """1 / √visits, kept because every choice reads it for every arm."""
        self.proof: Sequence[float] | None = None
        """Each seat's reward under best play, once that is certain."""
        self.effort = 0
        """The visits that its proof took. The easiest win is played, or it might never end."""


class Bandit:
    """One seat's choice at one node. It sees its own rewards, and no other seat's move."""

    __slots__ = ("arms", "complete", "high", "low", "proof", "proven", "swept", "untried", "visits")

    def __init__(self) -> None:
        self.arms: dict[bytes, Arm] = {}
        self.visits = 0
        self.low, self.high = inf, -inf
        self.complete = False
        self.untried: list[Move] | None = None
        self.swept = False
        self.proven = 0
        """How many of the arms have a proof."""
        self.proof: Sequence[float] | None = None

    def pick(
        self,
        state: State,
        seat: int,
        *,
        rng: Random,
        exploration: float,
        varies: bool,
        averages: MoveAverages | None,
    ) -> Arm:
        """Give a new move if there is room for one, and otherwise the best by UCB1.

        `varies` says that the legal moves may differ between visits, with what is hidden.
        """
        arms: Collection[Arm] = self.arms.values()
        if varies:
            arms = [arm for arm in arms if state.why_illegal(seat, arm.move) is None]
        if varies or not self.complete:
            widening = _RANKED_WIDENING if averages else _WIDENING
            if len(arms) ** 2 <= widening**2 * self.visits or len(arms) == self.proven:
                if averages:
                    return self._add_likeliest(state, seat, rng=rng, averages=averages)
                if new := self._add_random(state, seat, rng=rng, tried=len(arms)):
                    return new
        # Rewards may all lie within a hair of each other, so exploration is scaled to their range.
        weight = exploration * (self.high - self.low + 1e-9) * sqrt(log(self.visits))
        highest = -inf
        for arm in arms:
            bound = arm.mean
            if averages and arm.doubt:  # The averages guide the search, so it explores less.
                trust = _AVERAGE_VISITS / (_AVERAGE_VISITS + arm.visits)
                bound += trust * (averages.mean(arm.move) - bound) + weight * arm.doubt / 2
            else:
                bound += weight * arm.doubt
            if bound > highest:
                best, highest = arm, bound
        return best

    def add_win(self, state: State, seat: int, rng: Random) -> Arm | None:
        """Give an untried move that wins at once. It looks only once, when the node is worth it."""
        if self.swept or not self.untried or self.visits * _MOVES_A_VISIT < len(self.untried):
            return None
        self.swept = True
        for move in self.untried:
            (after := state.copy()).apply(state.resolve({seat: move}, rng))
            if not after.to_move() and shares_beaten(after.ranks())[seat] == 1:
                return self._add(move, self.untried)
        return None

    def _add_likeliest(
        self, state: State, seat: int, *, rng: Random, averages: MoveAverages
    ) -> Arm:
        if self.untried is None:
            self.untried = list(state.legal_moves(seat))
        return self._add(max(self.untried, key=averages.mean), self.untried)

    def _add(self, move: Move, untried: list[Move]) -> Arm:
        untried.remove(move)
        self.complete = not untried
        return self.arms.setdefault(encode(move), Arm(move))

    def _add_random(self, state: State, seat: int, *, rng: Random, tried: int) -> Arm | None:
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
        if arm.proof is None:
            arm.mean += (reward - arm.mean) / arm.visits
            arm.doubt = 1 / sqrt(arm.visits)
        if reward < self.low:
            self.low = reward
        if reward > self.high:
            self.high = reward

    def prove(self, arm: Arm, rewards: Sequence[float], *, seat: int, most: float) -> None:
        """Record an arm's certain result. It settles the node if it is `most`, or the last open."""
        if arm.proof is None:
            self.proven, arm.effort = self.proven + 1, arm.visits
        arm.proof, arm.mean, arm.doubt = rewards, rewards[seat], 0.0
        arms = self.arms.values()
        if arm.mean >= most or (self.complete and self.proven == len(arms)):
            self.proof = max((each.proof for each in arms if each.proof), key=lambda p: p[seat])

    def absorb(self, found: Iterable[tuple[Move, int, float, bool]], *, seat: int) -> None:
        """Add what a state's `fast_search` found. It lists every move, in a game of two seats."""
        certain = []
        for move, visits, mean, is_certain in found:
            arm = self.arms.setdefault(encode(move), Arm(move))
            self.visits += visits
            arm.visits += visits
            if is_certain:
                certain.append((arm, (1 - mean, mean) if seat else (mean, 1 - mean)))
            elif visits and not arm.proof:
                arm.mean += (mean - arm.mean) * visits / arm.visits
        self.complete = True
        for arm, rewards in certain:
            self.prove(arm, rewards, seat=seat, most=1.0)

    def favourite(self) -> Arm:
        """Choose the most visited move, unless another is proven to be at least as good."""
        arms = self.arms.values()
        proven = max((arm for arm in arms if arm.proof), key=_by_mean, default=None)
        likely = max((arm for arm in arms if not arm.proof), key=_by_visits, default=None)
        if proven and (self.proof or not likely or proven.mean > likely.mean):
            return proven
        assert likely
        return likely


def _by_mean(arm: Arm) -> tuple[float, int]:
    return arm.mean, -arm.effort if arm.mean > 0 else arm.effort


def _by_visits(arm: Arm) -> tuple[int, float]:
    return arm.visits, arm.mean


class Node:
    """All the states that look alike to the searching seat after the events that lead here."""

    __slots__ = ("arrivals", "bandits", "children")

    def __init__(self) -> None:
        self.bandits: dict[int, Bandit] = {}
        self.children: dict[bytes, Node] = {}
        self.arrivals: dict[bytes, int] = {}

    def child(self, event: bytes) -> "Node | None":
        """Give the node after an event, as the searching seat sees it, once it is common enough."""
        if (child := self.children.get(event)) is None:
            self.arrivals[event] = arrivals = self.arrivals.get(event, 0) + 1
            if arrivals > (_VISITS_TO_EXPAND if len(self.bandits) > 1 else 1):
                child = self.children[event] = Node()
        return child
