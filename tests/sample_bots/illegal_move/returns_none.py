from compete import Bot


class ReturnsNone(Bot):
    def choose(self, state):
        return None
