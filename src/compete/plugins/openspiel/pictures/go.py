"""The board of go, with the last stone, the captures and the score."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

from msgspec.structs import replace

from compete.platform.pieces import BLACK, RED, Point, box, label
from compete.platform.scene import Shape
from compete.platform.text.words import number
from compete.plugins.openspiel.pictures.boards import Board, Cell, Rows, go_point

_RULES = """
Black and white take turns to place a stone on a crossing, or to pass. A group with no empty point
beside it is captured. You may not leave your own group with none, or take back a ko at once. If a
whole position comes up again, the match is a draw.

Two passes in a row end the match. Each side scores its stones, and the empty points that only its
stones border. White adds the komi. No stone is taken as dead, so capture before you pass.

Type a point as its letter and number, such as d4, or type pass. There is no column i.
"""
_MARKS, _EMPTY = ("X", "O"), "+"
_STARS = {9: (2, 6), 13: (3, 9), 19: (3, 9, 15)}


def _region(rows: Rows, start: Cell) -> tuple[set[Cell], set[Cell]]:
    """Find the points that are joined to one and like it, and the points that border them."""
    inside, border, waiting = {start}, set(), [start]
    while waiting:
        x, y = waiting.pop()
        for cell in {(x - 1, y), (x + 1, y), (x, y - 1), (x, y + 1)} - inside:
            if min(cell) < 0 or max(cell) >= len(rows):
                continue
            if rows[cell[1]][cell[0]] == rows[y][x]:
                inside.add(cell)
                waiting.append(cell)
            else:
                border.add(cell)
    return inside, border


def areas(rows: Rows) -> list[int]:
    """Count black's and white's stones, each with the empty points that only they border."""
    counts, left = [0, 0], set(product(range(len(rows)), range(len(rows))))
    while left:
        x, y = start = min(left)
        inside, border = _region(rows, start)
        left -= inside
        owners = {rows[y][x] for x, y in border} if rows[y][x] == _EMPTY else {rows[y][x]}
        if len(owners) == 1:
            counts[_MARKS.index(owners.pop())] += len(inside)
    return counts


def _why_not(rows: Rows, cell: Cell, *, seat: int) -> str:
    if rows[cell[1]][cell[0]] != _EMPTY:
        return "That point already has a stone."
    for x, y in _region(rows, cell)[1]:
        liberties = {(x, y) for x, y in _region(rows, (x, y))[1] if rows[y][x] == _EMPTY}
        if rows[y][x] != _MARKS[seat] and liberties == {cell}:
            return "That is a ko: play somewhere else before you take back."
    return "That would be suicide: the stone's group would have no liberty."


@dataclass(frozen=True, kw_only=True, eq=False)
class GoBoard(Board):
    def name(self, state: Any, move: int, given: str) -> str:
        return given.split()[1].replace("PASS", "Pass")

    def scene(self, state: Any, moves: Mapping[int, str], *, seat: int | None) -> list[Shape]:
        frame, *shapes = super().scene(state, moves, seat=seat)
        rows = self.read(str(state))
        size, centres = len(rows), self.centres(rows, seat=seat)
        lines = _STARS.get(size, ())
        stars = {*product(lines, lines), (size // 2, size // 2)} if lines else ()
        dots = [Shape(f"star {at}", "circle", *centres[at], r=0.1, fill=BLACK) for at in stars]
        for last in state.history()[-1:]:
            if last < size * size:
                at = centres[last % size, size - 1 - last // size]
                shapes.append(Shape("last", "circle", *at, r=0.22, stroke=RED, stroke_width=0.1))
        for (x, y), at in centres.items() if moves else ():
            if x + size * (size - 1 - y) not in moves:
                shapes.append(box(f"cell {x} {y}", at, hint=_why_not(rows, (x, y), seat=seat or 0)))
        line = frame.w / 20
        tally = _tally(state, rows, (frame.w / 2, frame.h + 0.4 * line), line=line)
        return [replace(frame, h=round(frame.h + 3.2 * line, 2)), *dots, *shapes, *tally]

    def caption(self, before: Any, after: Any) -> str:
        return _outcome(after, self.read(str(after))) if after.is_terminal() else ""


def _bonus(state: Any) -> tuple[float, int]:
    """Give white's komi, and the handicap stones, each of which also gives white a point."""
    parameters = state.get_game().get_parameters()
    return parameters["komi"], parameters["handicap"] if parameters["handicap"] > 1 else 0


def _outcome(state: Any, rows: Rows) -> str:
    black, white = areas(rows)
    lead = black - white - sum(_bonus(state))
    if state.is_terminal() and not state.returns()[0]:
        return "A draw: a position came up again" if lead else "A draw"
    margin = f"{'Black' if lead > 0 else 'White'} wins by {number(abs(lead))}" if lead else "A draw"
    return margin if state.is_terminal() else f"If both pass: {margin}"


def _tally(state: Any, rows: Rows, at: Point, *, line: float) -> Iterator[Shape]:
    """Write the captures and the komi, and after a pass or at the end, the score."""
    (komi, handicap), passing = _bonus(state), len(rows) ** 2
    placed = [handicap, 0]
    for step in state.full_history():
        placed[step.player] += step.action != passing
    lost = [placed[seat] - "".join(map("".join, rows)).count(_MARKS[seat]) for seat in (0, 1)]
    extra = f"komi {number(komi)}" + (f" + handicap {handicap}" if handicap else "")
    lines = [f"Captures: Black {lost[1]}, White {lost[0]}", f"White gets {extra}"]
    if state.is_terminal() or state.history()[-1:] == [passing]:
        black, white = areas(rows)
        lines[1] = f"Black {black}, White {white} + {extra} = {number(white + komi + handicap)}"
        lines.append(_outcome(state, rows))
    for row, text in enumerate(lines):
        centre = (at[0], at[1] + row * line)
        yield label(f"tally {row}", centre, text, size=0.7 * line, fill=BLACK)


_GRID: dict[str, Any] = {"row": r" ?\d+ ([+XO]+)", "cells_of": go_point, "marks": _MARKS}
GO = GoBoard(**_GRID, grid="points", rules=_RULES)
PHANTOM_GO = Board(**_GRID, grid="points")
