"""A match as the viewer reads it: one frame a ply, each picture a difference from the last."""

from collections.abc import Mapping, Sequence
from itertools import compress, count
from operator import attrgetter, ne

from msgspec import Struct
from msgspec.structs import replace

from compete.platform.game import State
from compete.platform.replay import Ply
from compete.platform.scene import Shape

Difference = list[Shape | tuple[int, int]]
"""A scene, as new shapes and as runs (start, length) that are copied from the scene before."""


class Frame(Struct, omit_defaults=True, gc=False):
    """The state after one ply, and how it came about."""

    scene: Difference
    to_move: Sequence[int] = ()
    text: str = ""
    """The picture of a game that has no scene."""
    moves: Sequence[tuple[int, str, float]] = ()
    """Seat, move and seconds."""
    forfeits: Sequence[int] = ()
    caption: str = ""
    points: Sequence[float] | None = None
    gauges: Mapping[str, Sequence[float]] | None = None


class Film:
    """Advances a state and keeps its frames, as a seat or else a spectator sees them."""

    def __init__(self, state: State, *, seat: int | None = None) -> None:
        self.state = state
        self.frames: list[Frame] = []
        self._seat = seat
        self._scene: list[Shape] = []
        self.frames.append(self._picture())

    def advance(self, ply: Ply) -> None:
        state = self.state
        moves = [
            (each.seat, state.format_move(each.move), round(each.seconds, 6)) for each in ply.moves
        ]
        caption = "" if ply.forfeits else state.describe(ply.event)
        ply.advance(state)
        frame = self._picture()
        frame.moves, frame.caption, frame.forfeits = moves, caption, ply.forfeits
        self.frames.append(frame)

    def _picture(self) -> Frame:
        state = self.state
        before, self._scene = self._scene, list(state.scene(self._seat))
        if self._seat is not None:  # A past frame is not clicked, and moves would swell it.
            self._scene = [replace(shape, moves=(), part=None) for shape in self._scene]
        points = state.points()
        # Copies, because a game may hand out the very lists that its next ply changes.
        return Frame(
            scene=difference(before, self._scene),
            to_move=tuple(state.to_move()),
            text="" if self._scene else state.text(self._seat),
            points=None if points is None else tuple(points),
            gauges={title: tuple(values) for title, values in state.gauges().items()} or None,
        )


def difference(before: Sequence[Shape], after: Sequence[Shape]) -> Difference:
    at = _shared_length(before, after)
    parts: Difference = [(0, at)] if at else []
    places = dict(zip(map(attrgetter("id"), before[at:]), count(at)))
    while at < len(after):
        start = places.get(after[at].id)
        if start is None or before[start] != after[at]:
            parts.append(after[at])
            at += 1
        else:
            length = _shared_length(before[start:], after[at:])
            parts.append((start, length))
            at += length
    return parts


def _shared_length(one: Sequence[Shape], other: Sequence[Shape]) -> int:
    return next(compress(count(), map(ne, one, other)), min(len(one), len(other)))
