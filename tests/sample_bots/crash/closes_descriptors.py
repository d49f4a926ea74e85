import os
import time

from compete import Bot


class ClosesDescriptors(Bot):
    def choose(self, state):
        os.closerange(0, 256)
        time.sleep(3600)
