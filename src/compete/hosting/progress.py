"""Rating all of a participant's versions on one scale, to show whether they get better."""

import math
from collections.abc import Iterable
from typing import NamedTuple

from compete.leaderboard.rows import Estimate, Standing, Standings


class RatedVersion(NamedTuple):
    """A version's rating or mean points on today's scale, with its 95% interval."""

    version: str
    matches: int
    value: float
    low: float
    high: float
    before: str | None = None
    """The nearest earlier version that is rated."""
    gain: Estimate | None = None
    """The lead over `before`, or None if no matches connect the two."""


def rated_versions(standings: Standings, name: str, versions: Iterable[str]) -> list[RatedVersion]:
    """Put one bot's `versions`, which come oldest first, on the scale of its current one.

    A version that no matches connect to the current one is left out.
    """
    own = {row.version: row for row in (*standings.rows, *standings.unlisted) if row.name == name}
    rows = [own[version] for version in dict.fromkeys(versions) if version in own]
    rated: list[RatedVersion] = []
    for row in rows:
        current = next((each for each in rows if each.latest), rows[-1])
        if found := _on_scale_of(standings, row, current):
            if rated:
                before = rated[-1].version
                found = found._replace(before=before, gain=standings.gap(row.bot, own[before].bot))
            rated.append(found)
    return rated


def _on_scale_of(standings: Standings, row: Standing, current: Standing) -> RatedVersion | None:
    as_listed = RatedVersion(row.version, row.matches, row.value, row.low, row.high)
    if row is current:
        return as_listed
    if (gap := standings.gap(row.bot, current.bot)) is None:
        return None
    if standings.pool.ranked_by == "wins" or standings.pool.seats == 1:
        return as_listed
    # An old mean is against the opponents of its day, so go by those that both have met.
    value = current.value + gap.elo
    margin = math.hypot(gap.high - gap.elo, current.high - current.value)
    return as_listed._replace(value=value, low=value - margin, high=value + margin)
