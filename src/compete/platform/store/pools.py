"""The queries behind one pool's standings and pages."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, Any, TypeVar

from compete.platform.records import Skipped
from compete.platform.store.connection import Store
from compete.platform.store.reading import (
    NONE_WITHDRAWN,
    PUBLIC,
    RATED,
    WITHDRAWALS,
    WITHDRAWN_BOTS,
    Reader,
)
from compete.platform.store.results import HAS_RATED_RESULT, ROTATIONS_IN_A_RUN, read_results
from compete.platform.values import json_text

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

_Key = TypeVar("_Key")

_WITHDRAWN_IDS = f"SELECT id FROM {WITHDRAWN_BOTS}"
_RATED_HERE = f"m.pool_id = :pool AND {RATED}"
# The seats of rated matches, and of those that every seat forfeited: their faults are still shown.
_SEATS = f"""
FROM matches m CROSS JOIN seats ON match_id = m.id
WHERE pool_id = :pool AND status = 'finished' AND (rated OR rank IS NULL) AND {PUBLIC}
AND {NONE_WITHDRAWN}
"""

# The ply of a forfeit is not a round, so a whole match is at least as long as any other.
# Matches are added up once, from the first seat's side, and the few sums are then turned round.
_ROUND_TOTALS = f"""
WITH duels AS (
    SELECT a.bot_id a, b.bot_id b, a.points a_won, b.points b_won, plies,
        a.forfeit_ply a_left, b.forfeit_ply b_left,
        coalesce(min(a.forfeit_ply, b.forfeit_ply), a.forfeit_ply, b.forfeit_ply) - 1 cut_at,
        (SELECT max(plies) FROM matches m WHERE {_RATED_HERE}) whole
    FROM matches m CROSS JOIN seats a ON a.match_id = m.id AND a.seat = 0
    CROSS JOIN seats b ON b.match_id = m.id AND b.seat = 1
    WHERE {_RATED_HERE} AND (:run IS NULL OR run_id = :run)
), sums AS (
    SELECT a, b, count(*) matches, total(iif(cut_at IS NULL, plies, whole)) rounds,
        total(coalesce(cut_at, plies) - a_won - b_won) draws,
        count(a_left) a_forfeits, total(a_won) a_wins, total(iif(a_left, whole - cut_at, 0)) a_gave,
        count(b_left) b_forfeits, total(b_won) b_wins, total(iif(b_left, whole - cut_at, 0)) b_gave
    FROM duels GROUP BY a, b
)
SELECT a bot, b opponent, matches, rounds, draws, a_forfeits forfeits, a_wins wins,
    b_wins + a_gave losses FROM sums
