import signal
from pathlib import Path

import pytest
from arena import Arena
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    max_examples=60,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")

# A shell starts background jobs with Ctrl-C ignored, and the processes under test would inherit it.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture
def reference_data():
    """Other people's sample files, which are kept beside the checkout and never in it."""
    folder = Path(__file__).parents[2] / "shared" / "data"
    if not folder.is_dir():
        pytest.skip("the reference data is not beside this checkout")
    return folder


@pytest.fixture
def arena(tmp_path):
    folder = tmp_path / "arena"
    folder.mkdir()
    return Arena(folder)


@pytest.fixture(autouse=True)
def own_configuration(tmp_path_factory, monkeypatch):
    """Keep what a test trusts out of the user's own lists."""
    monkeypatch.setenv("XDG_CONFIG_HOME", str(tmp_path_factory.mktemp("configuration")))
