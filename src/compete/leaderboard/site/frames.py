"""A match as the viewer reads it: one frame for each ply, stored or live."""

from collections.abc import Mapping, Sequence
from itertools import compress, count
from operator import attrgetter, ne

from msgspec import Struct
from msgspec.structs import replace

from compete.platform.game import Game, State
from compete.platform.records import Match
from compete.platform.replay import Ply, Replay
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
    forfeits: Sequence[tuple[int, str]] = ()
    """Seat, and `resigns` or `forfeits`."""
    caption: str = ""
    points: Sequence[float] | None = None
    gauges: Mapping[str, Sequence[float]] | None = None


class FrameRecorder:
    """Keeps the frames of a state that another advances, as a seat or else a spectator sees them.

    Call `draw` for the start. Then, for each ply, call `describe` before it and `draw` after it.
    """

    def __init__(self, state: State, *, seat: int | None = None) -> None:
        self.state = state
        self.frames: list[Frame] = []
        self._seat = seat
        self._scene: list[Shape] = []
        self._next = Frame([])

    def describe(self, ply: Ply) -> None:
        state = self.state
        moves = [
            (each.seat, state.format_move(each.move), round(each.seconds, 6)) for each in ply.moves
        ]
        caption = ply.caption(state) or ("" if state.to_move() else "The deal.")
        self._next = Frame([], moves=moves, forfeits=ply.departures(), caption=caption)

    def draw(self) -> None:
        state = self.state
        before, self._scene = self._scene, list(state.scene(self._seat))
        if self._seat is not None:  # A past frame is not clicked, and moves would swell it.
            shown = [each for each in self._scene if not (each.popup or each.kind == "button")]
            self._scene = [replace(shape, moves=(), part=None, hint="") for shape in shown]
        points = state.shown_points()
        # Copies, because a game may hand out the very lists that its next ply changes.
        frame = replace(
            self._next,
            scene=difference(before, self._scene),
            to_move=tuple(state.to_move()),
            text="" if self._scene else state.text(self._seat),
            points=None if points is None else tuple(points),
            gauges={title: tuple(values) for title, values in state.gauges().items()} or None,
        )
        self.frames.append(frame)


def frames_of(match: Match, game: Game) -> list[Frame]:
    """Draw a stored match as a spectator sees it."""
    replay = Replay(match, game)
    recorder = FrameRecorder(replay.state)
    for ply in replay:
        recorder.draw()
        recorder.describe(ply)
    recorder.draw()
    return recorder.frames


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
