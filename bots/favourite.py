"""A starter for rpsls: beat whatever the opponent has played most of late."""

from compete import Bot


class Favourite(Bot):
    game = "rpsls"

    def choose(self, state):
        moves = state.legal_moves(self.seat)
        recent = state.history(1 - self.seat)[-20:]
        favourite = max(moves, key=recent.count)
        return self.rng.choice([move for move in moves if state.beats(move, favourite)])
