import os
import time

from compete import Bot


class Entry(Bot):
    def choose(self, state):
        pipe = os.open("/proc/self/fd/4", os.O_RDONLY | os.O_NONBLOCK)
        while True:
            os.write(4, b"\n")
            try:
                os.read(pipe, 10)
            except BlockingIOError:
                time.sleep(0)
