"""Kuhn poker, as a plugin for compete."""

from compete import Game, HiddenState, hookimpl

CARDS = "JQK"


class KuhnPoker(Game):
    """Poker with three cards. Each seat stakes one chip, gets one card, and may bet one more."""

    name = "kuhn-poker"
    move_time = 0.1
    ranked_by = "points"
    least_points = -2

    def start(self, setup):
        return Hand()


class Hand(HiddenState):
    """A move is "pass" or "bet". After a bet, to pass is to fold, and to bet is to call."""

    def __init__(self):
        self.cards, self.moves, self.chips = ["?", "?"], [], None

    def resolve_deal(self, rng):
        return rng.sample(CARDS, 2)

    def to_move(self):
        return [] if self.chips else [len(self.moves) % 2]

    def legal_moves(self, seat):
        return ["pass", "bet"]

    def resolve(self, moves, rng):
        return moves[len(self.moves) % 2]

    def apply(self, event):
        if isinstance(event, list):
            self.cards = list(event)
            return
        self.moves.append(event)
        higher = int(CARDS.index(self.cards[1]) > CARDS.index(self.cards[0]))
        match self.moves[-2:]:
            case ["pass", "pass"]:
                self._pay(higher, 1)
            case ["bet", "bet"]:
                self._pay(higher, 2)
            case ["bet", "pass"]:
                self._pay(len(self.moves) % 2, 1)

    def _pay(self, winner, chips):
        self.chips = [chips if seat == winner else -chips for seat in (0, 1)]

    def forfeit(self, seat):
        self._pay(1 - seat, 2)

    def points(self):
        return self.chips or [0, 0]

    def ranks(self):
        return [1 if chips > 0 else 2 for chips in self.chips]

    def view(self, seat):
        return {"card": self.cards[seat], "moves": self.moves}

    def all_moves(self):
        return ("pass", "bet")

    def observation_of(self, view):
        """Which card the seat holds, and then which move was made at each of three turns."""
        import numpy  # Not at the top: every command imports a plugin.

        turns = [*view["moves"], None, None, None][:3]
        bets = [made == move for made in turns for move in self.all_moves()]
        return numpy.array([view["card"] == card for card in CARDS] + bets, numpy.float32)

    def redact(self, event, seat):
        return None if isinstance(event, list) else event  # Bets are announced, and cards are not.

    def format_move(self, move):
        return move

    def text(self, seat=None):
        cards = [card if seat in (None, owner) else "?" for owner, card in enumerate(self.cards)]
        return f"Cards: {' '.join(cards)}\nMoves: {' '.join(self.moves)}"


@hookimpl
def compete_games():
    return [KuhnPoker]
