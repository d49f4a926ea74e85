"""Hashing all that the check of a hand-in depends on, so that `collect` need not repeat it."""

import os
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from compete.entrants.environment import Environment
from compete.entrants.handins.archives import ArchiveReader, Member
from compete.entrants.handins.contents import without_clutter
from compete.platform.game import Game, usual_seats
from compete.platform.records import Limits
from compete.platform.registry import pool_of
from compete.referee.launcher import packages_of
from compete.referee.sandbox.readable import can_be_imported, holds_only_libraries, import_path
from compete.referee.sandbox.system import why_portable
from compete.settings import PUBLIC


def hash_of(*parts: object) -> str:
    return sha256(ascii(parts).encode()).hexdigest()


def hash_conditions(environment: Environment, *, game: Game | None, limits: Limits) -> str:
    """Hash what all checks share: the rules, the settings, and what this machine has installed."""
    settings = environment.settings
    return hash_of(
        game and pool_of(game, usual_seats(game)),
        limits,
        [settings.given.get(name) for name in PUBLIC],
        (settings.barred, settings.db),
        (sys.version, why_portable()),
        [*_installed(packages_of(environment.registry))],
    )


def hash_handin(files: Sequence[Member]) -> str:
    """Hash the files that unpacking looks at. Raises LoadError if they cannot be read."""
    with ArchiveReader() as reader:
        return _hash_members(without_clutter(files), reader)


def hash_folder(folder: Path) -> str:
    """Hash a bot's folder. Raises LoadError if it cannot be read, or has a link in it."""
    with ArchiveReader() as reader:
        members = reader.members(folder) if os.path.lexists(folder) else []
        for member in members:
            member.check()
        return hash_of(os.path.realpath(folder), _hash_members(members, reader))


def _hash_members(members: Iterable[Member], reader: ArchiveReader) -> str:
    digest = sha256()
    for member in members:
        digest.update(ascii((member.path, member.runs, member.problem, member.size)).encode())
        for chunk in () if member.problem else reader.chunks(member):
            digest.update(chunk)
    return digest.hexdigest()


def _installed(packages: set[Path]) -> Iterator[object]:
    """Describe the programs, libraries and plugins here, so that a change to any of them shows.

    An installer's records stand for its thousands of files. Code that is edited in place, such as
    a checkout or a package on PYTHONPATH, is described file by file.
    """
    folders = filter(os.path.isabs, [*os.get_exec_path(), "/usr/bin"])
    yield from map(_last_change, [*folders, "/etc/ld.so.cache"])
    for entry in filter(Path.is_dir, map(Path, import_path())):
        if holds_only_libraries(entry):
            for name in sorted({*os.listdir(entry)} - {"__pycache__"}):
                # A package's folder changes when Python first writes its bytecode there.
                yield _last_change(f"{entry}/{name}") if "." in name else name
        else:
            packages = packages | {*filter(can_be_imported, entry.iterdir())}
    for package in sorted(packages):
        if package.is_file():
            yield _last_change(str(package))
        for folder, inner, names in os.walk(package):
            inner[:] = sorted({*inner} - {"__pycache__"})
            yield from (_last_change(f"{folder}/{name}") for name in sorted(names))


def _last_change(path: str) -> object:
    with suppress(OSError):
        status = os.stat(path)
        return path, status.st_ino, status.st_size, status.st_mtime_ns
    return None
