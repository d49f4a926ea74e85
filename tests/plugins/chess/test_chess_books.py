"""Opening books, as people have them."""

from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from compete.platform.errors import InputError
from compete.plugins.chess import Chess, books

E4 = "rnbqkbnr/pppppppp/8/8/4P3/8/PPPP1PPP/RNBQKBNR b KQkq"
FISCHER = "bqnb1rkr/pppppppp/8/8/8/8/PPPPPPPP/BQNBNRKR w HFhf - 0 1"
TAGGED = """\
[Event "A {club}; open"]
[White "?"]

1. e4 {best; (by test)} e5!? $1 (1... c5 (1... e6) 2. Nf3) 2.Nf3 ; a remark
1/2-1/2
[Event "?"]
1.d4 1...d5 *
"""


def setups(folder, text, *, encoding="utf-8", **options):
    (folder / "book").write_text(text, encoding=encoding)
    return list(Chess(openings=str(folder / "book"), **options).setups(2))


@pytest.mark.parametrize(
    ("line", "counters"),
    [
        (f"{E4} -", "0 1"),
        (f"{E4} e3 3 9", "3 9"),
        (f'{E4} - bm e5; id "hmvc"; hmvc 3; fmvn 9;', "3 9"),
        (f'# A remark\n\n  "{E4} - 3 9"\t\r\n{E4} - 3 9;\n', "3 9"),
    ],
)
def test_an_epd_book_gives_each_position_once(tmp_path, line, counters):
    assert setups(tmp_path, line) == [{"fen": f"{E4} - {counters}", "moves": []}]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
@pytest.mark.parametrize("text", [TAGGED, "1. e4 e5 2. Nf3\n1. d4 d5\n", "e4 e5 Nf3 * d4 d5 1-0"])
def test_a_pgn_book_gives_each_main_line(tmp_path, text, encoding):
    lines = [setup["moves"] for setup in setups(tmp_path, text, encoding=encoding)]
    assert lines == [["e2e4", "e7e5", "g1f3"], ["d2d4", "d7d5"]]


def test_a_pgn_book_may_start_from_a_position_and_be_cut_short(tmp_path):
    text = f'[FEN "{E4} - 0 1"]\n\n1... e5 2. Nf3 *'
    assert setups(tmp_path, text, plies=1) == [{"fen": f"{E4} - 0 1", "moves": ["e7e5"]}]


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("", "has no openings"),
        (f"{E4} -\n{E4}", "line 2: .* is not a position"),
        ("8/8/8/8/8/8/8/K7 w - -", "line 1: the position is impossible .* king"),
        (FISCHER, "Add chess960=true"),
        (TAGGED + '[Event "?"]\n1. Sf3 *', "line 8: 'Sf3' is no legal move"),
        ("1. f3 e5 2. g4 Qh4# 0-1", "already over, by checkmate.*plies="),
    ],
)
def test_a_bad_book_is_refused_with_its_line(tmp_path, text, problem):
    with pytest.raises(InputError, match=problem):
        setups(tmp_path, text)


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.lists(st.sampled_from([*TAGGED.split(" "), *E4.split(), "-", "\n", "--", "0-0", "9"])))
def test_any_text_is_a_book_or_is_refused(tmp_path_factory, words):
    try:
        found = setups(tmp_path_factory.getbasetemp(), " ".join(words))
    except InputError:
        return
    assert all(Chess().start(setup).to_move() for setup in found)


def test_every_opening_is_played_from_both_sides_before_any_again(arena):
    fens = [f"7k/8/6K1/8/8/8/8/R7 w - - 99 {number}" for number in range(1, 6)]
    (book := arena.folder / "book.epd").write_text("\n".join(fens))
    bots = ["a=random", "b=random"]
    matches = arena.play("chess", bots=bots, options={"openings": str(book)}, matches=12)
    played = [(match.setup["fen"], match.seats[0].bot) for match in matches]
    assert sorted(played[:10]) == sorted(product(fens, "ab"))
    assert played[10:] == played[:2]


def test_a_bad_opening_late_in_a_long_book_is_named_and_left_out(arena, monkeypatch, caplog):
    monkeypatch.setattr(books, "_MOST_CHECKED", 2)
    fens = [f"7k/8/6K1/8/8/8/8/R7 w - - 99 {number}" for number in range(1, 4)]
    (book := arena.folder / "book.epd").write_text(
        "\n".join([*fens[:2], "k7/8/8/8/8/8/8/8 w - -", fens[2]])
    )
    bots = ["a=random", "b=random"]
    matches = arena.play("chess", bots=bots, options={"openings": str(book)}, matches=12)
    assert sorted(match.setup["fen"] for match in matches) == sorted(fens * 4)
    assert caplog.text.count("line 3: the position is impossible") == 1
