"""The templates and the assets that they need."""

from functools import cache
from hashlib import blake2b
from pathlib import Path

from jinja2 import Environment, FileSystemLoader, StrictUndefined

from compete.leaderboard.site import links, wording
from compete.platform.limits import show_bytes, show_seconds

_HERE = Path(__file__).parent
TEMPLATES, STATIC = _HERE / "templates", _HERE / "static"


def environment(*folders: Path) -> Environment:
    """Templates from `folders`, and then the site's own."""
    found = Environment(
        loader=FileSystemLoader([*folders, TEMPLATES]),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    found.globals.update(links=links, words=wording, assets=assets, edition=edition())
    found.globals.update(
        root="", needs=[], extras=[], games=[], pool=None, stamp="", alone=False, served=False
    )
    found.filters.update(bytes=show_bytes, limit=show_seconds)
    return found


@cache
def assets(folder: Path = STATIC) -> dict[str, str]:
    return {path.name: path.read_text(encoding="utf-8") for path in sorted(folder.glob("*.*"))}


@cache
def edition() -> str:
    """A digest of the code that makes pages, so that an upgrade writes them again."""
    digest = blake2b(digest_size=4)
    for pattern in ("*.py", "site/*.py", "site/templates/*.*", "site/static/*.*"):
        for path in sorted(_HERE.parent.glob(pattern)):
            digest.update(path.read_bytes())
    return digest.hexdigest()
