import threading

from compete import Bot


class Deadlocks(Bot):
    def choose(self, state):
        lock = threading.Lock()
        lock.acquire()
        lock.acquire()
