import csv
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace
from results import POOL, duel, rated, stored, table

from compete.leaderboard.imports.pgn import read_pgn
from compete.leaderboard.imports.results_file import read_results_file
from compete.leaderboard.reports import write_matches, write_standings
from compete.platform.errors import InputError
from compete.platform.store import MatchFilter, Reader, Store

HEADER = "first,second,first_score\n"
ROWS = [("ada", "Zoë", 1), ("Zoë", "ada", 0.5), ("ada", "Zoë", 0)]
AWKWARD = ["=1+1", "+1", "-2", "@SUM(A1)", "007", "1e5", "3-4", "TRUE", "'quoted", " =1"]


def read(text):
    return read_results_file(text, source="results.csv")


def exported(write, content):
    write(content, file := io.StringIO())
    return file.getvalue()


def listed(*runs):
    with Store(None) as store:
        for matches in runs:
            stored(matches, store=store)
        return exported(write_matches, Reader(store).summaries(MatchFilter(), with_origin=True))


@pytest.mark.parametrize(
    "text",
    [
        HEADER + "ada,Zoë,1\nZoë,ada,0.5\nada,Zoë,0",
        "first;second;first_score\nada;Zoë;1,0\nZoë;ada;0,5\nada;Zoë;0,00\n",
        "sep=\t\nFIRST\tSecond\tFirst Score\nada\tZoë\t1-0\nZoë\tada\t1/2-1/2\nada\tZoë\t0-1\n",
        HEADER + 'ada,Zoë,1 – 0\n"Zoë","ada","0,5"\n ada , Zoe\u0308 , 0:1\n',
        'Cup; "round 1,,\n,,\n' + HEADER + "\nada,Zoë,100%\n,,\nZoë,ada,½-½,,\nada,Zoë,0\n\n",
        ",first-score,date,second,first\n,1,May,Zoë,ada\n,.5,,ada,Zoë\n,0,May,Zoë,ada\n",
        HEADER + "ada,Zoë,1\n" + HEADER + "Zoë,ada,5E-1\nada,Zoë,0\n",
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(text):
    assert read(text) == ROWS


@pytest.mark.parametrize(
    "text",
    [
        "Round,White,White Elo,Black,Result\n1,ada,9,Zoë,1-0\n1,Zoë,9,ada,½-½\n2,ada,9,Zoë,0-1",
        "White,Result,Black\nada,1,Zoë\nZoë,draw,ada\nZoë,*,ada\nada,0-0,Zoë\nada,Black,Zoë",
        "Home,Away,Home score,Away score\nada,Zoë,10,9\nZoë,ada,2,2.0\nada,Zoë,-3,0",
        "Team A;Score;Score;Team B\nada;1,5;0,5;Zoë\nZoë;0;0;ada\nada;0;4;Zoë",
        "HomeTeam,x,Home team,Away team,Score\n,,ada,Zoë,3:1\n,,Zoë,ada,0-0\n,,ada,Zoë,2 - 11",
        "Player 1,Player 2,Winner\nada,Zoë,ADA\nZoë,ada,Draw\nada,Zoë,Zoë",
        "p1,p2,score1,score2,winner\nada,Zoë,2,2,1\nZoë,ada,1,1,tie\nada,Zoë,0,1,P2",
        "Player,Opponent,Result\nada,Zoë,W\nZoë,ada,D\nada,Zoë,loss",
        "first,second,first_score,winner\nada,Zoë,1,?\nZoë,ada,.5,?\nada,Zoë,0,?",
    ],
)
def test_a_sheet_reads_the_same_however_it_is_headed(text):
    assert read(text) == ROWS


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("Player 1,Player 2,Winner\na,b,c", "the winner must be one of the two, or draw, not 'c'"),
        ("Player 1,Player 2,Winner\na,b,", "the winner must be"),
        ("Home,Away,Home score,Away score\na,b,3,", "a score must be a number"),
        ('Home,Away,Home score,Away score\na,b,"1,200",900', "thousands or a decimal"),
        ("White,Black,Result\na,b,2", "result must be"),
    ],
)
def test_a_result_is_never_guessed(text, complaint):
    with pytest.raises(InputError, match=f"line 2: .*{complaint}"):
        read(text)


def test_columns_that_are_named_need_no_known_heading():
    text = "Coupe\nBlancs;Noirs;Issue;Buts;Buts\nada;Zoë;1-0;0;2\n"
    assert read_results_file(text, source="x", columns=["blancs", "Noirs", "Issue"]) == ROWS[:1]
    assert read_results_file(text, source="x", columns=["Blancs", "Noirs", "4", "5"]) == ROWS[2:]
    with pytest.raises(InputError, match=r"'Buts' twice\. Give its number: 4 or 5"):
        read_results_file(text, source="x", columns=["Blancs", "Noirs", "Buts"])


def test_with_black_on_the_left_a_note_says_whose_score_comes_first(caplog):
    assert read("Black,White,Result\na,b,1-0") == [("b", "a", 1)]
    assert "1-0 is taken to mean that white won" in caplog.text


