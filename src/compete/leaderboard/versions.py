"""The label that each version of each bot is shown by in a pool."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from compete.platform.store import Version

_DIGITS = 8


@dataclass(frozen=True, kw_only=True)
class LabelledVersion:
    """One version of one bot. Its fields are those of `Rating`, where `label` is `bot`."""

    label: str
    name: str
    version: str
    latest: bool
    ids: tuple[int, ...]


def label_versions(
    stored: Iterable[Version], last_match: Mapping[int, int]
) -> list[LabelledVersion]:
    """The versions behind some rows of `bots`, by name. `last_match` has each row's last match."""
    ids: dict[tuple[str, str], list[int]] = {}
    latest: dict[str, tuple[int, int, str]] = {}
    for row in stored:
        id_, entered, version = row.id, row.entrant.name, row.entrant.version
        if id_ not in last_match:
            continue
        name = _name_of(entered, version)
        ids.setdefault((name, version), []).append(id_)
        if name == entered:  # Bringing an old version back does not make it the latest.
            latest[name] = max(latest.get(name, (0, 0, "")), (last_match[id_], id_, version))
    labelled = []
    for (name, version), rows in sorted(ids.items()):
        is_latest = name in latest and latest[name][-1] == version
        label = name if is_latest else f"{name}@{version[:_DIGITS]}"
        labelled.append(
            LabelledVersion(
                label=label, name=name, version=version, latest=is_latest, ids=tuple(rows)
            )
        )
    return labelled


def _name_of(entered: str, version: str) -> str:
    """`ada`, for a bot that was entered as `ada@1f2e`."""
    name, _, digits = entered.rpartition("@")
    return name if name and digits and version.startswith(digits.lower()) else entered
