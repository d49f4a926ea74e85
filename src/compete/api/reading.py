"""Reading results and ratings from Python."""

from os import PathLike
from pathlib import Path

from compete.platform.records import Match
from compete.platform.store import MatchFilter, Reader, Store


def matches(game: str | None = None, *, db: str | PathLike[str] = "compete.db") -> list[Match]:
    """Every stored match, oldest first, without its moves."""
    with Store(Path(db)) as store:
        return list(Reader(store).matches(MatchFilter(game=game)))


def replay(match_id: int, *, db: str | PathLike[str] = "compete.db") -> Match:
    """One match, whole: its setup, its `log` of moves, its events and the bots' output."""
    with Store(Path(db)) as store:
        return Reader(store).match(match_id)
