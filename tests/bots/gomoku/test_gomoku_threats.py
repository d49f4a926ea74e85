from itertools import count
from random import Random

import numpy as np
import pytest

from compete.bots.gomoku.native.clock import Deadline
from compete.bots.gomoku.native.vectors import ROW
from compete.bots.gomoku.threats import Threats
from compete.bots.gomoku.threats.engine import Engine
from compete.bots.gomoku.threats.moves import list_moves
from compete.bots.gomoku.threats.position import CELL_MASK, CELLS, ShapeBoard, coordinates
from compete.bots.gomoku.threats.search import PROVEN
from compete.bots.gomoku.threats.shapes import CLOSED_FOUR, FORBIDDEN, SHAPES, UNSTOPPABLE
from compete.platform.bot import seat_bot
from compete.plugins.gomoku import Board, Gomoku
from compete.plugins.gomoku.board import CARO_RULES

RULES = [
    {"size": 9},
    {"size": 9, "rule": "exact"},
    {"size": 6, "line": 4, "rule": "exact"},
    {"size": 10, "line": 6},
    {"size": 10, "line": 7, "rule": "exact"},
]


def quiet_board(seed, rules, *, filled):
    """Random stones, none of which leaves a win in one."""
    rng, board = Random(seed), Board(**rules)
    for cell in rng.sample(board.legal_moves(0), int(filled * board.size**2)):
        seat = board.turn
        board.play(cell)
        if winning_cells(board, seat):
            board.undo()
    return board


def winning_cells(board, seat):
    return [cell for cell in board.legal_moves(seat) if board.wins(seat, cell)]


def wins_by_fours(board, fours):
    """Whether the side to move has such a win, by the rules alone."""
    us = board.turn
    if winning_cells(board, us):
        return True
    for cell in board.legal_moves(us) if fours else ():
        trial = board.copy()
        trial.play(cell)
        if (threats := winning_cells(trial, us)) and not winning_cells(trial, 1 - us):
            trial.play(threats[0])
            if wins_by_fours(trial, fours - 1):
                return True
    return False


@pytest.mark.parametrize("rules", [*RULES, {"size": 26, "line": 3}])
def test_shapes_say_what_the_rules_say_of_fives_fours_and_double_threats(rules):
    board = quiet_board(1, rules, filled=0.7 if rules["size"] < 26 else 0.02)
    position = ShapeBoard()
    position.load(board)
    us = board.turn
    for x, y in board.legal_moves(us)[:60]:
        shape = position.shapes[us * CELLS + y * ROW + x]
        board.play((x, y))
        threats = len(winning_cells(board, us))
        board.undo()
        assert (SHAPES[shape][0] >= CLOSED_FOUR) == (threats > 0)
        assert (shape >= UNSTOPPABLE) == (threats > 1)


@pytest.mark.parametrize("rules", RULES)
def test_a_search_leaves_the_position_as_it_found_it(rules):
    board, engine, fresh = quiet_board(2, rules, filled=0.15), Engine(memory_bits=12), ShapeBoard()
    engine.think(board, nodes=3000)
    fresh.load(board)
    for field in ("key", "ply", "turn", "rows", "runs", "shapes"):
        assert np.array_equal(getattr(engine.search.position, field), getattr(fresh, field))


@pytest.mark.parametrize("rules", [*RULES, {"size": 3, "line": 2}, {"size": 12, "line": 12}])
def test_with_no_time_at_all_it_never_misses_a_win_in_one_or_a_block(rules):
    rng, urgent = Random(0), 0
    bot = seat_bot(Threats, seat=0, seed=0, time_left=lambda: 0.0)
    for _ in range(2):
        board = Board(**rules)
        if board.line == board.size:
            board = Gomoku(**rules).start({"opening": [(x, y) for x in range(11) for y in (0, 5)]})
        while board.to_move():
            move = bot.choose(board.copy())
            must = winning_cells(board, board.turn) or winning_cells(board, 1 - board.turn)
            assert move in (must or board.legal_moves(board.turn))
            urgent += bool(must)
            board.play(rng.choice([move, board.random_move(board.turn, rng)]))
    assert urgent


@pytest.mark.parametrize("rules", RULES[:3])
def test_it_plays_out_every_win_by_fours_that_the_rules_find(rules):
    boards = (quiet_board(seed, rules, filled=0.45) for seed in count())
    engine, found = Engine(memory_bits=12), 0
    while found < 3:
        board = next(boards)
        if wins_by_fours(board, 1) or not wins_by_fours(board, 3):
            continue
        found, us = found + 1, board.turn
        while board.to_move():
            board.play(engine.think(board, nodes=5000).move)
            if board.to_move():
                board.play(winning_cells(board, us)[0])
        assert board.winner == us


@pytest.mark.parametrize("rules", RULES[:3])
def test_every_defence_to_an_open_three_is_among_its_moves(rules):
    engine, checked = Engine(memory_bits=12), 0
    engine.think(Board(**rules), nodes=1)
    state = engine.search
    for seed in count():
        board = quiet_board(seed, rules, filled=0.35)
        state.position.load(board)
        theirs = int(state.position.shapes.reshape(2, CELLS)[1 - board.turn].max())
        if theirs < UNSTOPPABLE:
            continue
        listed = state.moves.lists[: list_moves(state.moves, state.position, theirs)] & CELL_MASK
        for x, y in board.legal_moves(board.turn):
            board.play((x, y))
            assert y * ROW + x in listed or wins_by_fours(board, 1)
            board.undo()
        if (checked := checked + 1) == 2:
            break


