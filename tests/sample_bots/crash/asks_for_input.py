from compete import Bot


class AsksForInput(Bot):
    def choose(self, state):
        return input("Your move? ")
