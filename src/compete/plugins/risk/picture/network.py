"""Any map but the classic one, drawn as discs joined by lines, on a tint for each continent."""

from collections.abc import Iterator, Sequence
from colorsys import hls_to_rgb
from math import ceil, sqrt

import numpy as np
from numpy.typing import NDArray

from compete.platform.scene import Shape
from compete.plugins.risk.board import Point, RiskBoard, distances
from compete.plugins.risk.picture.drawing import MapDrawing, span

_WIDTH, _HEIGHT = 1200, 680
_ROOMY = 48
"""The territories that fit at full size. A map with more gets a larger sheet."""
_RADIUS, _MARGIN, _GAP = 15, 64, (92, 66)
_LONGEST_LABEL = 18
_HUES = (28, 182, 305, 105, 222, 355, 55, 265)
_KEY_WIDTH, _KEY_HEIGHT = 230, 24


def draw_network(board: RiskBoard) -> MapDrawing:
    scale = max(1, sqrt(len(board.names) / _ROOMY) ** 0.85)
    width, height = round(_WIDTH * scale), round(_HEIGHT * scale)
    points = lay_out(board, width=width - 2 * _MARGIN, height=height - 2 * _MARGIN, gap=_GAP)
    centres = [(round(x + _MARGIN, 1), round(y + _MARGIN - 16, 1)) for x, y in points]
    columns = width // _KEY_WIDTH
    return MapDrawing(
        board=board,
        width=width,
        height=height + _KEY_HEIGHT * ceil(len(board.continents) / columns),
        centres=centres,
        radius=_RADIUS,
        below=[*_tints(board, centres), *_borders(board, centres)],
        above=[*_names(board, centres), *_key(board, top=height, columns=columns)],
    )


def _tint(continent: int) -> str:
    lap, place = divmod(continent, len(_HUES))
    channels = hls_to_rgb((_HUES[place] + 13 * lap) / 360, (0.52, 0.36, 0.7)[lap % 3], 0.65)
    return "#" + "".join(f"{round(255 * each):02x}" for each in channels)


def _tints(board: RiskBoard, centres: Sequence[Point]) -> Iterator[Shape]:
    for index, continent in enumerate(board.continents):
        for each in continent.territories:
            x, y = centres[each]
            yield Shape(
                id=f"tint{each}", kind="circle", x=x, y=y, r=31, fill=_tint(index), opacity=0.32
            )


def _borders(board: RiskBoard, centres: Sequence[Point]) -> Iterator[Shape]:
    tints = {each: _tint(index) for index, each in enumerate(board.continents)}
    for source, target in board.borders:
        home = board.continent_of[source]
        inland = home is board.continent_of[target]
        one_way = board.is_one_way(source, target)
        yield Shape(
            id=f"border{source}-{target}",
            kind="arrow" if one_way else "line",
            points=span(centres[source], centres[target], margin=_RADIUS + 2),
            stroke=tints[home] if inland else "muted",
            stroke_width=4 if one_way else 2.5 if inland else 1.5,  # An arrow's head grows with it.
            opacity=0.7,
        )


def _names(board: RiskBoard, centres: Sequence[Point]) -> Iterator[Shape]:
    for index, (name, (x, y)) in enumerate(zip(board.names, centres, strict=True)):
        text = _clipped(name)
        yield Shape(
            id=f"name{index}", kind="text", x=x, y=y + 25, text=text, text_size=12, fill="ink"
        )


def _key(board: RiskBoard, *, top: float, columns: int) -> Iterator[Shape]:
    for index, continent in enumerate(board.continents):
        row, column = divmod(index, columns)
        x, y = 30 + column * _KEY_WIDTH, top + row * _KEY_HEIGHT
        yield Shape(id=f"key{index}", kind="circle", x=x, y=y, r=8, fill=_tint(index), opacity=0.6)
        yield Shape(
            id=f"bonus{index}",
            kind="text",
            x=x + 14,
            y=y,
            anchor="start",
            text=f"{_clipped(continent.name)} +{continent.bonus}",
            text_size=14,
            fill="muted",
        )


