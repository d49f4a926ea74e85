"""A board for the terminal and for the browser."""

from functools import cache, lru_cache
from itertools import count
from typing import TYPE_CHECKING, Any

from compete.platform.scene import Shape

if TYPE_CHECKING:
    from compete.plugins.gomoku.board import Board, Cell

COLOURS = ("black", "white")
STONES = ("#1b1b1f", "#f8f6f0")

_MARKS = {0: "X", 1: "O", None: "."}
_WOOD, _GRAIN, _HIGHLIGHT = "#e3bf7f", "#6b4f23", "#d92d20"
_MARGIN = 1.3
_CROSS = {"r": 0.28, "fill": _HIGHLIGHT, "text": "✕", "text_size": 0.36}


def text(board: "Board") -> str:
    """Black is X and white is O. The last stone, or the winning line, is in brackets."""
    marked = board.winning_line() or board.stones[-1:]
    span, forbidden = range(board.size), _forbidden(board)
    rows = ["  " + "".join(f"{x:>3}" for x in span)]
    for y in span:
        cells = (
            " ! "
            if (x, y) in forbidden
            else ("[{}]" if (x, y) in marked else " {} ").format(_MARKS[board.at(x, y)])
            for x in span
        )
        rows.append(f"{y:>2} {''.join(cells)}".rstrip())
    return "\n".join([*rows, _status(board)])


def _forbidden(board: "Board") -> dict["Cell", str]:
    return board.forbidden() if 0 in board.to_move() else {}


def _status(board: "Board") -> str:
    if board.to_move():
        key = " Cells marked ! are forbidden." if _forbidden(board) else ""
        return f"{COLOURS[board.turn].title()} ({_MARKS[board.turn]}) to move.{key}"
    ranks = board.ranks()
    if ranks[0] == ranks[1]:
        return "A draw."
    winner = ranks.index(1)
    return f"{COLOURS[winner].title()} ({_MARKS[winner]}) wins."


def scene(board: "Board", *, clickable: bool) -> list[Shape]:
    """One unit is one cell, and stones sit on the crossings. Rings mark what `text` brackets."""
    stones = board.stones
    shapes = [*_grid(board.size), *map(_stone, count(), stones, count(1 - board.opening_stones))]
    shapes += map(_ring, board.winning_line() or stones[-1:])
    shapes += [
        _disc(f"forbidden-{x}-{y}", (x, y), title=f"{x},{y} is forbidden: {made}", **_CROSS)
        for (x, y), made in _forbidden(board).items()
    ]
    if clickable:
        hint = f"Click a crossing to place a {COLOURS[board.turn]} stone."
        style = {"r": 0.5, "fill": STONES[board.turn], "opacity": 0, "hint": hint}
        shapes += [
            _disc(f"cell-{x}-{y}", (x, y), title=f"{x},{y}", moves=[(x, y)], **style)
            for x, y in board.legal_moves(board.turn)
        ]
        shapes += [
            _disc(f"cell-{x}-{y}", (x, y), r=0.5, hint=f"That cannot be played: {reason}.")
            for x, y in [*stones, *_forbidden(board)]
            if (reason := board.why_illegal(board.turn, (x, y)))
        ]
    return shapes


@cache
def _grid(size: int) -> tuple[Shape, ...]:
    side, near, far = size - 1 + 2 * _MARGIN, _MARGIN, size - 1 + _MARGIN
    shapes = [Shape(id="board", kind="rect", w=side, h=side, r=0.3, fill=_WOOD)]
    for index in range(size):
        at = index + _MARGIN
        for name, points, (x, y) in (
            (f"x{index}", (at, near, at, far), (at, 0.45)),
            (f"y{index}", (near, at, far, at), (0.45, at)),
        ):
            label = Shape(
                f"label-{name}", "text", x=x, y=y, text=str(index), text_size=0.38, fill=_GRAIN
            )
            shapes += [Shape(name, "line", points=points, stroke=_GRAIN, stroke_width=0.03), label]
    return tuple(shapes)


def _disc(name: str, cell: "Cell", **style: Any) -> Shape:
    return Shape(name, "circle", x=cell[0] + _MARGIN, y=cell[1] + _MARGIN, **style)


@lru_cache(maxsize=4096)
def _stone(index: int, cell: "Cell", ply: int) -> Shape:
    """A stone shows the ply that placed it. Those of the opening show nothing."""
    style = {"r": 0.45, "fill": STONES[index & 1], "stroke": STONES[0], "stroke_width": 0.03}
    title = f"{COLOURS[index & 1]} {cell[0]},{cell[1]}"
    return _disc(
        f"stone-{index}", cell, text=str(ply) * (ply > 0), text_size=0.36, title=title, **style
    )


@cache
def _ring(cell: "Cell") -> Shape:
    return _disc(f"ring-{cell[0]}-{cell[1]}", cell, r=0.46, stroke=_HIGHLIGHT, stroke_width=0.1)
