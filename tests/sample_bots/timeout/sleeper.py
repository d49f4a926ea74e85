import time

from compete import Bot


class Sleeper(Bot):
    def choose(self, state):
        time.sleep(3600)
