import time
from random import Random

import pytest

from compete.bots.gomoku.classic.bots import AlphaBeta, Greedy
from compete.bots.gomoku.classic.search import (
    BLACK,
    EMPTY,
    WALL,
    WHITE,
    WIN,
    WINDOW,
    score_table,
    search,
)
from compete.platform.bot import seat_bot
from compete.plugins.gomoku import Board, Gomoku


def scattered(seed, stones, **rules):
    rng, board = Random(seed), Board(**rules)
    while len(board.stones) < stones:
        board.play(board.random_move(board.turn, rng))
        if board.winner is not None:
            board.undo()
    return board


def score_from_scratch(board):
    """For the side to move: every window that touches a stone, looked up one by one."""
    table = score_table(line=board.line, exact=(board.rule == "exact",) * 2, mover=board.turn)
    cells = dict.fromkeys(board.legal_moves(0), EMPTY)
    cells |= {cell: (BLACK, WHITE)[index & 1] for index, cell in enumerate(board.stones)}
    windows = {
        (x - slot * dx, y - slot * dy, dx, dy)
        for x, y in board.stones
        for dx, dy in ((1, 0), (0, 1), (1, 1), (-1, 1))
        for slot in range(WINDOW)
    }
    score = sum(
        int(table[sum(cells.get((x + n * dx, y + n * dy), WALL) << 2 * n for n in range(WINDOW))])
        for x, y, dx, dy in windows
    )
    return -score if board.turn else score


def plain_minimax(board, depth, reach):
    if board.winner is not None:
        return -WIN - depth - 1
    if depth == 0:
        return score_from_scratch(board)
    values = []
    for x, y in board.legal_moves(board.turn):
        if any(max(abs(x - a), abs(y - b)) <= reach for a, b in board.stones):
            board.play((x, y))
            values.append(-plain_minimax(board, depth - 1, reach))
            board.undo()
    return max(values, default=0)


@pytest.mark.parametrize(
    ("rules", "stones", "depth", "reach"),
    [
        ({"size": 19}, 12, 1, 2),
        ({"size": 26, "line": 7}, 1, 2, 2),
        ({"size": 7}, 1, 3, 1),
        ({"size": 5, "line": 4, "rule": "exact"}, 17, 3, 2),
        ({"size": 4, "line": 4}, 10, 4, 1),
        ({"size": 3, "line": 3}, 3, 7, 2),
    ],
)
def test_alpha_beta_finds_the_value_of_plain_minimax(rules, stones, depth, reach):
    board = scattered(1, stones, **rules)
    expected = plain_minimax(board, depth, reach)
    for threads in (1, 3):
        assert search(board, depth=depth, reach=reach, threads=threads).value == expected


@pytest.mark.parametrize("seed", range(4))
def test_threads_change_neither_the_value_nor_the_move(seed):
    board = scattered(seed, 10, size=9)
    assert search(board, depth=4, reach=2, threads=4) == search(board, depth=4, reach=2)


def test_a_search_too_deep_for_its_clock_still_answers():
    deadline = time.process_time() + 0.05
    options = {"depth": 12, "threads": 2}
    bot = seat_bot(
        AlphaBeta, seat=0, seed=0, time_left=lambda: deadline - time.process_time(), options=options
    )
    board = scattered(0, 8, size=19)
    assert board.why_illegal(0, bot.choose(board)) is None


@pytest.mark.parametrize("kind", [Greedy, AlphaBeta])
@pytest.mark.parametrize("rule", ["freestyle", "exact"])
def test_a_win_in_one_is_taken_and_a_four_is_blocked(kind, rule):
    bot = seat_bot(kind, seat=0, seed=0, time_left=lambda: 1.0)
    fours = [(0, 0), (0, 5), (1, 0), (1, 5), (2, 0), (2, 5), (3, 0), (3, 5)]
    assert bot.choose(Gomoku(rule=rule).start({"opening": fours})) == (4, 0)
    assert bot.choose(Gomoku(rule=rule).start({"opening": fours[:-1]})) == (4, 0)
