"""A starter bot for Gomoku. Copy this file, give it your name, and make it better."""

from compete import Bot


class Neighbour(Bot):
    """Wins if it can, blocks if it must, and otherwise plays where its own stones are thickest."""

    game = "gomoku"

    def choose(self, state):
        moves = state.legal_moves(self.seat)
        self.rng.shuffle(moves)
        for seat in (self.seat, 1 - self.seat):
            for move in moves:
                if state.wins(seat, move):
                    return move

        def friends(move):
            x, y = move
            around = [state.at(x + dx, y + dy) for dx in (-1, 0, 1) for dy in (-1, 0, 1)]
            return around.count(self.seat)

        return max(moves, key=friends)
