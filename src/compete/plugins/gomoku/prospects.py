"""A quick guess at who is winning, for searches that know nothing of Gomoku."""

from functools import cache

from compete.plugins.gomoku.board import Board


def chance_to_win(board: Board, seat: int) -> float:
    """From 0 to 1, by the stretches of `line` cells that only one side has stones in."""
    if not board.to_move():
        ranks = board.ranks()
        return 0.5 + (ranks[1 - seat] - ranks[seat]) / 2
    through = _stretches_through(board.size, board.line)
    counts: tuple[dict[int, int], dict[int, int]] = ({}, {})
    for number, (x, y) in enumerate(board.stones):
        count = counts[number & 1]
        for stretch in through[y * board.size + x]:
            count[stretch] = count.get(stretch, 0) + 1
    mover, waiter = counts[board.turn], counts[1 - board.turn]
    ours = [board.line - stones for stretch, stones in mover.items() if stretch not in waiter]
    theirs = [board.line - stones for stretch, stones in waiter.items() if stretch not in mover]
    if 1 in ours:
        chance = 0.99
    else:
        # The side to move is a stone ahead, and the constant keeps an empty board even.
        ahead = 0.05 + 1.5 * sum(0.2**missing for missing in ours)
        chance = ahead / (ahead + 0.05 + sum(0.2**missing for missing in theirs))
    return chance if seat == board.turn else 1 - chance


@cache
def _stretches_through(size: int, line: int) -> list[list[int]]:
    """For each cell, row by row, the numbers of the stretches that it lies in."""
    through: list[list[int]] = [[] for _ in range(size * size)]
    stretches = (
        [(y + dy * step) * size + x + dx * step for step in range(line)]
        for dx, dy in ((1, 0), (0, 1), (1, 1), (1, -1))
        for y in range(size)
        for x in range(size)
        if x + dx * (line - 1) < size and 0 <= y + dy * (line - 1) < size
    )
    for number, cells in enumerate(stretches):
        for cell in cells:
            through[cell].append(number)
    return through
