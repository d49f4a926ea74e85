"""Whether a participant's versions are getting better, judged by all the matches so far."""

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
    """Its lead over that one, if they compare."""


def rated_versions(standings: Standings, name: str, versions: Iterable[str]) -> list[RatedVersion]:
    """Put one bot's `versions`, which come oldest first, on the scale of its current one.

    Those that no matches tie to that one are left out.
    """
    own = {row.version: row for row in (*standings.rows, *standings.unlisted) if row.name == name}
    rows = [own[version] for version in dict.fromkeys(versions) if version in own]
    if not rows:
        return []
    newest = next((row for row in rows if row.latest), rows[-1])
    rated: list[RatedVersion] = []
    for row in rows:
        if found := _beside(standings, row, newest):
            if rated:
                before = own[rated[-1].version]
                found = found._replace(
                    before=before.version, gain=standings.gap(row.bot, before.bot)
                )
            rated.append(found)
    return rated


def _beside(standings: Standings, row: Standing, newest: Standing) -> RatedVersion | None:
    as_listed = RatedVersion(row.version, row.matches, row.value, row.low, row.high)
    if row is newest:
        return as_listed
    if (gap := standings.gap(row.bot, newest.bot)) is None:
        return None
    if standings.pool.ranked_by == "wins" or standings.pool.seats == 1:
        return as_listed
    # An old mean is against the opponents of its day, so go by those that both have met.
    value, margin = (
        newest.value + gap.elo,
        math.hypot(gap.high - gap.elo, newest.high - newest.value),
    )
    return as_listed._replace(value=value, low=value - margin, high=value + margin)
