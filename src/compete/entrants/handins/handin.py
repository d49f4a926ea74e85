"""From whatever somebody handed in to a bot's folder. None of it is run.

`contents.py` opens the archives and leaves out clutter, and `finding.py` finds the one bot.
This module is the entrance, and writes that bot's folder.
"""

import os
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path, PurePosixPath

from compete.entrants.handins.archives import ArchiveReader, Member, in_memory
from compete.entrants.handins.contents import Contents, folder_of
from compete.entrants.handins.finding import (
    BUILD_FILES,
    Found,
    ProgramPatterns,
    find_bot,
    python_bots,
)
from compete.entrants.handins.sources import is_bot_py
from compete.entrants.snapshot import MOST_BYTES, MOST_FILES
from compete.platform.binaries import ARCHIVE_ENDING
from compete.platform.text.words import show_bytes
from compete.referee.launcher import LoadError
from compete.settings.manifest import Manifest

_LARGEST_LOG = 64 << 10
_WRITE_MODE = re.compile(r"[aw][bt+]*|r[bt]?\+[bt]?")
_COPY_NUMBER = re.compile(r"( ?\(\d+\)| - Copy| copy)+$")


def unpack_handin(
    source: Path | Sequence[Member], folder: Path, *, programs: ProgramPatterns
) -> list[str]:
    """Write the bot that is in `source` to `folder`, which must not exist yet.

    Gives notes on what was chosen or left out. Raises LoadError with what to tell the author,
    and may then leave a part of `folder` behind.
    """
    with ArchiveReader() as reader:
        handin = Contents(reader)
        handin.add(reader.members(source) if isinstance(source, Path) else source)
        found = find_bot(handin, programs)
        _write(_files_of(handin, found), folder, reader)
    return handin.notes


def is_packed(path: Path) -> bool:
    """Tell whether a file must go through `unpack_handin` before it can play."""
    has_ending = bool(ARCHIVE_ENDING.search(path.name)) or path.suffix.lower() == ".ipynb"
    return has_ending and not os.path.isdir(path)


def holds_python_bot(folder: Path, programs: ProgramPatterns) -> bool:
    """Tell a Python bot's folder from that of a program which has some Python in it."""
    tops = {path.name.lower() for path in folder.iterdir()}
    if "bot.py" in tops and "bot.py" not in programs.words and tops.isdisjoint(BUILD_FILES):
        return True
    with ArchiveReader() as reader:
        handin = Contents(reader)
        members = reader.members(folder)
        handin.add(each for each in members if each.name.endswith(".py") and not each.problem)
        return bool(python_bots(handin, programs, has_build_file=not tops.isdisjoint(BUILD_FILES)))


def handin_stem(name: str) -> str:
    """Give `ada` for `ada.tar.gz`, `ada.ipynb` or `ada.py`."""
    return ARCHIVE_ENDING.sub("", name) if ARCHIVE_ENDING.search(name) else PurePosixPath(name).stem


def _files_of(handin: Contents, found: Found) -> Iterator[Member]:
    """Give the files of the bot's folder, each under the name that it needs there."""
    root, script = found.root, found.script
    files = {p.removeprefix(root): m for p, m in handin.files.items() if p.startswith(root)}
    imported = {word for source in handin.sources.values() for word in source.imported}
    if script:
        script = script.removeprefix(root)
        files = {path: m for path, m in files.items() if "node_modules/" not in path}
        is_free = "/" not in script and not any(map(is_bot_py, files))
        if is_free and PurePosixPath(script).stem not in imported:
            files["bot.py"] = files.pop(script)
        elif script.lower() != "bot.py":
            files["bot.toml"] = in_memory("bot.toml", Manifest(script=script).as_toml())
    for path, member in handin.vendored.items():
        if path.startswith(root):
            yield member.at(path.removeprefix(root))
    renamed: dict[str, Member] = {}
    texts = {text for source in handin.sources.values() for text in source.files}
    writes_files = not script or "logging" in imported or any(map(_WRITE_MODE.fullmatch, texts))
    spellings = {word.lower(): word for word in imported}
    for path, member in files.items():
        file = PurePosixPath(path)
        if file.suffix == ".py" and file.stem not in imported and path != script:
            # A browser saves "helper (1).py", and Windows finds Helper.py as helper.
            stem = spellings.get(_COPY_NUMBER.sub("", file.stem).lower())
            plain = f"{folder_of(path)}{stem}.py"
            if stem and path != "bot.py" and plain not in files:
                if not handin.same(twin := renamed.setdefault(plain, member), member):
                    names = f"{twin.name} and {member.name}"
                    raise LoadError(f"{names} could each be {stem}.py. Hand in only one")
                path = plain
        if writes_files and file.suffix == ".log" and member.size > _LARGEST_LOG:
            # Only a small file is copied into a match, and so can be added to.
            handin.notes.append(f"{path} is emptied, as an old log. If it is data, rename it")
            member = in_memory(path, b"")
        yield member.at(path)


def _write(members: Iterable[Member], folder: Path, reader: ArchiveReader) -> None:
    files = {member.path: member for member in members}
    if sum(member.size for member in files.values()) > MOST_BYTES:
        largest = max(files.values(), key=lambda member: member.size)
        raise LoadError(
            f"it is too large when unpacked: the limit is {show_bytes(MOST_BYTES)}, "
            f"and {largest.name} alone is {show_bytes(largest.size)}"
        )
    if len(files) > MOST_FILES:
        raise LoadError(f"it has too many files: the limit is {MOST_FILES}")
    folder.mkdir()
    for member in files.values():
        member.check()
        path, start = folder / member.path, b""
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
            with path.open("xb") as file:
                for chunk in reader.chunks(member):
                    start = start or chunk[:4]
                    file.write(chunk)
        except (FileExistsError, NotADirectoryError):
            raise LoadError(f"it has both a file and a folder at {member.path}") from None
        # Course systems and Windows lose the bit that lets a program run.
        path.chmod(0o755 if member.runs or start.startswith((b"#!", b"\x7fELF")) else 0o644)
