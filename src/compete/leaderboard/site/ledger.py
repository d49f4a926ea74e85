"""What the pages say of one pool, beyond its ratings."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

from compete.leaderboard.records import Rating, Standings
from compete.leaderboard.standings import standings
from compete.platform.errors import CompeteError, InputError
from compete.platform.records import Match, Pool, Seat, Skipped
from compete.platform.registry import Registry
from compete.platform.store import MatchFilter, Reader, Store
from compete.platform.values import encode

MOST_CROSSED = 40
"""Bots in the head-to-head table."""

RATED = "pool_id = :pool AND status = 'finished' AND rated"

_CONDUCT = f"""
SELECT bot_id, fault, count(*), sum(moves), total(seconds), max(slowest), max(peak_memory)
FROM matches m CROSS JOIN seats ON match_id = m.id WHERE {RATED} GROUP BY 1, 2
"""
_LOSSES = f"""
SELECT match_id FROM seats CROSS JOIN matches m ON match_id = m.id
WHERE bot_id = :bot AND rank > 1 AND {RATED} ORDER BY match_id DESC LIMIT :most
"""


@dataclass
class Conduct:
    """How one version of a bot used its time, and how often it faulted."""

    moves: int = 0
    seconds: float = 0
    slowest: float = 0
    memory: int = 0
    faults: Counter[str] = field(default_factory=Counter)

    @property
    def per_move(self) -> float:
        return self.seconds / self.moves if self.moves else 0


@dataclass(frozen=True, kw_only=True)
class _Among(MatchFilter):
    ids: Collection[int]

    def sql(self) -> tuple[str, list[Any]]:
        return "m.id IN (SELECT value FROM json_each(?))", [encode(list(self.ids)).decode()]


@contextmanager
def one_moment(store: Store) -> Iterator[None]:
    """Queries inside agree with each other, although a run may be adding matches."""
    store.db.conn.execute("SAVEPOINT reading")
    try:
        yield
    finally:
        store.db.conn.execute("RELEASE reading")


def played_pools(store: Store) -> list[Pool]:
    """Pools, the one last played first. Those with nothing to rate come after the others."""
    rated = f"SELECT 1 FROM matches WHERE {RATED} LIMIT 1"
    return sorted(
        Reader(store).pools(),
        key=lambda pool: not store.db.execute(rated, {"pool": pool.id}).fetchone(),
    )


class Ledger:
    def __init__(self, store: Store, pool: Pool, *, prior: float, registry: Registry) -> None:
        self.pool = pool
        self._store = store
        self._listings: dict[int, Match] = {}
        self.problem = ""
        try:
            self.standings = standings(store, pool, prior=prior, registry=registry)
        except InputError:
            raise
        except CompeteError as error:  # One pool that cannot be rated must not hide the others.
            self.standings, self.problem = Standings(pool=pool, prior=prior), str(error)
        self.ratings = {rating.bot: rating for rating in self.standings.ratings}
        self._by_id = {id_: rating.bot for rating in self.ratings.values() for id_ in rating.ids}
        self._labels: dict[tuple[str, str], str] = {}
        self.first_seen: dict[int, str] = {}
        for id_, name, version, seen in self.rows("SELECT id, name, version, first_seen FROM bots"):
            self._labels[name, version] = self._by_id.get(id_, name)
            self.first_seen[id_] = seen

    def rows(self, query: str, **values: object) -> list[Any]:
        return self._store.db.conn.execute(query, {"pool": self.pool.id, **values}).fetchall()

    def ids(self, query: str, **values: object) -> list[int]:
        return [id_ for (id_,) in self.rows(query, **values)]

    def label(self, seat: Seat) -> str:
        """The name under which a seat's version is rated."""
        return self._labels.get((seat.bot, seat.version), seat.bot)

    def versions(self, name: str) -> list[Rating]:
        """The newest first."""
        found = [rating for rating in self.ratings.values() if rating.name == name]
        return sorted(found, key=lambda rating: (rating.latest, rating.ids), reverse=True)

    @cached_property
    def crossed(self) -> list[Rating]:
        """The bots of the head-to-head table. Where room is short, old versions give way."""
        ratings = self.standings.ratings
        kept = {each.bot for each in sorted(ratings, key=lambda r: not r.latest)[:MOST_CROSSED]}
        return [rating for rating in ratings if rating.bot in kept]

    @cached_property
    def conduct(self) -> dict[str, Conduct]:
        found: dict[str, Conduct] = defaultdict(Conduct)
        for id_, fault, matches, moves, seconds, slowest, memory in self.rows(_CONDUCT):
            conduct = found[self._by_id.get(id_, "")]
            conduct.moves += moves
            conduct.seconds += seconds
            conduct.slowest = max(conduct.slowest, slowest)
            conduct.memory = max(conduct.memory, memory)
            if fault:
                conduct.faults[fault] += matches
        return found

    @cached_property
    def counts(self) -> Counter[str]:
        """Matches that are `rated`, `unrated` and `void`."""
        kind = "iif(status = 'void', status, iif(rated, 'rated', 'unrated'))"
        query = f"SELECT {kind}, count(*) FROM matches WHERE pool_id = :pool GROUP BY 1"
        return Counter(dict(self.rows(query)))

    @cached_property
    def skipped(self) -> list[Skipped]:
        """The bots that the latest run left out."""
        [run] = self.ids("SELECT max(id) FROM runs WHERE pool_id = :pool AND kind = 'run'")
        return Reader(self._store).skipped(run)

    @cached_property
    def unconfined(self) -> bool:
        query = "SELECT id FROM runs WHERE pool_id = :pool AND unconfined AND kind != 'play'"
        return bool(self.ids(query))

    def latest(self, most: int) -> list[int]:
        query = "SELECT id FROM matches WHERE pool_id = :pool ORDER BY id DESC LIMIT :most"
        return self.ids(query, most=most)

    def losses(self, rating: Rating, most: int) -> list[int]:
        """The latest matches in which another bot came first."""
        found = {id_ for bot in rating.ids for id_ in self.ids(_LOSSES, bot=bot, most=most)}
        return sorted(found, reverse=True)[:most]

    def listings(self, ids: Iterable[int]) -> list[Match]:
        wanted = list(ids)
        if missing := set(wanted) - self._listings.keys():
            found = Reader(self._store).matches(_Among(ids=missing))
            self._listings.update((match.id, match) for match in found)
        return [self._listings[id_] for id_ in wanted]
