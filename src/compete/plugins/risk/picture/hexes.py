"""Outlines of regions that are drawn as letters on a grid of hexagons."""

from collections.abc import Collection
from typing import TypeAlias

from compete.plugins.risk.board import Point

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
