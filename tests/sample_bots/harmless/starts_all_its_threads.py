import threading

from compete import Bot


class Entry(Bot):
    def __init__(self):
        never = threading.Event()
        for _ in range(256):
            threading.Thread(target=never.wait, daemon=True).start()

    def choose(self, state):
        return state.random_move(self.seat, self.rng)
