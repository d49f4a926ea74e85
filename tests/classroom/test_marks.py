"""Marks and feedback, for a class of bots that each play one sign of rock-paper-scissors."""

import csv
import html
import json
import re
import shutil
import zipfile

import pytest
from arena import Arena
from chromium import browser, expect, fits_the_window, page, serious_findings  # noqa: F401
from handins import bot, files_in, moodle, write

ROCK, PAPER, SCISSORS = 1, 2, 3
CONFIG = """
game = "rpsls"
options = { rules = "rps", rounds = 3 }
move_time = "20s"
load_time = "60s"
jobs = 1
out = "public"

[marks]
sound = 20
beats = { stone = 50 }
beats_matches = 8
rank = 30
"""


def plays(sign, secret):
    return bot(before=f"print('secret of {secret}')", pick=sign)


HANDINS = {
    ("Ada", 1): {"bot.py": plays(PAPER, "ada")},
    ("Bob", 2): {"bot.py": plays(PAPER, "bob")},
    ("Cy", 3): {"bot.py": plays(ROCK, "cy")},
    ("Dee", 4): {"bot.py": plays("{0: 1}[self.seat and '</pre> error of dee']", "dee")},
    ("Eve", 5): {"bot.py": "import absent_library"},
    ("Flo", 6): {"report.pdf": ""},
}
SHEET = "Identifier,Full name,Grade,Maximum Grade,Last modified (grade),Feedback comments\n"
SHEET += "".join(f"Participant {n},{name},,100.00,-,\n" for name, n in [*HANDINS, ("Gus", 7)])


@pytest.fixture(scope="module")
def played(tmp_path_factory):
    arena = Arena(tmp_path_factory.mktemp("class"))
    write(arena.folder, {"compete.toml": CONFIG, "d.zip": moodle(HANDINS), "grades.csv": SHEET})
    arena.drop("stone.py", plays(ROCK, "stone"))
    arena.cli_here("collect", "d.zip")
    field = ("Ada", "Bob", "Cy", "Dee", "Eve", "stone")
    arena.cli_here("run", *(f"--bot={name}" for name in field))
    arena.cli_here("feedback", "--zip", "feedback.zip")
    return arena


@pytest.fixture
def arena(played, tmp_path):
    return Arena(shutil.copytree(played.folder, tmp_path / "class"))


def marks(arena):
    rows = json.loads(arena.cli_here("marks", "--json").stdout)["marks"]
    return {row["bot"]: row for row in rows}


def test_a_mark_is_the_sum_of_the_schemes_parts(played):
    found = marks(played)
    assert {name: (row["id"], row["mark"], row["parts"]) for name, row in found.items()} == {
        "Ada": ("1", 100, {"sound": 20, "beats": 50, "rank": 30}),
        "Bob": ("2", 100, {"sound": 20, "beats": 50, "rank": 30}),
        "Cy": ("3", 55, {"sound": 20, "beats": 25, "rank": 10}),
        "Dee": ("4", 10, {"sound": 10, "beats": 0, "rank": 0}),
        "Eve": ("5", 0, {"sound": 0, "beats": 0, "rank": 0}),
        "Flo": ("6", 0, {"sound": 0, "beats": 0, "rank": 0}),
    }
    assert [row["place"] for row in found.values()] == [1, 1, 3, 4, None, None]
    assert {name for name, row in found.items() if row["borderline"] == ["stone"]} == {"Cy"}
    assert "Bob" in found["Ada"]["close_to"]
    assert "Dee" not in found["Ada"]["close_to"]
    assert "absent_library" in found["Eve"]["problem"]


def test_the_sheet_is_filled_and_a_student_with_no_hand_in_is_left_blank(arena):
    printed = arena.cli_here("marks", "--sheet", "grades.csv", "-o", "filled.csv").stdout
    assert "Cannot be told apart from Bob" in printed
    assert "Participant 7, Gus" in printed
    rows = list(csv.DictReader((arena.folder / "filled.csv").read_text().splitlines()))
    assert [row["Grade"] for row in rows] == [
        "100.00",
        "100.00",
        "55.00",
        "10.00",
        "0.00",
        "0.00",
        "",
    ]
    assert "sound 10/20, beats stone 0/50, rank 0/30" in rows[3]["Feedback comments"]
    assert "Borderline against stone" in printed
    assert "beats stone 25/50, rank 10/30. Borderline against stone" in rows[2]["Feedback comments"]
    assert "only report.pdf" in rows[5]["Feedback comments"]
    assert (
        "replace"
        in arena.cli_here("marks", "--sheet", "grades.csv", "-o", "grades.csv", status=2).stderr
    )
    assert (arena.folder / "grades.csv").read_text() == SHEET


def test_marks_are_for_current_versions_and_wait_for_the_matches_that_they_need(arena):
    again = HANDINS | {("Ada", 1): {"bot.py": "import gone"}, ("Cy", 3): {"b.py": plays(PAPER, "")}}
    write(arena.folder, {"d.zip": moodle(again)})
    arena.cli_here("collect", "d.zip")
    found = marks(arena)
    assert (found["Ada"]["mark"], found["Cy"]["mark"]) == (0, None)
    assert "has not played" in found["Cy"]["problem"]
    assert "with: compete run --top-up\n" in arena.cli_here("marks").stdout
    arena.cli_here("run", "--bot=Cy", "--bot=Bob", "--no-beats")
    assert marks(arena)["Cy"]["problem"] == "its test against stone is not played yet"
    assert "with: compete run --resume\n" in arena.cli_here("marks").stdout
    arena.cli_here("run", "--resume")
    assert marks(arena)["Cy"]["parts"]["beats"] == 50
    write(arena.folder, {"compete.toml": CONFIG.replace("stone", "nash")})
    printed = arena.cli_here("marks", "--db", "compete.db").stdout
    assert "with: compete run --resume --db compete.db\n" in printed


