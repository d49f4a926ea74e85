"""A board for the terminal and for the browser."""

from functools import cache, lru_cache
from typing import TYPE_CHECKING

from compete.platform.scene import Shape

if TYPE_CHECKING:
    from compete.plugins.gomoku.board import Board, Cell

COLOURS = ("black", "white")
STONES = ("#1b1b1f", "#f8f6f0")

_MARKS = {0: "X", 1: "O", None: "."}
_WOOD, _GRAIN, _HIGHLIGHT = "#e3bf7f", "#6b4f23", "#d92d20"
_MARGIN = 1.3


def text(board: "Board") -> str:
    """Black is X and white is O. The last stone, or the winning line, is in brackets."""
    marked = board.winning_line() or board.stones[-1:]
    span = range(board.size)
    rows = ["  " + "".join(f"{x:>3}" for x in span)]
    for y in span:
        cells = (
            ("[{}]" if (x, y) in marked else " {} ").format(_MARKS[board.at(x, y)]) for x in span
        )
        rows.append(f"{y:>2} {''.join(cells)}".rstrip())
    return "\n".join([*rows, _status(board)])


def _status(board: "Board") -> str:
    if board.to_move():
        return f"{COLOURS[board.turn].title()} ({_MARKS[board.turn]}) to move."
    ranks = board.ranks()
    if ranks[0] == ranks[1]:
        return "A draw."
    winner = ranks.index(1)
    return f"{COLOURS[winner].title()} ({_MARKS[winner]}) wins."


def scene(board: "Board", *, clickable: bool) -> list[Shape]:
    """One unit is one cell, and stones sit on the crossings. Rings mark what `text` brackets."""
    stones = board.stones
    shapes = [*_grid(board.size), *map(_stone, range(len(stones)), stones)]
    shapes += map(_ring, board.winning_line() or stones[-1:])
    if clickable:
        shapes += [
            Shape(
                id=f"cell-{x}-{y}",
                kind="circle",
                x=x + _MARGIN,
                y=y + _MARGIN,
                r=0.48,
                fill=STONES[board.turn],
                opacity=0,
                title=f"{x},{y}",
                moves=[(x, y)],
            )
            for x, y in board.legal_moves(board.turn)
        ]
    return shapes


@cache
def _grid(size: int) -> tuple[Shape, ...]:
    side, near, far = size - 1 + 2 * _MARGIN, _MARGIN, size - 1 + _MARGIN
    shapes = [Shape(id="board", kind="rect", w=side, h=side, r=0.3, fill=_WOOD)]
    for index in range(size):
        at = index + _MARGIN
        for axis, points, (x, y) in (
            ("x", (at, near, at, far), (at, 0.45)),
            ("y", (near, at, far, at), (0.45, at)),
        ):
            name = f"{axis}{index}"
            shapes += [
                Shape(id=name, kind="line", points=points, stroke=_GRAIN, stroke_width=0.03),
                Shape(
                    id=f"label-{name}",
                    kind="text",
                    x=x,
                    y=y,
                    text=str(index),
                    text_size=0.38,
                    fill=_GRAIN,
                ),
            ]
    return tuple(shapes)


@lru_cache(maxsize=4096)
def _stone(index: int, cell: "Cell") -> Shape:
    x, y = cell
    return Shape(
        id=f"stone-{index}",
        kind="circle",
        x=x + _MARGIN,
        y=y + _MARGIN,
        r=0.45,
        fill=STONES[index & 1],
        stroke=STONES[0],
        stroke_width=0.03,
        text=str(index + 1),
        text_size=0.36,
        title=f"{COLOURS[index & 1]} {x},{y}",
    )


@cache
def _ring(cell: "Cell") -> Shape:
    x, y = cell
    return Shape(
        id=f"ring-{x}-{y}",
        kind="circle",
        x=x + _MARGIN,
        y=y + _MARGIN,
        r=0.46,
        stroke=_HIGHLIGHT,
        stroke_width=0.1,
    )
