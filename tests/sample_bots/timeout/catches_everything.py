import signal
import time

from compete import Bot


class CatchesEverything(Bot):
    def __init__(self):
        for each in (signal.SIGTERM, signal.SIGINT, signal.SIGALRM, signal.SIGXCPU):
            signal.signal(each, signal.SIG_IGN)

    def choose(self, state):
        while True:
            try:
                time.sleep(3600)
            except BaseException:
                continue
