import sys

from compete import Bot


class PrintsMegabytes(Bot):
    def choose(self, state):
        print("first words")
        print("x" * (2 << 20))
        print("last words", file=sys.stderr)
        return state.random_move(self.seat, self.rng)
