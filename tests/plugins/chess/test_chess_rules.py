"""How chess ends, how its moves are written, and who can play it."""

from importlib import util

import pytest

from compete.platform.errors import InputError
from compete.plugins.chess import Chess
from compete.plugins.chess.position import Position
from compete.testing import check_game

START = "rnbqkbnr/pppppppp/8/8/8/8/PPPPPPPP/RNBQKBNR w KQkq - 0 1"
CASTLES = "r3k2r/1P6/8/8/8/2p5/1P6/R1B1K2R w KQkq - 0 1"
SHUFFLE = "g1f3 g8f6 f3g1 f6g8 "


@pytest.mark.parametrize(
    ("fen", "moves", "caption", "ranks"),
    [
        (START, "f2f3 e7e5 g2g4 d8h4", "Black mates", (2, 1)),
        (START, SHUFFLE * 2, "Draw by threefold repetition", (1, 1)),
        ("7k/8/6K1/8/8/8/8/5Q2 w - - 0 1", "f1f7", "Draw by stalemate", (1, 1)),
        ("7k/8/8/8/8/8/1r6/KN6 w - - 0 1", "a1b2", "Draw by insufficient material", (1, 1)),
        ("7k/8/6K1/8/8/8/8/R7 w - - 99 80", "a1a2", "Draw by the fifty-move rule", (1, 1)),
        ("7k/8/6K1/8/8/8/8/R7 w - - 99 80", "a1a8", "White mates", (1, 2)),
    ],
)
def test_a_match_ends_at_the_move_that_ends_it(fen, moves, caption, ranks):
    *earlier, last = moves.split()
    position = Position(fen, earlier)
    assert position.to_move()
    assert position.describe(last) == caption
    position.apply(last)
    assert (position.to_move(), position.ranks()) == ((), ranks)


@pytest.mark.parametrize(
    ("typed", "move", "san"),
    [
        ("b4", "b2b4", "b4"),
        ("B2B4", "b2b4", "b4"),
        ("bxc3", "b2c3", "bxc3"),
        ("bd2", "c1d2", "Bd2"),
        ("0-0", "e1g1", "O-O"),
        ("o-o", "e1g1", "O-O"),
        ("e1g1", "e1g1", "O-O"),
        ("b8=N", "b7b8n", "b8=N"),
        ("b7a8q", "b7a8q", "bxa8=Q+"),
    ],
)
def test_a_move_is_typed_in_either_notation_and_shown_in_san(typed, move, san):
    position = Position(CASTLES)
    assert (position.parse_move(typed), position.format_move(move)) == (move, san)


@pytest.mark.parametrize("move", ["e1h1", "b7b8", "b7b8Q", "b7b8k", "0000", "O-O", "Q@e4"])
def test_a_move_has_one_spelling(move):
    assert Position(CASTLES).why_illegal(0, move)


def test_chess960_has_960_starts_and_keeps_every_contract():
    game = Chess(chess960=True)
    assert len({setup["fen"] for setup in game.setups(2)}) == 960
    check_game(game, matches=1)
    castling = game.start({"fen": "4k3/8/8/8/8/8/8/RK6 w Q - 0 1", "moves": []})
    assert castling.parse_move("O-O-O") == "b1a1"


@pytest.mark.parametrize(
    ("fen", "deed", "ranks"),
    [
        ("7k/8/8/8/8/8/8/KQ6 w - -", "while True: pass", [1, 1]),
        ("7k/7p/8/8/8/8/8/KQ6 w - -", "while True: pass", [2, 1]),
        ("7k/8/8/8/8/8/8/KQ6 w - -", "raise ValueError", [2, 1]),
    ],
)
def test_a_flag_fall_against_a_side_that_cannot_mate_is_a_draw(arena, fen, deed, ranks):
    arena.drop("ada.py", f"import compete\nclass A(compete.Bot):\n def choose(s, _):\n  {deed}")
    (arena.folder / "book.epd").write_text(fen)
    flags = ["--option", "openings=book.epd", "--move-time", "20ms", "--bank", 0, "--jobs", 1]
    arena.cli_here(
        "run", "--game", "chess", "--bot", "ada", "--bot", "random", *flags, "--matches", 1
    )
    assert [rank for (rank,) in arena.sql("SELECT rank FROM seats ORDER BY seat")] == ranks
    assert ("0-1-0" in arena.cli_here("leaderboard").stdout) == (ranks == [1, 1])
    assert "1 of 1" in arena.cli_here("verify").output


def test_a_python_bot_searches_on_the_board_and_mcts_takes_a_mate(arena):
    arena.drop(
        "ada.py",
        """
        from compete import Bot

        class Ada(Bot):
            def choose(self, state):
                for move in list(state.board.legal_moves):
                    state.board.push(move)
                    if state.board.is_checkmate():
                        return move.uci()
                    state.board.pop()
        """,
    )
    (book := arena.folder / "book.epd").write_text("7k/8/6K1/8/8/8/8/R7 w - -")
    bots, options = ["ada", "mcts:iterations=300"], {"openings": str(book)}
    matches = arena.play("chess", bots=bots, options=options, matches=2)
    assert [match.events for match in matches] == [["a1a8"], ["a1a8"]]


def test_without_the_extra_chess_says_how_to_install_it(monkeypatch):
    monkeypatch.setattr(util, "find_spec", lambda _: None)
    with pytest.raises(InputError, match=r'pip install "compete\[chess\]"'):
        Chess()


def test_other_commands_do_not_import_python_chess(arena):
    arena.environment["PYTHONPROFILEIMPORTTIME"] = "1"
    imported = [line.split()[-1] for line in arena.cli("games").stderr.splitlines()]
    assert "compete.plugins.chess.rules" in imported
    assert "chess" not in imported
