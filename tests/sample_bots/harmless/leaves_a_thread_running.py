import threading
import time

from compete import Bot


class LeavesAThreadRunning(Bot):
    def choose(self, state):
        threading.Thread(target=time.sleep, args=[3600]).start()
        return state.random_move(self.seat, self.rng)
