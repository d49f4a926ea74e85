"""A cache that cannot be used costs time, and stops no bot."""

import errno
import os
from importlib.util import module_from_spec, spec_from_file_location

import pytest
from numba import config
from numba.core.caching import IndexDataCacheFile

from compete.bots.numba_cache import cached_njit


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