PGN = r"""[Event "Club [open]"]
[White "ada"]
[Black "Zoë"]
[Result "1-0"]

1. e4 { a comment, with
[White "nobody"] in it } e5 ; 0-1 {
2. Qh5 (2. f4 $1) 1-0

[Black "ada"] [White "Zoë"]
1. e4 1/2-1/2
[White "ada"]
[Black "Zoë"]
[Result "*"]
[White "ada"]
[Black "\"Z\" O'Hara, Zoë"]
[Result "0-1"]
"""


def test_pgn_gives_its_finished_games_and_notes_the_rest(caplog):
    assert read_pgn(PGN, source="x.pgn") == [*ROWS[:2], ("ada", '"Z" O\'Hara, Zoë', 0)]
    assert "left out 1 game of x.pgn: unfinished" in caplog.text


@pytest.mark.parametrize(
    ("game", "complaint"),
    [
        ('[White "a"]\n[Result "1-0"]', "no Black tag"),
        ('[White "a"]\n[Black "b"]\n[Result "2-0"]', "Result must be"),
        ("[White a]", "a tag must read like"),
        ('{ oops\n[White "a"]', "never closed"),
    ],
)
def test_a_bad_game_is_named_by_its_line(game, complaint):
    with pytest.raises(InputError, match=rf"x\.pgn, line 2: .*{complaint}"):
        read_pgn(f'[White "a"] [Black "b"] [Result "1-0"] 1-0\n{game}', source="x.pgn")


PIECES = ['[White "a"]', '[Black "b"]', '[Result "1-0"]', "White,Black,Result\n", "a,b,", "1-0"]
PIECES += ["Home,Away,Score,Score\n", "p1,p2,Winner\n", *'[]{};%"\\\n\x1c\xa0,*ab1 ']


@pytest.mark.parametrize("reader", [read_pgn, read_results_file])
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_any_mix_of_tags_and_headings_is_read_or_refused_clearly(reader, text):
    try:
        rows = reader(text, source="file")
    except InputError as error:
        assert str(error).startswith("file")
    else:
        assert all(first != second and score in (0, 0.5, 1) for first, second, score in rows)


@pytest.mark.parametrize(
    ("row", "complaint"),
    [
        *(
            (f"a,b,{score}", "first_score must be")
            for score in ("2", "-1", "0.7", "nan", "", "1-1")
        ),
        ("a,b,01-Jan", "not '01-Jan'"),
        ("a,b", "first_score must be"),
        (",b,1", "name is missing"),
        ("a,a,1", "'a' is on both sides"),
        ("a,b,0,5", "decimal comma"),
        ("Doe, J,b,1", "4 cells"),
        ('"a,b,1\nc",d,1', "not a name"),
    ],
)
def test_a_bad_row_is_named_by_its_line(row, complaint):
    with pytest.raises(InputError, match=rf"results\.csv, line 5: .*{complaint}"):
        read(f"Title\n{HEADER}a,b,1\n\n{row}\na,b,1\n")


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("", "needs a header"),
        ("first,second,date\na,b,1", "lacks first_score"),
        (HEADER, "no results"),
        (
            "first,first,second,first_score\n",
            "two columns for one thing: 'first', 'first'.* --column",
        ),
        ("a," * 100_000, "a line of over"),
        ("PK\x03\x04...", "Save its sheet as CSV"),
    ],
)
def test_a_file_with_no_results_says_what_it_lacks(text, complaint):
    with pytest.raises(InputError, match=complaint):
        read(text)


@given(st.lists(st.text(",;\"\n\0 01-/.½ab='", max_size=5), max_size=9).map(",".join))
def test_any_text_is_read_or_refused_clearly(text):
    try:
        rows = read(HEADER + text)
    except InputError as error:
        assert "results.csv" in str(error)
    else:
        assert all(first and second and score in (0, 0.5, 1) for first, second, score in rows)


@pytest.mark.parametrize("name", AWKWARD)
def test_a_name_stays_text_in_a_spreadsheet_and_comes_back_whole(name):
    matches = [duel(name, "a;=b", 1)]
    [result] = csv.DictReader(io.StringIO(listed(matches)))
    best, _ = csv.DictReader(io.StringIO(exported(write_standings, rated(matches))))
    assert result["first"] == result["seat_0_bot"] == best["bot"] == f"'{name}"
    assert read(listed(matches)) == [(name, "a;=b", 1)]


def test_exported_matches_come_back_without_the_void_and_never_from_two_pools():
    void = table("ab", [None, None], status="void")
    matches = [duel("a", "b", 0.5), void, duel("a", "b", 1, rated=False)]
    assert read(listed(matches)) == [("a", "b", 0.5)]
    with pytest.raises(InputError, match=r"line 5: .*pools are never mixed"):
        read(listed(matches, [duel("a", "b", 1, pool=replace(POOL, version=2))]))
