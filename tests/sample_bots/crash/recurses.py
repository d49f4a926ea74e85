from compete import Bot


class Recurses(Bot):
    def choose(self, state):
        return self.choose(state)
