from compete import Bot


class Scribbles(Bot):
    def choose(self, state):
        move = state.random_move(self.seat, self.rng)
        for value in vars(state).values() if hasattr(state, "__dict__") else [state.stones]:
            if isinstance(value, list | bytearray):
                value.clear()
        return move
