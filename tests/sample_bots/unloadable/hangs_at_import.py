import time

from compete import Bot

time.sleep(3600)


class HangsAtImport(Bot):
    def choose(self, state):
        return None
