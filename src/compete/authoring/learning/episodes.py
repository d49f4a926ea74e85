"""What both environments share: a game's matches as arrays, numbered actions and rewards."""

from collections.abc import Collection
from operator import index
from random import Random
from typing import Any

import numpy
from gymnasium import spaces

from compete.platform.errors import InputError
from compete.platform.game import State, ranked_by, shares_beaten, start_at_random
from compete.platform.values import Move, brief
from compete.referee.scoresheet import final_ranks
from compete.settings import Settings

NO_MATCH = "No match is being played. Call reset() first."
_LARGEST = numpy.finfo(numpy.float32).max
_NEEDS = {"all_moves": "a numbering of its moves", "observation": "an array of what a seat sees"}


class Episodes:
    """One game at one size of table. Raises InputError if it lacks what a learner needs."""

    def __init__(self, settings: Settings) -> None:
        self.game, self.seats = game, seats = settings.rules, settings.pool.seats
        state = start_at_random(game, seats=seats, rng=Random(0))
        moves, observation = state.all_moves(), state.observation(0)
        if moves is None or observation is None:
            found = zip(_NEEDS.items(), (moves, observation), strict=True)
            lacks = [f"{what} (State.{name})" for (name, what), each in found if each is None]
            raise InputError(f"{game.name} cannot be learnt: it lacks {' and '.join(lacks)}.")
        if getattr(observation, "dtype", None) != numpy.float32:
            given = getattr(observation, "dtype", type(observation).__name__)
            raise InputError(f"State.observation must give a numpy array of float32, not {given}.")
        self.moves, self._shape = moves, observation.shape
        self._by_points = ranked_by(game, seats=seats) == "points"

    def observation_space(self) -> spaces.Box:
        return spaces.Box(-_LARGEST, _LARGEST, self._shape, numpy.float32)

    def move_of(self, action: Any, state: State, seat: int) -> Move:
        """Give the move that an action stands for. Raises InputError unless it is legal."""
        try:
            number = index(action)
        except TypeError:
            number = -1
        if not 0 <= number < len(self.moves):
            last = len(self.moves) - 1
            raise InputError(f"An action is a whole number from 0 to {last}, not {brief(action)}.")
        move = self.moves[number]
        if move not in state.legal_moves(seat):
            reason = state.why_illegal(seat, move)
            raise InputError(f"Action {number}, the move {brief(move)}, is illegal: {reason}.")
        return move

    def returns(self, state: State, forfeited: Collection[int] = ()) -> list[float] | None:
        """Give each seat's sum of rewards so far, or None if there has been no reward."""
        if self._by_points:
            return [float(each) for each in state.points() or [0] * self.seats]
        if self.game.scores_rounds and (won := state.points()):
            return [float(2 * each - sum(won)) for each in won]
        if state.to_move():
            return None
        ranks = final_ranks(state, seats=self.seats, forfeits=dict.fromkeys(forfeited, 0))
        return [2 * share - 1 for share in shares_beaten([rank or 0 for rank in ranks])]
