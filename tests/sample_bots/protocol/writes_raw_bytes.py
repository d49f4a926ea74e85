import os

from compete import Bot


class WritesRawBytes(Bot):
    def choose(self, state):
        os.write(4, b"\xff\x00\xfe")
        return state.random_move(self.seat, self.rng)
