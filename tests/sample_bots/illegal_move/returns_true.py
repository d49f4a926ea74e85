from compete import Bot


class ReturnsTrue(Bot):
    def choose(self, state):
        return True, True
