from compete import Bot


class Spinner(Bot):
    def choose(self, state):
        while True:
            pass
