"""What the portable back end promises beyond the faults that both back ends are tested for."""

import os
import signal
import sys

import pytest
from processes import are_gone, descendants, eventually

from compete import Fault
from compete.referee.sandbox.portable.backend import SpawnedProcess
from compete.referee.sandbox.portable.groups import Group

pytestmark = pytest.mark.parametrize("backend", ["portable"], indirect=True)

ONES = "def get_robot_move(A, B, i):\n    return 1"
ONE_ROUND = ["--game", "rpsls", "--option", "rounds=1", "--matches", 1]


def test_the_same_seed_gives_the_same_moves_as_on_linux(arena, backend, monkeypatch):
    arena.drop(
        "mixed/bot.py",
        """
        import random
        from compete import Bot
        class Mixed(Bot):
            def choose(self, state):
                letter = list(set(open("letters.txt").read()))[0]
                return 1 + (ord(letter) + random.randrange(5) + self.rng.randrange(5)) % 5
        """,
    )
    arena.drop("mixed/letters.txt", "abcdefghij")
    settings = {"bots": ["mixed", "random"], "matches": 1, "seed": 7, "options": {"rounds": 30}}
    (portable,) = arena.play("rpsls", **settings)
    monkeypatch.setenv("COMPETE_BACKEND", "linux")
    (linux,) = arena.play("rpsls", **settings)

    assert len(portable.events) == 30
    assert portable.events == linux.events
    assert arena.sql("SELECT unconfined FROM runs") == [(1,), (0,)]


def test_a_bot_that_sleeps_by_its_clock_is_in_time(arena, backend):
    arena.drop(
        "patient.py",
        """
        import time
        from compete import Bot
        class Patient(Bot):
            def choose(self, state):
                while self.time_left() > 0.5:
                    time.sleep(0.05)
                return 1
        """,
    )
    limits = {"move_time": "800ms", "bank": 0, "matches": 1, "options": {"rounds": 2}}
    (match,) = arena.play("rpsls", bots=["patient", "random"], **limits)

    assert [seat.fault for seat in match.seats] == [None, None]


def test_a_bot_is_built_and_a_failed_build_shows_its_errors(arena, backend):
    program = "import json; input(); print(json.dumps(dict(protocol=1))); input()"
    script = f"open('main.py', 'w').write({program!r})"
    for name, source in {"built": script, "broken": "print('error: no good'); exit(3)"}.items():
        arena.drop(f"{name}/make.py", source)
        toml = f"build = ['{sys.executable}', 'make.py']\ncommand = ['python3', 'main.py']"
        arena.drop(f"{name}/bot.toml", toml)
    result = arena.run("rpsls", bots=["built", "broken", "random"], matches=1)

    assert "exited with status 3" in result.skipped[0].reason
    assert "error: no good" in result.skipped[0].reason
    assert result.matches[0].seat_of("built").fault is Fault.CRASH  # It greets, and never moves.


@pytest.mark.parametrize("ending", [signal.SIGKILL, signal.SIGINT])
def test_neither_a_bot_nor_its_child_outlives_the_command(arena, backend, ending):
    started = arena.folder / "started"
    arena.drop(
        "parent.py",
        f"""
        import subprocess
        def get_robot_move(A, B, i):
            subprocess.Popen(["sleep", "300"])
            open({str(started)!r}, "w").close()
            while True: pass
        """,
    )
    flags = ["--bot", "parent", "--bot", "random", "--move-time", "5m"]
    with arena.start("run", *ONE_ROUND, *flags) as command:
        eventually(started.exists)
        family = descendants(command.pid)
        command.send_signal(ending)

    assert len(family) >= 3
    eventually(lambda: are_gone(family))


def test_a_program_that_is_gone_before_it_is_watched_has_simply_exited(tmp_path, backend):
    group = Group(["sh", "-c", "exit 3"], cwd=str(tmp_path), env=os.environ)
    group.process.wait()  # On Windows, psutil loses a process even before it is waited for.
    process = SpawnedProcess(group, folder="", scratch=str(tmp_path), is_python=False)

    assert (process.memory(), process.end()) == (0, "exited with status 3")
    process.close()


def test_trust_never_goes_to_a_folder_with_a_similar_name(arena, backend):
    (arena.folder / "work ").mkdir()

    assert "ends in a space" in arena.cli("trust", "work ", status=2).stderr


def test_trust_is_for_one_folder_and_can_be_taken_back(arena, backend):
    download = arena.folder / "download"
    (download / "bots").mkdir(parents=True)
    (download / "bots/ones.py").write_text(ONES)
    arena.drop("mine.py", ONES)

    def refusal(*words, **where):
        return arena.cli("run", *ONE_ROUND, "--bot", "random", *words, status=2, **where).stderr

    assert f"compete trust {download}\n" in refusal("--bot", "ones", cwd=download)
    assert f"compete trust {download}\n" in refusal("--bot", "download/bots/ones.py")
    (match,) = arena.run("rpsls", bots=["mine", "random"], matches=1, options={"rounds": 1}).matches
    arena.sql("VACUUM INTO ?", str(download / "compete.db"))
    stored = f"mine@{match.seat_of('mine').version[:8]}"
    assert f"compete trust {download}\n" in refusal("--bot", stored, "--db", "download/compete.db")
    arena.cli("trust", "--undo")
    assert f"compete trust {arena.folder}\n" in refusal("--bot", "mine")


def test_hand_ins_need_the_real_sandbox_even_in_a_trusted_folder(arena, backend):
    (arena.folder / "class").mkdir()
    (arena.folder / "class/ada.py").write_text(ONES)

    assert "needs the sandbox" in arena.cli("collect", "class", status=1).stderr
