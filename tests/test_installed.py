"""The package as a user gets it: from a wheel, outside the checkout, as an ordinary user."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from installing import add_to_path, install
from systems import as_nobody

ROOT = Path(__file__).parents[1]
QUICK = {
    "gomoku": ["--option", "size=9", "--bot", "random", "--bot", "neighbour"],
    "rpsls": ["--option", "rounds=20"],
    "risk": ["--option", "max_rounds=2"],
    "attrition": ["--option", "armies=50,90"],
}


def files_under(folder):
    paths = (path.relative_to(folder) for path in folder.rglob("*") if path.is_file())
    return {path for path in paths if "__pycache__" not in path.parts}


def test_an_installed_copy_is_whole_and_plays_all_four_games(arena, tmp_path):
    package = tmp_path / "package"
    shutil.copytree(ROOT / "src/compete", package / "src/compete")
    for name in ("setup.cfg", "setup.py", "pyproject.toml", "README.md", "LICENSE"):
        shutil.copy(ROOT / name, package)
    installed = install(package, tmp_path)
    assert files_under(installed / "compete") == files_under(ROOT / "src/compete")

    add_to_path(arena, installed)
    shutil.copytree(ROOT / "bots", arena.bots)
    where = [sys.executable, "-c", "import compete; print(compete.__file__)"]
    assert str(installed) in subprocess.check_output(where, env=arena.environment, text=True)
    user = as_nobody(tmp_path) if os.geteuid() == 0 else None
    for game, flags in QUICK.items():
        run = arena.json("run", "--game", game, "--matches", 1, *flags, preexec_fn=user)
        assert run["skipped"] == []
        assert {seat["fault"] for match in run["matches"] for seat in match["seats"]} == {None}
        assert game in (arena.folder / "site/index.html").read_text()
