"""The table of Kuhn poker and of Leduc poker."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from compete.platform.pieces import FELT, WHITE, Point, box, card, fixed_button, label
from compete.platform.scene import Shape
from compete.platform.text.words import number
from compete.plugins.openspiel.pictures.picture import Picture

_KUHN = """
Each player antes 1 chip and gets one card, from a deck of J, Q and K. Each further player adds a
rank.

There is one round of betting. Check, or bet 1. After a bet, each of the others calls 1 or folds.
The highest card that is still in takes the pot. Your score is the chips that you win or lose.

Type check, bet, call or fold. To a bot, check and fold are action 0, and bet and call are action
1.
"""
_LEDUC = """
Each player antes 1 chip and gets one card, from a deck with two each of J, Q and K. Each further
player adds a rank.

After a round of betting, one shared card is turned up, and a second round follows. A bet or raise
is 2 chips in the first round and 4 in the second. A round has at most a bet and one raise.

A card that pairs the shared card takes the pot. Otherwise the highest card does, and equal cards
split it. Your score is the chips that you win or lose.

Type check, bet, call, raise or fold. To a bot, fold is action 0, check and call are 1, and bet and
raise are 2.
"""
_RANKS = (*map(str, range(2, 11)), *"JQKA")
_BUTTONS = (
    (("Fold",), "There is no bet to fold to."),
    (("Check", "Call"), ""),
    (("Bet", "Raise"), "No more raises are allowed in this round."),
)


class _Hand:
    """The cards and the betting, worked out from the actions so far."""

    def __init__(self, state: Any) -> None:
        game, self.seats = state.get_game(), state.num_players()
        self.is_kuhn = game.get_type().short_name == "kuhn_poker"
        self._has_suits = not (self.is_kuhn or game.get_parameters()["suit_isomorphism"])
        self.cards: list[str] = []
        """Each seat's, and then the shared one."""
        self.stakes, self.said = [1] * self.seats, [""] * self.seats
        self._raises = 0
        for step in state.full_history():
            if step.player < 0:
                self.cards.append(self._face(step.action))
                self.said = [word if word == "Fold" else "" for word in self.said]
                self._raises = 0
            else:
                self.said[step.player], stake = self.bet(step.player, step.action)
                self._raises += stake > max(self.stakes)
                self.stakes[step.player] = stake

    def bet(self, seat: int, action: int) -> tuple[str, int]:
        """Give an action's name, and the seat's stake after it."""
        own, most = self.stakes[seat], max(self.stakes)
        if action == 0 and own < most:
            return "Fold", own
        if action == 1 and own == most and self.is_kuhn:
            return "Bet 1", 2
        if action == 2 and self._raises < 2:
            size = 4 if len(self.cards) > self.seats else 2
            return f"{'Raise' if own < most else 'Bet'} {size}", most + size
        return f"Call {most - own}" if own < most else "Check", most

    @property
    def still_in(self) -> list[int]:
        return [seat for seat, word in enumerate(self.said) if word != "Fold"]

    def _face(self, dealt: int) -> str:
        ranks = "JQK" if self.seats == 2 else _RANKS[-self.seats - 1 :]
        return ranks[dealt // 2] + "♠♥"[dealt % 2] if self._has_suits else ranks[dealt]


@dataclass(frozen=True, kw_only=True, eq=False)
class PokerTable(Picture):
    def name(self, state: Any, move: int, given: str) -> str:
        hand = _Hand(state)
        name, _ = hand.bet(state.current_player(), move)
        # With `action_mapping`, a fold or a raise that is not possible counts as a call.
        is_mapped = not hand.is_kuhn and move != 1 and name.startswith("C")
        return f"{name} ({given})" if is_mapped else name

    def spellings(self, state: Any, move: int) -> Sequence[str]:
        return self.name(state, move, "").split()[:1]

    def caption(self, before: Any, after: Any) -> str:
        hand = _Hand(after)
        if after.is_terminal():
            if len(hand.still_in) == 1:
                return f"Seat {hand.still_in[0]} takes the pot with no showdown."
            shown = ", ".join(f"seat {seat} has {hand.cards[seat]}" for seat in hand.still_in)
            return f"Showdown: {shown}."
        if not before.history():
            return "The deal."
        is_turned = len(hand.cards) > len(_Hand(before).cards)
        return f"The shared card is {hand.cards[-1]}." if is_turned else ""

    def scene(self, state: Any, moves: Mapping[int, str], *, seat: int | None) -> list[Shape]:
        hand, own = _Hand(state), seat or 0
        width = max(100, 32 * (hand.seats - 1))
        middle = width / 2
        shapes = [Shape("table", "rect", w=width, h=84 if seat is None else 98, r=4, fill=FELT)]
        is_showdown = state.is_terminal() and len(hand.still_in) > 1
        for each in range(hand.seats):
            is_seen = seat in (None, each) or (is_showdown and each in hand.still_in)
            after = (each - own) % hand.seats
            at = (width * (after - 0.5) / (hand.seats - 1), 22) if after else (middle, 62)
            shapes += _player(state, hand, each, at, face=hand.cards[each] if is_seen else "")
        pot = f"Pot {sum(hand.stakes)}"
        shapes.append(label("pot", (middle, 42), pot, size=6, fill=WHITE))
        if not hand.is_kuhn:
            shared = "".join(hand.cards[hand.seats :])
            shapes += card("shared card", (middle - 30, 42), shared, width=13)
            shapes.append(label("shared", (middle - 30, 54), "shared", size=3.8, fill=WHITE))
        if moves and (owed := max(hand.stakes) - hand.stakes[own]):
            shapes.append(label("owed", (width - 20, 42), f"{owed} to call", size=5, fill=WHITE))
        return shapes if seat is None else [*shapes, *_buttons(moves, middle=middle)]


def _player(state: Any, hand: _Hand, seat: int, at: Point, *, face: str) -> Iterator[Shape]:
    """Draw a card, with the name and the stake on the side that is away from the pot."""
    (x, y), away = at, 1 if at[1] > 42 else -1
    yield from card(f"card {seat}", at, face, width=13, opacity=1 if seat in hand.still_in else 0.5)
    name = f"seat {seat}"
    yield box(name, (x, y + 17.5 * away), 30, 6.4, r=3.2, fill=f"seat{seat % 6}", text=name)
    note = " · ".join(filter(None, [hand.said[seat], f"{hand.stakes[seat]} in"]))
    if state.is_terminal():
        gain = state.returns()[seat]
        result = f"{'wins' if gain > 0 else 'loses'} {number(abs(gain))}" if gain else "splits"
        note = result if seat in hand.still_in else f"Fold · {result}"
    yield label(f"note {seat}", (x, y + 11.6 * away), note, size=3.8, fill=WHITE)


def _buttons(moves: Mapping[int, str], *, middle: float) -> Iterator[Shape]:
    for place, (verbs, why_not) in enumerate(_BUTTONS):
        fitting = [
            move for move, name in moves.items() if name.startswith(verbs) and "(" not in name
        ]
        move, at = next(iter(fitting), None), (middle + 32 * (place - 1), 90.5)
        text = verbs[0] if move is None else moves[move]
        yield fixed_button(text, at, (30, 11.5), move=move, hint="Click your bet.", why_not=why_not)


KUHN, LEDUC = PokerTable(rules=_KUHN), PokerTable(rules=_LEDUC)
