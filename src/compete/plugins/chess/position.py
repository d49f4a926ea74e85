"""A match of chess. python-chess holds the rules."""

from collections.abc import Mapping, Sequence
from functools import cache, lru_cache
from random import Random
from typing import Any, Self

import chess

from compete.platform.game import State
from compete.platform.scene import Shape
from compete.platform.values import Event, Json, Move, brief
from compete.plugins.chess import picture

_PAWNS_WORTH = {chess.PAWN: 1, chess.KNIGHT: 3, chess.BISHOP: 3, chess.ROOK: 5, chess.QUEEN: 9}
_FORM = 'a move is text such as "e2e4" or "e7e8q"'

_from_uci = lru_cache(maxsize=4096)(chess.Move.from_uci)


@cache
def _all_moves() -> tuple[str, ...]:
    """List the 1,968 moves that a queen, a knight or a promoting pawn can make, alphabetically."""
    board, moves = chess.Board(None), []
    for square in chess.SQUARES:
        for symbol in "QN":
            board.set_piece_map({square: chess.Piece.from_symbol(symbol)})
            moves += [move.uci() for move in board.pseudo_legal_moves]
    steps = [move for move in moves if move[1::2] in ("78", "21")]
    promotions = [move for move in steps if abs(ord(move[0]) - ord(move[2])) < 2]
    return tuple(sorted(moves + [move + piece for move in promotions for piece in "nbrq"]))


class Position(State):
    """Seat 0 is white. A move is UCI text, and so is its event."""

    def __init__(self, fen: str, moves: Sequence[str] = (), *, chess960: bool = False) -> None:
        self.board = chess.Board(fen, chess960=chess960)
        self.moves: list[str] = []
        """Every move from `fen` on, with those of the opening."""
        self._forfeited: tuple[int, ...] = ()
        for move in moves:
            self.apply(move)

    def copy(self) -> Self:
        twin = object.__new__(type(self))
        twin.moves, twin._forfeited = self.moves.copy(), self._forfeited
        # The library would copy each past move, which costs more than a search's whole iteration.
        twin.board = board = self.board.copy(stack=False)
        board.move_stack, board._stack = self.board.move_stack.copy(), self.board._stack.copy()
        return twin

    def ending(self) -> str:
        """Name the rule that has ended the match, or give nothing."""
        board = self.board
        if not any(board.generate_legal_moves()):
            return "checkmate" if board.is_check() else "stalemate"
        if board.halfmove_clock >= 100:
            return "the fifty-move rule"
        if not board.pawns and board.is_insufficient_material():
            return "insufficient material"
        if board.halfmove_clock >= 8 and board.is_repetition(3):
            return "threefold repetition"
        return ""

    def to_move(self) -> Sequence[int]:
        if self._forfeited or self.ending():
            return ()
        return (0,) if self.board.turn else (1,)

    def legal_moves(self, seat: int) -> list[str]:
        # Sorted, so that a seeded bot plays the same under any release of the library.
        return sorted([move.uci() for move in self.board.generate_legal_moves()])

    def why_illegal(self, seat: int, move: Move) -> str | None:
        if type(move) is not str:
            return f"{_FORM}, which move.uci() gives for a chess.Move"
        try:
            parsed = _from_uci(move)
        except ValueError:
            return _FORM
        if move != move.lower():
            return _FORM
        board = self.board
        if not board.is_legal(parsed):
            return f"it is not legal in {board.fen()}"
        if board.kings >> parsed.from_square & 1 and (usual := board.uci(parsed)) != move:
            return f"that castling is written {usual}"
        return None

    def resolve(self, moves: Mapping[int, Move], rng: Random) -> Event:
        (move,) = moves.values()
        return move

    def apply(self, event: Event) -> None:
        self.board.push(_from_uci(event))
        self.moves.append(event)

    def forfeit(self, seat: int) -> None:
        self._forfeited += (seat,)

    def draws_on_timeout(self, seat: int) -> bool:
        return self.board.has_insufficient_material(chess.BLACK if seat == 0 else chess.WHITE)

    def ranks(self) -> Sequence[int]:
        if len(self._forfeited) == 1:
            return (2, 1) if self._forfeited == (0,) else (1, 2)
        if self.board.is_checkmate():
            return (2, 1) if self.board.turn else (1, 2)
        return (1, 1)

    def value(self, seat: int) -> float:
        """Judge by material alone. Four pawns up is ten to one."""
        own, other = self._material(seat), self._material(1 - seat)
        return 1 / (1 + 10 ** ((other - own) / 4))

    def gauges(self) -> Mapping[str, Sequence[float]]:
        return {"Material": (self._material(0), self._material(1))}

    def _material(self, seat: int) -> int:
        mask = self.board.pieces_mask
        return sum(worth * mask(kind, not seat).bit_count() for kind, worth in _PAWNS_WORTH.items())

    def view(self, seat: int) -> Json:
        return {"fen": self.board.fen()}

    def all_moves(self) -> Sequence[str]:
        return _all_moves()

    def observation(self, seat: int) -> Any:
        """Give 16 planes, each by rank and then file.

        They show own pieces from pawns to king, the other side's, the rooks that may castle, the
        square for en passant, ones for white, and how far the count to the fifty-move rule has got.
        """
        import numpy

        board, sides = self.board, (not seat, bool(seat))
        masks = [board.pieces_mask(kind, side) for side in sides for kind in chess.PIECE_TYPES]
        passed = board.ep_square if board.has_legal_en_passant() else None
        masks += [board.clean_castling_rights(), 0 if passed is None else 1 << passed, 0, 0]
        bits = numpy.unpackbits(numpy.array(masks, "<u8").view(numpy.uint8), bitorder="little")
        planes = bits.astype(numpy.float32).reshape(16, 8, 8)
        planes[14], planes[15] = seat == 0, board.halfmove_clock / 100
        return planes

    def text(self, seat: int | None = None) -> str:
        diagram = picture.text(self.board, flipped=seat == 1)
        if ending := self.ending():
            return f"{diagram}\n{ending_in_words(self.board, ending)}."
        side = chess.COLOR_NAMES[self.board.turn].title()
        return diagram if self._forfeited else f"{diagram}\n{side} to move."

    def scene(self, seat: int | None = None) -> Sequence[Shape]:
        return picture.scene(self.board, flipped=seat == 1, clickable=seat in self.to_move())

    def describe(self, event: Event) -> str:
        after = self.copy()
        after.apply(event)
        ending = after.ending()
        return ending and ending_in_words(after.board, ending)

    def format_move(self, move: Move) -> str:
        if self.why_illegal(0, move):
            return move if isinstance(move, str) else super().format_move(move)
        return self.board.san(_from_uci(move))

    def parse_move(self, text: str) -> Move:
        """Read SAN or UCI. A piece's letter may be small, where that names no pawn's move."""
        text = text.strip()
        for attempt in (text, text[:1].upper() + text[1:], text.lower(), text.upper()):
            try:
                if move := self.board.parse_san(attempt):
                    return move.uci()
            except chess.AmbiguousMoveError:
                raise ValueError(f"two pieces can play {text}. Name the square too") from None
            except ValueError:
                continue
        raise ValueError(f"{brief(text)} is no legal move. Write one as in e4, Nf3, O-O or e7e8q")


def ending_in_words(board: chess.Board, ending: str) -> str:
    if ending == "checkmate":
        return f"{chess.COLOR_NAMES[not board.turn].title()} mates"
    return f"Draw by {ending}"
