"""The table of hearts. A card's number is 4 times its rank, plus its suit."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from compete.platform.pieces import FELT, WHITE, box, card, label
from compete.platform.scene import Shape
from compete.platform.text.words import counted, place
from compete.plugins.openspiel.pictures.picture import Picture

_RULES = """
Four players get 13 cards each, and play one hand. First each passes three cards to the left, to
the right or across, or nobody passes: chance decides.

The 2♣ leads. Follow suit if you can. The highest card of the suit that was led takes the trick,
and its player leads next. No points may be played on the first trick, and hearts may not be led
until a heart or the Q♠ has been played, unless you hold nothing else. The options change these
rules.

Each heart that you take is 1 point, and the Q♠ is 13. You score 26 less those points, and the
highest score wins. If you take all 26 you shoot the moon: you score 26, and the others score 0.

Type a card as its rank and its suit's letter, such as QS, or 10H or TH.
"""
_RANKS = (*map(str, range(2, 11)), *"JQKA")
_SUITS, _SUIT_NAMES = "♣♦♥♠", ("clubs", "diamonds", "hearts", "spades")
_HEARTS, _JACK_OF_DIAMONDS, _QUEEN_OF_SPADES = 2, 37, 43
_SUIT_ORDER = (0, 1, 3, 2)
"""Black and red by turns."""
_PASSES = ("", "left", "across", "right")
_DEALT = 53
"""The actions of chance: the direction of the pass, and then each card."""
_NAME_AT = ((50, 68), (14.5, 28), (50, 5), (85.5, 28))
_TRICK_AT = ((50, 51.5), (37, 40), (50, 28.5), (63, 40))
"""Clockwise from the viewer, who sits at the bottom."""

Trick = Sequence[tuple[int, int]]
"""Each seat and its card, in the order of play."""


def _face(card: int) -> str:
    return _RANKS[card // 4] + _SUITS[card % 4]


def _taker(trick: Trick) -> int:
    return max((card, seat) for seat, card in trick if card % 4 == trick[0][1] % 4)[1]


class _Deal:
    """The hands and the tricks, worked out from the actions so far."""

    def __init__(self, state: Any) -> None:
        steps = [(step.player, step.action) for step in state.full_history()]
        self._jack = -10 if state.get_game().get_parameters()["jd_bonus"] else 0
        self.direction = steps[0][1]
        start = _DEALT + (12 if self.direction else 0)
        self.is_passing = len(steps) < start
        self.held = [{card for _, card in steps[1 + seat : _DEALT : 4]} for seat in range(4)]
        """With the cards that have been played from each hand."""
        passes, plays = steps[_DEALT:start], steps[start:]
        self.passed = {card for _, card in passes}
        for seat, each in () if self.is_passing else passes:
            self.held[seat].remove(each)
            self.held[(seat + self.direction) % 4].add(each)
        self.gone = self.passed if self.is_passing else {card for _, card in plays}
        *self.done, self.trick = [plays[at : at + 4] for at in range(0, len(plays) + 1, 4)]

    def points_in(self, trick: Trick) -> int:
        special = {_QUEEN_OF_SPADES: 13, _JACK_OF_DIAMONDS: self._jack}
        return sum(special.get(card, card % 4 == _HEARTS) for _, card in trick)

    def taken(self, seat: int) -> int:
        return sum(self.points_in(trick) for trick in self.done if _taker(trick) == seat)

    def shot_the_moon(self, seat: int) -> bool:
        cards = [card for trick in self.done if _taker(trick) == seat for _, card in trick]
        return sum(card % 4 == _HEARTS or card == _QUEEN_OF_SPADES for card in cards) == 14

    def why_not(self, card: int, *, legal: Collection[int]) -> str:
        if self.trick and (led := self.trick[0][1] % 4) == min(legal) % 4 != card % 4:
            return f"You must follow suit: play {_SUIT_NAMES[led]}."
        if self.done:
            return "Hearts cannot be led until they are broken."
        if self.trick:
            return "No points may be played on the first trick."
        return f"The first lead is {' or '.join(map(_face, legal))}."


@dataclass(frozen=True, kw_only=True, eq=False)
class HeartsTable(Picture):
    def name(self, state: Any, move: int, given: str) -> str:
        return f"Pass {_face(move)}" if _Deal(state).is_passing else _face(move)

    def spellings(self, state: Any, move: int) -> Sequence[str]:
        return _face(move), _RANKS[move // 4] + "CDHS"[move % 4]

    def shows_move(self, state: Any) -> bool:
        return not _Deal(state).is_passing

    def score(self, state: Any) -> list[float]:
        if state.is_terminal():  # Only now is a shot at the moon counted.
            return list(state.returns())
        return [26 - taken for taken in map(_Deal(state).taken, range(4))]

    def caption(self, before: Any, after: Any) -> str:
        deal = _Deal(after)
        if not before.history():
            return "The deal."
        if deal.trick or not deal.done:
            return ""
        trick = deal.done[-1]
        return f"Seat {_taker(trick)} takes the trick: {counted(deal.points_in(trick), 'point')}."

    def scene(self, state: Any, moves: Mapping[int, str], *, seat: int | None) -> list[Shape]:
        deal, own = _Deal(state), seat or 0
        shapes = [Shape("table", "rect", w=100, h=112, r=4, fill=FELT), *_corners(deal)]
        for each in range(4):
            side = (each - own) % 4
            shapes += self._player(state, deal, each, side=side)
            if seat is None and side:
                shapes += _listed_hand(deal.held[each] - deal.gone, side=side)
        for each, played in deal.trick or (deal.done[-1] if deal.done else ()):
            shapes += card(f"card {played}", _TRICK_AT[(each - own) % 4], _face(played), width=12)
        return [*shapes, *_hand(deal, own, legal=moves)]

    def _player(self, state: Any, deal: _Deal, seat: int, *, side: int) -> Iterator[Shape]:
        (x, y), name, note = _NAME_AT[side], f"seat {seat}", f"{deal.taken(seat)} taken"
        yield box(name, (x, y), 26, 6.4, r=3.2, fill=f"seat{seat}", text=name)
        if state.is_terminal():
            scores = self.score(state)
            note = "Shot the moon" if deal.shot_the_moon(seat) else note
            rank = 1 + sum(score > scores[seat] for score in scores)
            result = f"{place(rank)} · scores {scores[seat]:.0f}"
            yield label(f"place {seat}", (x, y + 11), result, size=3.6, fill=WHITE)
        yield label(f"taken {seat}", (x, y + 6), note, size=3.8, fill=WHITE)


def _corners(deal: _Deal) -> Iterator[Shape]:
    """Draw the last trick on the left, and the stage of the hand on the right."""
    verb = "Pass" if deal.is_passing else "Passed"
    way = f"{verb} {_PASSES[deal.direction]}" if deal.direction else "No passing"
    stage = "" if deal.is_passing else f"Trick {min(13, len(deal.done) + 1)} of 13"
    for row, text in enumerate(filter(None, (way, stage))):
        yield label(f"stage {row}", (97, 5 + 5 * row), text, size=3.6, fill=WHITE, anchor="end")
    if deal.done:
        taker = _taker(deal.done[-1])
        yield box(
            "last trick", (17.5, 3.2), 31, 4.8, r=2, fill=f"seat{taker}", text=f"seat {taker} took"
        )
        for at, (_, played) in enumerate(deal.done[-1]):
            yield from card(f"last {at}", (5.5 + 8 * at, 11), _face(played), width=7.6)


def _listed_hand(cards: Collection[int], *, side: int) -> Iterator[Shape]:
    """Write out another seat's hand by suit, for a spectator."""
    held = [[_RANKS[each // 4] for each in sorted(cards) if each % 4 == suit] for suit in range(4)]
    suits = [f"{_SUITS[at]}\ufe0e{' '.join(held[at])}" for at in _SUIT_ORDER if held[at]]
    x, y = _NAME_AT[side]
    for row, text in enumerate(["  ".join(suits)] if side == 2 else suits):
        at = (x, y + 13.2) if side == 2 else (x, y + 12 + 4.8 * row)
        size = 3.6 if side == 2 else min(3.6, 56 / len(text))
        yield label(f"hand {side} {row}", at, text, size=size, fill=WHITE)


def _hand(deal: _Deal, seat: int, *, legal: Collection[int]) -> Iterator[Shape]:
    """Draw the viewer's cards in two rows. A card keeps its place when others go."""
    held = sorted(deal.held[seat], key=lambda each: (_SUIT_ORDER[each % 4], each))
    hint = "Click a card to play it."
    if deal.is_passing:
        count = len(deal.passed & deal.held[seat]) + 1
        hint = f"Click a card to pass {_PASSES[deal.direction]} ({count} of 3)."
    for at, each in enumerate(held):
        style: dict[str, Any] = {}
        if each in legal:
            style = {"moves": [each], "hint": hint}
        elif legal and each not in deal.gone:
            style = {"opacity": 0.65, "hint": deal.why_not(each, legal=legal)}
        if each not in deal.gone:
            row, column = divmod(at, 7)
            centre = (9.5 + 13.5 * column + 6.75 * row, 85.5 + 17 * row)
            yield from card(f"card {each}", centre, _face(each), width=12, **style)


HEARTS = HeartsTable(rules=_RULES, sides=("North", "East", "South", "West"))
