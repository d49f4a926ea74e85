"""compete on Windows: a short tour under Wine, and a check of the imports that runs anywhere.

`.ci/install-windows-python` installs the Python for the tour.
"""

import json
import os
import pkgutil
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import distribution
from pathlib import Path
from urllib.request import urlopen

import pip
import psutil
import pytest
from processes import eventually
from systems import needs

import compete

PYTHON = Path(__file__).parents[1] / ".windows/python.exe"
SOURCE = Path(compete.__file__).parent

LINUX_ONLY = {"breaches", "build", "confinement", "fork_server", "kernel", "landlock", "backend"}
LINUX_ONLY |= {"process", "scratch", "seccomp", "shared_core", "syscalls", "template"}
NOT_ON_WINDOWS = ["fcntl", "grp", "pwd", "resource", "termios", "tty", "pty", "syslog", "readline"]


def test_what_windows_needs_imports_nothing_that_it_lacks():
    """The libraries go first, since they know their system. Bots need numba, which is slow."""
    barred = [f"compete.referee.sandbox.linux.{name}" for name in LINUX_ONLY] + NOT_ON_WINDOWS
    names = [module.name for module in pkgutil.walk_packages([str(SOURCE)], "compete.")]
    ours = [name for name in names if name not in barred and "__main__" not in name]
    ours = [name for name in ours if not name.startswith("compete.bots.")]
    script = f"""
import importlib, os, select, signal, sys, time
import asyncio, click, getpass, psutil, rich.console, subprocess, tarfile, uvicorn
sys.modules.update(dict.fromkeys({[*barred, "distributed", "xgboost", "pyspiel"]!r}))
del os.fork, os.getuid, os.killpg, os.O_NOFOLLOW, select.poll, signal.SIGKILL, time.clock_gettime
for name in {ours!r}:
    try:
        importlib.import_module(name)
    except ImportError as error:
        if error.name not in ("distributed", "xgboost", "pyspiel"):
            raise
"""
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)

    assert done.returncode == 0, done.stderr


class Windows:
    """Runs `compete` with the Windows Python, in an arena's folder."""

    def __init__(self, folder, scratch):
        self.folder = folder
        self.environment = os.environ | {"WINEPREFIX": str(scratch / "wine"), "WINEDEBUG": "-all"}
        quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        subprocess.run(["wineboot", "--init"], env=self.environment, check=True, **quiet)
        # Only the source and its entry points are needed of this checkout.
        (about := scratch / "compete-0.dist-info").mkdir()
        for name in ("METADATA", "entry_points.txt"):
            (about / name).write_text(distribution("compete").read_text(name) or "")
        self.environment |= {
            "WINEDLLOVERRIDES": "ucrtbase=n,b",  # Wine's own lacks functions that numpy needs.
            "PYTHONPATH": f"Z:{SOURCE.parent};Z:{scratch}",
            "PYTHONDONTWRITEBYTECODE": "",
            "XDG_CONFIG_HOME": f"Z:{scratch}",
        }

    def start(self, *words):
        command = ["wine", PYTHON, "-m", "compete", *map(str, words)]
        pipes = dict.fromkeys(("stdin", "stdout", "stderr"), subprocess.PIPE)  # Wine needs pipes.
        return subprocess.Popen(command, cwd=self.folder, env=self.environment, **pipes)

    def cli(self, *words, status=0):
        with self.start(*words) as process:
            printed, errors = process.communicate(timeout=600)
        assert process.returncode == status, errors.decode(errors="replace")
        return (errors if status else printed).decode()

    def pythons(self):
        """The Windows Pythons that run in this prefix."""
        return [
            process
            for process in psutil.process_iter(["name", "environ"])
            if process.info["name"] == "python.exe"
            and (process.info["environ"] or {}).get("WINEPREFIX") == self.environment["WINEPREFIX"]
        ]


@pytest.fixture
def windows(arena, tmp_path):
    if not PYTHON.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("run .ci/install-windows-python")
    needs("wine")
    windows = Windows(arena.folder, tmp_path)
    yield windows
    subprocess.run(["wineserver", "--kill"], env=windows.environment, check=False)
    shutil.rmtree(tmp_path / "wine", ignore_errors=True)


BRAIN = """
import sys
taken = set()
for line in sys.stdin:
    word, _, cell = line.strip().partition(" ")
    if word == "START":
        print("OK", flush=True)
    elif word in ("BEGIN", "TURN"):
        taken.add(cell)
        taken.add(move := min({f"{x},{y}" for x in range(9) for y in range(9)} - taken))
        print(move, flush=True)
"""
SPINNER = """
import os
def get_robot_move(A, B, i):
    open(os.environ["SPINNING"], "w").close()
    while True: pass
"""


def drop_exe(arena, name, script):
    """A real Windows program, made as pip makes one: a launcher with a script at its end."""
    launcher = Path(pip.__file__).parent / "_vendor/distlib/t64.exe"
    path = arena.drop(name, launcher.read_bytes() + f"#!Z:{PYTHON}\n".encode())
    with zipfile.ZipFile(archive := arena.folder / "script.zip", "w") as zipped:
        zipped.writestr("__main__.py", script)
    path.write_bytes(path.read_bytes() + archive.read_bytes())


def test_an_author_can_work_on_windows(arena, windows):
    drop_exe(arena, "pbrain-first.exe", BRAIN)
    arena.drop("łucja/bot.py", "from .moves import Łucja")
    arena.drop(
        "łucja/moves.py",
        """
        from compete import Bot
        class Łucja(Bot):
            def choose(self, state):
                return self.rng.choice(state.legal_moves(self.seat))
        """,
    )
    game = ["--game", "gomoku", "--option", "size=9", "--option", "openings=none", "--seed", 1]
    flags = [*game, "--bot", "łucja", "--against", "random", "--move-time", "5s", "--matches", 1]

    windows.cli("trust")
    assert "keeps the name aux.py" in windows.cli("new", "bot", "aux", status=2)
    run = json.loads(windows.cli("run", *flags, "--bot", "pbrain-first.exe", "--jobs", 2, "--json"))
    assert run["skipped"] == []
    assert [seat["fault"] for match in run["matches"] for seat in match["seats"]] == [None] * 4
    assert "łucja" in windows.cli("replay", 1)

    # The database moves to Linux, where the same bot and seed give the same moves.
    again = arena.json("run", *flags)["matches"][0]
    first, second = (compete.replay(number, db=arena.db) for number in (1, again["id"]))
    assert first.events == second.events
    assert first.seat_of("łucja").version == second.seat_of("łucja").version

    with windows.start("serve", "--port", 0) as server:
        try:
            address = next(
                word for line in server.stdout for word in line.split() if b"://" in word
            )
            with urlopen(address.decode(), timeout=120) as page:
                assert "łucja" in page.read().decode()
        finally:
            server.kill()

    arena.drop("spinner.py", SPINNER)
    windows.environment["SPINNING"] = f"Z:{arena.folder}/spinning"
    spin = ["--game", "rpsls", "--bot", "spinner", "--bot", "random", "--matches", 1]
    with windows.start("run", *spin, "--jobs", 2, "--move-time", "10m") as command:
        try:
            eventually((arena.folder / "spinning").exists)
            assert len(windows.pythons()) == 4  # The command, its worker and the two bots.
        finally:
            command.kill()
    eventually(lambda: not windows.pythons())
