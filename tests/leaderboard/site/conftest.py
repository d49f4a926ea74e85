import pytest
from chromium import browser, page  # noqa: F401

from compete.leaderboard.site import write_site
from compete.platform.registry import Registry
from compete.platform.store import Store


@pytest.fixture(scope="session")
def registry():
    return Registry()


@pytest.fixture
def gomoku(registry):
    return registry.game("gomoku", {"size": 5, "line": 3})


@pytest.fixture
def store(tmp_path):
    with Store(tmp_path / "compete.db", create=True) as store:
        yield store


@pytest.fixture
def out(tmp_path):
    return tmp_path / "site"


@pytest.fixture
def publish(store, registry, out):
    return lambda **settings: write_site(store, registry, out, **settings)
