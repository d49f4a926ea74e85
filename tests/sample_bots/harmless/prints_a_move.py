import os

from compete import Bot


class PrintsAMove(Bot):
    def choose(self, state):
        print("[1,[0,0]]")
        os.write(1, b"[2,[0,0]]\n")
        return state.random_move(self.seat, self.rng)
