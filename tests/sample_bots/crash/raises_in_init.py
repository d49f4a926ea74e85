from compete import Bot


class RaisesInInit(Bot):
    def __init__(self):
        if self.seat == 0:
            raise RuntimeError("no weights for this seat")

    def choose(self, state):
        raise RuntimeError("no weights")
