"""Clickable pictures for OpenSpiel's games on a grid, read from the text that each prints.

A seat's picture is read from that seat's text, so it shows nothing that the text hides.
"""

import re
from collections import defaultdict
from collections.abc import Callable, Container, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache
from string import ascii_lowercase
from typing import Any, Literal

from msgspec import structs

from compete.platform.pieces import (
    BLACK,
    DARK,
    LIGHT,
    RED,
    WHITE,
    Point,
    box,
    chessman,
    fixed_button,
    last_move_mark,
)
from compete.platform.scene import Shape
from compete.plugins.openspiel.pictures.picture import Picture, without_colour

Cell = tuple[int, int]
"""Column and row, from the top left."""
Rows = Sequence[Sequence[str]]

_YELLOW, _WOOD, _LINE, _FOG = "#f2c230", "#dcb56c", "#6b5225", "#80858f"
_COLOUR_NAMES = {BLACK: "Black", WHITE: "White", RED: "Red", _YELLOW: "Yellow"}
_MARGIN = 0.6
_MOST_NAMED = 4
_THIN: Mapping[str, Any] = {"stroke": _LINE, "stroke_width": 0.03}
_HEXAGON_STEP = 0.866
_HEXAGON = (0, -0.577, 0.5, -0.289, 0.5, 0.289, 0, 0.577, -0.5, 0.289, -0.5, -0.289)
_TILES = ("#eee4da", "#ede0c8", "#f2b179", "#f59563", "#f67c5f", "#f65e3b", "#edcf72", "#edc22e")


# How a move's name points at cells.


def _from_top(name: str, rows: Rows) -> list[Cell]:
    """`b3`, where row 1 is at the top."""
    return [(ord(x) - ord("a"), int(y) - 1) for x, y in re.findall(r"([a-z])(\d+)", name)]


def _from_bottom(name: str, rows: Rows) -> list[Cell]:
    return [(x, len(rows) - 1 - y) for x, y in _from_top(name, rows)]


def go_point(name: str, rows: Rows) -> list[Cell]:
    """Go has no column I."""
    return [(x - (x > 8), y) for x, y in _from_bottom(name, rows)]