def test_a_refusal_by_a_run_does_not_count_against_a_later_hand_in(arena):
    arena.sql("UPDATE runs SET started_at = '2020-01-01T00:00:00+00:00'")
    write(arena.folder, {"d.zip": moodle({("Eve", 5): {"bot.py": plays(PAPER, "eve")}})})
    arena.cli_here("collect", "d.zip")
    eve = marks(arena)["Eve"]
    assert (eve["mark"], eve["problem"]) == (None, "its current version has not played yet")

    arena.drop("Eve/bot.py", "import gone")
    arena.cli_here("run", "--bot=Eve", "--bot=Cy", "--bot=stone")
    eve = marks(arena)["Eve"]
    assert eve["mark"] == 0
    assert "No module named 'gone'" in eve["problem"]


def test_marks_follow_the_organisers_rulings(arena):
    arena.cli_here("withdraw", "Ada", "--reason", "copied")
    found = marks(arena)
    assert (found["Ada"]["mark"], found["Ada"]["remark"]) == (None, "It is withdrawn: copied.")
    assert found["Cy"]["parts"]["rank"] == 15
    for match in arena.json_here("matches", "--with", "Dee", "--faults")["matches"]:
        arena.json_here("void", "--match", match["id"], "--reason", "a power cut")
    arena.cli_here("run", "--resume")  # The voided matches of its test are replaced.
    assert marks(arena)["Dee"]["parts"]["sound"] == 20


def test_a_final_counts_only_in_a_contest_with_no_ladder(arena):
    before = arena.cli_here("marks").stdout
    arena.cli_here("run", "--against", "random", "--no-beats", "--matches", 6)
    arena.sql("UPDATE runs SET kind = 'final' WHERE id = (SELECT max(id) FROM runs)")
    assert arena.cli_here("marks").stdout == before
    write(arena.folder, {"compete.toml": f"{CONFIG}\n[contest]\nladder_matches = 0"})
    assert arena.cli_here("marks").stdout != before


def test_with_nothing_collected_the_dropped_bots_in_the_database_are_marked(arena):
    shutil.rmtree(arena.bots)
    (arena.folder / "bots.students.json").unlink()
    found = {name: row["mark"] for name, row in marks(arena).items()}
    assert found == {"Ada": 100, "Bob": 100, "Cy": 55, "Dee": 10, "Eve": 0}


@pytest.mark.parametrize("flags", ["swiss --rounds 1", "ladder --budget 2"])
def test_every_bot_meets_those_it_must_beat_in_a_format_that_chooses_opponents(arena, flags):
    arena.db.unlink()
    write(arena.folder, {"compete.toml": CONFIG.replace("stone", '"robot:kind=1"')})
    ran = arena.cli_here("run", "--format", *flags.split())
    played = arena.sql("SELECT id FROM matches WHERE run_id = 1")
    assert f"{len(played)} matches to play" in ran.stderr
    found = marks(arena)
    assert len(found) == len(HANDINS)
    assert None not in [row["mark"] for row in found.values()]


def test_feedback_holds_a_students_own_words_and_nobody_elses(played):
    pages = {name: text.decode() for name, text in files_in(played.folder / "feedback").items()}
    assert list(pages) == [f"{name}.html" for name, _ in HANDINS]
    for name, text in pages.items():
        secrets = {each for each in ("ada", "bob", "cy", "dee", "stone") if f"of {each}" in text}
        assert secrets == {"Cy.html": {"cy"}, "Dee.html": {"dee"}}.get(name, set())
    assert "KeyError: '</pre> error of dee'" in html.unescape(pages["Dee.html"])
    assert re.search(r"(\d+) faults in \d+ matches\.", pages["Dee.html"])[1] != "0"
    assert "</pre> error" not in pages["Dee.html"]
    assert "Borderline. It scored 50.0% in 8 matches." in pages["Cy.html"]
    assert "import absent_library" in pages["Eve.html"]
    assert "only report.pdf" in pages["Flo.html"]
    assert "private" in played.cli_here("feedback", "--out", "public/f", status=2).stderr


def test_moodle_can_tell_whose_each_page_in_the_zip_is(played):
    with zipfile.ZipFile(played.folder / "feedback.zip") as zipped:
        found = {tuple(name.split("_", 4)[1:]): zipped.read(name) for name in zipped.namelist()}
    pages = files_in(played.folder / "feedback")
    assert found == {
        (str(number), "assignsubmission", "file", "feedback.html"): pages[f"{name}.html"]
        for name, number in HANDINS
    }


def test_a_loss_can_be_stepped_through_in_a_page_that_stands_alone(played, page, tmp_path):  # noqa: F811
    page.set_viewport_size({"width": 390, "height": 800})
    page.goto((tmp_path / shutil.copy(played.folder / "feedback/Dee.html", tmp_path)).as_uri())
    expect(page.locator(".figures")).to_contain_text("4th")
    replay = page.frame_locator("iframe")
    expect(replay.locator("#ply-link")).to_have_attribute("href", re.compile("#3$"))
    replay.locator("h1").click()
    page.keyboard.press("ArrowLeft")
    expect(replay.locator("#ply-link")).to_have_attribute("href", re.compile("#2$"))
    assert fits_the_window(page)
    assert serious_findings(page) == []
