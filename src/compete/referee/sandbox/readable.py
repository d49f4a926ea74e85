"""Which files every bot may read: Python, what is installed in it, and the system's libraries."""

import os
import sys
from collections.abc import Collection, Iterable, Iterator
from glob import glob
from importlib.machinery import all_suffixes
from pathlib import Path

_SYSTEM = """
    /usr /bin /lib /lib32 /lib64 /nix/store /etc/ld.so.cache /etc/localtime /etc/alternatives
    /etc/ssl/openssl.cnf /etc/java* /dev/urandom /dev/random /dev/zero
    /proc/cpuinfo /proc/meminfo /sys/devices/system/cpu /sys/kernel/mm/transparent_hugepage
"""
_PYTHON = [Path(prefix, "lib") for prefix in (sys.prefix, sys.base_prefix)]


def import_path() -> list[str]:
    """`sys.path` without the working folder and the script's, which hold the user's own files."""
    first, *others = [os.path.abspath(entry) for entry in sys.path]
    # Only in first place: the script may be in site-packages itself, as a notebook's kernel is.
    is_scripts = any(Path(script).resolve().parent == Path(first) for script in sys.argv[:1])
    entries = others if is_scripts else [first, *others]
    return [entry for entry in entries if Path(entry).resolve() != Path.cwd()]


def package_of(module: str) -> Path:
    """The folder or file of an imported module's top-level package."""
    top = sys.modules[module.partition(".")[0]]
    return Path(next(iter(getattr(top, "__path__", ())), None) or top.__file__ or os.devnull)


def shared_paths(*, packages: Iterable[Path], private: Collection[Path]) -> list[str]:
    """What every bot may read. A path that ends in `/` may only be listed."""
    system = [Path(found) for pattern in _SYSTEM.split() for found in glob(pattern)]
    whole, listed = [*system, *_PYTHON, *packages], []
    for entry in map(Path, import_path()):
        if holds_only_libraries(entry):
            whole.append(entry)
        elif entry.resolve() not in {path.resolve() for path in private}:
            # An editable install or PYTHONPATH can name a whole checkout, with its secrets.
            whole += filter(can_be_imported, entry.iterdir())
            if without([entry], private) == [os.path.realpath(entry)]:
                listed.append(f"{entry}/")
    return without(whole, private) + listed


def holds_only_libraries(entry: Path) -> bool:
    is_pythons = any(map(entry.is_relative_to, _PYTHON))
    is_folder = os.path.isdir(entry) and os.access(entry, os.R_OK)
    return is_pythons or entry.name.endswith("-packages") or not is_folder


def can_be_imported(path: Path) -> bool:
    """Whether it is a module, a package, or what an installer puts beside one."""
    suffixes = (*all_suffixes(), ".dist-info", ".egg-info", ".libs")
    return path.name.endswith(suffixes) or os.path.exists(path / "__init__.py")


def runtime_paths(executable: Path, *, private: Iterable[Path]) -> list[str]:
    """What an interpreter such as `node` needs, wherever it was installed."""
    paths = [executable]
    for place in (executable, executable.resolve()):
        if place.name == "dotnet":
            paths += [place.parent / "host", place.parent / "shared"]
        if place.parent.name == "bin":
            needs = ("lib", "lib64", "libexec", "conf", "pyvenv.cfg")
            paths += [place.parent.parent / name for name in needs]
    return without(paths, private)


def without(paths: Iterable[Path], private: Iterable[Path]) -> list[str]:
    """The fewest paths that grant `paths` but no private folder, such as /usr/src/app in /usr."""
    hidden = {path.resolve() for path in private}
    granted = {part for path in paths for part in _carve(Path(os.path.realpath(path)), hidden)}
    return sorted(str(path) for path in granted if granted.isdisjoint(path.parents))


def _carve(path: Path, hidden: set[Path]) -> Iterator[Path]:
    if path in hidden or not os.path.exists(path):
        return
    if not any(path in each.parents for each in hidden):
        yield path
    elif os.access(path, os.R_OK):
        for child in path.iterdir():
            if not child.is_symlink():
                yield from _carve(child, hidden)
