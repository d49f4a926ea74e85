"""Telling the bots that were collected or uploaded from the user's own."""

import os
from functools import lru_cache
from pathlib import Path

import msgspec

from compete.platform.errors import InputError


class _Record(msgspec.Struct):
    bot: str


class _Register(msgspec.Struct):
    records: dict[str, _Record] = {}


def register_path(bots: Path) -> Path:
    """Beside the folder of bots, so that the folder can be shared without the names."""
    folder = Path(os.path.abspath(bots))
    return folder.parent / f"{folder.name}.students.json"


def was_collected(name: str, *, bots: Path) -> bool:
    path = register_path(bots)
    if not os.path.exists(path):
        return False
    try:
        status = path.stat()
        return name in _bots_in(path, (status.st_ino, status.st_size, status.st_ctime_ns))
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read, or is damaged: {error}.") from None


@lru_cache(maxsize=1)
def _bots_in(path: Path, stamp: object) -> set[str]:
    """Read a register once for a whole class. Its `stamp` changes when it is written again."""
    records = msgspec.json.decode(path.read_bytes(), type=_Register).records
    return {record.bot for record in records.values()}


def was_uploaded(name: str, *, db: Path | None) -> bool:
    from compete.platform.store import Store  # A second `collect` needs no database.
    from compete.platform.store.contest import ContestStore

    with Store(db) as store:
        return any(each.name == name for each in ContestStore(store).participants())
