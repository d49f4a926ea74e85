from compete import Bot


class MisspellsItsGame(Bot):
    game = "gomuku"

    def choose(self, state):
        return None