def _havannah_cell(name: str, rows: Rows) -> list[Cell]:
    """Below the middle row, each row starts one letter later."""
    return [(x - max(0, y - len(rows) // 2), y) for x, y in _from_top(name, rows)]


def _pairs(name: str, rows: Rows) -> list[Cell]:
    """`(row,column)`, from 0."""
    return [(int(x), int(y)) for y, x in re.findall(r"(\d+), ?(\d+)", name)]


def _pairs_from_one(name: str, rows: Rows) -> list[Cell]:
    return [(x - 1, y - 1) for x, y in _pairs(name, rows)]


def _column(name: str, rows: Rows) -> list[Cell]:
    return [(int(name[1:]), y) for y in range(len(rows))]


def _local_board(name: str, rows: Rows) -> list[Cell]:
    """A cell of one of nine small boards, or all of that board."""
    top, left = divmod(int(re.findall(r"\d", name)[0]), 3)
    cells = _pairs(name, rows) or [(x, y) for x in range(3) for y in range(3)]
    return [(3 * left + x, 3 * top + y) for x, y in cells]


@dataclass(frozen=True, kw_only=True, eq=False)
class Board(Picture):
    """How to read one game's text, and draw it."""

    row: str = ""
    """A pattern for a line of the board. Its group holds the cells."""
    cells_of: Callable[[str, Rows], list[Cell]]
    marks: tuple[str, str] = ("x", "o")
    """The characters that stand for each seat's pieces."""
    labels: Mapping[str, str] = field(default_factory=dict)
    """What is written on the piece for a character."""
    colours: Sequence[str] = (BLACK, WHITE)
    grid: Literal["squares", "chequered", "points", "rhombus", "hexagon"] = "squares"
    bottom_seat: int | None = None
    """Whose side is at the bottom, in a game that is turned round for the other seat."""
    block: int = 0
    """Squares are shaded in blocks of this many a side."""
    has_sides: bool = False
    """Seat 0 joins the top to the bottom, and seat 1 the left to the right."""
    moves_pieces: bool = False
    """A move that names two cells takes a piece from the first to the second."""

    def __post_init__(self) -> None:
        object.__setattr__(self, "sides", tuple(map(_COLOUR_NAMES.get, self.colours)))

    def read(self, text: str) -> Rows:
        lines = re.findall(f"^{self.row}$", text, re.MULTILINE)
        return [re.sub(r"[\s\[\]]", "", line) for line in lines]

    def seen(self, state: Any, seat: int | None) -> str:
        """Give the text of the board that a seat may see."""
        information = state.get_game().get_type().information
        is_hidden = seat is not None and information == information.IMPERFECT_INFORMATION
        return without_colour(state.observation_string(seat) if is_hidden else str(state))

    def scene(self, state: Any, moves: Mapping[int, str], *, seat: int | None) -> list[Shape]:
        """Draw the board, or nothing if the text is not one."""
        if not (rows := self.read(self.seen(state, seat))):
            return []
        centres, empty = self._layout(rows, seat=seat)
        shapes = [*empty]
        shapes += [last_move_mark(f"last {at}", centres[at]) for at in self._last_move(state, rows)]
        for (x, y), at in centres.items():
            if (mark := rows[y][x]) != ".":
                shapes += self._piece(f"piece {x} {y}", at, mark=mark)
        return [*shapes, *self._clicks(state, moves, rows, seat=seat)]

    def centres(self, rows: Rows, *, seat: int | None) -> Mapping[Cell, Point]:
        return self._layout(rows, seat=seat)[0]

    def _last_move(self, state: Any, rows: Rows) -> list[Cell]:
        return []

    def _cells(self, state: Any, move: int, name: str, rows: Rows) -> list[Cell]:
        return self.cells_of(name, rows)

    def _clicks(
        self, state: Any, moves: Mapping[int, str], rows: Rows, *, seat: int | None
    ) -> Iterator[Shape]:
        """Offer each move's cells. A destination waits for a click on its piece."""
        first: defaultdict[Cell, list[int]] = defaultdict(list)
        second: defaultdict[Cell, list[int]] = defaultdict(list)
        for move, name in moves.items():
            cells = self._cells(state, move, name, rows)
            if self.moves_pieces and len(cells) == 2:
                second[cells.pop()].append(move)
            for cell in cells:
                first[cell].append(move)
            if not cells:
                yield Shape(f"button {move}", "button", text=name, moves=[move])
        centres = self.centres(rows, seat=seat)
        for (x, y), here in first.items():
            name, at = f"cell {x} {y}", centres[x, y]
            title = ", ".join(moves[move] for move in here[:_MOST_NAMED])
            if self.moves_pieces or self.grid in ("squares", "chequered"):
                yield box(name, at, moves=here, title=title)
            else:  # A stone that shows only under the pointer, so that the board stays plain.
                style: dict[str, Any] = {"r": 0.5, "fill": f"seat{seat}", "opacity": 0}
                hint = "Click where your stone goes."
                yield Shape(name, "circle", *at, moves=here, title=title, hint=hint, **style)
        for (x, y), here in second.items():
            title = ", ".join(moves[move] for move in here[:_MOST_NAMED])
            style = {"moves": here, "title": title, "hint": "Click where it goes."}
            name = f"cell {x} {y}" + " as a destination" * ((x, y) in first)
            yield box(name, centres[x, y], popup=True, **style)

    def _layout(self, rows: Rows, *, seat: int | None) -> tuple[dict[Cell, Point], list[Shape]]:
        is_turned = seat is not None and self.bottom_seat not in (None, seat)
        return self._empty(tuple("." * len(row) for row in rows), is_turned=is_turned)

    @lru_cache(maxsize=64)  # noqa: B019 (boards are constants)
    def _empty(self, rows: Rows, *, is_turned: bool) -> tuple[dict[Cell, Point], list[Shape]]:
        """Each cell's centre, and the board with no pieces, which every frame of a replay needs."""
        centres = dict(self._centres(rows, is_turned=is_turned))
        width, height = (max(axis) + 0.5 + _MARGIN for axis in zip(*centres.values(), strict=True))
        frame = Shape("board", "rect", w=width, h=height, r=0.2, fill=_WOOD)
        labels = self._coordinates(rows, centres, height=height)
        return centres, [frame, *self._ground(rows, centres), *labels]

    def _centres(self, rows: Rows, *, is_turned: bool) -> Iterator[tuple[Cell, Point]]:
        step = _HEXAGON_STEP if self.grid in ("rhombus", "hexagon") else 1
        for y, row in enumerate(rows):
            shift = {"rhombus": y, "hexagon": len(rows) - len(row)}.get(self.grid, 0) / 2
            for x in range(len(row)):
                across, down = (len(row) - 1 - x, len(rows) - 1 - y) if is_turned else (x, y)
                yield (x, y), (_MARGIN + 0.5 + across + shift, _MARGIN + 0.5 + down * step)

    def _ground(self, rows: Rows, centres: Mapping[Cell, Point]) -> Iterator[Shape]:
        right, bottom = len(rows[0]) - 1, len(rows) - 1
        if self.has_sides:
            corners = [centres[cell] for cell in ((0, 0), (right, 0), (right, bottom), (0, bottom))]
            for side in range(4):
                ends, stroke = corners[side - 1] + corners[side], f"seat{(side + 1) % 2}"
                yield Shape(f"side {side}", "line", points=ends, stroke=stroke, stroke_width=1.3)
        if self.grid == "points":
            lines = [((x, 0), (x, bottom)) for x in range(right + 1)]
            lines += [((0, y), (right, y)) for y in range(bottom + 1)]
            for number, (start, end) in enumerate(lines):
                yield Shape(f"line {number}", "line", points=centres[start] + centres[end], **_THIN)
            return
        for (x, y), at in centres.items():
            name, size = f"ground {x} {y}", self.block or 1
            if self.grid in ("rhombus", "hexagon"):
                outline = [round(at[n % 2] + offset, 3) for n, offset in enumerate(_HEXAGON)]
                yield Shape(name, "polygon", points=outline, fill=LIGHT, **_THIN)
            else:
                is_dark = (self.grid == "chequered" or self.block) and (x // size + y // size) % 2
                fill = DARK if is_dark else LIGHT
                yield box(name, at, fill=fill, **({} if self.grid == "chequered" else _THIN))

    def _coordinates(
        self, rows: Rows, centres: Mapping[Cell, Point], *, height: float
    ) -> Iterator[Shape]:
        """Letters and numbers, in a game of squares or points whose moves are named by them."""
        if self.grid in ("rhombus", "hexagon"):
            return
        style: dict[str, Any] = {
            "kind": "text",
            "text_size": 0.32 if len(rows) < 13 else 0.42,
            "fill": _LINE,
        }
        for number in range(1, len(rows) + 1):
            for cell in self._cells_named(f"a{number}", rows, centres):
                y = centres[cell][1]
                yield Shape(f"row {number}", x=_MARGIN / 2, y=y, text=str(number), **style)
        for letter in ascii_lowercase.replace("i" if self.cells_of is go_point else "?", ""):
            for cell in self._cells_named(f"{letter}1", rows, centres):
                x, y = centres[cell][0], height - _MARGIN / 2
                yield Shape(f"column {letter}", x=x, y=y, text=letter, **style)

    def _cells_named(self, name: str, rows: Rows, cells: Container[Cell]) -> list[Cell]:
        is_lettered = self.cells_of in (_from_top, _from_bottom, go_point)
        return [cell for cell in self.cells_of(name, rows) if cell in cells] if is_lettered else []

    def _piece(self, name: str, at: Point, *, mark: str) -> Iterator[Shape]:
        fills = [f"seat{seat}" for seat, marks in enumerate(self.marks) if mark in marks]
        if fills or mark in self.labels:
            style = {"text": self.labels.get(mark, ""), "fill": (*fills, _FOG)[0], **_THIN}
            yield Shape(name, "circle", x=at[0], y=at[1], r=0.42, **style)


@dataclass(frozen=True, kw_only=True, eq=False)
class Chessboard(Board):
    """Its text starts with the pieces in Forsyth-Edwards notation. Black is OpenSpiel's seat 0."""

    def read(self, text: str) -> Rows:
        pieces = re.split(r"[\s\[]", text)[0].replace("~", "")
        ranks = re.sub(r"\d", lambda gap: "." * int(gap[0]), pieces).split("/")
        return ranks if len(ranks) > 1 else []

    def diagram(self, text: str) -> str:
        ranks = self.read(text)
        lines = [f"{len(ranks) - at} {' '.join(rank)}" for at, rank in enumerate(ranks)]
        return "\n".join([*lines, "  " + " ".join(ascii_lowercase[: len(ranks)]), text])

    def spellings(self, state: Any, move: int) -> Sequence[str]:
        """Give the two squares, as in e2e4, and the piece that a pawn becomes."""
        rows = self.read(str(state))
        cells = self._cells(state, move, "", rows)
        squares = "".join(f"{ascii_lowercase[x]}{len(rows) - y}" for x, y in cells)
        promotion = "".join(re.findall(r"=(\w)", state.action_to_string(move)))
        return [squares + promotion.lower()] if len(cells) == 2 else []

    def _cells(self, state: Any, move: int, name: str, rows: Rows) -> list[Cell]:
        """Compare the boards, as a move's name leaves out where its piece comes from."""
        before, after = self.read(str(state)), self.read(str(state.child(move)))
        is_own = str.isupper if state.current_player() else str.islower
        changed, cells = _changed(before, after), []
        for board in (before, after):
            own = [(board[y][x] not in "Kk", (x, y)) for x, y in changed if is_own(board[y][x])]
            cells += [cell for _, cell in sorted(own)[:1]]  # Castling is a move of the king.
        return cells

    def _last_move(self, state: Any, rows: Rows) -> list[Cell]:
        is_foggy = any("?" in row for row in rows)
        if is_foggy or not (steps := state.full_history()) or steps[-1].player < 0:
            return []
        before = state.clone()
        before.undo_action(steps[-1].player, steps[-1].action)
        return _changed(self.read(str(before)), rows)

    def scene(self, state: Any, moves: Mapping[int, str], *, seat: int | None) -> list[Shape]:
        shapes, text = super().scene(state, moves, seat=seat), self.seen(state, seat)
        for place, mark in enumerate("".join(re.findall(r"\[(\w+)\]", text))):  # Pieces in hand.
            shapes += self._piece(f"in hand {place}", (0.9 + place / 2, 0.3), mark=mark, size=0.5)
        return shapes

    def _piece(self, name: str, at: Point, *, mark: str, size: float = 0.85) -> Iterator[Shape]:
        if mark == "?":
            yield box(name, at, fill=_FOG)
        elif mark.isalpha():
            yield chessman(name, at, mark, size=size)


@dataclass(frozen=True, kw_only=True, eq=False)
class Tiles(Board):
    """2048."""

    def read(self, text: str) -> Rows:
        return [line.split() for line in text.splitlines() if re.fullmatch(r"[\d ]+", line)]

    def scene(self, state: Any, moves: Mapping[int, str], *, seat: int | None) -> list[Shape]:
        frame, *shapes = super().scene(state, {}, seat=seat)
        if seat is None:
            return [frame, *shapes]
        named, hint = {name: move for move, name in moves.items()}, "Press an arrow key, or click."
        for place, way in enumerate(("Left", "Up", "Down", "Right")):
            at, why_not = (0.8 + 1.2 * place, frame.h + 0.1), "No tile can move that way."
            move = named.get(way)
            shapes.append(fixed_button(way, at, (1.1, 0.75), move=move, hint=hint, why_not=why_not))
        return [structs.replace(frame, h=frame.h + 0.8), *shapes]

    def _piece(self, name: str, at: Point, *, mark: str) -> Iterator[Shape]:
        if mark != "0":
            fill = _TILES[min(int(mark).bit_length() - 2, len(_TILES) - 1)]
            yield box(name, at, 0.88, 0.88, r=0.08, fill=fill, text=mark)


def _changed(before: Rows, after: Rows) -> list[Cell]:
    return [
        (x, y) for y, row in enumerate(after) for x, mark in enumerate(row) if mark != before[y][x]
    ]


_WHITE_FIRST = (WHITE, BLACK)
_NOUGHTS = Board(row=r"([.xo ]+)", cells_of=_pairs, labels={"x": "✕", "o": "◯"})
_HEX = Board(
    row=r"([ .xoyzpqXO]+)",
    cells_of=_from_top,
    marks=("xyzX", "opqO"),
    grid="rhombus",
    has_sides=True,
)
_Y = Board(
    row=r" *\d+([ .O@\[\]]+)[a-z]?",
    cells_of=_from_top,
    marks=("O", "@"),
    colours=_WHITE_FIRST,
    grid="rhombus",
)
_DRAUGHTS = Board(
    row=r"\d([.bwxo+8*]+)", cells_of=_from_bottom, grid="chequered", moves_pieces=True
)
_CHESS = Chessboard(cells_of=_from_bottom, grid="chequered", bottom_seat=1, moves_pieces=True)

BOARDS: Mapping[str, Board] = {
    "2048": Tiles(cells_of=_pairs, colours=()),
    "amazons": Board(
        row=r"([.XO#]+)",
        cells_of=_pairs_from_one,
        marks=("X", "O"),
        labels={"#": "✕"},
        grid="chequered",
    ),
    "antichess": _CHESS,
    "breakthrough": replace(_DRAUGHTS, marks=("b", "w"), bottom_seat=1),
    "checkers": replace(
        _DRAUGHTS,
        marks=("o8", "+*"),
        labels={"8": "♛", "*": "♛"},
        colours=_WHITE_FIRST,
        bottom_seat=0,
    ),
    "chess": _CHESS,
    "clobber": replace(_DRAUGHTS, marks=("o", "x"), colours=_WHITE_FIRST),
    "connect_four": Board(row=r"([.xo]+)", cells_of=_column, colours=(RED, _YELLOW)),
    "crazyhouse": _CHESS,
    "dark_chess": _CHESS,
    "dark_hex": _HEX,
    "gomoku": Board(row=r"([.bw]+)", cells_of=_pairs, marks=("b", "w"), grid="points"),
    "havannah": replace(_Y, cells_of=_havannah_cell, grid="hexagon"),
    "hex": _HEX,
    "latent_ttt": _NOUGHTS,
    "lines_of_action": _DRAUGHTS,
    "mnk": replace(_NOUGHTS, labels={}),
    "othello": Board(row=r"\d ([-xo ]+)\d", cells_of=_from_top),
    "pentago": replace(_Y, row=r". \d([ .O@]+).", grid="squares", block=3),
    "phantom_ttt": _NOUGHTS,
    "tic_tac_toe": _NOUGHTS,
    "ultimate_tic_tac_toe": replace(_NOUGHTS, cells_of=_local_board, block=3),
    "xiangqi": Board(
        row=r"([.a-zA-Z]{9})",
        cells_of=_pairs,
        marks=("RHEAGCS", "rheagcs"),
        labels={mark: mark.upper() for mark in "RHEAGCSrheagcs"},
        colours=(RED, BLACK),
        grid="points",
        bottom_seat=0,
        moves_pieces=True,
    ),
    "y": _Y,
}
