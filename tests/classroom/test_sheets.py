import csv
import io
import random
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from hypothesis import given
from hypothesis import strategies as st

from compete.classroom.downloads import Student, System
from compete.classroom.people import read_teams
from compete.classroom.sheets import Grade, fill_sheet
from compete.platform.errors import InputError

MOODLE = """\
Identifier,Full name,ID number,Status,Grade,Maximum Grade,Last modified (grade),Feedback comments
Participant 1,Ada King,0012,"Submitted, late",,100.00,-,"<p>Good
report</p>"
Participant 11,Zoë Roe,0001,Submitted,,100.00,-,
Participant 3,Zoë Roe,0011,No submission,,100.00,-,
"""
GERMAN = """\
ID;Vollständiger Name;Status;Bewertung;Bestwertung;Zuletzt geändert (Bewertung);Kommentar
Teilnehmer/in1;Ada King;Zur Bewertung abgegeben;;100,00;-;
Teilnehmer/in11;Zoë Roe;Zur Bewertung abgegeben;;100,00;Montag, 1. März 2027, 12:00;
"""
JAPANESE = """ID,フルネーム,ステータス,評点,最大評点,最終更新日時 (評定)
参加者1,Ada King,評定のために提出済み,,100.00,-
参加者11,Roe,評定のために提出済み,,100.00,-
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
        Grade(Student(system=system, id="1", name="Ada King"), 62.5, "<é]"),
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
        (1, 7): "<p>Good\nreport</p> [Bot contest: &lt;&#233;&#93;]",
        (2, 4): "0.00",
        (2, 7): "[Bot contest: Broken.]",
    }
    assert filled.data.startswith(MOODLE[:9].encode(encoding))
    assert (filled.blank_rows, filled.missing) == (["Participant 3, Zoë Roe"], [absent.student])
    assert fill(tmp_path, filled.data.decode(encoding), given)[1] == {}
    added = filled.data.decode(encoding).replace("Broken.]", "Broken.] See me.")
    assert fill(tmp_path, added, given)[1] == {(2, 7): "See me. [Bot contest: Broken.]"}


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


def test_canvass_rows_match_on_id_and_the_assignment_is_never_guessed(tmp_path):
    given = grades(System.CANVAS)
    with pytest.raises(InputError, match=r"--column: 'Essay \(70\)', 'Bot \(71\)'\."):
        fill(tmp_path, CANVAS, given)
    filled, changed = fill(tmp_path, CANVAS, given, column="bot")
    assert changed == {(3, 5): "62.50", (4, 5): "0.00"}
    assert (filled.blank_rows, filled.key) == (["Student, Test, 99"], "'ID'")
    with pytest.raises(InputError, match=r"out of 10, but a mark is 62\.5"):
        fill(tmp_path, CANVAS, given, column="essay")
    filled, changed = fill(tmp_path, CANVAS.replace("10.00", "99.00"), given, column="essay")
    assert (set(changed), filled.replaced) == ({(3, 4), (4, 4)}, 2)


def test_a_sheet_that_went_through_other_hands_is_filled_alike(tmp_path):
    text = "Details,,,,Marks,,\n" + CANVAS.replace('",1,', '",1.0,').replace(",100.00", ", 100.00")
    filled, changed = fill(tmp_path, text, grades(System.CANVAS), column="Bot")
    assert (changed, filled.maximum) == ({(4, 5): "62.50", (5, 5): "0.00"}, 100)


def students(system, *people):
    """Grades, from each hand-in's id, name and mark."""
    return [Grade(Student(system=system, id=i, name=name), mark, "") for i, name, mark in people]


def marks_in(tmp_path, text, given, **settings):
    """The marks that were filled in, by row."""
    changed = fill(tmp_path, text, given, **settings)[1]
    return {row: float(new) for (row, _), new in changed.items()}


