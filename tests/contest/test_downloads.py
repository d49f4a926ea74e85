import pytest
from handins import BOT, moodle, write, zipped

from compete.contest.collect import open_downloads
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


def read(path):
    with open_downloads([path], bots=path.parent / "bots") as download:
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
                ("11", "kingada", True): ["hw_2_3_bot.py", "weights-2.npz"],
                ("12", "kingada", False): ["bot.py"],
                ("13", "group2", False): ["work.tar.gz"],
                ("14", "roe", False): ["link.html"],
            },
            [],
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
    files = {name: GRADESCOPE if name.endswith(".yml") else "" for name in names}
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
        (zipped({"submission_1/a.py": "", "submission_metadata.yml": "- [a"}), "yml is damaged"),
    ],
)
def test_a_download_that_cannot_be_read_is_refused_whole(tmp_path, content, problem):
    with pytest.raises(InputError, match=problem):
        read(write(tmp_path, {"d.zip": content}) / "d.zip")
