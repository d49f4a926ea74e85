"""A bot's version, which names its code and its options."""

from collections.abc import Mapping
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path

from compete.platform.hooks import BotEntry
from compete.platform.records import Entrant
from compete.platform.registry import Registry
from compete.platform.values import encode


def with_options(code_version: str, options: Mapping[str, str]) -> str:
    if not options:
        return code_version
    return sha256(code_version.encode() + encode(sorted(options.items()))).hexdigest()


def installed_version(entry: BotEntry) -> str:
    return entry.version or _package_hash(entry.target)


def find_installed(entrant: Entrant, registry: Registry) -> BotEntry | None:
    """Find the installed bot of an entrant's version.

    Its stored `target` is never imported: the class may have moved since, and a database from
    elsewhere could name any code.
    """
    entries = (e for e in registry.bots if e.version or (e.target and e.target == entrant.target))
    for entry in entries:
        if with_options(installed_version(entry), entrant.options) == entrant.version:
            return entry
    return None


@cache
def _package_hash(target: str) -> str:
    """Hash the whole package around a class, since its helpers and weights are there too."""
    try:
        spec = find_spec(target.partition(":")[0])
    except ImportError:
        spec = None
    digest = sha256(target.encode())
    if spec is not None and spec.origin is not None:
        origin = Path(spec.origin)
        for file in sorted(origin.parent.rglob("*")) if spec.parent else [origin]:
            if file.is_file() and "__pycache__" not in file.parts:
                digest.update(file.read_bytes())
    return digest.hexdigest()
