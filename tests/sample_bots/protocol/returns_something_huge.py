from compete import Bot


class ReturnsSomethingHuge(Bot):
    def choose(self, state):
        return "x" * 2_000_000
