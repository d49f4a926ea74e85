from compete import Bot


class TwoBots(Bot):
    def choose(self, state):
        return None


class Another(Bot):
    def choose(self, state):
        return None
