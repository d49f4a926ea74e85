import pytest
from handins import BOT, moodle, write, zipped

from compete.classroom.collect import open_downloads
from compete.classroom.downloads import System
from compete.platform.errors import InputError

GRADESCOPE = """---
submission_7:
  :submitters:
  - :name: Ada Lovelace
    :sid: '007'
    :email: ada@example.edu
  - :name: Bob
    :sid:
    :email: bob@example.edu
  :created_at: 2027-03-01 12:00:00.000000000 Z
  :results: !ruby/hash:ActiveSupport::HashWithIndifferentAccess
    score: 0.0
"""


def read(path, **settings):
    with open_downloads([path], bots=path.parent / "bots", **settings) as download:
        found = {
            (each.student.id, each.student.name, each.late): [file.path for file in each.files]
            for each in download.handins
        }
        return found, download.strays


@pytest.mark.parametrize(
    ("names", "expected", "strays"),
    [
        (
            [
                "Ada King_1_assignsubmission_file/src/a.py",
                "Ada King_1_assignsubmission_onlinetext/onlinetext.html",
                "Ada King_2_assignsubmission_file_/b.py",
                "李 雷_3_assignsubmission_file_my_bot_2.py",
                "Default group_assignsubmission_file/d.py",
                "grades.csv",
                "__MACOSX/._grades.csv",
            ],
            {
                ("1", "Ada King", False): ["src/a.py", "onlinetext.html"],
                ("2", "Ada King", False): ["b.py"],
                ("3", "李 雷", False): ["my_bot_2.py"],
                ("Default group", "Default group", False): ["d.py"],
            },
            ["grades.csv"],
        ),
        (
            ["AI-Bots-77/Team 1_5_assignsubmission_file/a.py", "AI-Bots-77/.DS_Store"],
            {("5", "Team 1", False): ["a.py"]},
            [],
        ),
        (
            [
                "kingada_LATE_11_900_hw_2_3_bot-1.py",
                "kingada_LATE_11_901_weights-2.npz",
                "kingada_12_903_bot-2.py",
                "kingada_12_902_bot.py",
                "group2_13_904_work.tar-1.gz",
                "roe_14_link.html",
            ],
            {
                ("11", "kingada", True): ["hw_2_3_bot.py", "weights.npz", "weights-2.npz"],
                ("12", "kingada", False): ["bot.py"],
                ("13", "group2", False): ["work.tar.gz"],
                ("14", "roe", False): ["link.html"],
            },
            [],
        ),
        (
            [
                "ash_101_9001_bot-3f2b8c1e-9d4a-4b7e-8a11-0c5d6e7f8a90.py",
                "birch_102_9001_bot-3f2b8c1e-9d4a-4b7e-8a11-0c5d6e7f8a90.py",
                "team_1_103_9002_bot.py",
                "team_2_LATE_104_9003_bot.py",
                "cy_105_9004_20270012_bot.py",
                "team_101_106_9005_bot.js",
                "team_101_106_9006_bot-1.js",
                "red_2027_LATE_107_9007_bot.py",
            ],
            {
                ("101", "ash", False): ["bot.py"],
                ("102", "birch", False): ["bot.py"],
                ("103", "team_1", False): ["bot.py"],
                ("104", "team_2", True): ["bot.py"],
                ("105", "cy", False): ["20270012_bot.py"],
                ("106", "team_101", False): ["bot.js"],
                ("107", "red_2027", True): ["bot.py"],
            },
            [],
        ),
        (
            [
                "Bot_contest_a_o12_attempt_2027-01-02-09-00-00.txt",
                "Bot_contest_a_o12_attempt_2027-01-02-09-00-00_new.py",
                "Bot_contest_a_o12_attempt_2027-01-01-10-00-00_old.py",
                "Bot_contest_be7_attempt_2027-01-01-10-00-00_notes.txt",
            ],
            {("a_o12", "Ash Oak", False): ["new.py"], ("be7", "be7", False): ["notes.txt"]},
            [],
        ),
        (
            [
                "index.html",
                "11-90 - Ash Oak - Jan 2, 2027 1000 AM/old.py",
                "11-90 - Ash Oak - Jan 2, 2027 105 PM/older.py",
                "11-90 - Ash Oak - Jan 2, 2027 115 PM/new.py",
                "11-90 - Ash Oak - Dec 30, 2026 1100 PM/oldest.py",
                "12-90 - Birch Elm-Yew - 2 janv. 2027 2115 - my - bot.py",
            ],
            {("11", "Ash Oak", False): ["new.py"], ("12", "Birch Elm-Yew", False): ["my - bot.py"]},
            ["index.html"],
        ),
        (
            ["anon_aB3x9_900_bot.py", "LATE_anon_77777_901_bot.py"],
            {("aB3x9", "anon", False): ["bot.py"], ("77777", "anon", True): ["bot.py"]},
            [],
        ),
        (
            [
                "x_export/submission_7/a.py",
                "x_export/submission_8/b.py",
                "x_export/submission_metadata.yml",
            ],
            {("7", "Ada Lovelace & Bob", False): ["a.py"], ("8", "submission_8", False): ["b.py"]},
            [],
        ),
        (
            [
                "class/ada/x.py",
                "class/bob.py",
                "class/bob.pdf",
                "class/cy.tar.gz",
                "class/list.csv",
            ],
            {
                ("ada", "ada", False): ["x.py"],
                ("bob", "bob", False): ["bob.py", "bob.pdf"],
                ("cy", "cy", False): ["cy.tar.gz"],
            },
            ["list.csv"],
        ),
        (
            ["hw_2027_03_ada.py", "hw_2027_03_bob.py"],
            {(f"hw_2027_03_{n}",) * 2 + (False,): [f"hw_2027_03_{n}.py"] for n in ("ada", "bob")},
            [],
        ),
        (["dee/bot.py", "dee/helper.py"], {("dee", "dee", False): ["bot.py", "helper.py"]}, []),
    ],
)
def test_a_download_is_split_by_student_whether_zipped_or_not(tmp_path, names, expected, strays):
    files = {
        name: GRADESCOPE if name.endswith(".yml") else "Name: Ash Oak (a_o12)" for name in names
    }
    write(tmp_path, {"download.zip": zipped(files)})
    assert read(tmp_path / "download.zip") == (expected, strays)
    found, _ = read(write(tmp_path / "download", files))
    assert {k: sorted(v) for k, v in found.items()} == {k: sorted(v) for k, v in expected.items()}


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        (moodle({("Ada", 1): {"bot.py": BOT}})[:-30], "damaged or cut short"),
        (b"<html>Your session has expired</html>", "damaged or cut short"),
        (zipped({}), "no hand-in"),
        (zipped({f"pair_10{n}_20{n}_900{n}_a.py": "" for n in "12"}), "after pair_ may be an id"),
        (zipped({"red_101_55_9001_a.py": "", "blue_56_9002_a.py": ""}), "after red_ may be an id"),
        (moodle({("Ada", 1): {"a.py": ""}, ("Red", 1): {"a.py": ""}}), "Ada and Red have one id"),
        (zipped({f"1-9 - Ash - {n} janv. 2027 2115/a.py": "" for n in "12"}), "which is later"),
        (zipped({"submission_1/a.py": "", "submission_metadata.yml": "- [a"}), "yml is damaged"),
    ],
)
def test_a_download_that_cannot_be_read_is_refused_whole(tmp_path, content, problem):
    with pytest.raises(InputError, match=problem):
        read(write(tmp_path, {"d.zip": content}) / "d.zip")


