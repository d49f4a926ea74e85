"""Renju and Caro, as Gomocup's judge has them."""

from random import Random

import pytest

from compete.bots.gomoku.classic.bots import AlphaBeta, Greedy
from compete.bots.gomoku.threats import Threats
from compete.platform.bot import seat_bot
from compete.platform.errors import InputError
from compete.platform.store import Reader, Store, migrations
from compete.plugins.gomoku import Board, Gomoku
from compete.referee.verify import disagreement
from compete.testing import check_game

BOTS = [(Greedy, {}), (AlphaBeta, {"depth": 4, "reach": 1}), (Threats, {"nodes": 500})]


def drawn(picture, rule, *, turn=0):
    """The board with these X and O stones, and the cell of the `?`. Spare stones go far below."""
    cells = {"X": [], "O": [], "?": [], ".": []}
    for y, row in enumerate(picture.split()):
        for x, mark in enumerate(row):
            cells[mark].append((x, y))
    spare = ((x, y) for y in (19, 16, 13) for x in range(y % 2, 20, 3))
    board = Board(size=20, rule=rule)
    while cells["X"] or cells["O"] or board.turn != turn:
        own = cells["XO"[board.turn]]
        board.apply(own.pop() if own else next(spare))
    return board, cells["?"][0]


@pytest.mark.parametrize(
    ("picture", "foul"),
    [
        ("....... ....... ..XX?.. ....X.. ....X..", "two threes"),
        ("....... ....... .XX.?.. ....X.. ....... ....X..", "two threes"),
        ("....... ....... .OXX?.. ....X.. ....X..", None),
        ("....... ....... O.XX?.O ....X.. ....X..", None),  # No room for an open four.
        ("......... ......... X..XX?..X .....X... .....X...", None),  # It would lead to six.
        ("....... ....... OXXX?.. ....X.. ....X..", None),  # A four and a three.
        ("...... OXXX?. ....X. ....X. ....X. ....O.", "two fours"),
        ("X.X?X.X", "two fours"),
        ("XX.?X.XX", "two fours"),
        (".XX?X.", None),
        ("XXX?XX", "more than five in a row"),
        ("XXX?XX ...X.. ...X.. ...X.. ...X..", None),  # Five comes first.
    ],
)
def test_black_is_told_what_a_forbidden_move_would_make(picture, foul):
    board, cell = drawn(picture, "renju")
    assert board.why_illegal(0, cell) == (foul and f"in Renju, black may not make {foul}")
    assert (cell in board.legal_moves(0)) == (foul is None)
    assert drawn(picture, "renju", turn=1)[0].why_illegal(1, cell) is None


def test_a_three_does_not_count_if_the_move_to_its_open_four_is_forbidden():
    rows = ["........"] * 3 + [".XX.?...", "....X...", "....X...", "........"]
    assert drawn(" ".join(rows), "renju")[0].forbidden()[4, 3] == "two threes"
    for y in (0, 1, 2, 4, 5):  # The gap in the row across would now make six down.
        rows[y] = f"{rows[y][:3]}X{rows[y][4:]}"
    board, cell = drawn(" ".join(rows), "renju")
    assert board.forbidden()[3, 3] == "more than five in a row"
    assert board.why_illegal(0, cell) is None


def test_forbidden_cells_are_marked_and_cannot_be_clicked():
    board, cell = drawn("....... ....... ..XX?.. ....X.. ....X..", "renju")
    scene = board.scene(0)
    assert "4,2 is forbidden: two threes" in [shape.title for shape in scene]
    assert not any(cell in shape.moves for shape in scene)
    assert board.text().splitlines()[3].split()[5] == "!"
    assert board.view(0)["forbidden"] == [cell]


