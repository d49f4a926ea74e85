"""Showing a bot its own files in its scratch folder.

Most are links to files that it can only read. Small data files are copies, so that a bot which
appends to a leftover log, or saves what it has learnt, does not crash for that.
"""

import os
import re
from functools import lru_cache

from compete.referee.in_bot.wire import OwnFiles

_MOST_COPIES, _MOST_COPIED = 32, 1 << 20
_CODE = re.compile(r"(\.(py|c|cc|cpp|h|hpp|java|class|jar|rs|go|js|so|toml|md)|Makefile)$")


@lru_cache(maxsize=1024)
def own_files(folder: str) -> OwnFiles:
    """Choose what to link and what to copy. Only files at most one level down are copied."""
    tops = os.listdir(folder)
    inside = {
        top: os.listdir(f"{folder}/{top}") for top in tops if os.path.isdir(f"{folder}/{top}")
    }
    paths = [top for top in tops if top not in inside]
    paths += [
        f"{top}/{name}"
        for top, names in inside.items()
        if len(names) <= _MOST_COPIES
        for name in names
    ]
    sizes = {}
    for path in paths:
        status = os.stat(f"{folder}/{path}")
        if not (_CODE.search(path) or status.st_mode & 0o100):  # Nor a program or a folder.
            sizes[path] = status.st_size
    copies, total = list[str](), 0
    for path in sorted(sizes, key=lambda path: ("log" not in path.lower(), sizes[path], path)):
        if len(copies) < _MOST_COPIES and total + sizes[path] <= _MOST_COPIED:
            copies.append(path)
            total += sizes[path]
    folders = sorted({os.path.dirname(path) for path in copies} - {""})
    entries = [*tops, *(f"{top}/{name}" for top in folders for name in inside[top])]
    return OwnFiles(folders, [path for path in entries if path not in (*folders, *copies)], copies)


def fill_scratch(folder: str, files: OwnFiles) -> None:
    """Put a bot's files in the working folder."""
    for path in files.folders:
        os.mkdir(path)
    for path in files.links:
        os.symlink(f"{folder}/{path}", path)
    for path in files.copies:
        with open(f"{folder}/{path}", "rb") as original, open(path, "wb") as copy:
            copy.write(original.read())
