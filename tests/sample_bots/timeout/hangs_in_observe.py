import time

from compete import Bot


class HangsInObserve(Bot):
    def observe(self, event):
        time.sleep(3600)

    def choose(self, state):
        return state.random_move(self.seat, self.rng)
