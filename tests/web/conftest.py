import pytest
from chromium import browser, page  # noqa: F401
from serving import serving

from compete.platform.registry import Registry
from compete.platform.store import Store


@pytest.fixture
def server(arena):
    with serving(arena) as client:
        yield client


@pytest.fixture
def sit(page, server):  # noqa: F811
    """Open the page of a new match."""
    yield lambda order: page.goto(server.url + server.start(order)[1:])
    page.goto("about:blank")


@pytest.fixture
def store(arena):
    with Store(arena.db, create=True) as store:
        yield store


@pytest.fixture
def gomoku():
    return Registry().game("gomoku", {"size": 5, "line": 3})
