from compete import Bot


class SkipsSuper(Bot):
    def __init__(self):
        assert self.seat in (0, 1)
        assert self.time_left() > 0
        self.rng.random()

    def choose(self, state):
        return state.random_move(self.seat, self.rng)
