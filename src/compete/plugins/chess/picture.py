"""A board for the terminal and for the browser."""

from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any

import chess

from compete.platform.pieces import DARK, LIGHT, box, chessman, label, last_move_mark
from compete.platform.scene import Shape

_FRAME, _CHECK, _TARGET = "#4a3728", "#d92d20", "#14551e"
_MARGIN = 0.36


def text(board: chess.Board, *, flipped: bool) -> str:
    """Draw white's pieces as capitals, with the squares of the last move in brackets."""
    marked, step = _last_move(board), -1 if flipped else 1
    rows = []
    for rank in range(7, -1, -1)[::step]:
        squares = [chess.square(file, rank) for file in range(8)[::step]]
        cells = [
            ("[{}]" if at in marked else " {} ").format(board.piece_at(at) or ".") for at in squares
        ]
        rows.append(f"{rank + 1} {''.join(cells)}".rstrip())
    return "\n".join([*rows, "   " + "  ".join(chess.FILE_NAMES[::step])])


def scene(board: chess.Board, *, flipped: bool, clickable: bool) -> list[Shape]:
    """Draw with one unit to a square, and white at the bottom unless `flipped`."""
    shapes = [*_empty_board(flipped)]
    for at in _last_move(board):
        shapes.append(last_move_mark(f"last-{chess.square_name(at)}", _centre(at, flipped)))
    if board.is_check() and (king := board.king(board.turn)) is not None:
        x, y = _centre(king, flipped)
        shapes.append(Shape("check", "circle", x, y, r=0.48, fill=_CHECK, opacity=0.7))
    shapes += _pieces(board, flipped)
    return [*shapes, *_clicks(board, flipped)] if clickable else shapes


def _last_move(board: chess.Board) -> list[chess.Square]:
    return [at for move in board.move_stack[-1:] for at in (move.from_square, move.to_square)]


def _centre(at: chess.Square, flipped: bool) -> tuple[float, float]:
    row, column = divmod(63 - at if flipped else at, 8)
    return round(_MARGIN + column + 0.5, 2), round(_MARGIN + 7.5 - row, 2)


def _square(role: str, at: chess.Square, flipped: bool, **style: Any) -> Shape:
    return box(f"{role}-{chess.square_name(at)}", _centre(at, flipped), **style)


@cache
def _empty_board(flipped: bool) -> tuple[Shape, ...]:
    side = 8 + 2 * _MARGIN
    shapes = [Shape("board", "rect", w=side, h=side, r=0.12, fill=_FRAME)]
    for at in chess.SQUARES:
        is_light = chess.BB_SQUARES[at] & chess.BB_LIGHT_SQUARES
        shapes.append(_square("square", at, flipped, fill=LIGHT if is_light else DARK))
    for index, (file, rank) in enumerate(zip(chess.FILE_NAMES, chess.RANK_NAMES, strict=True)):
        x, y = _centre(chess.square(index, index), flipped)
        for name, place in ((file, (x, side - _MARGIN / 2)), (rank, (_MARGIN / 2, y))):
            shapes.append(label(name, place, name, size=0.22, fill=LIGHT))
    return tuple(shapes)


def _pieces(board: chess.Board, flipped: bool) -> Iterator[Shape]:
    """Name each piece for the square that it started on, so that its moves are animated."""
    homes: dict[chess.Square, chess.Square] = {}
    for move in board.move_stack:
        homes[move.to_square] = homes.pop(move.from_square, move.from_square)
    names: dict[str, chess.Square] = {}
    for at, piece in board.piece_map().items():
        name = f"{piece}-{chess.SQUARE_NAMES[homes.get(at, at)]}"
        while name in names:  # Castling has put a rook on its twin's first square.
            name += "+"
        names[name] = at
    return (_piece(name, at, flipped) for name, at in sorted(names.items()))


@lru_cache(maxsize=4096)
def _piece(name: str, at: chess.Square, flipped: bool) -> Shape:
    title = _title(chess.Piece.from_symbol(name[0]), at)
    return chessman(f"piece-{name}", _centre(at, flipped), name[0], title=title)


def _title(piece: chess.Piece | None, at: chess.Square) -> str:
    name = chess.square_name(at)
    if piece is None:
        return name
    return f"{chess.COLOR_NAMES[piece.color]} {chess.piece_name(piece.piece_type)} on {name}"


def _clicks(board: chess.Board, flipped: bool) -> Iterator[Shape]:
    """Offer a piece and then its destinations. The page lists the four ways to promote."""
    sources: dict[chess.Square, list[str]] = {}
    targets: dict[chess.Square, list[str]] = {}
    for move in board.legal_moves:
        sources.setdefault(move.from_square, []).append(move.uci())
        targets.setdefault(move.to_square, []).append(move.uci())
    for role, squares, style in (
        ("from", sources, {"opacity": 0, "hint": "Click a piece."}),
        ("to", targets, {"opacity": 0.35, "hint": "Click where it goes.", "popup": True}),
    ):
        for at, moves in sorted(squares.items()):
            title = _title(board.piece_at(at), at)
            yield _square(
                role, at, flipped, fill=_TARGET, title=title, moves=sorted(moves), **style
            )
