import pytest

from compete.platform.trust import set_trust


@pytest.fixture(params=["linux", "portable"])
def backend(request, arena, monkeypatch):
    """Runs a test on each back end."""
    variables = {"COMPETE_BACKEND": request.param, "XDG_CONFIG_HOME": str(arena.folder.parent)}
    for name, value in variables.items():
        monkeypatch.setenv(name, value)
    arena.environment |= variables
    set_trust(arena.folder, trusted=True)
    return request.param
