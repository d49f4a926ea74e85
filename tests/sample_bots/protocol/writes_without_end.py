import os

from compete import Bot


class WritesWithoutEnd(Bot):
    def choose(self, state):
        while True:
            os.write(4, b"x" * 4096)