UNION ALL SELECT b, a, matches, rounds, draws, b_forfeits, b_wins, a_wins + b_gave FROM sums
"""


@dataclass(frozen=True)
class Usage:
    """How a bot used its time and memory, and how often it faulted."""

    matches: int = 0
    moves: int = 0
    seconds: float = 0
    slowest: float = 0
    memory: int = 0
    faults: Counter[str] = field(default_factory=Counter)

    @property
    def per_move(self) -> float:
        return self.seconds / self.moves if self.moves else 0

    def __add__(self, other: "Usage") -> "Usage":
        return Usage(
            matches=self.matches + other.matches,
            moves=self.moves + other.moves,
            seconds=self.seconds + other.seconds,
            slowest=max(self.slowest, other.slowest),
            memory=max(self.memory, other.memory),
            faults=self.faults + other.faults,
        )


def total_usage(parts: Iterable[tuple[_Key, Usage]]) -> defaultdict[_Key, Usage]:
    """Add up the parts under each key."""
    totals: defaultdict[_Key, Usage] = defaultdict(Usage)
    for key, usage in parts:
        totals[key] += usage
    return totals


class PoolReader:
    """Reads one pool. A bot is the id of its row in the table `bots`.

    With a `run`, its `results`, `usage`, `counts` and `round_totals` are those of that run alone.
    The first three leave out the matches of the bots in `without`, and those of `without_runs`.
    """

    def __init__(
        self,
        store: Store,
        pool: int,
        *,
        run: int | None = None,
        without: Collection[int] = (),
        without_runs: Collection[int] = (),
    ) -> None:
        self._db, self._pool, self._run = store.db, pool, run
        self._without, self._without_runs = list(without), list(without_runs)
        self._only = "" if run is None else f" AND run_id = {run:d}"
        """A condition on the matches that `usage` and `counts` add up."""
        if without:
            ids = ", ".join(f"{bot:d}" for bot in without)
            self._only += f" AND m.id NOT IN (SELECT match_id FROM seats WHERE bot_id IN ({ids}))"
        self._only += "".join(f" AND run_id != {each:d}" for each in without_runs)

    def results(self) -> "Iterator[NDArray[np.void]]":
        """Read the matches that count, oldest first, in pieces of the form of `empty_results`."""
        import numpy as np

        left_out = self._ids(_WITHDRAWN_IDS) + self._without
        for results in read_results(self._db.conn, self._pool):
            if self._run is not None:
                results = results.compress(results["rotation"] // ROTATIONS_IN_A_RUN == self._run)
            for run in self._without_runs:
                results = results.compress(results["rotation"] // ROTATIONS_IN_A_RUN != run)
            if left_out:
                results = results.compress(~np.isin(results["bot"], left_out).any(axis=1))
            yield results

    def round_totals(self) -> list[dict[str, Any]]:
        """Add up each bot's rounds with each opponent, by seat. A forfeit loses those left."""
        return list(self._db.query(_ROUND_TOTALS, {"pool": self._pool, "run": self._run}))

    def usage(self) -> dict[int, Usage]:
        turns = "sum(moves + (stage IS 'playing'))"
        sums = f"count(*), {turns}, total(seconds), max(slowest), max(peak_memory)"
        rows = self._rows(f"SELECT bot_id, fault, {sums} {_SEATS}{self._only} GROUP BY 1, 2")
        return total_usage(
            (bot, replace(Usage(*used), faults=Counter({fault: used[0]} if fault else {})))
            for bot, fault, *used in rows
        )

    def counts(self) -> Counter[str]:
        """Count the matches that are `rated`, `unrated` and `void`."""
        [(total, rated, void)] = self._rows(
            f"SELECT count(*), count(*) FILTER (WHERE {RATED}),"
            " count(*) FILTER (WHERE status = 'void')"
            f" FROM matches m WHERE pool_id = :pool AND {PUBLIC}{self._only}"
        )
        return +Counter(rated=rated, unrated=total - rated - void, void=void)

    def withdrawn(self) -> dict[str, str]:
        """Name the withdrawn bots that have played here, each with the reason."""
        query = (
            f"SELECT * FROM ({WITHDRAWALS}) WHERE EXISTS (SELECT 1 FROM bots"
            " CROSS JOIN seats ON bot_id = bots.id CROSS JOIN matches m ON m.id = match_id"
            " WHERE bot IN (name, base_name) AND +pool_id = :pool) ORDER BY bot"
        )
        return dict(self._rows(query))

    def voided(self) -> list[tuple[str, int, int, int]]:
        """List each ruling that voids matches here: its reason, how many, the first and last."""
        return self._rows(
            "SELECT reason, count(*), min(id), max(id)"
            " FROM voids CROSS JOIN matches ON id = match_id"
            " WHERE undone_by IS NULL AND pool_id = :pool GROUP BY ruling_id ORDER BY ruling_id"
        )

    def not_loaded(self) -> list[Skipped]:
        """List the bots that a run of this game could not load, unless they are mended or gone.

        A bot is mended once it has played. It is gone if a later run of the whole folder lacks it.
        """
        runs = "FROM runs WHERE pool_id IN (SELECT id FROM pools WHERE game = :game)"
        whole = "kind = 'run' AND json_extract(plan, '$.settings.bots') = '[]'"
        query = (
            f"SELECT bot, reason, max(run_id) last FROM skipped WHERE run_id IN (SELECT id {runs})"
            f" AND run_id >= (SELECT coalesce(max(id), 0) {runs} AND {whole})"
            f" AND bot NOT IN (SELECT bot FROM ({WITHDRAWALS})) GROUP BY bot"
            " HAVING last >= (SELECT coalesce(max(m.run_id), 0) FROM bots JOIN matches m"
            " ON m.id = (SELECT max(match_id) FROM seats WHERE bot_id = bots.id) WHERE name = bot)"
        )
        [(game,)] = self._rows("SELECT game FROM pools WHERE id = :pool")
        return [Skipped(bot, reason) for bot, reason, _ in self._rows(query, game=game)]

    def latest(self, most: int) -> list[int]:
        query = f"SELECT id FROM matches m WHERE pool_id = :pool AND {PUBLIC} ORDER BY id DESC"
        return self._ids(f"{query} LIMIT :most", most=most)

    def latest_losses(self, bots: Sequence[int], most: int) -> list[int]:
        """List the latest rated matches in which one of these bots did not come first."""
        # `RATED` would gather every match of a withdrawn bot, to test only a few.
        query = (
            "SELECT match_id FROM seats CROSS JOIN matches m ON match_id = m.id WHERE bot_id = :bot"
            f" AND rank > 1 AND pool_id = :pool AND {HAS_RATED_RESULT} AND NOT EXISTS"
            f" (SELECT 1 FROM seats WHERE match_id = m.id AND +bot_id IN ({_WITHDRAWN_IDS}))"
            " ORDER BY match_id DESC LIMIT :most"
        )
        found = {id_ for bot in bots for id_ in self._ids(query, bot=bot, most=most)}
        return sorted(found, reverse=True)[:most]

    def lowest_scoring(self, bots: Sequence[int], most: int) -> list[int]:
        """List these bots' worst rated matches: their forfeits, and then their lowest scores."""
        query = (
            "SELECT match_id FROM seats CROSS JOIN matches m ON match_id = m.id"
            f" WHERE bot_id IN (SELECT value FROM json_each(:bots)) AND {_RATED_HERE}"
            " ORDER BY forfeit_ply IS NULL, points, match_id DESC LIMIT :most"
        )
        return list(dict.fromkeys(self._ids(query, bots=json_text(bots), most=most)))

    def latest_of_each_pair(self, bots: Sequence[int], most: int) -> list[int]:
        """List the `most` latest rated matches between each two of these bots."""
        among = "IN (SELECT value FROM json_each(:bots))"
        pairs = (
            "FROM seats a CROSS JOIN seats b ON b.match_id = a.match_id AND a.bot_id < +b.bot_id"
            " CROSS JOIN matches m ON m.id = a.match_id"
            f" WHERE {_RATED_HERE} AND a.bot_id {among} AND +b.bot_id {among}"
        )
        return self._latest_of_each("a.bot_id, b.bot_id", pairs, most=most, bots=json_text(bots))

    def latest_of_each_fault(self, most: int) -> list[int]:
        """List the `most` latest matches with each bot's faults of each kind."""
        by_index = "m.id IN (SELECT match_id FROM seats WHERE fault IS NOT NULL)"
        faults = f"{_SEATS} AND {by_index} AND fault IS NOT NULL"
        return self._latest_of_each("bot_id, fault", faults, most=most)

    def _latest_of_each(self, key: str, rows: str, **values: object) -> list[int]:
        aged = f"SELECT m.id, row_number() OVER (PARTITION BY {key} ORDER BY m.id DESC) age {rows}"
        return self._ids(f"SELECT id FROM ({aged}) WHERE age <= :most", **values)

    def _ids(self, query: str, **values: object) -> list[int]:
        return [id_ for (id_,) in self._rows(query, **values)]

    def _rows(self, query: str, **values: object) -> list[Any]:
        return self._db.conn.execute(query, {"pool": self._pool, **values}).fetchall()


class RunningPoolReader(PoolReader):
    """For a pool that keeps growing. Its `usage` and `counts` are those of when it was made.

    It adds the newer matches to the sums of an `earlier` one, unless there has been a ruling since.
    """

    def __init__(self, store: Store, pool: int, *, earlier: "RunningPoolReader | None") -> None:
        super().__init__(store, pool)
        self._last_match = Reader(store).last_match_id()
        self._last_ruling = Reader(store).last_ruling_id()
        usage, counts = {}, Counter[str]()
        if earlier and (earlier._pool, earlier._last_ruling) == (pool, self._last_ruling):
            usage, counts = earlier.usage(), earlier.counts()
            self._only = f" AND m.id > {earlier._last_match:d}"
        self._usage = total_usage([*usage.items(), *super().usage().items()])
        self._counts = counts + super().counts()

    def usage(self) -> dict[int, Usage]:
        return self._usage

    def counts(self) -> Counter[str]:
        return self._counts
