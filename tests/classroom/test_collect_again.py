"""A second `collect` repeats only the checks whose result may have changed."""

import json
import shutil
import sys
from importlib import invalidate_caches

import pytest
from handins import BOT, bot, files_in, moodle, notebook, write, zipped

from compete.entrants import admit as admitting

CONFIG = 'game = "gomoku"\n'


@pytest.fixture
def loaded(monkeypatch):
    """The names of the bots that have been loaded in the sandbox."""
    names, admit = [], admitting.admit

    def noted(folder, *args, **keywords):
        names.append(folder.name)
        return admit(folder, *args, **keywords)

    monkeypatch.setattr(admitting, "admit", noted)
    return names


def collect(arena, *words):
    return json.loads(arena.cli_here("collect", *words, "--json").stdout)["submissions"]


def forget_checks(arena):
    path = arena.folder / "bots.students.json"
    register = json.loads(path.read_text())
    for record in register["records"].values():
        del record["check"]
    path.write_text(json.dumps(register))


def test_the_report_is_that_of_a_full_check_and_only_doubtful_refusals_are_retried(arena, loaded):
    handins = {
        ("Ada", 1): {"bot.py": BOT},
        ("Twin", 2): {"work.zip": zipped({"Twin.py": BOT})},
        ("Notes", 3): {"Notes.ipynb": notebook(BOT, "print(1)")},
        ("Asks", 4): {"bot.py": bot(before="input()")},
        ("Empty", 5): {"Empty.pdf": ""},
        ("Edited", 6): {"bot.py": "def ("},
        ("Lacks", 7): {"bot.py": bot(before="import absent_library")},
        ("Slow", 8): {"bot.py": bot(before="while True: pass")},
        ("Unbuilt", 9): {"bot.toml": 'build = ["absent_compiler"]\ncommand = ["./bot"]'},
    }
    write(arena.folder, {"compete.toml": CONFIG, "download.zip": moodle(handins)})
    words = ["download.zip", "--load-time", "500ms", "--anonymous"]
    names = {row["id"]: row["bot"] for row in collect(arena, *words, "--late")}
    arena.drop(f"{names['6']}/bot.py", bot(pick="moves[-1]"))
    collect(arena, *words)

    loaded.clear()
    remembered = collect(arena, *words)
    assert sorted(loaded) == sorted(names[number] for number in "789")
    forget_checks(arena)
    for ours, full in zip(remembered, collect(arena, *words), strict=True):
        if ours["id"] != "8":  # Its stack shows wherever it was stopped.
            assert ours == full
    assert len(loaded) == 3 + 8


def test_any_change_that_could_move_a_verdict_brings_a_new_check(arena, loaded, monkeypatch):
    libraries, programs = arena.folder / "libraries", arena.folder / "programs"
    installed = write(arena.folder / "site-packages", {"old-1.dist-info/METADATA": "Name: old"})
    write(libraries, {"course/__init__.py": "", "course/deep/part.py": ""})
    write(arena.folder, {"compete.toml": CONFIG, "in/ada/bot.py": BOT, "in/ada/data.txt": "1"})
    programs.mkdir()
    monkeypatch.syspath_prepend(libraries)
    monkeypatch.syspath_prepend(installed)
    monkeypatch.setenv("PATH", str(programs), prepend=":")

    def files(changed):
        return lambda: write(arena.folder, changed)

    changes = {
        "the hand-in": files({"in/ada/data.txt": "2"}),
        "a run bit": lambda: (arena.bots / "ada/data.txt").chmod(0o755),
        "its folder, removed": lambda: shutil.rmtree(arena.bots),
        "its folder, edited": files({"bots/ada/data.txt": "3"}),
        "a library, edited": files({"libraries/course/deep/part.py": "#"}),
        "a library, added": files({"site-packages/new/__init__.py": ""}),
        "a library, installed again": files({"site-packages/old-1.dist-info/RECORD": ""}),
        "a program": files({"programs/node": ""}),
        "Python": lambda: monkeypatch.setattr("sys.version", f"9{sys.version}"),
    }
    text = CONFIG
    for line in ("options = { size = 9 }", 'memory = "300M"', "libraries = []", "[marks]"):
        changes[line] = files({"compete.toml": (text := f"{text}{line}\n")})
    collect(arena, "in")
    for name, change in changes.items():
        loaded.clear()
        change()
        invalidate_caches()
        collect(arena, "in")
        collect(arena, "in")
        assert loaded == ["ada"], name


def test_an_edit_to_the_games_file_brings_a_new_check(arena):
    arena.cli_here("new", "game", "mine.py")
    write(arena.folder, {"in/ada.py": bot(before="from mine import EXTRA")})
    rules = (arena.folder / "mine.py").read_text()
    for extra, status in (("EXTRA = 1", "ready"), ("", "failed")):
        write(arena.folder, {"mine.py": f"{rules}\n{extra}"})
        assert (
            arena.json("collect", "in", "--game", "mine.py")["submissions"][0]["status"] == status
        )


def test_another_process_finds_nothing_to_check(arena):
    write(arena.folder, {"in/ada.py": BOT})
    assert "hand-ins" in arena.cli("collect", "in").stderr
    before = files_in(arena.folder)
    again = arena.cli("collect", "in")
    assert "1 ready" in again.stdout
    assert (again.stderr, files_in(arena.folder)) == ("", before)
