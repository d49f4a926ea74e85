import os

from compete import Bot


class NeverReads(Bot):
    def choose(self, state):
        os.dup(3)
        os.dup2(os.pipe()[0], 3)
        return state.random_move(self.seat, self.rng)
