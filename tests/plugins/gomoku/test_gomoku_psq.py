import pytest
from hypothesis import given
from hypothesis import strategies as st

from compete.platform.errors import InputError
from compete.plugins.gomoku import Gomoku
from compete.plugins.gomoku.psq import read_psq, write_psq
from compete.referee.verify import disagreement

HEADER = "Piskvorky 15x15, 11:11, 0"
FIVE = [f"{x},{y},{10 * x}" for x in range(1, 6) for y in (1, 3)][:-1]
WHOLE = [HEADER, *FIVE, "ada.exe", "bob.exe", "-1"]


@pytest.fixture(scope="module")
def psq(tmp_path_factory):
    path = tmp_path_factory.mktemp("psq") / "match.psq"

    def read(lines, *, ending="\r\n", encoding="utf-8"):
        path.write_bytes(ending.join(lines).encode(encoding))
        return read_psq(path)

    return read


def test_a_file_becomes_an_unrated_match_and_is_written_back_the_same(psq):
    match = psq(WHOLE)
    assert (match.rated, match.seed, match.winner) == (False, None, "ada.exe")
    assert (match.log[1].seat, match.log[1].move, match.log[1].seconds) == (1, (0, 2), 0.01)
    assert disagreement(Gomoku(**match.pool.options), match) is None
    assert write_psq(match).splitlines() == WHOLE


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_encodings_blank_lines_and_further_trailers_change_nothing(psq, encoding):
    lines = [HEADER, "", *FIVE, "Zoë", "bob.exe", "-1", "1,Fastgame"]
    match = psq(lines, ending=" \n", encoding=encoding)
    assert (match.log, match.winner) == (psq(WHOLE).log, "Zoë")


def test_times_names_and_a_five_may_all_be_missing(psq):
    match = psq([HEADER, "8,8", "9,9"])
    assert [seat.bot for seat in match.seats] == ["black", "white"]
    assert (match.moves, match.winner) == (2, None)


def test_play_that_goes_on_after_six_in_a_row_is_read_as_exact(psq):
    six = [f"{x},{y}" for n in (1, 2, 3, 5, 6, 4) for x, y in ((n, 1), (2 * n, 9))]
    assert psq([HEADER, *six]).pool.options["rule"] == "exact"
    assert psq([HEADER, *six[:-1]]).pool.options["rule"] == "freestyle"


@pytest.mark.parametrize(
    ("line", "text", "problem"),
    [
        (1, "1,1,0", "is not a header"),
        (1, "Piskvorky 20x15, 11:11, 0", "is not a square board"),
        (1, "Piskvorky 40x40, 11:11, 0", "is not a square board of 5 to 26"),
        (4, "0,3,0", "is off the board: x and y must be 1 to 15"),
        (4, "1,1,0", "cannot be played: that cell already has a black stone"),
        (4, "2,x,0", "is not a move"),
        (4, "-1", "is not a move"),
        (9, "rubbish", "is not a move"),
        (10, "rubbish", "is not a move"),
        (10, "5,", "is not a move"),
        (11, "9,9,0", "cannot be played: black has already won"),
    ],
)
def test_damage_is_named_by_its_line(psq, line, text, problem):
    lines = [*WHOLE[: line - 1], text, *WHOLE[min(line, 10) :]]
    with pytest.raises(InputError, match=rf"match\.psq, line {line}: '{text}' {problem}"):
        psq(lines)


@given(st.lists(st.sampled_from(WHOLE) | st.text("0123456789,-x ", max_size=7), max_size=14))
def test_any_lines_give_a_match_that_verifies_or_a_clear_error(psq, lines):
    try:
        match = psq([HEADER, *lines])
    except InputError:
        return
    assert disagreement(Gomoku(**match.pool.options), match) is None


def test_an_exported_match_imports_with_its_opening_and_its_winner(arena):
    played, _ = arena.play("gomoku", bots=["random", "random"], matches=2, options={"size": 9})
    arena.cli("export", played.id, "--format", "psq", "--output", "match.psq")
    imported = read_psq(arena.folder / "match.psq")
    stones = [*played.setup["opening"], *played.events]
    assert list(imported.events) == [tuple(stone) for stone in stones]
    assert imported.winner == played.winner


