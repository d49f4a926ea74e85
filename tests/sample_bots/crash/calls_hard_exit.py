import os

from compete import Bot


class CallsHardExit(Bot):
    def choose(self, state):
        os._exit(0)
