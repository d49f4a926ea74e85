"""Opening books, in EPD or PGN. A setup is a position's FEN, and the moves played from it."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from hashlib import sha256
from itertools import islice
from pathlib import Path
from typing import Any

import chess

from compete.platform.errors import InputError
from compete.platform.text.files import read_text
from compete.platform.text.pgn import games_in
from compete.platform.values import Json, brief
from compete.plugins.chess.position import Position

_LARGEST = 256 << 20
_MOST_CHECKED = 500
"""Openings that are played through at once. Those of a longer book are checked as they are used."""

_FEN = re.compile(
    r"""[\s"]*+((?:[1-8pnbrqkPNBRQK]{1,8}+/){7}[1-8pnbrqkPNBRQK]{1,8}+)
    \s++([wb])\s++([KQkqA-Ha-h]{1,4}+|-)\s++([a-h][36]|-)(?:\s++(\d++)(?:\s++(\d++))?)?""",
    re.VERBOSE,
)
_COUNTER = re.compile(r"\b(hmvc|fmvn)\s+(\d+)")
_STARTS_AS_EPD = re.compile(r"""(?:\s*+\#.*+\n)*+[\s"]*+\w+/\w+/""")
_VARIATION = re.compile(r"\([^()]*+\)")
_NEXT_GAME = re.compile(r"1-0|0-1|1/2-1/2|½-½|\*|(?<!\S)1\.(?!\s*\.)")
_NOT_A_MOVE = re.compile(r"\d++\s*+\.++|\$\d++|[!?+#.…]++|e\.p\.")

_Opening = tuple[str, str]
"""A FEN, and moves in SAN."""


@cache
def starting_positions(*, chess960: bool) -> list[Json]:
    boards = map(chess.Board.from_chess960_pos, range(960)) if chess960 else [chess.Board()]
    return [{"fen": board.fen(), "moves": []} for board in boards]


class Book(Sequence[Json]):
    """The setups of a file, without those that repeat. Raises InputError, naming the line."""

    def __init__(self, path: Path, *, plies: int | None, chess960: bool) -> None:
        self._path, self._chess960 = path, chess960
        text = read_text(path, limit=_LARGEST)
        if "\0" in text:
            raise InputError(f"{path} is not an EPD or PGN file. If it is an archive, unpack it.")
        self._lines: dict[_Opening, int] = {}
        for line, opening in (
            self._epd(text) if _STARTS_AS_EPD.match(text) else self._pgn(text, plies)
        ):
            self._lines.setdefault(opening, line)
        self._openings = list(self._lines)
        if not self._openings:
            raise InputError(f"{path} has no openings. For the usual start, use openings=none.")
        for _ in islice(self, _MOST_CHECKED):
            pass

    def __len__(self) -> int:
        return len(self._openings)

    def __getitem__(self, index: Any) -> Json:
        opening = self._openings[index]
        try:
            return _played(*opening, chess960=self._chess960)
        except ValueError as error:
            raise self._error(self._lines[opening], str(error)) from None

    def digest(self) -> str:
        return sha256("\n".join(map(" ".join, self._openings)).encode()).hexdigest()[:16]

    def _error(self, line: int, problem: str) -> InputError:
        return InputError(f"{self._path}, line {line}: {problem}.")

    def _epd(self, text: str) -> Iterator[tuple[int, _Opening]]:
        for number, line in enumerate(text.split("\n"), start=1):
            if line.strip()[:1] not in ("", "#"):
                yield number, (self._fen(line, number), "")

    def _pgn(self, text: str, plies: int | None) -> Iterator[tuple[int, _Opening]]:
        number, counted = 1, 0
        for start, tags, moves in games_in(text, source=str(self._path)):
            number, counted = number + text.count("\n", counted, start), start
            fen = self._fen(tags["FEN"], number) if "FEN" in tags else chess.STARTING_FEN
            if re.search("(?i)960|fischer", tags.get("Variant", "")) and not self._chess960:
                raise self._error(number, "this game is Chess960. Add the option chess960=true")
            while "(" in moves and (fewer := _VARIATION.sub(" ", moves)) != moves:
                moves = fewer
            # A book with no tags has only results and move numbers to set its games apart.
            games = [_NOT_A_MOVE.sub(" ", game).split() for game in _NEXT_GAME.split(moves)]
            for game in [*filter(None, games)] or [[]] * bool(tags):
                yield number, (fen, " ".join(game[:plies]))

    def _fen(self, text: str, line: int) -> str:
        """Read a FEN or an EPD. Of the EPD's operations, only its two counters matter."""
        if not (found := _FEN.match(text)):
            raise self._error(line, f"{brief(text.strip())} is not a position in FEN or EPD")
        *fields, halfmoves, number = found.groups()
        counters = dict(_COUNTER.findall(text, found.end()))
        halfmoves, number = halfmoves or counters.get("hmvc"), number or counters.get("fmvn")
        return " ".join([*fields, halfmoves or "0", number or "1"])


def _played(fen: str, moves: str, *, chess960: bool) -> Json:
    board = chess.Board(fen, chess960=chess960)
    if (castling := board.clean_castling_rights()) != board.castling_rights:
        if chess.Board(fen, chess960=True).is_valid():
            raise ValueError("its castling rights are those of Chess960. Add chess960=true")
        board.castling_rights = castling  # Editors write KQkq wherever the pieces stand.
    position = Position(fen := board.fen(), chess960=chess960)
    board = position.board
    if status := board.status():
        raise ValueError(f"the position is impossible ({status.name})".lower().replace("_", " "))
    for san in moves.split():
        try:
            move = board.parse_san(san)
        except ValueError:
            move = chess.Move.null()
        if not move:
            raise ValueError(f"{brief(san, 30)} is no legal move at move {board.fullmove_number}")
        position.apply(move.uci())
    if ending := position.ending():
        hint = ". To play less of each game, add an option such as plies=8" if moves else ""
        raise ValueError(f"the game is already over, by {ending}{hint}")
    return {"fen": fen, "moves": position.moves}
