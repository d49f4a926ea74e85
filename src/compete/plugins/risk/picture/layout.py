"""Placing the territories of any map, so that none hides another."""

import numpy as np
from numpy.typing import NDArray

from compete.plugins.risk.board import Board, Point, distances

Points = NDArray[np.float64]

_ROUNDS = 120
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
    scales, axes = np.linalg.eigh(-centred / 2)
    points: Points = axes[:, :-3:-1] * np.sqrt(np.abs(scales[:-3:-1])) + _jitter(len(steps))
    weights = np.divide(1, squares, out=np.zeros_like(steps), where=steps > 0)
    for _ in range(_ROUNDS):
        pull = weights * steps / _apart(points)
        points = (weights - pull) @ points + pull.sum(axis=1)[:, None] * points
        points /= weights.sum(axis=1)[:, None]
    return points


def _spread(points: Points, *, frame: Points) -> Points:
    """Push apart points that are closer than 1, within the frame."""
    points = points + _jitter(len(points))
    for _ in range(_ROUNDS):
        apart = _apart(points)
        if apart.min() > 0.97:
            break
        push = np.maximum(0, 1 - apart) / apart / 2
        points = np.clip(points + push.sum(axis=1)[:, None] * points - push @ points, 0, frame)
    return points


def _apart(points: Points) -> Points:
    x, y = points.T
    apart: Points = np.sqrt((x[:, None] - x) ** 2 + (y[:, None] - y) ** 2) + 1e-9
    np.fill_diagonal(apart, 1)
    return apart


def _jitter(count: int) -> Points:
    """Enough to give points that coincide a direction in which to part."""
    return np.random.default_rng(0).uniform(-0.01, 0.01, (count, 2))
