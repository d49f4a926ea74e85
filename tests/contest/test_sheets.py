import csv
import io
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st

from compete.contest.downloads import Student, System
from compete.contest.sheets import Grade, fill_sheet
from compete.platform.errors import InputError

MOODLE = """\
Identifier,Full name,ID number,Status,Grade,Maximum Grade,Last modified (grade),Feedback comments
Participant 1,Ada King,0012,"Submitted, late",,100.00,-,"<p>Good
report</p>"
Participant 11,Ada King,0001,Submitted,,100.00,-,
Participant 3,Zoë Roe,0011,No submission,,100.00,-,
"""
GERMAN = """\
ID;Vollständiger Name;Status;Bewertung;Bestwertung;Zuletzt geändert (Bewertung);Kommentar
Teilnehmer/in1;Jürgen Größe;Zur Bewertung abgegeben;;100,00;-;
Teilnehmer/in11;Änne Müßig;Zur Bewertung abgegeben;;100,00;Montag, 1. März 2027, 12:00;
"""
JAPANESE = """ID,フルネーム,ステータス,評点,最大評点,最終更新日時 (評定)
参加者1,山田 太郎,評定のために提出済み,,100.00,-
参加者11,鈴木 花子,評定のために提出済み,,100.00,-
"""
CANVAS = """Student,ID,SIS User ID,Section,Essay (70),Bot (71),Current Score (2027)
,,,,,Manual Posting,
    Points Possible,,,,10.00,100.00,(read only)
"King, Ada",1,11,A,7.00,,
"Roe, Zoë",11,001,A,EX,,
"Student, Test",99,,A,,,
"""


def grades(system):
    return [
        Grade(Student(system=system, id="1", name="Ada King"), 62.5, "<é>"),
        Grade(Student(system=system, id="11", name="Zoë Roe"), 0, "Broken."),
    ]


def fill(tmp_path, text, given, *, encoding="utf-8", delimiter=",", **settings):
    """The filled sheet, and the cells that changed."""
    (tmp_path / "s.csv").write_bytes(text.encode(encoding))
    filled = fill_sheet(tmp_path / "s.csv", given, **settings)
    before, after = (
        list(csv.reader(io.StringIO(each, newline=""), delimiter=delimiter))
        for each in (text, filled.data.decode(encoding))
    )
    changed = {
        (row, column): new
        for row, pair in enumerate(zip(before, after, strict=True))
        for column, (old, new) in enumerate(zip(*pair, strict=True))
        if old != new
    }
    return filled, changed


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_moodles_sheet_gains_marks_and_comments_and_keeps_the_rest(tmp_path, encoding):
    absent = Grade(Student(system=System.MOODLE, id="7", name="Gone"), 5, "")
    given = [*grades(System.MOODLE), absent]
    filled, changed = fill(tmp_path, MOODLE, given, encoding=encoding)
    assert changed == {
        (1, 4): "62.50",
        (1, 7): "<p>Good\nreport</p> Bot contest: &lt;&#233;&gt;",
        (2, 4): "0.00",
        (2, 7): "Bot contest: Broken.",
    }
    assert filled.data.startswith(MOODLE[:9].encode(encoding))
    assert (filled.blank_rows, filled.missing) == (["Participant 3, Zoë Roe"], [absent.student])
    assert fill(tmp_path, filled.data.decode(encoding), given)[1] == {}


def test_a_translated_sheet_keeps_its_encoding_separator_and_decimal_mark(tmp_path):
    text, given = GERMAN.replace("\n", "\r\n"), grades(System.MOODLE)
    filled, changed = fill(tmp_path, text, given, encoding="cp1252", delimiter=";")
    assert (changed[1, 3], changed[2, 3], set(changed)) == (
        "62,50",
        "0,00",
        {(1, 3), (2, 3), (1, 6), (2, 6)},
    )
    assert (filled.data.count(b"\r\n"), filled.maximum) == (3, 100)
    # With comments switched off, the last column is a date.
    assert fill(tmp_path, JAPANESE, given, encoding="cp932")[1] == {(1, 3): "62.50", (2, 3): "0.00"}


