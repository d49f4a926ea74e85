"""The baseline for every game."""

from compete.platform.bot import Bot
from compete.platform.game import State
from compete.platform.values import Move


class RandomBot(Bot):
    """Any legal move."""

    def choose(self, state: State) -> Move:
        return state.random_move(self.seat, self.rng)
