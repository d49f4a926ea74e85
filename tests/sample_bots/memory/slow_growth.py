import time

from compete import Bot


class SlowGrowth(Bot):
    def choose(self, state):
        hoard = []
        while True:
            hoard.append(b"x" * (1 << 20))
            time.sleep(0.001)
