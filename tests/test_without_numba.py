"""Where numba has no wheel, compete installs without it, and the bots that need it say so."""

import subprocess
import sys
from configparser import ConfigParser
from pathlib import Path

import pytest
from packaging.requirements import Requirement

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize(
    ("system", "machine", "is_needed"),
    [
        ("linux", "x86_64", True),
        ("linux", "aarch64", True),
        ("win32", "AMD64", True),
        ("darwin", "arm64", True),
        ("darwin", "x86_64", False),
        ("win32", "x86", False),
        ("linux", "armv7l", False),
    ],
)
def test_numba_is_required_only_where_it_has_a_wheel(system, machine, is_needed):
    (config := ConfigParser()).read(ROOT / "setup.cfg")
    lines = config["options"]["install_requires"].splitlines()
    (numba,) = [Requirement(line) for line in lines if line.startswith("numba")]

    assert numba.marker.evaluate({"sys_platform": system, "platform_machine": machine}) == is_needed


@pytest.mark.parametrize(("libc", "is_needed"), [("glibc", True), ("musl", False)])
def test_numba_is_left_out_on_musl(tmp_path, libc, is_needed):
    script = f"import platform; platform.libc_ver = lambda: ({libc!r}, ''); import setup"
    command = [sys.executable, "-Bc", script, "dist_info", "--output-dir", tmp_path]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)
    lines = next(tmp_path.glob("*.dist-info/METADATA")).read_text().splitlines()
    needs = [line for line in lines if line.startswith("Requires-Dist") and "extra" not in line]

    assert any("numba" in line for line in needs) == is_needed
    assert any("click" in line for line in needs)


def test_a_run_leaves_out_the_default_bots_that_need_it(arena, monkeypatch):
    monkeypatch.setitem(sys.modules, "numba", None)
    arena.drop_samples("harmless/skips_super")
    with arena.tournament("gomoku") as tournament:
        assert [each.name for each in tournament.plan.entrants] == ["skips_super", "random"]
        assert "The bot greedy needs numba" in tournament.planned.notes[0]
