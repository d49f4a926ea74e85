from compete import Bot


class RaisesInInit(Bot):
    def __init__(self):
        raise RuntimeError("no weights")

    def choose(self, state):
        return state.random_move(self.seat, self.rng)
