import threading

from compete import Bot


class Entry(Bot):
    def choose(self, state):
        while True:
            threading.Thread(target=threading.Event().wait, daemon=True).start()