@pytest.mark.parametrize(
    ("rule", "seat", "row", "wins"),
    [
        ("renju", 1, "OOO?OO", True),
        ("renju", 0, "XXX?XX", False),
        ("renju", 0, "OXX?XXO", True),
        ("caro", 0, "OXX?XXO", False),
        ("caro", 1, "XOO?OOX", False),
        ("caro", 0, "OXX?XX.O", True),
        ("caro", 0, "XX?XXO", True),  # The edge does not block.
        ("caro", 0, "OXX?XXXO", False),
        ("caro", 1, ".OO?OOO.", False),
        ("freestyle-caro", 0, "OXX?XXXO", True),
        ("freestyle-caro", 0, "OXX?XXO", False),
    ],
)
def test_each_league_has_its_own_winning_lines(rule, seat, row, wins):
    board, cell = drawn(row, rule, turn=seat)
    board.apply(cell)
    assert (board.winner == seat, bool(board.winning_line())) == (wins, wins)


def test_renju_is_drawn_with_25_cells_left():
    board, rng = Board(size=7, rule="renju"), Random(0)
    while board.to_move():
        moves = board.legal_moves(board.turn)
        board.play(rng.choice([move for move in moves if not board.wins(board.turn, move)]))
    assert (len(board.stones), list(board.ranks())) == (24, [1, 1])


@pytest.mark.parametrize("rule", ["renju", "caro", "freestyle-caro"])
def test_each_league_keeps_every_contract_and_has_a_book_of_its_own(rule):
    check_game(Gomoku(size=9, rule=rule), matches=1)
    own, usual = (Gomoku(rule=each).setup(2, Random(1)) for each in (rule, "freestyle"))
    assert own["opening"] and own != usual


def test_renju_is_for_five_in_a_row_and_refuses_a_book_with_a_forbidden_stone(tmp_path):
    with pytest.raises(ValueError, match="renju needs line=5"):
        Gomoku(rule="renju", line=4)
    (tmp_path / "book.txt").write_text("f8a1g8a3h6a5h7a7h8")
    with pytest.raises(InputError, match=r"line 1: h8 cannot be played: .* two threes"):
        Gomoku(rule="renju", openings=str(tmp_path / "book.txt")).setup(2, Random(0))


def choice(bot, board):
    kind, options = bot
    seated = seat_bot(kind, seat=board.turn, seed=0, time_left=lambda: 99.0, options=options)
    return seated.choose(board.copy())


@pytest.mark.parametrize("bot", BOTS)
def test_built_in_bots_play_legally_among_forbidden_cells(bot):
    rng, met = Random(0), 0
    for _ in range(12):
        board = Board(size=9, rule="renju")
        while board.to_move():
            moves = board.legal_moves(board.turn)
            if board.turn == 0 and board.forbidden():
                met += 1
                assert choice(bot, board) in moves
            board.play(rng.choice(moves))
    assert met > 30


@pytest.mark.parametrize("bot", BOTS)
def test_built_in_bots_know_which_lines_win(bot):
    caro, cell = drawn("OXX.XXO ....... XOO?OO.", "caro")
    assert choice(bot, caro) in (cell, (6, 2))
    caro, cell = drawn("XXX.XX. ....... .XX?XX.", "caro")
    assert choice(bot, caro) == cell
    caro, cell = drawn("OXX?XXXO", "freestyle-caro")
    assert choice(bot, caro) == cell
    renju, cell = drawn("OOO?OO", "renju", turn=1)
    assert choice(bot, renju) == cell


def test_stored_matches_in_which_six_won_caro_keep_their_rule(arena):
    settings = {"bots": ["a=random", "b=random"], "options": {"size": 9, "rule": "freestyle-caro"}}
    arena.run("gomoku", matches=6, seed=3, **settings)
    with arena.tournament("gomoku", **settings):
        pass
    arena.sql("UPDATE pools SET options = replace(options, 'freestyle-caro', 'caro')")
    arena.sql("UPDATE runs SET plan = replace(plan, 'freestyle-caro', 'caro')")
    with Store(arena.db) as store:
        assert disagreement(Gomoku(size=9, rule="caro"), Reader(store).match(3))
        migrations.freestyle_caro(store.db)

    arena.cli_here("run", "--resume", "--jobs", 1)
    assert arena.sql("SELECT pool_id, count(*) FROM matches GROUP BY 1") == [(1, 8)]
    assert arena.json_here("verify")["problems"] == []
