import os

from compete import Bot


class WritesRawNesting(Bot):
    def choose(self, state):
        os.write(4, b"[" * 50_000 + b"\n")
