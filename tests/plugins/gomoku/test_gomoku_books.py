from random import Random

import pytest
from hypothesis import given
from hypothesis import strategies as st

from compete.platform.errors import InputError
from compete.plugins.gomoku import Board, Gomoku
from compete.plugins.gomoku.rules import builtin_book, read_book


@pytest.fixture(scope="module")
def book(tmp_path_factory):
    path = tmp_path_factory.mktemp("books") / "book.txt"

    def read(text, *, encoding="utf-8", **rules):
        path.write_bytes(text.encode(encoding))
        return read_book(path, Board(**{"size": 15} | rules))

    return read


@pytest.mark.parametrize(
    "text",
    [
        "0,0, 1,-2",
        "0,0,1,-2,,,\r\n\r\n",
        "# balanced\n 0;0;+1;\N{MINUS SIGN}2  # the first\n",
        '"0"\t"0"\t"1"\t"-2"',
        "h8i6",
        "H8, I6",
    ],
)
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_both_notations_read_alike_however_they_were_saved(book, text, encoding):
    assert book(text, encoding=encoding) == (((7, 7), (8, 5)),)


def test_offsets_count_from_the_cell_after_the_middle_of_an_even_board(book):
    assert book("0,0, -10,9", size=20) == (((10, 10), (0, 19)),)


@pytest.mark.parametrize(
    ("opening", "problem"),
    [
        ("0,0, -8,1", "the stone at -8,1 is off a 15x15 board"),
        ("h8p1", "the stone at p1 is off a 15x15 board"),
        ("a0", "the stone at a0 is off"),
        ("0,0, 0,0", "0,0 is played twice"),
        ("0,0, 1", "the last stone has an x, 1, but no y"),
        ("0,0, 1.5,2", "cannot read '1.5'"),
        ("a1a2b1b2c1c2d1d2e1", "the match is already over after e1"),
    ],
)
def test_a_bad_opening_is_named_by_its_line(book, opening, problem):
    with pytest.raises(InputError, match=rf"book\.txt, line 3: {problem}"):
        book(f"0,0\n\n{opening}\n")


def test_a_book_with_no_openings_is_refused(book):
    with pytest.raises(InputError, match="has no openings"):
        book("# nothing yet\n")


@given(st.text("0123456789,-+ ah#\n\t;.é", max_size=30))
def test_any_text_gives_playable_openings_or_a_clear_error(book, text):
    try:
        openings = book(text)
    except InputError:
        return
    assert all(Gomoku(size=15).start({"opening": opening}).to_move() for opening in openings)


@pytest.mark.parametrize(("size", "line"), [(7, 4), (9, 5), (15, 5), (20, 5), (26, 7)])
def test_the_built_in_openings_are_many_and_playable(size, line):
    openings, game = builtin_book(size=size, line=line), Gomoku(size=size, line=line)
    assert len(set(openings)) == len(openings) >= (200 if size >= 15 else 20)
    assert all(game.start({"opening": opening}).to_move() for opening in openings)


@pytest.mark.parametrize("options", [{"size": 3, "line": 3}, {"line": 3}, {"openings": "none"}])
def test_some_matches_start_from_an_empty_board(options):
    assert Gomoku(**options).setup(2, Random(0)) == {"opening": []}


def test_editing_a_book_starts_a_new_pool_but_saving_it_differently_does_not(tmp_path):
    def fingerprint(text):
        (tmp_path / "book.txt").write_bytes(text)
        return Gomoku(size=15, openings=str(tmp_path / "book.txt")).fingerprint()

    assert fingerprint(b"0,0\n") == fingerprint(b"h8\r\n") != fingerprint(b"0,1\n")


def test_each_opening_is_played_from_both_seats(arena):
    book = arena.folder / "book.txt"
    book.write_text("h8i9j8\n")
    options = {"size": 15, "openings": str(book)}
    one, other = arena.play("gomoku", bots=["random", "random"], matches=2, options=options)
    assert one.setup == other.setup == {"opening": [[7, 7], [8, 8], [9, 7]]}
    assert one.seats[0].bot == other.seats[1].bot
    assert one.log[0].seat == 1


@pytest.mark.parametrize(("name", "count"), [("gomocup_20", 6), ("piskvork", 41), ("pos_20", 4)])
def test_the_reference_books_are_read_whole(reference_data, name, count):
    path = reference_data / "gomoku" / f"openings_{name}.txt"
    assert len(read_book(path, Board(size=20))) == count
