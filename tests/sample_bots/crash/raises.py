from compete import Bot


class Raises(Bot):
    def choose(self, state):
        return 1 / 0
