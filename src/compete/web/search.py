"""Finding matches."""

from dataclasses import dataclass
from typing import Any

from compete.platform.store import MatchFilter
from compete.platform.values import encode


@dataclass(frozen=True, kw_only=True)
class Search(MatchFilter):
    """A filter that tells versions apart, and blames the fault on the first of its bots."""

    versions: tuple[tuple[int, ...], ...] = ()
    """For each bot that must have a seat, its rows in the table `bots`."""
    blame: str | None = None

    def sql(self) -> tuple[str, list[Any]]:
        clause, values = super().sql()
        for position, ids in enumerate(self.versions):
            seats = "SELECT match_id FROM seats WHERE bot_id IN (SELECT value FROM json_each(?))"
            values.append(encode(ids).decode())
            if self.blame and position == 0:
                seats += " AND fault IS NOT NULL AND ? IN (fault, 'any')"
                values.append(self.blame)
            clause += f" AND m.id IN ({seats})"
        return clause, values
