import numpy

from compete import Bot


class ReturnsNumpy(Bot):
    def choose(self, state):
        return numpy.array(state.random_move(self.seat, self.rng))
