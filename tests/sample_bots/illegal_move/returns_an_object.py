from compete import Bot


class ReturnsAnObject(Bot):
    def choose(self, state):
        return object()
