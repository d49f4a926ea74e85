"""The strip under the map: the phase, the dice, each seat's holdings and the viewer's cards."""

from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple

from compete.platform.scene import Shape
from compete.platform.text import words
from compete.plugins.risk import notation
from compete.plugins.risk.moves import RiskMove
from compete.plugins.risk.notation import card_name
from compete.plugins.risk.picture.drawing import MapDrawing
from compete.plugins.risk.position import Card, Phase, Position

Trades = Mapping[int, Sequence[RiskMove]]
"""The trades that each card can be clicked for, by its number."""

_WIDTH, _LEFT, _RIGHT = 1200, 24, 1176
_DICE = (("attacker", "#c0392b"), ("defender", "#f4f1ea"))


class Strip(NamedTuple):
    """Turns places on a panel 1200 wide into shapes under a map of any size."""

    top: float
    scale: float
    depth: float

    @property
    def bottom(self) -> float:
        return self.top + self.depth * self.scale

    def box(self, id: str, frame: tuple[float, ...], *, size: float = 0, **style: Any) -> Shape:
        x, y, w, h, r, size = [round(each * self.scale, 1) for each in (*frame, 5, size)]
        return Shape(id, "rect", x=x, y=self.top + y, w=w, h=h, r=r, text_size=size, **style)

    def text(self, id: str, at: tuple[float, float], *, size: float, **style: Any) -> Shape:
        x, y, size = [round(each * self.scale, 1) for each in (*at, size)]
        return Shape(id, "text", x=x, y=self.top + y, text_size=size, **style)


class _Standing(NamedTuple):
    seat: int
    seats: int
    moving: bool
    armies: int
    territories: int
    income: int | None
    """None for a seat that is out."""


def strip_under(drawing: MapDrawing, *, for_player: bool) -> Strip:
    return Strip(top=drawing.height, scale=drawing.width / _WIDTH, depth=184 if for_player else 112)


def shapes(
    position: Position, *, strip: Strip, viewer: int | None, trades: Trades
) -> Iterator[Shape]:
    status = f"{notation.progress(position)}: {notation.task(position)}"
    yield from _heading(strip, status=status, next_set=notation.next_set(position))
    for side, throw in enumerate(position.last_roll or ()):
        for index, face in enumerate(throw):
            yield _die(strip, side=side, index=index, face=face)
    for seat, hand in enumerate(position.hands):
        standing = _Standing(
            seat=seat,
            seats=len(position.hands),
            moving=seat == position.turn and position.phase is not Phase.OVER,
            armies=position.total_armies(seat),
            territories=position.owners.count(seat),
            income=position.income(seat) if seat in position.playing else None,
        )
        shown = viewer in (None, seat)
        titles = tuple([_title(position, card) if card and shown else "" for card in hand])
        yield from _standing(strip, standing, cards=titles)
    if viewer is not None:
        yield from _hand(position, strip=strip, seat=viewer, trades=trades)


@lru_cache(maxsize=64)
def _heading(strip: Strip, *, status: str, next_set: str) -> list[Shape]:
    return [
        strip.box("panel", (0, 0, _WIDTH, strip.depth), fill="paper"),
        strip.text("status", (_LEFT, 24), size=19, text=status, fill="ink", anchor="start"),
        strip.text("set", (_RIGHT, 24), size=16, text=next_set, fill="muted", anchor="end"),
    ]


@lru_cache(maxsize=64)
def _die(strip: Strip, *, side: int, index: int, face: int) -> Shape:
    roller, colour = _DICE[side]
    return strip.box(
        f"die{side}-{index}",
        (850 + (42 + 32 * index if side else -32 * index), 10, 28, 28),
        size=19,
        text=str(face),
        title=f"The {roller} rolled {face}",
        fill=colour,
        stroke="muted",
        stroke_width=1,
    )


@lru_cache(maxsize=64)
def _standing(strip: Strip, standing: _Standing, *, cards: tuple[str, ...]) -> list[Shape]:
    """`cards` holds each card's title, which is empty if the card is face down."""
    seat, seats, moving, armies, territories, income = standing
    x = _LEFT + seat * (_RIGHT - _LEFT) / max(4, seats)
    fade = 0.45 if income is None else 1
    holdings = f"{words.counted(armies, 'army')} on {territories}"
    text = f"{holdings}, {'out' if income is None else f'+{income}'}" if armies else "—"
    title = f"Seat {seat}: armies, territories and armies a turn"
    bar = (x, 50, 14 if moving else 6, 46)
    drawn = [
        strip.box(f"seat{seat}", bar, fill=f"seat{seat}", opacity=fade, title=title),
        strip.text(f"holds{seat}", (x + 22, 60), size=14, text=text, anchor="start", opacity=fade),
    ]
    for index, card in enumerate(cards):
        shape = strip.box(
            f"held{seat}-{index}",
            (x + 22 + index * min(20, 150 / len(cards)), 73, 17, 22),
            size=13,
            text=card[:1],
            title=card or "A hidden card",
            fill="panel" if card else "muted",
            stroke="muted",
            stroke_width=1,
        )
        drawn.append(shape)
    return drawn


def _hand(position: Position, *, strip: Strip, seat: int, trades: Trades) -> Iterator[Shape]:
    hand = [card for card in position.hands[seat] if card]
    for index, card in enumerate(hand):
        pitch = min(160, (_RIGHT - _LEFT) / len(hand))
        x, width = _LEFT + index * pitch, pitch - 8
        name, moves = f"card{card.number}", trades.get(card.number, ())
        yield strip.box(
            name,
            (x, 114, width, 48),
            title=_title(position, card),
            moves=moves,
            fill="panel",
            stroke="muted",
            stroke_width=1.5,
        )
        middle, label = x + width / 2, card_name(position, card)
        yield strip.text(f"{name}kind", (middle, 129), size=16, text=card.kind.title())
        size = min(13, 1.5 * width / len(label))
        yield strip.text(f"{name}name", (middle, 148), size=size, text=label, fill="muted")


def _title(position: Position, card: Card) -> str:
    return f"{card.kind.title()} card: {card_name(position, card)}"