def test_blackboards_sheet_matches_on_the_username_and_keeps_its_quotes(tmp_path):
    text = (
        '"Last Name","First Name","Username","Total [Total Pts: up to 100 Score] |5",'
        '"Bot [Total Pts: 100 Score] |7"\n'
        '"Oak","Ash","a.o","",""\n"Oak","Ash","ao","",""\n"Elm","Birch","be","",""\n'
    )
    given = students(System.BLACKBOARD, ("ao", "Ash Oak", 5), ("be", "be", 7))
    filled, changed = fill(tmp_path, text, given, encoding="utf-16")
    assert (changed, filled.maximum) == ({(2, 4): "5.00", (3, 4): "7.00"}, 100)
    assert '"be","","7.00"' in filled.data.decode("utf-16")


def test_brightspaces_sheet_matches_on_the_name_as_its_ids_are_not_the_downloads(tmp_path):
    text = "OrgDefinedId,Last Name,First Name,Bot Points Grade <Numeric MaxPoints:50 Weight:5>,"
    text += "End-of-Line Indicator\n#2,Oak,Ash,,#\n#1,Elm,Birch,,#\n#3,Yew,Cy,,#\n#4,Yew,Cy,,#\n"
    given = students(
        System.BRIGHTSPACE, ("1", "Ash Oak", 5), ("2", "Birch Elm", 7), ("3", "Cy Yew", 9)
    )
    assert marks_in(tmp_path, text, given) == {1: 5, 2: 7}


def test_an_address_from_a_file_of_teams_does_not_stop_others_matching_by_name(tmp_path):
    member = Student(system=System.BRIGHTSPACE, id="1", name="Ash", accounts=("a@x",))
    given = [Grade(member, 5, ""), *students(System.BRIGHTSPACE, ("2", "Birch", 7))]
    assert marks_in(tmp_path, "Name,Email,Mark\nAsh,a@x,\nBirch,b@x,\n", given) == {1: 5, 2: 7}


def test_nobody_gets_their_partners_mark(tmp_path):
    given = students(System.PLAIN, ("a", "Ash Oak", 1), ("b", "Birch Elm", 2), ("c", "cy_yew", 3))
    text = "Name,Partner,Grade\nAsh K. Oak,Birch Elm,\nBirch Elm,Cy Yew,\nCy Yew,Ash Oak,\n"
    assert marks_in(tmp_path, text, given) == {2: 2, 3: 3}
    assert marks_in(tmp_path, text, given, key="partner") == {1: 2, 2: 3, 3: 1}
    with pytest.raises(InputError, match=r"by 'Name', and another's by 'Student'.* --key"):
        fill(tmp_path, text.replace("Partner", "Student"), given)
    with pytest.raises(InputError, match="--key: 'Nom', 'Partner'"):
        fill(tmp_path, text.replace("Name", "Nom"), given)
    text = "First name,Last name,Grade\nAsh,Oak,\nBirch,Elm,\nCy,Yew,\n"
    assert marks_in(tmp_path, text, given) == {1: 1, 2: 2, 3: 3}


@pytest.mark.parametrize(
    ("folders", "groups", "expected"),
    [
        (["Lab 1 Team 2", "Lab 2 Team 1"], ["Lab 2 Team 1", "Lab 1 Team 2"], {1: 2, 2: 1}),
        (["MonA", "MonB"], ["Mon/B", "Mon/A"], {1: 2, 2: 1}),
        (["Team 11", "Red"], ["Team 1/1", "Team 11", "Red"], {3: 2}),
        (["Team 12", "Red"], ["Renamed", "Red"], {2: 2}),
    ],
)
def test_a_moodle_team_is_known_by_its_whole_name_alone(tmp_path, folders, groups, expected):
    text = "Identifier,Full name,Group,Grade,Maximum Grade\n"
    text += "".join(f"Participant {n},Ash,{each},,100.00\n" for n, each in enumerate(groups, 11))
    given = students(System.MOODLE, ("11", folders[0], 1), ("12", folders[1], 2))
    assert marks_in(tmp_path, text, given) == expected


def test_an_encoding_that_is_given_is_used_and_kept(tmp_path):
    given = students(System.PLAIN, ("1", "Łukasz Żak", 5))
    (tmp_path / "s.csv").write_bytes("Name;Grade\nŁukasz Żak;\n".encode("cp1250"))
    filled = fill_sheet(tmp_path / "s.csv", given, encoding="cp1250")
    assert filled.data.decode("cp1250") == "Name;Grade\nŁukasz Żak;5,00\n"


