"""The bot that a template rehearses with, loaded as a dropped file is."""

from compete.platform.bot import Bot
from compete.platform.game import State
from compete.platform.values import Move


class StandIn(Bot):
    def choose(self, state: State) -> Move:
        return self.rng.choice(state.legal_moves(self.seat))
