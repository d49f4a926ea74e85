"""The options of chess, and what a match starts from."""

from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING, Annotated

from compete.platform.errors import require_extra
from compete.platform.game import Game
from compete.platform.values import Json

if TYPE_CHECKING:
    from compete.plugins.chess.books import Book
    from compete.plugins.chess.position import Position


class Chess(Game):
    """Chess and Chess960. White moves first, and checkmate wins.

    Stalemate, too little material to mate, a position's third occurrence, and fifty moves each
    with no capture or pawn move are draws. Nobody needs to claim them.

    Running out of time loses, unless the other side has too little material to mate.
    """

    name = "chess"
    least_points = 0
    sides = ("White", "Black")
    seat_colours = ("#f8f6f0", "#1b1b1f")

    def __init__(
        self,
        *,
        openings: Annotated[str, "none, or the path of an EPD or PGN file."] = "none",
        plies: Annotated[int | None, range(1001), "The most to play of a PGN opening."] = None,
        chess960: Annotated[bool, "Shuffle the back rank, or read the book as Chess960."] = False,
    ) -> None:
        require_extra("chess", module="chess", needed_by="The game chess")
        self.openings = openings
        self.plies = plies
        self.chess960 = chess960

    def setups(self, seats: int) -> Sequence[Json]:
        from compete.plugins.chess.books import starting_positions

        return self._book or starting_positions(chess960=self.chess960)

    def setup(self, seats: int, rng: Random) -> Json:
        return rng.choice(self.setups(seats))

    def start(self, setup: Json) -> "Position":
        from compete.plugins.chess.position import Position

        return Position(setup["fen"], setup["moves"], chess960=self.chess960)

    def fingerprint(self) -> str:
        return self._book.digest() if self._book else ""

    @cached_property
    def _book(self) -> "Book | None":
        from compete.plugins.chess.books import Book

        if self.openings.lower() == "none":
            return None
        return Book(Path(self.openings).expanduser(), plies=self.plies, chess960=self.chess960)
