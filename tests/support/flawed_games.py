"""A plugin whose game fails on purpose, in the method that its option names."""

from compete import Game, State, hookimpl


class Countdown(State):
    def __init__(self, flaw):
        self.flaw, self.left = flaw, 4

    def trip(self, method):
        if method == self.flaw and self.left <= 2:
            raise RuntimeError(f"a flaw in {method}")

    def to_move(self):
        return [self.left % 2] if self.left else []

    def legal_moves(self, seat):
        return [1]

    def why_illegal(self, seat, move):
        self.trip("why_illegal")
        return None if int(move) == 1 else "only 1 is legal"  # It raises on most text.

    def resolve(self, moves, rng):
        self.trip("resolve")
        return object() if self.flaw == "event" else 1

    def redact(self, event, seat):
        return "nonsense" if self.flaw == "redact" else event

    def apply(self, event):
        self.trip("apply")
        self.left -= event

    def forfeit(self, seat):
        self.left = 0

    def ranks(self):
        self.trip("ranks")
        return [1, 2]


class Flawed(Game):
    """Half of its setups are flawed."""

    name = "flawed"

    def __init__(self, flaw=""):
        self.flaw = flaw

    def setup(self, seats, rng):
        flaw = rng.choice([self.flaw, ""])
        if flaw == "setup":
            raise RuntimeError("a flaw in setup")
        return flaw

    def start(self, setup):
        return Countdown(setup)


@hookimpl
def compete_games():
    return [Flawed]
