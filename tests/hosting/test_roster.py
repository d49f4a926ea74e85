import pytest

from compete.hosting.roster import read_roster
from compete.platform.errors import InputError


@pytest.mark.parametrize(
    ("text", "column", "names"),
    [
        ("Team 1\nTeam 2\n", None, ["Team 1", "Team 2"]),
        ("identifier,github_username,name\nAsh Oak,ash,Ash O\nCy,,\n", None, ["Ash Oak", "Cy"]),
        ("name,team\nAsh,Red\nBirch,Red\nCedar,\n", None, ["Red", "Cedar"]),
        ("name,team\nAsh,Red\nBirch,Red\n", "name", ["Ash", "Birch"]),
        ("name,group\nAsh,Mon\nBirch,Mon\n", None, ["Ash", "Birch"]),
        ("name,group\nAsh,Mon\nBirch,Mon\n", "group", ["Mon"]),
        ("Name,Surname\nAsh,Oak\nAsh,Elm\n", None, ["Ash Oak", "Ash Elm"]),
        ("Class list\n\nStudent name\nAsh\nBirch\nTotal\n", None, ["Ash", "Birch"]),
        ("Liste\nNo;Nom\n1;Ash\n", "nom", ["Ash"]),
        ("Ash\nStudent\nBirch\n", None, ["Ash", "Student", "Birch"]),
    ],
)
def test_everybody_in_a_roster_is_invited_and_nobody_else(tmp_path, text, column, names):
    (tmp_path / "roster.csv").write_text(text)
    assert read_roster(tmp_path / "roster.csv", column=column) == names


@pytest.mark.parametrize("text", ["Name,Student\nAsh,Birch\n", "Name,Email\nAsh,a@x\n,b@x\n"])
def test_the_column_of_names_is_never_guessed(tmp_path, text):
    (tmp_path / "roster.csv").write_text(text)
    with pytest.raises(InputError, match="--column: 'Name', "):
        read_roster(tmp_path / "roster.csv")
