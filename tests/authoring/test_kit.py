"""The kit has all that a participant needs, and none of the contest's secrets."""

import io
import os
import subprocess
import sys
import tomllib
import venv
from pathlib import Path
from zipfile import ZipFile

import pytest
from handins import bot, write
from hosting import configure, enter, hosted

from compete.settings import PUBLIC, Scope, read_settings

ROOT = Path(__file__).parents[2]
SECRET = "hush-hush"
CONTEST = f"""
game = "gomoku"
options = {{ size = 7, line = 4, openings = "books/short.txt" }}
move_time = "1500ms"
bank = 0
memory = "300M"
seed = 918273645
bot = ["{SECRET}"]
libraries = ["sortedcontainers", "hypothesis"]
[submission]
command = ["./bot"]
build = ["make"]
info = {{ depth = 3 }}
[marks]
beats = {{ {SECRET} = 30 }}
"""


def contents(archive):
    """Give every file of a zip, and of the wheels in it."""
    with ZipFile(io.BytesIO(archive)) as opened:
        files = {name: opened.read(name) for name in opened.namelist()}
    for name in [name for name in files if name.endswith(".whl")]:
        files |= {f"{name}/{inner}": data for inner, data in contents(files[name]).items()}
    return files


def kit_of(arena, *flags):
    arena.cli("kit", *flags)
    return contents((arena.folder / "kit.zip").read_bytes())


def follow_the_readme(archive, folder):
    """Type its commands in a new virtual environment.

    There is no index, so the libraries come from this Python's. Its compete is not on the path.
    """
    ZipFile(archive).extractall(folder)
    venv.create(folder / ".venv", symlinks=True)
    [site] = folder.glob(".venv/lib/*/site-packages")
    for entry in filter(lambda each: each.name == "site-packages", map(Path, sys.path)):
        for path in entry.iterdir():
            if "compete" not in path.name and path.suffix != ".pth":
                (site / path.name).is_symlink() or (site / path.name).symlink_to(path)
    commands = [
        line.split()
        for line in (folder / "README.md").read_text().splitlines()
        if line.startswith(("    pip ", "    compete "))
    ]
    assert len(commands) == 4
    variables = {"PIP_NO_INDEX": "1", "PIP_COMPILE": "0", "PYTHONPATH": ""}
    variables["XDG_CONFIG_HOME"] = str(folder.parent / "student")
    for command in commands:
        done = subprocess.run(
            [folder / ".venv/bin/python", "-P", "-m", *command],
            cwd=folder,
            env=os.environ | variables,
            capture_output=True,
            text=True,
        )
        assert done.returncode == 0, done.stdout + done.stderr
    assert (site / "compete/__init__.py").exists() and "starter" in done.stdout
    return done


def test_a_kit_has_the_contests_conditions_and_no_secret(arena):
    planted = [f"bots/{SECRET}.py", "bots/student.py", "notes.txt", "books/final.txt"]
    write(arena.folder, dict.fromkeys(planted, bot(before=f"# {SECRET}")))
    write(arena.folder, {"books/short.txt": "0,0, 1,1"})
    contest = configure(arena, top=CONTEST, join_key=f"key-{SECRET}", rules="Be kind.")
    tokens = enter(arena, contest, ada=bot(before=f"# {SECRET}"))

    written = kit_of(arena, "--language", "java")
    with hosted(arena) as visitor:
        assert 'href="/kit.zip"' in visitor.get("/").text
        served = contents(visitor.get("/kit.zip").body)

    assert served == {name: data for name, data in written.items() if "starter-java" not in name}
    assert "bots/starter-java/Bot.java" in written
    for secret in (SECRET, "918273645", tokens["ada"]):
        assert [name for name, data in written.items() if secret.encode() in data] == []
    assert b"Be kind." in written["README.md"]
    assert b"\nsortedcontainers==" in written["requirements.txt"]
    ZipFile(arena.folder / "kit.zip").extractall(arena.folder / "kit")
    theirs, ours = (read_settings(each) for each in (arena.folder / "kit", arena.folder))
    assert theirs.given.keys() <= {"game", *PUBLIC}
    for name in ("options", "limits", "libraries", "submission", "barred"):
        assert getattr(theirs, name) == getattr(ours, name)
    assert written["books/short.txt"] == b"0,0, 1,1"


