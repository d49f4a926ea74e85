"""The part of the picture that depends on the map alone."""

from collections.abc import Sequence
from dataclasses import dataclass
from math import dist

from compete.platform.scene import Shape
from compete.plugins.risk.board import Point, RiskBoard, Territory


@dataclass(frozen=True, kw_only=True, eq=False)
class MapDrawing:
    board: RiskBoard
    width: float
    height: float
    centres: Sequence[Point]
    """Where each territory shows its armies."""
    radius: float
    below: Sequence[Shape]
    above: Sequence[Shape]
    """What is drawn under the territories, and over them."""
    outlines: Sequence[Sequence[float]] = ()
    """Each territory's polygon, on a map that has them."""
    wrapped: frozenset[Territory] = frozenset()
    """Two territories whose border runs off one edge and in at the other."""


def span(start: Point, end: Point, *, margin: float) -> tuple[float, ...]:
    """The points of a line between two discs, stopping `margin` short of each centre."""
    (x0, y0), (x1, y1) = start, end
    cut = min(0.4, margin / (dist(start, end) or 1))
    dx, dy = (x1 - x0) * cut, (y1 - y0) * cut
    return tuple(round(each, 1) for each in (x0 + dx, y0 + dy, x1 - dx, y1 - dy))
