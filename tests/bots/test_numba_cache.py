"""A cache that cannot be used costs time, and stops no bot."""

import errno
import os
from importlib.util import module_from_spec, spec_from_file_location

import pytest
from installing import add_to_path
from numba import config
from numba.core.caching import IndexDataCacheFile

from compete.bots.numba_cache import cached_njit

DOUBLER = """
import compete

def double(x):
    return 2 * x

def prepare():
    from compete.bots.numba_cache import cached_njit
    globals()["double"] = cached_njit(double)
    double(1)

class Doubler(compete.Bot):
    def choose(self, state):
        return double(1)

@compete.hookimpl
def compete_bots():
    return [compete.BotEntry(name="doubler", target="doubler:Doubler", game="rpsls")]
"""


@pytest.fixture
def double(tmp_path):
    (file := tmp_path / "doubling.py").write_text("def double(x):\n    return 2 * x\n")
    (tmp_path / "__pycache__").touch()  # Not even root can make a folder there now.
    spec = spec_from_file_location("doubling", file)
    spec.loader.exec_module(module := module_from_spec(spec))
    return module.double


def test_code_is_kept_where_it_can_be(double, tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(config, "CACHE_DIR", str(tmp_path / "cache"))

    assert cached_njit(double)(2) == 4
    assert list((tmp_path / "cache").rglob("*.nbc"))
    assert not caplog.text


def test_with_no_folder_to_write_to_the_code_runs_and_the_folder_is_named(
    double, tmp_path, monkeypatch, caplog
):
    monkeypatch.setattr(config, "CACHE_DIR", "")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "__pycache__"))

    assert cached_njit(double)(2) == 4
    assert f"in {tmp_path}/__pycache__/numba (it cannot be written)" in caplog.text


def test_on_a_full_disk_the_code_runs_and_the_cause_is_named(double, tmp_path, monkeypatch, caplog):
    def fail(*_):
        raise OSError(errno.ENOSPC, os.strerror(errno.ENOSPC))

    monkeypatch.setattr(config, "CACHE_DIR", str(tmp_path / "cache"))
    monkeypatch.setattr(IndexDataCacheFile, "_open_for_write", fail)

    assert cached_njit(double)(2) == 4
    assert f"in {tmp_path}/cache (No space left on device)" in caplog.text


def test_the_warning_reaches_the_user_and_the_bot_plays(arena, tmp_path):
    plugin = tmp_path / "plugin"
    (about := plugin / "doubler-0.dist-info").mkdir(parents=True)
    (about / "METADATA").write_text("Name: doubler\nVersion: 0")
    (about / "entry_points.txt").write_text("[compete]\ndoubler = doubler")
    (plugin / "__pycache__").touch()
    (plugin / "doubler.py").write_text(DOUBLER)
    add_to_path(arena, plugin)
    arena.environment.pop("NUMBA_CACHE_DIR", None)
    arena.environment["XDG_CACHE_HOME"] = str(plugin / "__pycache__")
    flags = ["--game", "rpsls", "--option", "rounds=1", "--jobs", 1]
    done = arena.cli("run", *flags, "--bot", "doubler", "--bot", "random")

    assert done.stderr.count(f"cannot keep compiled code in {plugin}/__pycache__/numba") == 1
    assert arena.sql("SELECT count(*) FROM moves") == [(4,)]
