from compete import Bot


class ReturnsSomethingNested(Bot):
    def choose(self, state):
        move = []
        for _ in range(100):
            move = [move]
        return move
