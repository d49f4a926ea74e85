"""Placing the territories of any map, so that none hides another."""

import numpy as np
from numpy.typing import NDArray

from compete.plugins.risk.board import Board, Point, distances

Points = NDArray[np.float64]

_BETWEEN_CONTINENTS = 0.6
"""Added to the steps between territories of different continents, to keep each one together."""


def lay_out(board: Board, *, width: float, height: float, gap: Point) -> list[Point]:
    """The author's positions or else a layout from the borders, fitted to a frame.

    Territories are then nudged until they are about `gap` apart, across or down.
    """
    distinct = len(set(board.positions)) > len(board.names) // 2  # Some editors write all 0, 0.
    points = np.array(board.positions) if distinct else _from_borders(board)
    frame = np.array([width, height])
    points = (points - points.min(axis=0)) / np.maximum(np.ptp(points, axis=0), 1e-6) * frame
    points = _spread(points / gap, frame=frame / gap) * gap
    return [(round(x, 1), round(y, 1)) for x, y in points.tolist()]


def _from_borders(board: Board) -> Points:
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
