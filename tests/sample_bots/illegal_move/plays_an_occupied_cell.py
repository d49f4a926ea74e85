from compete import Bot


class PlaysAnOccupiedCell(Bot):
    def choose(self, state):
        return 0, 0
