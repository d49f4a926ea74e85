import mmap

from compete import Bot


class SharedMapping(Bot):
    def choose(self, state):
        shared = mmap.mmap(-1, 1 << 30)
        for _ in range(1 << 10):
            shared.write(b"x" * (1 << 20))
        return state.random_move(self.seat, self.rng)
