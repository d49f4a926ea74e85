"""Packing an installed package as a wheel again, however it was installed, with no build tool."""

import io
import os
from base64 import urlsafe_b64encode
from collections.abc import Callable, Iterator, Mapping
from csv import writer
from hashlib import sha256
from importlib.metadata import Distribution
from importlib.util import find_spec
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

from compete.platform.binaries import zipped
from compete.referee.libraries import modules_of

PURE = "py3-none-any"


def wheel_of(
    package: Distribution, *, is_private: Callable[[Path], bool] | None
) -> tuple[str, bytes]:
    """Give the wheel's name and its bytes. It has the files as they are now, less private ones."""
    stem = f"{canonicalize_name(package.name).replace('-', '_')}-{package.version}"
    files = {
        name: path.read_bytes()
        for name, path in _files(package)
        if not (is_private and is_private(path))
    }
    info, tag = f"{stem}.dist-info", tag_of(package)
    texts = {
        "METADATA": _metadata(package),
        "WHEEL": f"Wheel-Version: 1.0\nGenerator: compete\nRoot-Is-Purelib: true\nTag: {tag}\n",
        "entry_points.txt": _entry_points(package, files),
        "top_level.txt": "".join(f"{name}\n" for name in sorted(modules_of(package))),
        "LICENSE": package.read_text("licenses/LICENSE") or package.read_text("LICENSE"),
    }
    files |= {f"{info}/{name}": text.encode() for name, text in texts.items() if text}
    record = io.StringIO()
    rows = [(name, f"sha256={_digest(data)}", len(data)) for name, data in files.items()]
    writer(record).writerows([*rows, (f"{info}/RECORD", "", "")])
    return f"{stem}-{tag}.whl", zipped(files | {f"{info}/RECORD": record.getvalue().encode()})


def tag_of(package: Distribution) -> str:
    """Say which Python and system a package was built for."""
    _, has_tag, rest = (package.read_text("WHEEL") or "").rpartition("Tag: ")
    return rest.split()[0] if has_tag else PURE


def _files(package: Distribution) -> Iterator[tuple[str, Path]]:
    """Find its files where Python imports them from: an editable install records none of them."""
    for spec in filter(None, map(find_spec, sorted(modules_of(package)))):
        for top in map(Path, spec.submodule_search_locations or [spec.origin or os.devnull]):
            for path in filter(Path.is_file, [top, *sorted(top.rglob("*"))]):
                inside = path.relative_to(top.parent)
                if not any(part.startswith((".", "__pycache__")) for part in inside.parts):
                    yield inside.as_posix(), path


def _metadata(package: Distribution) -> str:
    fields = [("Metadata-Version", "2.1")]
    for key in ("Name", "Version", "Requires-Python", "Provides-Extra"):
        fields += [(key, value) for value in package.metadata.get_all(key) or ()]
    for requirement in map(Requirement, package.requires or ()):
        requirement.url = None  # It may have a password in it. The kit has that package too.
        fields.append(("Requires-Dist", str(requirement)))
    return "".join(f"{key}: {value}\n" for key, value in fields)


def _entry_points(package: Distribution, files: Mapping[str, bytes]) -> str:
    """Write those whose modules are in the wheel."""
    modules = {name.partition(".")[0].removesuffix("/__init__").replace("/", ".") for name in files}
    points = [each for each in package.entry_points if each.module in modules]
    return "".join(
        f"[{group}]\n" + "".join(f"{e.name} = {e.value}\n" for e in points if e.group == group)
        for group in sorted({each.group for each in points})
    )


def _digest(data: bytes) -> str:
    return urlsafe_b64encode(sha256(data).digest()).decode().rstrip("=")
