"""A bot's version: the hash of its code and its options."""

from collections.abc import Mapping
from functools import cache
from hashlib import sha256
from importlib.util import find_spec
from pathlib import Path

from compete.platform.errors import InputError
from compete.platform.records import Entrant
from compete.platform.registry import Registry
from compete.platform.values import encode


def version_of(*, target: str, source: str, options: Mapping[str, str]) -> str:
    code = source or _installed_hash(target)
    return sha256(code.encode() + encode(sorted(options.items()))).hexdigest() if options else code


def require_same_code(entrant: Entrant) -> None:
    """The database keeps a dropped bot's files, but only the hash of an installed bot's."""
    now = version_of(target=entrant.target, source=entrant.source, options=entrant.options)
    if now != entrant.version:
        raise InputError(
            f"{entrant.name}@{entrant.version[:8]} is not the version of that bot now installed."
        )


@cache
def _installed_hash(target: str) -> str:
    """Of the package that the class's module is in, since its helpers and weights are too."""
    if declared := next((e.version for e in Registry().bots if e.target == target), ""):
        return declared
    module = target.partition(":")[0]
    try:
        spec = find_spec(module)
    except ImportError:
        spec = None
    digest = sha256(target.encode())
    if spec is not None and spec.origin is not None:
        origin = Path(spec.origin)
        for file in sorted(origin.parent.rglob("*")) if spec.parent else [origin]:
            if file.is_file() and "__pycache__" not in file.parts:
                digest.update(file.read_bytes())
    return digest.hexdigest()