def in_teams(tmp_path, text, given, *, has_sheet=True):
    """Each person's mark, and the names of those with none."""
    (tmp_path / "t.csv").write_text(text)
    marks = [each[:2] for each in given]
    teams = read_teams(tmp_path / "t.csv", marks, encoding=None, has_sheet=has_sheet)
    found = sorted((each.name, given[at].mark) for each, at in teams.people)
    return found, [each.name for each in teams.without_handin]


def test_a_team_has_the_hand_in_that_bears_its_name_or_a_members(tmp_path):
    given = students(System.CANVAS, ("1", "team1", 5), ("2", "elmbirch", 7), ("3", "solo", 9))
    text = "name,team\nAsh,Team 1\nCy,Team 1\nBirch Elm,Red\nDee,Red\nEve,Idle\n"
    marks, idle = in_teams(tmp_path, text, given)
    assert dict(marks) == {"Ash": 5, "Cy": 5, "Birch Elm": 7, "Dee": 7, "solo": 9}
    assert idle == ["Eve"]
    assert ("d@x", 9) in in_teams(tmp_path, "name,email,team\nSolo,,A\n,d@x,A\n", given)[0]
    with pytest.raises(InputError, match="Red has hand-ins with different marks"):
        in_teams(tmp_path, text + "Solo,Red\n", given)
    with pytest.raises(InputError, match="one column headed team"):
        in_teams(tmp_path, "name,partner\nAsh,Cy\n", given)


def test_with_no_sheet_a_name_ties_a_hand_in_to_a_team_only_in_a_list_of_the_whole_class(tmp_path):
    given = students(System.MOODLE, ("11", "Ash", 5), ("12", "Cy", 7))
    text = "name,team,id\nAsh,Red,\nDee,Red,\n"
    with pytest.raises(InputError, match="'Ash' who handed in may be a namesake of the one in Red"):
        in_teams(tmp_path, text, given, has_sheet=False)
    found = in_teams(tmp_path, text + "Cy,,12\nAsh,,11\n", given, has_sheet=False)
    assert found == ([("Ash", 5), ("Cy", 7)], ["Ash", "Dee"])
    found = in_teams(tmp_path, text + "Cy,,\n", given, has_sheet=False)
    assert found == ([("Ash", 5), ("Cy", 7), ("Dee", 5)], [])


def test_a_member_of_a_gradescope_team_is_not_taken_for_a_namesake_who_worked_alone(tmp_path):
    team = Student(system=System.GRADESCOPE, id="7", name="Ash & Cy", accounts=("a@x", "c@x"))
    given = [Grade(team, 5, ""), *students(System.GRADESCOPE, ("8", "Ash", 9))]
    found = in_teams(tmp_path, "name,email,team\nAsh,a@x,Red\nCy,c@x,Red\n", given)
    assert found == ([("Ash", 5), ("Ash", 9), ("Cy", 5)], [])
    assert marks_in(tmp_path, "Name,Mark\nAsh,\nCy,\n", given[:1]) == {1: 5, 2: 5}


def test_a_row_number_does_not_take_the_mark_of_the_hand_in_with_that_id(tmp_path):
    given = students(System.MOODLE, ("1", "Red", 5), ("2", "Cy Yew", 7))
    assert marks_in(tmp_path, "ID,Name,Mark\n1,Ash Oak,\n2,Cy B. Yew,\n", given) == {2: 7}
    text, given = "ID,Student number,Mark\n1,12,\n12,34,\n", students(System.PLAIN, ("12", "12", 5))
    with pytest.raises(InputError, match=r"earlier row.* --key"):
        fill(tmp_path, text, given)
    assert marks_in(tmp_path, text, given, key="student number") == {1: 5}


