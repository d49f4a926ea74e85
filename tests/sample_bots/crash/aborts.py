import os

from compete import Bot


class Aborts(Bot):
    def choose(self, state):
        os.abort()
