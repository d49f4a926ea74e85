"""The file in which a tuning keeps its duels until it finishes: its seed, then a duel a line."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from compete.platform.errors import InputError
from compete.platform.values import encode
from compete.tournament.tune.duels import Duel


class Journal:
    def __init__(self, path: Path, *, seed: int) -> None:
        """Read the file, or start one with this seed."""
        self._path = path
        self.seed = seed
        self.duels: list[Duel] = []
        # A line that a crash cut short is dropped, and is played again.
        with suppress(FileNotFoundError, ValueError, msgspec.DecodeError):
            first, *lines = path.read_bytes().splitlines()
            self.seed = int(first)
            for line in lines:
                self.duels.append(msgspec.json.decode(line, type=Duel))
        new = path.with_suffix(".new")
        new.write_bytes(b"".join(encode(each) + b"\n" for each in (self.seed, *self.duels)))
        new.replace(path)

    def add(self, duel: Duel) -> None:
        with self._path.open("ab") as file:
            file.write(encode(duel) + b"\n")


@contextmanager
def open_journal(path: Path, *, seed: int) -> Iterator[Journal]:
    """Hold a journal, and remove it if the work inside ends well."""
    lock = FileLock(path.with_suffix(".lock"), timeout=0)
    try:
        lock.acquire()
    except Timeout:
        raise InputError("Another process is playing the same tuning.") from None
    try:
        yield Journal(path, seed=seed)
        path.unlink()
    finally:
        lock.release()
        with suppress(OSError):
            path.with_suffix(".lock").unlink()
