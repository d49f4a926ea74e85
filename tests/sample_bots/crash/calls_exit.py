import sys

from compete import Bot


class CallsExit(Bot):
    def choose(self, state):
        sys.exit(0)
