from compete import Bot


class ReturnsItself(Bot):
    def choose(self, state):
        move = []
        move.append(move)
        return move
