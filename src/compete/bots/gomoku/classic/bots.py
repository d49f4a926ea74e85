"""The bots. They import the search late, because importing it compiles it."""

from math import tanh
from typing import Annotated

from compete.platform.bot import Bot
from compete.plugins.gomoku import Board, Cell

_CLEAR_LEAD = 2000
"""The score that its notes call a chance of 88%. That is a rough guide, and no fit."""


def prepare() -> None:
    from compete.bots.gomoku.classic.search import search
    from compete.bots.gomoku.native.clock import Deadline

    for rule in ("freestyle", "exact", "renju"):
        board = Board(rule=rule)
        board.play((9, 9))
        search(board, depth=2, reach=1, deadline=Deadline(lambda: 1.0))


class Greedy(Bot):
    """The cell that the pattern table likes best, for attack and defence together. No search."""

    game = "gomoku"

    def choose(self, state: Board) -> Cell:
        from compete.bots.gomoku.classic.search import Grid, cell_of, legal_candidates

        if not state.stones:
            return state.size // 2, state.size // 2
        return cell_of(legal_candidates(Grid(state, reach=2, depth=1), state)[0])


class AlphaBeta(Bot):
    """Minimax with alpha-beta pruning to a fixed depth, after Yucheng Jiang's design."""

    game = "gomoku"

    def __init__(
        self,
        *,
        depth: Annotated[int, range(1, 13), "Plies to look ahead."] = 3,
        reach: Annotated[int, range(1, 6), "Try cells this near to a stone."] = 2,
        threads: Annotated[int, range(1, 33), "Threads that share the search."] = 1,
    ) -> None:
        from compete.bots.gomoku.native.clock import Deadline

        self.depth = depth
        self.reach = reach
        self.threads = threads
        self.deadline = Deadline(self.time_left)

    def choose(self, state: Board) -> Cell:
        from compete.bots.gomoku.classic.search import search

        move, score = search(
            state, depth=self.depth, reach=self.reach, threads=self.threads, deadline=self.deadline
        )
        self.note(0.5 + tanh(score / _CLEAR_LEAD) / 2)
        return move