def _clipped(name: str) -> str:
    # In the middle, because names often differ only in a last word such as North.
    return name if len(name) <= _LONGEST_LABEL else f"{name[: _LONGEST_LABEL - 7]}…{name[-6:]}"


Points = NDArray[np.float64]

_BETWEEN_CONTINENTS = 0.6
"""Added to the steps between territories of different continents, to keep each one together."""


def lay_out(board: RiskBoard, *, width: float, height: float, gap: Point) -> list[Point]:
    """The author's positions or else a layout from the borders, fitted to a frame.

    Territories are then nudged until they are about `gap` apart, across or down.
    """
    distinct = len(set(board.positions)) > len(board.names) // 2  # Some editors write all 0, 0.
    points = np.array(board.positions) if distinct else _from_borders(board)
    frame = np.array([width, height])
    points = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-6) * frame
    points = _spread(points / gap, frame=frame / gap) * gap
    return [(round(x, 1), round(y, 1)) for x, y in points.tolist()]


def _from_borders(board: RiskBoard) -> Points:
    """Points as far apart as they are in steps: classical scaling, then stress majorisation."""
    links = [out + back for out, back in zip(board.neighbours, board.approaches, strict=True)]
    rows = (distances([start], links) for start in board.territories)
    steps = np.array([[row[each] for each in board.territories] for row in rows], dtype=float)
    homes = np.array([continent.territories[0] for continent in board.continent_of])
    steps += _BETWEEN_CONTINENTS * (homes[:, None] != homes)
    squares = steps**2
    centred = squares - squares.mean(axis=0) - squares.mean(axis=1)[:, None] + squares.mean()
    points = _main_axes(-centred / 2) + _jitter(len(steps))
    weights = np.divide(1, squares, out=np.zeros_like(steps), where=steps > 0)
    for _ in _rounds(len(points)):
        pull = weights * steps / _apart(points)
        points = _product(weights - pull, points) + pull.sum(axis=1)[:, None] * points
        points /= weights.sum(axis=1)[:, None]
    return points


def _main_axes(matrix: Points) -> Points:
    """Its two leading eigenvectors, by power iteration, each scaled by the root of its value."""
    axes = _jitter(len(matrix))
    for _ in range(30):
        axes, scales = np.linalg.qr(_product(matrix, axes))
    scaled: Points = axes * np.sqrt(np.abs(scales.diagonal()))
    return scaled


def _spread(points: Points, *, frame: Points) -> Points:
    """Push apart points that are closer than 1, within the frame."""
    points = points + _jitter(len(points))
    for _ in _rounds(len(points)):
        apart = _apart(points)
        if apart.min() > 0.97:
            break
        push = np.maximum(0, 1 - apart) / apart / 2
        shift = push.sum(axis=1)[:, None] * points - _product(push, points)
        points = np.clip(points + shift, 0, frame)
    return points


def _rounds(count: int) -> range:
    """A round takes time by the square of the territories, so the largest maps get fewer."""
    return range(min(120, 30_000_000 // count**2))


def _product(matrix: Points, points: Points) -> Points:
    # Not `@`, whose threads spin for many times longer than the work when the cores are busy.
    return np.column_stack([(matrix * column).sum(axis=1) for column in points.T])


def _apart(points: Points) -> Points:
    x, y = points.T
    apart: Points = np.sqrt((x[:, None] - x) ** 2 + (y[:, None] - y) ** 2) + 1e-9
    np.fill_diagonal(apart, 1)
    return apart


def _jitter(count: int) -> Points:
    """Enough to give points that coincide a direction in which to part."""
    return np.random.default_rng(0).uniform(-0.01, 0.01, (count, 2))
