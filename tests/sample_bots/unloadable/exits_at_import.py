import sys

from compete import Bot

sys.exit(0)


class ExitsAtImport(Bot):
    def choose(self, state):
        return None
