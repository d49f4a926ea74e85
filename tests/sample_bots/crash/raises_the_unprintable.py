from compete import Bot


class UnprintableError(Exception):
    def __str__(self):
        raise ValueError


class RaisesTheUnprintable(Bot):
    def choose(self, state):
        raise UnprintableError
