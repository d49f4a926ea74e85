from compete import Bot


class PlaysOffTheBoard(Bot):
    def choose(self, state):
        return 99, 3
