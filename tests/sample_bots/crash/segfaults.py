import ctypes

from compete import Bot


class Segfaults(Bot):
    def choose(self, state):
        ctypes.string_at(0)
