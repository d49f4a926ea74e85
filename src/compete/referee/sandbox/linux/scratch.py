"""A bot's scratch folder, from the referee's side."""

import os
import subprocess
import tempfile
from collections.abc import Sequence
from contextlib import suppress

from compete.referee.sandbox.linux.kernel import MOST_FILES


class WatchedScratch:
    """An ordinary folder, for systems that allow no mount namespace. The referee measures it."""

    def __init__(self, workspace: str) -> None:
        self.path = tempfile.mkdtemp(prefix="scratch-", dir=workspace)

    def exceeds(self, size: int, *, pids: Sequence[int]) -> bool:
        sizes, waiting = [size for pid in pids for size in _unlinked_sizes(pid)], [self.path]
        while waiting and len(sizes) <= MOST_FILES:
            try:
                for entry in list(os.scandir(waiting.pop())):
                    sizes.append(entry.stat(follow_symlinks=False).st_blocks * 512)
                    if entry.is_dir(follow_symlinks=False):
                        waiting.append(entry.path)
            except (FileNotFoundError, NotADirectoryError):
                continue
            except OSError:  # Made unreadable, or too deep to name: it could hide anything.
                return True
        return len(sizes) > MOST_FILES or sum(sizes) > size

    def remove(self) -> None:
        try:
            for entry in list(os.scandir(self.path)):
                os.unlink(entry)
            os.rmdir(self.path)
        except OSError:
            # Unlike `shutil.rmtree`, these cope with any depth and any mode.
            for command in (["chmod", "-R", "u+rwx"], ["rm", "-rf"]):
                subprocess.run([*command, self.path], capture_output=True, check=False)


def _unlinked_sizes(pid: int) -> list[int]:
    sizes = {}
    with suppress(OSError):
        for entry in list(os.scandir(f"/proc/{pid}/fd")):
            if (status := entry.stat()).st_nlink == 0:
                sizes[status.st_ino] = status.st_blocks * 512
    return list(sizes.values())
