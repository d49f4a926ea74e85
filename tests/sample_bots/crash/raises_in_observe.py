from compete import Bot


class RaisesInObserve(Bot):
    def observe(self, event):
        raise KeyError("surprise")

    def choose(self, state):
        return state.random_move(self.seat, self.rng)
