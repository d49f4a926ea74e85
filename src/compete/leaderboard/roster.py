"""Who played in a pool: each version of each bot, under the label that it is shown by."""

from collections.abc import Mapping
from dataclasses import dataclass

from compete.platform.store import Store

_DIGITS = 8


@dataclass(frozen=True, kw_only=True)
class Member:
    label: str
    name: str
    version: str
    latest: bool
    ids: tuple[int, ...]


def roster(store: Store, last_match: Mapping[int, int]) -> list[Member]:
    """The versions behind some rows of `bots`, by name. `last_match` has each row's last match."""
    ids: dict[tuple[str, str], list[int]] = {}
    latest: dict[str, tuple[int, int, str]] = {}
    for id_, entered, version in store.db.execute("SELECT id, name, version FROM bots ORDER BY id"):
        if id_ not in last_match:
            continue
        name = _name_of(entered, version)
        ids.setdefault((name, version), []).append(id_)
        if name == entered:  # Bringing an old version back does not make it the latest.
            latest[name] = max(latest.get(name, (0, 0, "")), (last_match[id_], id_, version))
    members = []
    for (name, version), rows in sorted(ids.items()):
        is_latest = name in latest and latest[name][-1] == version
        label = name if is_latest else f"{name}@{version[:_DIGITS]}"
        members.append(
            Member(label=label, name=name, version=version, latest=is_latest, ids=tuple(rows))
        )
    return members


def _name_of(entered: str, version: str) -> str:
    """`ada`, for a bot that was entered as `ada@1f2e`."""
    name, _, digits = entered.rpartition("@")
    return name if name and digits and version.startswith(digits.lower()) else entered
