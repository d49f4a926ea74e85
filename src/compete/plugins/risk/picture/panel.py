"""The strip under the map: how each seat stands, the last dice, and a player's hand and buttons.

It is laid out for a sheet 1200 wide, and scaled to the map's.
"""

from collections.abc import Iterator
from typing import Any

from compete.platform.scene import Shape
from compete.plugins.risk import narration
from compete.plugins.risk.cards import Card
from compete.plugins.risk.narration import counted
from compete.plugins.risk.notation import card_name
from compete.plugins.risk.phase import Phase
from compete.plugins.risk.picture.chart import Chart
from compete.plugins.risk.picture.clicks import Clicks
from compete.plugins.risk.position import Position

_WIDTH, _EDGE = 1200, 24
_SPECTATOR_HEIGHT, _PLAYER_HEIGHT = 112, 184
_HAND_WIDTH, _BUTTON_WIDTH = 950, 180
_DICE_COLOURS = ("#c0392b", "#f4f1ea")


class Panel:
    def __init__(self, position: Position, *, chart: Chart, viewer: int | None) -> None:
        self._position, self._viewer = position, viewer
        self._top, self._scale = chart.height, chart.width / _WIDTH
        self._depth = _SPECTATOR_HEIGHT if viewer is None else _PLAYER_HEIGHT
        self.bottom = self._top + self._depth * self._scale

    def shapes(self, clicks: Clicks) -> Iterator[Shape]:
        yield self._box("panel", (10, 0, _WIDTH - 20, self._depth - 10), fill="paper")
        yield from self._status()
        yield from self._dice()
        for seat in self._position.seats:
            yield from self._standing(seat)
        if self._viewer is not None:
            yield from self._hand(
                [card for card in self._position.hands[self._viewer] if card], clicks
            )
        for label, moves in clicks.buttons.items():
            frame = (_WIDTH - _EDGE - _BUTTON_WIDTH, 114, _BUTTON_WIDTH, 48)
            yield self._box("button", frame, size=19, text=label, fill="accent", moves=moves)

    def _status(self) -> Iterator[Shape]:
        position = self._position
        text = f"{narration.progress(position)}: {narration.task(position)}"
        yield self._text("status", (_EDGE, 22), size=19, text=text, fill="ink", anchor="start")
        text = narration.next_set(position)
        yield self._text(
            "set", (_WIDTH - _EDGE, 22), size=16, text=text, fill="muted", anchor="end"
        )

    def _dice(self) -> Iterator[Shape]:
        for side, throw in enumerate(self._position.last_roll or ()):
            for index, face in enumerate(throw):
                frame = (760 + 112 * side + 32 * index, 8, 28, 28)
                style = {"fill": _DICE_COLOURS[side], "stroke": "muted", "stroke_width": 1}
                title = f"The {('attacker', 'defender')[side]} rolled {face}"
                yield self._box(
                    f"die{side}-{index}", frame, size=19, text=str(face), title=title, **style
                )

    def _standing(self, seat: int) -> Iterator[Shape]:
        position = self._position
        x = _EDGE + seat * (_WIDTH - 2 * _EDGE) / max(4, len(position.seats))
        fade = 1 if seat in position.playing else 0.4
        moving = seat == position.turn and position.phase is not Phase.OVER
        frame = (x, 46, 14 if moving else 6, 46)
        yield self._box(
            f"seat{seat}", frame, fill=f"seat{seat}", opacity=fade, title=f"Seat {seat}"
        )
        text = counted(position.total_armies(seat), "army")
        text += f" on {position.owners.count(seat)}"
        text += f", +{position.income(seat)}" if seat in position.playing else ", out"
        style = {"fill": "ink", "anchor": "start", "opacity": fade}
        yield self._text(f"standing{seat}", (x + 22, 56), size=15, text=text, **style)
        hand = position.hands[seat]
        for index, card in enumerate(hand):
            frame = (x + 22 + index * min(20, 150 / len(hand)), 69, 17, 22)
            face = {"fill": "muted", "title": "A hidden card"}
            if card and self._viewer in (None, seat):
                face = {"fill": "panel", "text": card.kind[0].upper(), "title": self._title(card)}
            yield self._box(f"held{seat}-{index}", frame, size=13, stroke="muted", **face)

    def _hand(self, hand: list[Card], clicks: Clicks) -> Iterator[Shape]:
        for index, card in enumerate(hand):
            pitch = min(160, _HAND_WIDTH / len(hand))
            x, width = _EDGE + index * pitch, pitch - 8
            moves = clicks.cards.get(card.number, ())
            style: dict[str, Any] = {"fill": "panel", "stroke": "accent" if moves else "muted", "stroke_width": 1.5}
            name = f"card{card.number}"
            yield self._box(
                name, (x, 114, width, 48), title=self._title(card), moves=moves, **style
            )
            middle, label = x + width / 2, card_name(self._position, card)
            yield self._text(
                f"{name}kind", (middle, 129), size=16, text=card.kind.title(), fill="ink"
            )
            size = min(13, 1.8 * width / len(label))
            yield self._text(f"{name}name", (middle, 148), size=size, text=label, fill="muted")

    def _title(self, card: Card) -> str:
        return f"{card.kind.title()} card: {card_name(self._position, card)}"

    def _box(self, id: str, frame: tuple[float, ...], *, size: float = 0, **style: Any) -> Shape:
        x, y, w, h, r, size = (round(each * self._scale, 1) for each in (*frame, 5, size))
        return Shape(
            id=id, kind="rect", x=x, y=self._top + y, w=w, h=h, r=r, text_size=size, **style
        )

    def _text(self, id: str, at: tuple[float, float], *, size: float, **style: Any) -> Shape:
        x, y, size = (round(each * self._scale, 1) for each in (*at, size))
        return Shape(id=id, kind="text", x=x, y=self._top + y, text_size=size, **style)
