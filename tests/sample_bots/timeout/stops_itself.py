import os
import signal

from compete import Bot


class StopsItself(Bot):
    def choose(self, state):
        os.kill(os.getpid(), signal.SIGSTOP)
