"""The classic map. `world.txt` draws it with a letter for each territory, in the map's order."""

from collections.abc import Iterable, Iterator
from itertools import product
from math import dist
from pathlib import Path
from statistics import fmean
from string import ascii_letters as LETTERS

from compete.platform.scene import Shape
from compete.plugins.risk.board import Board, Point, Territory
from compete.plugins.risk.picture.chart import Chart
from compete.plugins.risk.picture.hexes import HexGrid

GRID = HexGrid(Path(__file__).with_name("world.txt").read_text(encoding="ascii"))

_WIDTH, _HEIGHT = 1200, 674
_COLUMN, _ROW, _MARGIN = 11.2, 22.4, 36
_SHORT_NAMES = {
    "Northwest Territory": "NW Territory",
    "Western United States": "Western US",
    "Eastern United States": "Eastern US",
    "Central America": "C. America",
    "Great Britain": "Britain",
    "Western Europe": "W. Europe",
    "Northern Europe": "N. Europe",
    "Southern Europe": "S. Europe",
    "Middle East": "Mid. East",
    "Western Australia": "W. Australia",
    "Eastern Australia": "E. Australia",
}
_CONTINENT_LABELS = ((6, 16), (13, 23), (43, 22), (35, 10.4), (96, 13), (89, 27.4))
"""Columns and rows of open sea beside each continent."""


def world_chart(board: Board) -> Chart:
    middles = [_middle(territory) for territory in board.territories]
    wrapped = frozenset(map(board.territory, ("Alaska", "Kamchatka")))
    coasts = [
        _flat(loop)
        for continent in board.continents
        for loop in GRID.outlines({LETTERS[each] for each in continent.territories})
    ]
    land = [
        Shape(id=f"land{index}", kind="polygon", points=coast, fill="paper")
        for index, coast in enumerate(coasts)
    ]
    shores = [
        Shape(id=f"coast{at}", kind="line", points=coast + coast[:4], stroke="ink", stroke_width=3)
        for at, coast in enumerate(coasts)
    ]
    sea = Shape(id="sea", kind="rect", w=_WIDTH, h=_HEIGHT + 12, r=12, fill="#3f8fd0", opacity=0.13)
    return Chart(
        board=board,
        width=_WIDTH,
        height=_HEIGHT,
        centres=[(x, round(y - 8, 1)) for x, y in middles],
        radius=14,
        below=[sea, *_sea_lanes(board, wrapped), *land],
        above=[*shores, *_labels(board, middles)],
        outlines=[_flat(GRID.outlines(LETTERS[each])[0]) for each in board.territories],
        wrapped=wrapped,
    )


def _place(column: float, row: float) -> Point:
    return round(_MARGIN + column * _COLUMN, 1), round(_MARGIN + row * _ROW - 8, 1)


def _flat(loop: Iterable[Point]) -> tuple[float, ...]:
    return tuple(each for point in loop for each in _place(*point))


def _middle(territory: Territory) -> Point:
    columns, rows = zip(*GRID.cells(LETTERS[territory]), strict=True)
    return _place(fmean(columns), fmean(rows))


def _sea_lanes(board: Board, wrapped: frozenset[Territory]) -> Iterator[Shape]:
    """A line across the narrowest water, for each border whose territories do not touch."""
    lanes: list[tuple[float, ...]] = []
    for one, other in board.borders:
        if {one, other} == wrapped:
            (west, y), (east, _) = _middle(one), _middle(other)
            lanes += [(0, y, west, y), (east, y - 14, _WIDTH, y - 14)]
        elif LETTERS[other] not in GRID.touching(LETTERS[one]):
            lanes.append(_crossing(one, other))
    for index, lane in enumerate(lanes):
        yield Shape(id=f"lane{index}", kind="line", points=lane, stroke="muted", stroke_width=2.5)


def _crossing(one: Territory, other: Territory) -> tuple[float, ...]:
    shores = ([_place(*cell) for cell in GRID.cells(LETTERS[each])] for each in (one, other))
    here, there = _middle(one), _middle(other)

    def detour(ends: tuple[Point, ...]) -> float:
        return 2 * dist(ends[0], ends[1]) + dist(here, ends[0]) + dist(ends[1], there)

    start, end = min(product(*shores), key=detour)
    return (*start, *end)


def _labels(board: Board, middles: list[Point]) -> Iterator[Shape]:
    for index, (name, (x, y)) in enumerate(zip(board.names, middles, strict=True)):
        text = _SHORT_NAMES.get(name, name)
        yield Shape(
            id=f"name{index}", kind="text", x=x, y=y + 14, text=text, text_size=12.5, fill="ink"
        )
    for index, continent in enumerate(board.continents):
        x, y = _place(*_CONTINENT_LABELS[index])
        text = f"{continent.name} +{continent.bonus}"
        yield Shape(
            id=f"bonus{index}", kind="text", x=x, y=y, text=text, text_size=16, fill="muted"
        )