def test_it_sees_a_win_that_starts_with_a_quiet_three():
    black, white = [(7, 7), (8, 7), (9, 9), (7, 9)], [(0, 0), (14, 0), (0, 14), (14, 14)]
    stones = [cell for pair in zip(black, white, strict=True) for cell in pair]
    board = Gomoku(size=15).start({"opening": stones})
    assert not wins_by_fours(board, 1)
    assert Engine(memory_bits=16).think(board, nodes=200_000).score > PROVEN


def opened(black, white, **rules):
    """Whichever side has fewer stones gets the rest far away, in the last row."""
    spare = [(x, 14) for x in range(0, 15, 2)]
    pairs = list(zip(black + spare[::-1], white + spare, strict=False))
    stones = [cell for pair in pairs[: max(len(black), len(white))] for cell in pair]
    return Gomoku(size=15, **rules).start({"opening": stones})


def test_it_knows_every_cell_that_renju_forbids_and_few_others():
    position, forbidden, suspected = ShapeBoard(), 0, 0
    for seed in range(40):
        rng, board = Random(seed), Board(size=11, rule="renju")
        while len(board.stones) < 56 and board.to_move():
            board.play(board.random_move(board.turn, rng))
        if board.to_move():
            position.load(board)
            assert {*map(coordinates, np.flatnonzero(position.forbidden))} == {*board.forbidden()}
            forbidden += len(board.forbidden())
            suspected += np.sum(position.shapes == FORBIDDEN)
    assert 20 < forbidden <= suspected < 1.3 * forbidden


@pytest.mark.parametrize(
    "black",
    [
        [(5, 7), (6, 7), (7, 5), (7, 6)],
        [(4, 7), (5, 7), (6, 7), (8, 7), (9, 7)],
        [(4, 7), (6, 7), (8, 7), (10, 7)],
    ],
    ids=["two threes", "six", "two fours in one row"],
)
def test_in_renju_white_wins_by_a_four_that_black_may_not_block(black):
    board = opened([*black, (12, 12)], [(9, 9), (10, 10), (11, 11)], rule="renju")
    board.play((0, 0))
    move, score, _ = Engine(memory_bits=12).think(board, nodes=100)
    assert (move, score > PROVEN) == ((8, 8), True)


@pytest.mark.parametrize(("rule", "wins"), [("freestyle", True), ("caro", False)])
def test_in_caro_a_four_is_not_open_if_one_stone_can_close_both_its_fives(rule, wins):
    board = opened([(4, 7), (5, 7), (6, 7)], [(1, 7), (8, 7)], rule=rule)
    assert (Engine(memory_bits=12).think(board, nodes=100).score > PROVEN) == wins


def test_in_caro_it_plays_for_no_line_of_six():
    black = [(3, 7), (4, 7), (5, 7), (7, 7), (8, 7)]
    for rule, wins in (("freestyle-caro", True), ("caro", False)):
        board = opened(black, [(2, 7), (9, 7)], rule=rule)
        assert (Engine(memory_bits=12).think(board, nodes=100).score > PROVEN) == wins


@pytest.mark.parametrize(("closed", "block"), [(3, 9), (10, 4)])
@pytest.mark.parametrize("rule", CARO_RULES)
def test_in_caro_it_blocks_a_four_at_the_end_that_stops_both_fives(rule, closed, block):
    board = opened([(closed, 7)], [(5, 7), (6, 7), (7, 7), (8, 7)], rule=rule)
    assert Engine(memory_bits=12).think(board, nodes=100).move == (block, 7)


@pytest.mark.parametrize("closed", [3, 10])
def test_in_caro_a_four_that_one_end_stops_proves_no_win(closed):
    board = opened([(5, 7), (6, 7), (8, 7)], [(closed, 7)], rule="caro")
    assert Engine(memory_bits=12).think(board, nodes=100).score < PROVEN


@pytest.mark.parametrize(("black", "defences"), [([], {3, 4, 8, 9}), ([(2, 7)], {4, 8, 9, 10})])
@pytest.mark.parametrize("rule", CARO_RULES)
def test_in_caro_a_stone_past_the_end_of_a_five_is_among_the_defences(rule, black, defences):
    board, engine = opened(black, [(5, 7), (6, 7), (7, 7)], rule=rule), Engine(memory_bits=12)
    engine.think(board, nodes=1)
    moves, position = engine.search.moves, engine.search.position
    listed = moves.lists[: list_moves(moves, position, UNSTOPPABLE)] & CELL_MASK
    assert {(x, 7) for x in defences} <= {*map(coordinates, listed)} <= {*board.legal_moves(0)}


def test_a_forced_block_spends_its_time_on_the_position_after_it():
    board = opened([(3, 7)], [(4, 7), (5, 7), (6, 7), (7, 7)])
    left = count(0.1, -0.002)
    move, _, depth = Engine(memory_bits=12).think(board, deadline=Deadline(lambda: next(left)))
    assert move == (8, 7) and depth > 2


def test_it_never_loses_at_tic_tac_toe():
    engine = Engine(memory_bits=12)

    def explore(board, seat):
        assert board.winner != 1 - seat
        if board.to_move():
            mine = board.turn == seat
            for move in [engine.think(board, nodes=5000).move] if mine else board.legal_moves(0):
                board.play(move)
                explore(board, seat)
                board.undo()

    for seat in (0, 1):
        explore(Board(size=3, line=3), seat)


def test_it_stops_at_the_first_look_at_a_clock_that_has_nearly_run_out():
    readings = []

    def time_left():
        readings.append(0.1 - 0.001 * len(readings))
        return readings[-1]

    bot = seat_bot(Threats, seat=0, seed=0, time_left=time_left)
    bot.choose(Gomoku(size=15).start({"opening": [(7, 7), (8, 8)]}))
    assert 0.004 < readings[-1] < 0.015
