"""The classic map. `world.txt` draws it with a letter for each territory, in the map's order.

Each letter is a cell on a grid of hexagons.
"""

from collections.abc import Collection, Iterable, Iterator
from itertools import product
from math import dist
from pathlib import Path
from statistics import fmean
from string import ascii_letters as LETTERS
from typing import TypeAlias

from compete.platform.scene import Shape
from compete.plugins.risk.board import Point, RiskBoard, Territory
from compete.plugins.risk.picture.drawing import MapDrawing

Cell: TypeAlias = tuple[int, int]
"""A letter's column and row in the text. Cells in a row are two columns apart."""
Corner: TypeAlias = tuple[int, int]
"""Counted in columns and thirds of a row, so that neighbours share corners exactly."""

_STEPS = ((1, -1), (2, 0), (1, 1), (-1, 1), (-2, 0), (-1, -1))
_CORNERS = ((0, -2), (1, -1), (1, 1), (0, 2), (-1, 1), (-1, -1))
"""Clockwise. The edge from corner i to the next faces the neighbour at step i."""


class HexGrid:
    def __init__(self, text: str) -> None:
        self.letters = {
            (column, row): letter
            for row, line in enumerate(text.splitlines())
            for column, letter in enumerate(line)
            if letter.isalpha()
        }

    def cells(self, letters: Collection[str]) -> list[Cell]:
        return [cell for cell, letter in self.letters.items() if letter in letters]

    def touching(self, letter: str) -> set[str]:
        around = {(x + dx, y + dy) for x, y in self.cells(letter) for dx, dy in _STEPS}
        return {self.letters[cell] for cell in around if cell in self.letters} - {letter}

    def outlines(self, letters: Collection[str]) -> list[list[Point]]:
        """The loops around these letters, in columns and rows.

        They join the middles of the hexagons' edges, which irons out the zigzag, and keep only
        those corners at which three regions meet, so that neighbours still fit together.
        """
        edges: dict[Corner, tuple[Corner, tuple[str | None, ...]]] = {}
        for x, y in self.cells(letters):
            corners = [(x + dx, 3 * y + dy) for dx, dy in _CORNERS]
            for side, (dx, dy) in enumerate(_STEPS):
                beyond = self.letters.get((x + dx, y + dy))
                if beyond is None or beyond not in letters:
                    edges[corners[side]] = corners[(side + 1) % 6], (self.letters[x, y], beyond)
        loops = []
        left = set(edges)
        while left:
            corner, loop = min(left), []
            while corner in left:
                left.remove(corner)
                following, sides = edges[corner]
                loop.append(((corner[0] + following[0]) / 2, (corner[1] + following[1]) / 2))
                if edges[following][1] != sides:
                    loop.append(following)
                corner = following
            loops.append([(x, y / 3) for x, y in _bends(loop)])
        return loops


def _bends(loop: list[Point]) -> list[Point]:
    triples = zip(loop[-1:] + loop[:-1], loop, loop[1:] + loop[:1], strict=True)
    return [
        b for a, b, c in triples if (b[0] - a[0]) * (c[1] - b[1]) != (b[1] - a[1]) * (c[0] - b[0])
    ]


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


def draw_world(board: RiskBoard) -> MapDrawing:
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
    return MapDrawing(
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


def _sea_lanes(board: RiskBoard, wrapped: frozenset[Territory]) -> Iterator[Shape]:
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


def _labels(board: RiskBoard, middles: list[Point]) -> Iterator[Shape]:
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
