"""Monte Carlo tree search for any game, written against `State` alone.

This is UCT (Kocsis and Szepesvári) with known extensions. Seats that move at once choose apart
from each other (decoupled UCT). Each iteration plays in a fresh sample of whatever is hidden
(information set MCTS, by Cowling, Powley and Whitehouse). Moves join a node gradually (progressive
widening). Certain results are proven (MCTS-Solver, by Winands, Björnsson and Saito). Moves that did
well elsewhere are preferred (MAST, by Finnsson and Björnsson). Chance needs no node: the rules draw
each outcome as often as it deserves.
"""

from collections import defaultdict
from collections.abc import Callable, Sequence
from math import inf
from random import Random
from typing import Annotated, Any

from compete.bots.generic.tree import Arm, Bandit, MoveAverages, Node
from compete.platform.bot import Bot
from compete.platform.game import State, shares_beaten
from compete.platform.values import Event, Move, encode

_SPARE_SHARE, _SPARE_SECONDS = 0.05, 0.002
"""Time left unused, for a collection of garbage and for sending the move."""
_GREED = 0.6
"""The share of a fast playout's moves that are the best by their averages. The rest are random."""
_FAST_SWEEP = 0.0003
"""A state's `fast_search` takes over if it tries every move once in this many seconds. A search in
Python would then spend most of its time in the tree, and make a tenth of the iterations."""


class _OutOfTime(Exception):
    """Ends a playout that the clock has no room for."""


