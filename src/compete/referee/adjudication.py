"""Ending a match of two seats early, on a result that both bots' notes agree on."""

from collections.abc import Iterable, Mapping
from typing import NamedTuple

from compete.platform.notes import Note
from compete.platform.records import Played

# In chess, these values are 6 pawns down, and a tenth of a pawn from level.
LOST, MOVES_TO_WIN = 0.031, 3
LEVEL, MOVES_TO_DRAW = 0.015, 8
FIRST_PLY_TO_DRAW = 80
"""Before this, a value of 0.5 says only that the match is still open."""

_DRAW = (1, 1)


class Verdict(NamedTuple):
    ranks: tuple[int, int]
    reason: str


class Adjudicator:
    """Follows a match, as it is played or verified."""

    def __init__(self) -> None:
        self._claims: list[tuple[int, int] | None] = [None, None]
        """The ranks that each seat's last note expects."""
        self._streaks = [0, 0]

    def see(
        self, moves: Iterable[Played], notes: Mapping[int, Mapping[int, Note]]
    ) -> Verdict | None:
        """Take in one ply, and give the verdict if there is one now. `notes` are by seat."""
        ply = 0
        for played in moves:
            seat, ply = played.seat, played.ply
            claim = _claim(seat, notes.get(seat, {}).get(ply, {}).get("value"))
            self._streaks[seat] = self._streaks[seat] + 1 if claim == self._claims[seat] else 1
            self._claims[seat] = claim
        ranks, agreed = self._claims[0], min(self._streaks)
        if ranks is None or ranks != self._claims[1]:
            return None
        if ranks != _DRAW and agreed >= MOVES_TO_WIN:
            return _verdict(ranks, "the same one of them was winning", moves=MOVES_TO_WIN)
        if ranks == _DRAW and agreed >= MOVES_TO_DRAW and ply >= FIRST_PLY_TO_DRAW:
            return _verdict(ranks, "the match was level", moves=MOVES_TO_DRAW)
        return None


def _claim(seat: int, value: float | None) -> tuple[int, int] | None:
    if value is None:
        return None
    if value <= LOST or value >= 1 - LOST:
        return (1, 2) if (value > LOST) == (seat == 0) else (2, 1)
    return _DRAW if abs(value - 0.5) <= LEVEL else None


def _verdict(ranks: tuple[int, int], agreed: str, *, moves: int) -> Verdict:
    """`verify` compares the stored reason with this one, so its words must not change."""
    return Verdict(ranks, f"Adjudicated: for {moves} moves each, both bots noted that {agreed}.")