def test_canvass_rows_match_on_id_and_the_empty_assignment_is_filled(tmp_path):
    given = grades(System.CANVAS)
    filled, changed = fill(tmp_path, CANVAS, given)
    assert (changed, filled.blank_rows) == (
        {(3, 5): "62.50", (4, 5): "0.00"},
        ["Student, Test, 99"],
    )
    with pytest.raises(InputError, match=r"--column: 'Essay \(70\)', 'Bot \(71\)'"):
        fill(tmp_path, filled.data.decode(), given)
    filled, changed = fill(tmp_path, CANVAS, given, column="essay")
    assert (set(changed), filled.replaced) == ({(3, 4), (4, 4)}, 2)


def test_a_sheet_that_went_through_other_hands_is_filled_alike(tmp_path):
    text = "Details,,,,Marks,,\n" + CANVAS.replace('",1,', '",1.0,').replace(",100.00", ", 100.00")
    filled, changed = fill(tmp_path, text, grades(System.CANVAS))
    assert (changed, filled.maximum) == ({(4, 5): "62.50", (5, 5): "0.00"}, 100)


def test_a_teams_mark_goes_to_each_member_and_not_to_the_student_with_its_number(tmp_path):
    text = "Identifier,Full name,Status,Group,Grade,Maximum Grade\n"
    text += "".join(
        f"Participant {n},P{n},,{t},,100.00\n" for n, t in ((1, "B"), (2, "A_1"), (3, "A_1"))
    )
    teams = [
        Grade(Student(system=System.MOODLE, id=id_, name=name), mark, "")
        for id_, name, mark in (("1", "A 1", 10), ("2", "B", 20))
    ]
    assert fill(tmp_path, text, teams)[1] == {(1, 4): "20.00", (2, 4): "10.00", (3, 4): "10.00"}


def test_students_known_by_name_or_address_are_found_but_namesakes_are_never_guessed(tmp_path):
    named = [
        Grade(Student(system=System.PLAIN, id=n, name=n), 5, "") for n in ("ada-king", "Zoë Roe")
    ]
    assert set(fill(tmp_path, CANVAS, named)[1]) == {(3, 5), (4, 5)}
    assert set(fill(tmp_path, MOODLE, named)[1]) == {(3, 4), (3, 7)}
    team = Student(system=System.GRADESCOPE, id="7", name="A & B", accounts=("a@x.edu", "b@x.edu"))
    text = "Name\tEmail\tMark\nA\tA@x.edu\t\nB\tb@x.edu\t\nC\tc@x.edu\t\n"
    assert set(fill(tmp_path, text, [Grade(team, 5, "")], delimiter="\t")[1]) == {(1, 2), (2, 2)}


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (MOODLE.replace("ant 1", "ant 5"), "No row"),
        ("PK\3\4", "workbook"),
        ("", "not a sheet"),
        (MOODLE + 'Participant 4,"open', "never closed"),
    ],
)
def test_a_sheet_that_cannot_be_filled_is_refused_with_the_cause(tmp_path, text, problem):
    with pytest.raises(InputError, match=problem):
        fill(tmp_path, text, grades(System.MOODLE))


@given(
    st.sampled_from([MOODLE, GERMAN, CANVAS]),
    st.sampled_from(list(System)),
    st.lists(
        st.tuples(st.integers(0, 300), st.integers(0, 60), st.text(',;"\n\r1 é\0', max_size=3))
    ),
)
def test_no_damage_gives_anything_but_a_sheet_or_a_refusal(text, system, edits):
    for at, cut, new in edits[:3]:
        text = text[:at] + new + text[at + cut :]
    with TemporaryDirectory() as folder, suppress(InputError):
        Path(folder, "s.csv").write_bytes(text.encode())
        assert fill_sheet(Path(folder, "s.csv"), grades(system)).filled
