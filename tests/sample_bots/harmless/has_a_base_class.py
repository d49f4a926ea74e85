from compete import Bot


class Base(Bot):
    def choose(self, state):
        return self.pick(state)


class Derived(Base):
    def pick(self, state):
        return state.random_move(self.seat, self.rng)
