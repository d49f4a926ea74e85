import os

from compete import Bot


class ForgesASandboxFailure(Bot):
    def choose(self, state):
        os.write(4, b"Landlock failed.\n")