def test_names_that_may_or_may_not_be_canvass_are_refused_until_the_system_is_chosen(tmp_path):
    folder = write(tmp_path / "d", {f"hw_3_2027{n}_{name}.py": "" for n, name in enumerate("abc")})
    with pytest.raises(InputError, match="--from canvas or --from plain"):
        read(folder)
    assert len(read(folder, system=System.PLAIN)[0]) == 3
    assert list(read(folder, system=System.CANVAS)[0]) == [("3", "hw", False)]
    with pytest.raises(InputError, match="named as moodle names"):
        read(folder, system=System.MOODLE)


def test_two_hand_ins_never_merge_or_replace_each_other_in_silence(tmp_path):
    def notes(*names):
        with open_downloads([tmp_path / each for each in names], bots=tmp_path / "bots") as found:
            return [note for handin in found.handins for note in handin.notes]

    write(tmp_path, {"mon/ash.py": "1", "copy/ash.py": "1", "fri/ash.py": "2", "fri/ash/b.py": ""})
    write(tmp_path, {f"{n}.zip": moodle({("Ada", 1): {"bot.py": n}}) for n in "12"})
    assert notes("mon", "copy") == []
    assert notes("fri") == ["ash.py and ash/ are taken as one hand-in"]
    assert notes("1.zip", "2.zip") == ["it replaces the hand-in from 1.zip"]
    with pytest.raises(InputError, match=r"ash in .*mon and ash in .*fri differ"):
        notes("mon", "fri")
