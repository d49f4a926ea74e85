"""The templates and the assets that they need."""

import os
import sys
from contextlib import suppress
from functools import cache
from hashlib import blake2b
from pathlib import Path

import jinja2
from jinja2 import Environment, FileSystemLoader, StrictUndefined
from jinja2.bccache import Bucket, BytecodeCache, FileSystemBytecodeCache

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
        bytecode_cache=_compiled(),
    )
    found.globals.update(links=links, words=wording, assets=assets, edition=edition())
    found.globals.update(
        root="", needs=[], extras=[], games=[], pool=None, stamp="", alone=False, served=False
    )
    found.filters.update(bytes=show_bytes, limit=show_seconds)
    return found


class _Compiled(FileSystemBytecodeCache):
    def dump_bytecode(self, bucket: Bucket) -> None:
        with suppress(OSError):
            super().dump_bytecode(bucket)


def _compiled() -> BytecodeCache | None:
    """Compiling the templates costs as much as filling them, so they are kept as Python's are."""
    folder = _HERE / "__pycache__"
    pattern = f"jinja-{jinja2.__version__}-%s.{sys.implementation.cache_tag}"
    return _Compiled(str(folder), pattern) if os.access(folder, os.W_OK) else None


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
