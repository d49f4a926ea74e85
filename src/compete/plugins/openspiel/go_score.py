"""Counting a position of OpenSpiel's Go, and dealing with the dead stones that it takes as alive.

A point is its action's number, from A1 along each row. A colour is its seat, and black is 0.
"""

from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, replace
from functools import cache
from random import Random
from typing import Any, Self

EMPTY = 2
COLUMNS = "ABCDEFGHJKLMNOPQRST"
_SIDES, _CORNERS = ((0, 1), (1, 0), (0, -1), (-1, 0)), ((1, 1), (1, -1), (-1, 1), (-1, -1))
_PLAYOUTS, _DEAD_SHARE = 40, 0.7


@dataclass(frozen=True, kw_only=True)
class Goban:
    size: int
    colours: Sequence[int]
    """For each point."""
    komi: float
    handicap: int

    @classmethod
    def of(cls, state: Any) -> Self:
        """Read the board of a `pyspiel` state."""
        rules, planes = state.get_game().get_parameters(), state.observation_tensor(0)
        size, handicap = rules["board_size"], rules["handicap"]
        white, empty = (planes[n * size**2 : (n + 1) * size**2] for n in (1, EMPTY))
        colours = [int(one + EMPTY * other) for one, other in zip(white, empty, strict=True)]
        return cls(
            size=size, colours=colours, komi=rules["komi"], handicap=handicap * (handicap > 1)
        )

    def stones(self, colour: int) -> list[int]:
        return [point for point, each in enumerate(self.colours) if each == colour]

    def name(self, point: int) -> str:
        """Write a move as GTP does, such as `D4` or `pass`."""
        row, column = divmod(point, self.size)
        return f"{COLUMNS[column]}{row + 1}" if row < self.size else "pass"

    def region(self, point: int) -> tuple[set[int], set[int]]:
        """Give the points that are joined to this one by its colour, and those that border them."""
        inside, border, waiting = {point}, set(), [point]
        while waiting:
            for other in _neighbours(self.size)[waiting.pop()]:
                if self.colours[other] != self.colours[point]:
                    border.add(other)
                elif other not in inside:
                    inside.add(other)
                    waiting.append(other)
        return inside, border

    def liberties(self, stone: int) -> set[int]:
        return {point for point in self.region(stone)[1] if self.colours[point] == EMPTY}

    def why_refused(self, point: int, colour: int) -> str:
        """Say which rule bars a move that is known to be illegal."""
        if self.colours[point] != EMPTY:
            return "That point already has a stone."
        rivals = [stone for stone in self.region(point)[1] if self.colours[stone] != colour]
        if any(self.liberties(stone) == {point} for stone in rivals):
            return "That is a ko: play somewhere else before you take back."
        return "That would be suicide: the stone's group would have no liberty."

    def is_eye(self, point: int, colour: int) -> bool:
        """Tell whether a colour is on every side of a point, and cannot be cut at its corners."""
        if any(self.colours[side] != colour for side in _neighbours(self.size)[point]):
            return False
        corners = [self.colours[each] for each in _neighbours(self.size, _CORNERS)[point]]
        return corners.count(1 - colour) + (len(corners) < 4) < 2

    def owners(self) -> list[int]:
        """Give each point's owner by area: its stone's colour, or the only one that it reaches."""
        owners, unseen = list(self.colours), set(self.stones(EMPTY))
        while unseen:
            inside, border = self.region(unseen.pop())
            unseen -= inside
            if len(reached := {self.colours[point] for point in border}) == 1:
                for point in inside:
                    owners[point] = min(reached)
        return owners

    def areas(self) -> tuple[int, int]:
        owners = self.owners()
        return owners.count(0), owners.count(1)

    def margin(self, colour: int = 0) -> float:
        """Give a colour's lead as OpenSpiel counts it. White gets a point for a handicap stone."""
        black, white = self.areas()
        return (black - white - self.komi - self.handicap) * (-1 if colour else 1)

    def without(self, stones: Collection[int]) -> Self:
        colours = [EMPTY if point in stones else each for point, each in enumerate(self.colours)]
        return replace(self, colours=colours)


def capturing_move(state: Any, dead: Collection[int]) -> int | None:
    """Choose a move towards capturing the opponent's stones among `dead`, if one is legal.

    The chain with the fewest liberties goes first, and is filled from the outside.
    """
    board, mover, legal = Goban.of(state), state.current_player(), set(state.legal_actions())
    merits = {}
    for stone in sorted(set(board.stones(1 - mover)).intersection(dead)):
        for point in legal & (liberties := board.liberties(stone)):
            if point not in merits and not (after := state.child(point)).is_terminal():
                room = len(Goban.of(after).liberties(point))
                merits[point] = (room > 1 or len(liberties) == 1, -len(liberties), room, point)
    return max(merits, key=merits.__getitem__, default=None)


def dead_stones(state: Any) -> list[int]:
    """Estimate which stones of a finished match are dead: those that random play mostly takes."""
    import pyspiel

    board, rng, losses = Goban.of(state), Random(0), Counter[int]()
    history, passing = state.history(), board.size**2
    while history[-1:] == [passing]:
        history.pop()
    longer = state.get_game().get_parameters() | {"max_game_length": len(history) + 4 * passing}
    resumed = pyspiel.load_game("go", longer).new_initial_state()
    for move in history:
        resumed.apply_action(move)
    for _ in range(_PLAYOUTS):
        owners = _played_out(resumed.clone(), rng).owners()
        losses.update(p for p, colour in enumerate(board.colours) if owners[p] == 1 - colour)
    return sorted(point for point, lost in losses.items() if lost >= _DEAD_SHARE * _PLAYOUTS)


def _played_out(state: Any, rng: Random) -> Goban:
    """Finish a match at random, except that nobody fills an eye of their own."""
    while not state.is_terminal():
        *moves, passing = state.legal_actions()
        board, mover = Goban.of(state), state.current_player()
        rng.shuffle(moves)
        sound = (move for move in moves if not board.is_eye(move, mover))
        state.apply_action(next(sound, passing))
    return Goban.of(state)


@cache
def _neighbours(size: int, steps: Sequence[tuple[int, int]] = _SIDES) -> list[list[int]]:
    return [
        [(y + j) * size + x + i for i, j in steps if 0 <= x + i < size and 0 <= y + j < size]
        for y in range(size)
        for x in range(size)
    ]
