from compete import Bot


class ManySmallObjects(Bot):
    def choose(self, state):
        hoard = []
        while True:
            hoard.append([None] * 50)
