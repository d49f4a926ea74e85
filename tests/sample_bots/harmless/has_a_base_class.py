from compete import Bot


class _Base(Bot):
    def choose(self, state):
        return self.pick(state)


class Derived(_Base):
    def pick(self, state):
        return state.random_move(self.seat, self.rng)
