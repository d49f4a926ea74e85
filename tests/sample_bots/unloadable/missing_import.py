import no_such_library

from compete import Bot


class MissingImport(Bot):
    def choose(self, state):
        return no_such_library.move()
