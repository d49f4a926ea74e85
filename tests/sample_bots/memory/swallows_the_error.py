import contextlib

from compete import Bot


class SwallowsTheError(Bot):
    def choose(self, state):
        hoard = []
        while True:
            with contextlib.suppress(MemoryError):
                hoard.append(b"x" * (1 << 20))
