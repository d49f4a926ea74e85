import sys
import threading
import time

from compete import Bot


class ExitsWithAThreadRunning(Bot):
    def choose(self, state):
        threading.Thread(target=time.sleep, args=[3600]).start()
        sys.exit(1)
