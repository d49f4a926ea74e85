from compete import Bot


class ReturnsNan(Bot):
    def choose(self, state):
        return float("nan"), 0
