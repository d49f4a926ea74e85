"""The board of go, with the last stone, the captures and the score."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import product
from typing import Any

from msgspec.structs import replace

from compete.platform.pieces import BLACK, RED, Point, box, label
from compete.platform.scene import Shape
from compete.platform.text.words import number
from compete.plugins.openspiel.go_score import Goban
from compete.plugins.openspiel.pictures.boards import Board, go_point

_RULES = """
Black and white take turns to place a stone on a crossing, or to pass. A group with no empty point
beside it is captured. You may not leave your own group with none, or take back a ko at once. If a
whole position comes up again, the match is a draw.

Two passes in a row end the match. Each side scores its stones, and the empty points that only its
stones border. White adds the komi. No stone is taken as dead, so capture before you pass.

Type a point as its letter and number, such as d4, or type pass. There is no column i.
"""
_STARS = {9: (2, 6), 13: (3, 9), 19: (3, 9, 15)}


@dataclass(frozen=True, kw_only=True, eq=False)
class GoBoard(Board):
    def name(self, state: Any, move: int, given: str) -> str:
        return given.split()[1].replace("PASS", "Pass")

    def scene(self, state: Any, moves: Mapping[int, str], *, seat: int | None) -> list[Shape]:
        frame, *shapes = super().scene(state, moves, seat=seat)
        board, cells = Goban.of(state), self.centres(self.read(str(state)), seat=seat)
        size, lines = board.size, _STARS.get(board.size, ())
        stars = {*product(lines, lines), (size // 2, size // 2)} if lines else ()
        dots = [Shape(f"star {at}", "circle", *cells[at], r=0.1, fill=BLACK) for at in stars]
        last = state.history()[-1:]
        for (x, y), at in cells.items():
            point = x + size * (size - 1 - y)
            if point in last:
                shapes.append(Shape("last", "circle", *at, r=0.22, stroke=RED, stroke_width=0.1))
            if moves and point not in moves:
                shapes.append(box(f"cell {x} {y}", at, hint=board.why_refused(point, seat or 0)))
        line = frame.w / 20
        tally = _tally(state, board, (frame.w / 2, frame.h + 0.4 * line), line=line)
        return [replace(frame, h=round(frame.h + 3.2 * line, 2)), *dots, *shapes, *tally]

    def score(self, state: Any) -> list[float] | None:
        if not state.is_terminal() or not state.returns()[0]:
            return None
        board = Goban.of(state)
        black, _ = board.areas()
        return [black, black - board.margin()]

    def caption(self, before: Any, after: Any) -> str:
        return _outcome(after, Goban.of(after)) if after.is_terminal() else ""


def _outcome(state: Any, board: Goban) -> str:
    lead = board.margin()
    if state.is_terminal() and not state.returns()[0]:
        return "A draw: a position came up again" if lead else "A draw"
    margin = f"{'Black' if lead > 0 else 'White'} wins by {number(abs(lead))}" if lead else "A draw"
    return margin if state.is_terminal() else f"If both pass: {margin}"


def _tally(state: Any, board: Goban, at: Point, *, line: float) -> Iterator[Shape]:
    """Write the captures and the komi, and after a pass or at the end, the score."""
    komi, handicap, passing = board.komi, board.handicap, board.size**2
    placed = [handicap, 0]
    for step in state.full_history():
        placed[step.player] += step.action != passing
    lost = [placed[seat] - len(board.stones(seat)) for seat in (0, 1)]
    extra = f"komi {number(komi)}" + (f" + handicap {handicap}" if handicap else "")
    lines = [f"Captures: Black {lost[1]}, White {lost[0]}", f"White gets {extra}"]
    if state.is_terminal() or state.history()[-1:] == [passing]:
        black, white = board.areas()
        lines[1] = f"Black {black}, White {white} + {extra} = {number(white + komi + handicap)}"
        lines.append(_outcome(state, board))
    for row, text in enumerate(lines):
        centre = (at[0], at[1] + row * line)
        yield label(f"tally {row}", centre, text, size=0.7 * line, fill=BLACK)


_GRID: dict[str, Any] = {"row": r" ?\d+ ([+XO]+)", "cells_of": go_point, "marks": ("X", "O")}
GO = GoBoard(**_GRID, grid="points", rules=_RULES)
PHANTOM_GO = Board(**_GRID, grid="points")
