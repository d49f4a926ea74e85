"""Choosing which pools to show."""

from collections.abc import Sequence

from compete.platform.errors import unknown
from compete.platform.records import Pool
from compete.platform.registry import Registry


def latest_pools(pools: Sequence[Pool], *, game: str | None, registry: Registry) -> list[Pool]:
    """The first of these pools for a game, or for each game. An unheard-of game is an error."""
    latest: dict[str, Pool] = {}
    for pool in pools:
        latest.setdefault(pool.game, pool)
    if game is not None and game not in latest and game not in registry.games:
        raise unknown("game", game, [*latest, *registry.games])
    return [pool for pool in latest.values() if game in (None, pool.game)]
