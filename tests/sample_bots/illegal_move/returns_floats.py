from compete import Bot


class ReturnsFloats(Bot):
    def choose(self, state):
        return [float(each) for each in state.random_move(self.seat, self.rng)]
