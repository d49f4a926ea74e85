"""Ratings from Python."""

from os import PathLike
from pathlib import Path

from compete.leaderboard.records import DEFAULT_PRIOR, Rating
from compete.leaderboard.standings import latest_pools, standings
from compete.platform.registry import Registry
from compete.platform.store import Reader, Store


def ratings(
    game: str, *, prior: float = DEFAULT_PRIOR, db: str | PathLike[str] = "compete.db"
) -> list[Rating]:
    """The ratings of a game's pool that was last played, best first."""
    registry = Registry()
    with Store(Path(db)) as store:
        pools = latest_pools(Reader(store).pools(), game=game, registry=registry)
        if not pools:
            return []
        return list(standings(store, pools[0], prior=prior, registry=registry).ratings)