def test_the_reference_files_are_read_whole(reference_data):
    matches = [read_psq(path) for path in sorted(reference_data.glob("gomoku/*.psq"))]
    assert [(match.moves, match.pool.options["size"]) for match in matches] == [
        (27, 20),
        (45, 15),
        (43, 20),
    ]


def test_the_header_says_which_name_is_black(psq):
    assert psq(["Piskvorky 15x15, 11:11, 1", *WHOLE[1:]]).winner == "bob.exe"


@pytest.mark.parametrize(
    ("times", "trailer", "winner", "rule"),
    [
        ((9, 9, 9), "1,Renju", "ada", "renju"),
        ((9, 9, 9), "2,Standard", "bob", "exact"),
        ((0, 9, 9), "1,Freestyle", "bob", "freestyle"),
        ((0, 0, 9), "1,Caro", "ada", "caro"),
        ((0, 0, 9), "0,Caro", None, "caro"),
        ((0, 0, 9), "1,FreestyleCaro", "ada", "freestyle-caro"),
    ],
)
def test_the_judges_line_gives_the_league_and_a_win_with_no_five(psq, times, trailer, winner, rule):
    stones = [f"{x},8,{time}" for x, time in enumerate(times, start=1)]
    match = psq(lines := [HEADER, *stones, "ada", "bob", "-1", trailer])
    assert (match.winner, match.pool.options["rule"]) == (winner, rule)
    assert disagreement(Gomoku(**match.pool.options), match) is None
    assert write_psq(match).splitlines() == lines


@pytest.mark.parametrize(
    ("trailer", "ranks"),
    [([], [None, None]), (["-1,Renju"], [None, None]), (["0,Freestyle"], [1, 1])],
)
def test_a_match_that_stops_short_is_a_draw_only_if_the_judge_says_so(psq, trailer, ranks):
    match = psq(lines := [HEADER, "8,8,9", "9,9,9", "ada", "bob", "-1", *trailer])
    assert [seat.rank for seat in match.seats] == ranks
    assert write_psq(match).splitlines() == lines


def test_caro_goes_on_after_a_five_that_is_blocked_at_both_ends(psq):
    stones = ["4,8", "3,8", "5,8", "9,8", "6,8", "1,1", "7,8", "1,3", "8,8", "1,5"]
    match = psq([HEADER, *stones, "ada", "bob", "-1", "0,Caro2024"])
    assert (match.moves, match.winner) == (10, None)


def test_caro_goes_on_after_a_line_of_six(psq):
    stones = ["3,8", "1,1", "4,8", "1,3", "5,8", "1,5", "7,8", "1,7", "8,8", "1,9", "6,8", "1,11"]
    match = psq([HEADER, *stones, "ada", "bob", "-1", "0,Caro"])
    assert (match.moves, match.winner, match.pool.options["rule"]) == (12, None, "caro")


@pytest.mark.parametrize("last", ["8,8", "1,1", "16,1"], ids=["foul", "taken", "off the board"])
def test_an_illegal_last_stone_is_left_out_only_if_the_judge_says_that_it_lost(psq, last):
    cells = ["7,8", "1,1", "9,8", "1,3", "8,7", "1,5", "8,9", "1,7", last]
    lines = [HEADER, *(f"{cell},9" for cell in cells), "ada", "bob", "-1"]
    match = psq([*lines, "2,Renju"])
    assert (match.moves, match.winner) == (8, "bob")
    assert disagreement(Gomoku(**match.pool.options), match) is None
    with pytest.raises(InputError, match="line 10"):
        psq([*lines, "1,Renju"])


def test_a_match_lost_before_the_first_stone_is_read_and_written_back(psq):
    match = psq(lines := [HEADER, "ada", "bob", "-1", "2,Freestyle"])
    assert (match.moves, match.winner) == (0, "bob")
    assert write_psq(match).splitlines() == lines
