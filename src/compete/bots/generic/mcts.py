"""Monte Carlo tree search for any game, written against `State` alone.

This is UCT (Kocsis and Szepesvári) with three known extensions. Seats that move at once choose
apart from each other (decoupled UCT). Each iteration plays in a fresh sample of whatever is hidden
(information set MCTS, by Cowling, Powley and Whitehouse). Moves join a node gradually (progressive
widening). Chance needs no node: the rules draw each outcome as often as it deserves.
"""

from collections.abc import Callable, Sequence
from typing import Annotated

from compete.bots.generic.tree import Arm, Bandit, Node
from compete.platform.bot import Bot
from compete.platform.game import State
from compete.platform.values import Move, encode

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
        bandit = root.bandits.get(self.seat)
        return bandit.favourite() if bandit else state.random_move(self.seat, self.rng)

    def _iterate(self, node: Node | None, state: State, *, hides: bool) -> None:
        """Walk down until the tree ends, judge the state there, and tell the path."""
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
        rng, plies = self.rng, 0
        while seats := state.to_move():
            if plies == self._rollout and state.value(self.seat) is not None:
                return state.value
            plies += 1
            if plies % 8 == 0 and self._iterations is None and self.time_left() < self._spare:
                return lambda _: 0.5
            state.apply(state.resolve({seat: state.random_move(seat, rng) for seat in seats}, rng))
        return _shares(state.ranks()).__getitem__


def _shares(ranks: Sequence[int]) -> list[float]:
    """The share of the other seats that each one beat, with a tie as half."""
    rivals = max(1, len(ranks) - 1)
    beaten = [sum(rank < other for other in ranks) + (ranks.count(rank) - 1) / 2 for rank in ranks]
    return [count / rivals for count in beaten]