class _WatchedRandom(Random):
    """Passes on another generator's numbers, and tells whether the rules drew any."""

    def __init__(self, source: Random) -> None:
        self._source, self.drawn = source, False
        self.gauss_next: float | None = None

    def random(self) -> float:
        self.drawn = True
        return self._source.random()

    def getrandbits(self, k: int, /) -> int:
        self.drawn = True
        return self._source.getrandbits(k)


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
        self._chance = _WatchedRandom(self.rng)
        self._averages: dict[int, MoveAverages] = defaultdict(MoveAverages)
        self._hides = self._has_fast_playout = self._has_chance = False
        self._tree: Node | None = None
        self._has_observed = False
        self._keeps_tree = iterations is None

    def observe(self, event: Event) -> None:
        self._tree = self._tree and self._tree.children.get(encode(event))
        self._has_observed = True

    def choose(self, state: State) -> Move:
        self._spare = self.time_left() * _SPARE_SHARE + _SPARE_SECONDS
        self._hides = (type(state).sample, type(state).redact) != (State.sample, State.redact)
        self._has_fast_playout = hasattr(state, "fast_playout") and not self._hides
        if not (self._tree and self._keeps_tree and self._has_observed and not self._hides):
            self._tree = Node()
        self._has_observed = False
        if len(moves := state.legal_moves(self.seat)) == 1:
            return moves[0]
        bandit = self._ask_fast_search(state, moves=len(moves)) or self._search(self._tree, state)
        if not bandit.visits:
            return state.random_move(self.seat, self.rng)
        best = bandit.favourite()
        if self._compete_by_points:
            self.note(points=round(best.mean, 3), iterations=bandit.visits)
        else:
            self.note(best.mean, iterations=bandit.visits)
        return best.move

    def _ask_fast_search(self, state: Any, *, moves: int) -> Bandit | None:
        """Fill the time with a state's own searches, and add them up. None if they do not suit."""
        if self._iterations or self._compete_by_points or not hasattr(state, "fast_search"):
            return None
        bandit = Bandit()
        bandit.absorb(state.fast_search(_FAST_SWEEP, self.rng), seat=self.seat)
        if bandit.visits < moves and not bandit.proof:
            return None
        # It watches the wall clock, so on a busy machine there is time left for another.
        while not bandit.proof and (seconds := self.time_left() - self._spare) > _FAST_SWEEP:
            bandit.absorb(state.fast_search(seconds, self.rng), seat=self.seat)
        return bandit

    def _search(self, root: Node, state: State) -> Bandit:
        for averages in self._averages.values():
            averages.fade()
        bandit = root.bandits.setdefault(self.seat, Bandit())
        if self._iterations is not None:
            for _ in range(self._iterations):
                self._iterate(root, state.sample(self.rng))
            return bandit
        slowest, left = 0.0, self.time_left()
        while left - slowest > self._spare and not bandit.proof:
            self._iterate(root, state.sample(self.rng))
            before, left = left, self.time_left()
            slowest = max(slowest, before - left)
        return bandit

    def _iterate(self, node: Node | None, state: State) -> None:
        """Walk down until the tree ends, judge the state there, and update each move on the way."""
        chance, hides = self._chance, self._hides
        path: list[tuple[int, Bandit, Arm]] = []
        certain_from, proof = 0, None
        while node and not proof and (seats := state.to_move()):
            moves, is_alone = {}, len(seats) == 1
            for seat in seats:
                if (bandit := node.bandits.get(seat)) is None:
                    bandit = node.bandits[seat] = Bandit()
                    # With a third seat, play goes on after a forfeit, which is not observed.
                    self._keeps_tree &= seat < 2
                win = None if self._has_chance else bandit.add_win(state, seat, self.rng)
                arm = win or bandit.pick(
                    state,
                    seat,
                    rng=self.rng,
                    exploration=self._exploration,
                    varies=hides and seat != self.seat,
                    averages=self._averages[seat] if self._has_fast_playout and is_alone else None,
                )
                moves[seat], proof = arm.move, arm.proof
                path.append((seat, bandit, arm))
            chance.drawn, chance.gauss_next = False, None  # `gauss` keeps a number in hand.
            event = state.resolve(moves, chance)
            self._has_chance |= chance.drawn
            if chance.drawn or hides or not is_alone:
                certain_from = len(path)
            node = node.child(encode(state.redact(event, self.seat) if hides else event))
            state.apply(event)
        if not proof and not state.to_move():
            proof = self._rewards(state)
        played: dict[int, list[Move]] = defaultdict(list)
        reward = proof.__getitem__ if proof else self._judge(state, played)
        for seat, bandit, arm in path:
            bandit.learn(arm, reward(seat) or 0.0)
        if self._has_fast_playout:
            for seat, _, arm in path:
                played[seat].append(arm.move)
            for seat, own in played.items():
                self._averages[seat].learn(own, reward(seat) or 0.0)
        while proof and len(path) > certain_from:
            seat, bandit, arm = path.pop()
            bandit.prove(arm, proof, seat=seat, most=inf if self._compete_by_points else 1.0)
            proof = bandit.proof

    def _judge(self, state: State, played: dict[int, list[Move]]) -> Callable[[int], float | None]:
        """Give each seat's reward: the game's value if it has one, or else a playout's result."""
        rng, plies, by_points = self.rng, 0, self._compete_by_points
        try:
            if self._has_fast_playout:
                self._play_out_fast(state, played)
            while seats := state.to_move():
                if plies == self._rollout and not by_points and state.value(self.seat) is not None:
                    return state.value
                plies += 1
                if plies % 8 == 0:
                    self._check_clock()
                moves = {seat: state.random_move(seat, rng) for seat in seats}
                state.apply(state.resolve(moves, rng))
        except _OutOfTime:
            if not by_points:
                return lambda _: 0.5
        rewards = self._rewards(state)
        return rewards.__getitem__ if rewards else lambda _: 0.0

    def _play_out_fast(self, state: Any, played: dict[int, list[Move]]) -> None:
        random, averages = self.rng.random, self._averages

        def choose(seat: int, moves: Sequence[Move]) -> Move:
            if random() < _GREED:
                move = max(moves, key=averages[seat].mean)
            else:
                move = moves[int(random() * len(moves))]
            (own := played[seat]).append(move)
            if not len(own) % 4:
                self._check_clock()
            return move

        state.fast_playout(choose, self.rng)

    def _check_clock(self) -> None:
        if self._iterations is None and self.time_left() < self._spare:
            raise _OutOfTime

    def _rewards(self, state: State) -> Sequence[float] | None:
        return state.points() if self._compete_by_points else shares_beaten(state.ranks())
