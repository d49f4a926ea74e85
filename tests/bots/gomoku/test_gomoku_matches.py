"""The built-in bots in the real sandbox, and the compiling that comes before."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import compete

STARTER = Path(__file__).parents[3] / "bots" / "neighbour.py"


def test_threats_beats_the_others_and_nobody_faults(arena):
    arena.drop(STARTER.name, STARTER.read_bytes())
    others = ["alphabeta:threads=2", "greedy", "neighbour"]
    result = arena.run(
        "gomoku",
        bots=["strong=threats:nodes=3000"],
        against=others,
        matches=2,
        options={"size": 15},
        seed=1,
    )
    assert [seat.fault for match in result.matches for seat in match.seats] == [None] * 12
    assert sum(match.winner == "strong" for match in result.matches) >= 5


def test_compiled_code_is_kept_until_something_that_it_imports_changes(tmp_path):
    """Beside the source if that can be written to, and here, where it cannot, under the home."""
    package = tmp_path / "compete"
    shutil.copytree(Path(compete.__file__).parent, package, ignore=lambda *_: ["__pycache__"])
    (package / "bots" / "__pycache__").write_text("a file, so that not even root can write in it")
    (package / "bots" / "answer.py").write_text("ANSWER = 1\n")
    (package / "bots" / "asker.py").write_text(
        "from compete.bots.answer import ANSWER\n"
        "from compete.bots.gomoku.native import exported\n"
        "@exported\n"
        "def ask() -> int:\n"
        "    return ANSWER\n"
        "print(ask(), 'cached' if ask.stats.cache_hits else 'compiled')\n"
    )
    environment = {"PATH": os.environ["PATH"], "HOME": str(tmp_path), "PYTHONPATH": str(tmp_path)}

    def ask():
        command = [sys.executable, "-c", "import compete.bots.asker"]
        return subprocess.check_output(command, env=environment, text=True).strip()

    assert [ask(), ask()] == ["1 compiled", "1 cached"]
    (package / "bots" / "answer.py").write_text("ANSWER = 22\n")
    assert ask() == "22 compiled"
