"""Telling the bots that were collected or uploaded from the user's own."""

import os
from pathlib import Path

import msgspec

from compete.platform.errors import InputError
from compete.platform.store import Store
from compete.platform.store.contest import ContestStore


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
        records = msgspec.json.decode(path.read_bytes(), type=_Register).records
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read, or is damaged: {error}.") from None
    return any(record.bot == name for record in records.values())


def was_uploaded(name: str, store: Store) -> bool:
    return any(each.name == name for each in ContestStore(store).participants())
