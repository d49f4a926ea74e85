"""A game in which many seats move at once, and play on when one forfeits."""

from compete import Game, State, hookimpl


class Shouts(State):
    def __init__(self, seats):
        self.seats, self.playing, self.rounds = seats, list(range(seats)), 0

    def to_move(self):
        return list(self.playing) if self.rounds < 5 else []

    def legal_moves(self, seat):
        return range(1000)

    def resolve(self, moves, rng):
        return list(moves.values())

    def apply(self, event):
        self.rounds += 1

    def forfeit(self, seat):
        self.playing.remove(seat)

    def ranks(self):
        return [1] * self.seats


class Crowd(Game):
    name = "crowd"
    seats = (4,)

    def start(self, setup):
        return Shouts(setup["seats"])


@hookimpl
def compete_games():
    return [Crowd]