def random_class(rng, system):
    """A sheet with its marks in the last column, the grades, and each row's own grade or None."""
    size, rows, given, own = rng.randint(2, 12), [], [], []
    names = [rng.choices(["Ash", "Oak", "Elm", "Zoë", "Yew 2"], k=2) for _ in range(size)]
    numbers = rng.sample(range(1, 20), size)
    for at, ((first, last), number) in enumerate(zip(names, numbers, strict=True)):
        name, mail = f"{first} {last}", f"s{number}@x.edu"
        student = Student(
            system=system,
            id={System.BLACKBOARD: f"u{number}", System.PLAIN: name}.get(system, str(number)),
            name=f"{last}{first}".lower() if system is System.CANVAS else name,
            accounts=(mail,) * (system is System.GRADESCOPE),
        )
        own.append(Grade(student, at + 1, "") if rng.random() < 0.8 else None)
        given += filter(None, own[-1:])
        row = {
            System.MOODLE: {"Identifier": f"Participant {number}", "Full name": name},
            System.CANVAS: {"Student": f"{last}, {first}", "ID": number},
            System.BLACKBOARD: {"Last Name": last, "First Name": first, "Username": f"u{number}"},
            System.BRIGHTSPACE: {"OrgDefinedId": f"#{at}", "Last Name": last, "First Name": first},
            System.GRADESCOPE: {"Name": name, "Email": mail},
            System.PLAIN: {"Name": name},
        }[system]
        extra = {"Partner": " ".join(rng.choice(names)), "No.": at + 1, "Group": f"Lab {number}"}
        extra |= {"Student number": rng.randint(1, 20), "Tutor": " ".join(names[0])}
        taken = [each for each in names[:at] if each == [first, last]]
        extra["Login"] = f"{first}.{last}{'.x' * len(taken)}"
        rows.append((row, extra))
    extras = rng.sample(list(rows[0][1]), rng.randint(0, 6))
    order = rng.sample(range(size), size)
    file = io.StringIO()
    writer = csv.writer(file, delimiter=(delimiter := rng.choice(",;\t|")))
    writer.writerow([*rows[0][0], *extras, "Grade"])
    writer.writerows([*rows[at][0].values(), *map(rows[at][1].get, extras), ""] for at in order)
    return file.getvalue(), delimiter, given, [own[at] for at in order]


@pytest.mark.parametrize("system", System)
def test_in_any_class_each_student_gets_their_own_mark_or_is_listed(tmp_path, system):
    rng, right, students = random.Random(28), 0, 0
    for _ in range(150):
        text, delimiter, given, own = random_class(rng, system)
        students += len(given)
        try:
            filled, changed = fill(tmp_path, text, given, delimiter=delimiter)
        except InputError as error:
            assert "--key" in str(error)
            continue
        marks = {row - 1: float(new.replace(",", ".")) for (row, _), new in changed.items()}
        assert marks == {row: own[row] and own[row].mark for row in marks}, text
        assert all(each.mark in marks.values() or each.student in filled.missing for each in given)
        assert len(filled.blank_rows) == len(own) - len(marks)
        right += len(marks)
    assert right > students / 2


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
    assert set(fill(tmp_path, CANVAS, named, column="Bot")[1]) == {(3, 5), (4, 5)}
    assert set(fill(tmp_path, MOODLE, named)[1]) == {(1, 4), (1, 7)}
    team = Student(system=System.GRADESCOPE, id="7", name="A & B", accounts=("a@x.edu", "b@x.edu"))
    text = "Name\tEmail\tMark\nA\tA@x.edu\t\nB\tb@x.edu\t\nC\tc@x.edu\t\n"
    assert set(fill(tmp_path, text, [Grade(team, 5, "")], delimiter="\t")[1]) == {(1, 2), (2, 2)}


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        (MOODLE.replace("ant 1", "ant 5"), "No row"),
        ("PK\3\4", "workbook"),
        ("", "not a sheet"),
        ('Identifier,Full name,Grade,Scale\nParticipant 1,Ada King,,"Fail\nPass"\n', "a scale"),
        ("Name,Grade,Bot contest\nAda King,7,\n", "--column: 'Grade', 'Bot contest'"),
        ("Team,Grade,Most\nTeam 1,,100.00\n", "No row"),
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
