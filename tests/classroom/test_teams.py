import json

from handins import BOT, write, zipped

CONFIG = """game = "rpsls"
options = { rounds = 1 }
move_time = "20s"
[marks]
sound = 10
column = "Bot"
"""
SHEET = """Student,ID,Essay (70),Bot (71)
"Oak, Ash",101,,
"Oak, Ash",102,,
"Elm, Birch",103,,
"Yew, Cedar",104,,
"Fir, Dee",105,,
"""
TEAMS = """name,canvas_user_id,group_name
"Oak, Ash",101,Red
"Oak, Ash",102,Blue
"Elm, Birch",103,Blue
"Yew, Cedar",104,Red
"Fir, Dee",105,Idle
"""


def test_each_member_gets_the_teams_mark_in_the_sheet_and_in_the_plain_output(arena):
    download = zipped({"red_104_9001_bot.py": BOT, "blue_102_9002_bot.py": "import absent"})
    files = {"compete.toml": CONFIG, "d.zip": download, "s.csv": SHEET, "teams.csv": TEAMS}
    write(arena.folder, files)
    assert json.loads(arena.cli_here("collect", "d.zip", "--json").stdout)["system"] == "canvas"
    arena.cli_here("run", "--against", "random", "--bot", "red", "--jobs", 1)

    printed = arena.cli_here("marks", "--teams", "teams.csv", "--sheet", "s.csv", "-o", "o.csv")
    assert "Marks go in 'Bot (71)', for 4 of 5 rows, matched on 'ID'" in printed.stdout
    assert "nor has their team: Fir, Dee" in printed.stdout
    lines = (arena.folder / "o.csv").read_text().splitlines()[1:]
    assert [line.split(",")[-1] for line in lines] == ["10.00", "0.00", "0.00", "10.00", ""]
    write(arena.folder, {"names.csv": "name,team\nRed,Idle\n", "two.csv": "Name,Bot\nRed,\nRed,\n"})
    flags = ["--teams", "names.csv", "--sheet", "two.csv", "-o", "o.csv"]
    assert "has 'Red' twice" in arena.cli_here("marks", *flags, status=2).stderr
    marks = json.loads(arena.cli_here("marks", "--teams", "teams.csv", "--json").stdout)["marks"]
    assert {row["id"]: row["mark"] for row in marks} == {"101": 10, "102": 0, "103": 0, "104": 10}