@pytest.mark.parametrize(
    ("game", "pin"), [("chess", "chess=="), ("openspiel/kuhn_poker", "open-spiel==")]
)
def test_a_kit_pins_its_games_extra_and_no_other(arena, game, pin):
    kit = kit_of(arena, "--game", game)
    wheel, *pins = kit["requirements.txt"].decode().split()
    assert wheel.removeprefix("./") in kit
    assert {each[: len(pin)] for each in pins if each.startswith(("chess", "open"))} == {pin}
    assert tomllib.loads(kit["compete.toml"].decode())["game"] == game


LISTING = """
from compete import BotEntry

@hookimpl
def compete_bots():
    return [BotEntry(name="staff", target="course.staff:Entry", game="connect-four", default=True)]
"""


def test_the_kit_of_a_plugin_works_in_a_new_environment_without_the_plugins_bots(arena, tmp_path):
    rules = (ROOT / "examples/connect-four/compete_connect_four.py").read_text()
    plugin = {
        "course/__init__.py": rules + LISTING,
        "course/staff.py": bot(before=f"# {SECRET}"),
        "course/.env": SECRET,
        "course-1.dist-info/METADATA": "Name: course\nVersion: 1\n"
        f"Requires-Dist: compete @ git+https://{SECRET}@example.invalid/compete",
        "course-1.dist-info/entry_points.txt": "[compete]\ncourse = course",
    }
    arena.environment["PYTHONPATH"] = str(write(tmp_path / "plugin", plugin))

    kit = kit_of(arena, "--game", "connect-four")

    assert [name for name, data in kit.items() if SECRET.encode() in data] == []
    follow_the_readme(arena.folder / "kit.zip", tmp_path / "laptop")


def test_the_kit_of_a_game_folder_works_in_a_new_environment(arena, tmp_path):
    arena.cli("new", "game", "tron.py")
    rules = (arena.folder / "tron.py").read_text()
    lone = kit_of(arena, "--game", "tron.py")
    assert lone["tron.py"].decode() == rules and b'game = "tron.py"' in lone["compete.toml"]
    needs = "import helper\nimport sortedcontainers as sc\n"
    folder = {"game.py": rules + needs, "helper.py": "", "maps/a.txt": "#"}
    write(arena.folder / "private/v2", folder | {"staff.py": bot(before=f"# {SECRET}")})
    write(arena.folder, {"compete.toml": 'game = "private/v2/"\nlibraries = []\nmove_time = 0.05'})
    arena.cli("trust")

    kit = kit_of(arena)

    assert {name for name in kit if name.startswith("tron")} == {f"tron/{e}" for e in folder}
    assert b"\nsortedcontainers==" in kit["requirements.txt"]
    follow_the_readme(arena.folder / "kit.zip", tmp_path / "laptop")
    arena.drop("ada.py", bot(before="import game, helper, sortedcontainers"))
    arena.cli("check", "ada")


def test_with_no_game_named_the_kit_follows_the_latest_run(arena):
    assert "Name a game" in arena.cli_here("kit", status=2).stderr
    arena.cli("new", "game", "tron.py")
    conditions = ["--option", "size=5", "--move-time", "2s", "--bank", "3s", "--seed", "77"]
    arena.cli("run", "--game", "tron.py", "--bot", "random", "--bot", "twin=random", *conditions)

    kit = kit_of(arena, "--bank", "4s")

    assert "tron.py" in kit
    assert tomllib.loads(kit["compete.toml"].decode()) == {
        "game": "tron.py",
        "seats": 2,
        "options": {"size": "5"},
        "move_time": "2s",
        "bank": "4s",
        "allow_installed_bots": False,
    }
    write(arena.folder, {"tron.py": f"open({str(arena.folder / 'canary')!r}, 'w')"})
    assert "compete kit --game tron.py" in arena.cli("kit", status=2).stderr
    assert not (arena.folder / "canary").exists()


def test_the_kit_never_takes_the_place_of_another_kind_of_file(arena):
    write(arena.folder, {"compete.toml": 'game = "rpsls"'})
    assert ".zip" in arena.cli_here("kit", "-o", "compete.toml", status=2).stderr
    assert read_settings(arena.folder, scope=Scope.FOLDER).game == "rpsls"
