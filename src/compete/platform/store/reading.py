"""Reading records back from the store."""

import zlib
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from hashlib import blake2b
from itertools import groupby, repeat
from operator import itemgetter
from pathlib import Path
from typing import Any, TypeAlias

import msgspec
from msgspec.structs import replace

from compete.platform.errors import CompeteError, InputError
from compete.platform.game_files import FrozenRules, known_rules
from compete.platform.records import (
    Cause,
    Entrant,
    Fault,
    Limits,
    Match,
    MatchSummary,
    MatchWithOrigin,
    Played,
    Pool,
    Result,
    Seat,
    SeatSummary,
    Skipped,
    Stage,
    name_with_version,
    name_without_version,
    split_version,
)
from compete.platform.store.connection import Store
from compete.platform.store.results import HAS_RATED_RESULT
from compete.platform.values import Json, decode, freeze, json_text

WITHDRAWALS = """
SELECT bot, reason FROM rulings
WHERE action = 'withdraw' AND id IN (SELECT max(id) FROM rulings GROUP BY bot)
"""
"""The withdrawals that have not been undone."""
WITHDRAWN_BOTS = f"({WITHDRAWALS}) CROSS JOIN bots ON bot IN (name, base_name)"
NONE_WITHDRAWN = f"""
m.id NOT IN (SELECT match_id FROM {WITHDRAWN_BOTS} CROSS JOIN seats ON bot_id = bots.id)"""
RATED = f"{HAS_RATED_RESULT} AND {NONE_WITHDRAWN}"
"""Whether the match `m` counts towards standings."""
PUBLIC = "(m.rated OR (SELECT kind FROM runs WHERE id = m.run_id) != 'beats')"
"""Whether students may see the match `m`. All the tests for `beats` have the same, secret luck."""
_HOSTED_VERSIONS = """
SELECT p.name, version FROM participants p JOIN submissions s ON s.id = submission_id
JOIN bots ON bots.id = bot_id
"""
_LAST_RULING_ON_POOL = """
SELECT max(id) FROM (
    SELECT id FROM rulings WHERE bot IS NOT NULL UNION ALL
    SELECT coalesce(undone_by, ruling_id) FROM voids CROSS JOIN matches ON id = match_id
    WHERE pool_id = ?
)
"""

IndexOf: TypeAlias = Callable[[str, str], int | None]
"""Gives a bot's index in a field, from its name and version. None leaves its matches out."""

_LIMITS = msgspec.json.Decoder(Limits | None)
_LARGEST_ID = 2**63 - 1
_COUNTS = f"rated AND {NONE_WITHDRAWN}"
_OF_MATCH = ["run", "cause", "status", "played_at", "reason", "adjudication"]
_read_notes = msgspec.json.Decoder(dict[int, dict[str, Any]]).decode
_NOT_PLAIN = ("bot", "label", "version", "fault", "stage", "output")
_OF_SEAT = [field for field in Seat.__struct_fields__ if field not in _NOT_PLAIN]
"""The columns that are fields of `Seat` just as they are."""
_AMONG = "IN (SELECT value FROM json_each(?))"
_AT_ONCE = 200
_MOST_SHARED = 8192
"""Equal seats, as imported results have, are one object in a listing."""


@dataclass(frozen=True, kw_only=True)
class Run:
    id: int
    pool_id: int
    kind: str
    plan: Json
    unconfined: bool
    against: list[str]
    digest: str | None
    owner: str | None
    started_at: str
    finished_at: str | None
    given_up_at: str | None

    @property
    def is_open(self) -> bool:
        return not (self.finished_at or self.given_up_at)


@dataclass(frozen=True, kw_only=True)
class Version:
    """A row of the table `bots`: one version of one bot."""

    id: int
    entrant: Entrant
    first_seen: str


class Labels:
    """The names that standings and matches show: `ada` for the current version, or `ada@1f2e3d4c`.

    A hosted participant's current version is the one that they last uploaded or put back.
    Any other bot's is the one last entered in that game.
    """

    def __init__(self, store: Store) -> None:
        rows = store.db.execute("SELECT game, name, version FROM current_versions")
        self._entered = {(game, name): version for game, name, version in rows}
        self._hosted = dict(store.db.execute(_HOSTED_VERSIONS).fetchall())
        self.of = cache(self._label)
        """Gives the label of a game's bot, from the name that it played under and its version."""

    def current(self, game: str) -> dict[str, str]:
        """Give the version that bears each name."""
        entered = {name: each for (its, name), each in self._entered.items() if its == game}
        return entered | self._hosted

    def _label(self, game: str, name: str, version: str) -> str:
        name = name_without_version(name, version)
        current = self._hosted.get(name) or self._entered.get((game, name))
        return name if version in ("", current) else name_with_version(name, version)


@dataclass(frozen=True, kw_only=True)
class MatchFilter:
    """Which matches to list. Every condition that is set must hold."""

    id: int | None = None
    ids: Collection[int] | None = None
    game: str | None = None
    pool: int | None = None
    run: int | None = None
    status: str | None = None
    fault: str | None = None
    """Some seat has this fault, or `any`."""
    versions: tuple[Collection[int], ...] = ()
    """For each bot that must have a seat, its rows in the table `bots`."""
    first_at_fault: bool = False
    """Whether the first of `versions` must be the one with the `fault`."""

    def sql(self) -> tuple[str, list[Any]]:
        seated = "m.id IN (SELECT match_id FROM seats WHERE {})".format
        at_fault = "fault IS NOT NULL AND ? IN (fault, 'any')"
        conditions: list[tuple[Any, ...]] = [
            ("m.id = ?", self.id),
            (f"m.id {_AMONG}", None if self.ids is None else json_text(list(self.ids))),
            ("m.pool_id IN (SELECT id FROM pools WHERE game = ?)", self.game),
            ("m.pool_id = ?", self.pool),
            ("m.run_id = ?", self.run),
            ("m.status = ?", self.status),
            (seated(at_fault), self.fault),
        ]
        for place, ids in enumerate(json_text(list(each)) for each in self.versions):
            conditions.append((seated(f"bot_id {_AMONG}"), ids))
            if place == 0 and self.first_at_fault:
                conditions.append((seated(f"bot_id {_AMONG} AND {at_fault}"), ids, self.fault))
        chosen = [each for each in conditions if None not in each]
        clause = " AND ".join(condition for condition, *_ in chosen)
        return clause or "1", [value for _, *values in chosen for value in values]


class Reader:
    """A `public` one finds only the matches that students may see."""

    def __init__(self, store: Store, *, public: bool = False) -> None:
        self._store, self._db, self._public = store, store.db, public

    def _where(self, where: MatchFilter | None) -> tuple[str, list[Any]]:
        clause, values = (where or MatchFilter()).sql()
        return clause + f" AND {PUBLIC}" * self._public, values

    def pools(self, game: str | None = None, *, rated_first: bool = False) -> list[Pool]:
        """Pools, the one last played first. `rated_first` puts last those with nothing to rate."""
        its_matches = "FROM matches m WHERE pool_id = pools.id"
        query = (
            "SELECT * FROM pools WHERE game = coalesce(?, game)"
            f" ORDER BY iif(?, EXISTS (SELECT 1 {its_matches} AND {RATED}), 0) DESC,"
            f" (SELECT max(id) {its_matches}) DESC, id DESC"
        )
        pools = self._store.read(Pool, query, game, rated_first, json=["options"])
        for pool in pools:
            self.rules(pool.rules_hash)
        return pools

    def rules(self, hash: str) -> FrozenRules | None:
        """Read a game's frozen files, so that `Registry.game_of` finds them. Nothing is run."""
        query = "SELECT cast(snapshot AS BLOB) FROM sources WHERE hash = ?"
        if hash and not known_rules(hash) and (archive := self._store.value(query, hash)):
            FrozenRules.of(archive, origin=self._store.path or Path())
        return known_rules(hash)

    def all_rules(self) -> list[tuple[str, FrozenRules]]:
        """List every version of the stored rules, each with the game that it is stored for."""
        rows = self._db.execute(
            "SELECT game, m.rules FROM matches m JOIN pools p ON p.id = pool_id WHERE m.rules != ''"
            " UNION SELECT game, rules FROM pools UNION SELECT json_extract(plan, '$.pool.game'),"
            " json_extract(plan, '$.pool.rules') FROM runs"
        )
        return [(game, rules) for game, hash in rows.fetchall() if (rules := self.rules(hash))]

    def with_id(self, pool: Pool) -> Pool:
        """The pool with its id, if it has one yet."""
        for each in self.pools(pool.game):
            found = replace(pool, id=each.id, least_points=each.least_points)
            if replace(found, rules_hash=each.rules_hash) == each:
                least = each.least_points if pool.least_points is None else pool.least_points
                return replace(each, rules_hash=pool.rules_hash, least_points=least)
        return pool

    def runs(self, pool: int | None = None) -> list[Run]:
        """Runs, the latest first."""
        return self._runs("pool_id = coalesce(?, pool_id)", pool)

    def run(self, run: int) -> Run:
        return self._runs("id = ?", run)[0]

    def _runs(self, where: str, value: int | None) -> list[Run]:
        query = f"SELECT * FROM runs WHERE {where} ORDER BY id DESC"
        return self._store.read(Run, query, value, json=["plan", "against"])

    def skipped(self, run: int) -> list[Skipped]:
        return self._store.read(Skipped, "SELECT bot, reason FROM skipped WHERE run_id = ?", run)

    def versions(self) -> list[Version]:
        """Every version of every bot, oldest first."""
        versions = []
        for row in self._db.query("SELECT * FROM bots ORDER BY id"):
            row |= {"source": row["source"] or "", "options": decode(row["options"])}
            entrant = msgspec.convert(row, Entrant)
            versions.append(Version(id=row["id"], entrant=entrant, first_seen=row["first_seen"]))
        return versions

    def versions_named(self, bot: str) -> list[int]:
        """Find the rows in the table `bots` of every version of `ada`, or of `ada@1f2e` alone."""
        name, digits = split_version(bot)
        return [
            id_
            for id_, entered, version in self._db.execute("SELECT id, name, version FROM bots")
            if entered == bot
            or (name_without_version(entered, version) == name and version.startswith(digits))
        ]

    def imported_names(self, label: str) -> set[str]:
        """The bots of the results that were imported under a label."""
        rows = self._db.execute(
            "SELECT name FROM bots WHERE version = '' AND EXISTS (SELECT 1 FROM seats"
            " CROSS JOIN matches m ON m.id = match_id WHERE bot_id = bots.id"
            " AND +pool_id IN (SELECT id FROM pools WHERE game = ?1 AND version = 0))"
            " AND EXISTS (SELECT 1 FROM pools WHERE game = ?1 AND version = 0)",
            [label],
        )
        return {name for (name,) in rows}

    def revision(self, pool: Pool | None = None) -> str:
        """Digest the state of the results, or of one pool's. Every site asks this what is new.

        It changes with the matches, runs and rulings, and with which version of a bot is current.
        It differs in another database with the same ids.
        """
        where = MatchFilter(pool=pool.id if pool else None)
        runs = self._db.execute(
            "SELECT count(*), max(started_at), count(finished_at), count(given_up_at),"
            " total(unconfined), total(kind = 'final')"
            " FROM runs WHERE pool_id = coalesce(?, pool_id)",
            [where.pool],
        )
        current = self._db.execute(
            f"{_HOSTED_VERSIONS} UNION SELECT name, version FROM current_versions"
            " WHERE game = coalesce(?, game)",
            [pool.game if pool else None],
        )
        rulings = (
            self._store.value(_LAST_RULING_ON_POOL, pool.id) if pool else self.last_ruling_id()
        )
        latest = self.matches(where, newest_first=True, limit=1)
        parts = [self.count(where), *latest, *runs, *current, rulings]
        return blake2b(repr(parts).encode(), digest_size=12).hexdigest()

    def withdrawn(self) -> dict[str, str]:
        """The bots that are withdrawn, each with the reason."""
        return dict(self._db.execute(WITHDRAWALS).fetchall())

    def withdrawn_names(self) -> set[str]:
        """List every name that a withdrawn bot has been entered under, such as `ada:depth=3`."""
        return {name for (name,) in self._db.execute(f"SELECT name FROM {WITHDRAWN_BOTS}")}

    def last_ruling_id(self) -> int:
        return int(self._store.value("SELECT coalesce(max(id), 0) FROM rulings"))

    def snapshot(self, source: str) -> bytes:
        return bytes(self._store.value("SELECT snapshot FROM sources WHERE hash = ?", source))

    def build_of(self, source: str) -> tuple[str, bytes] | None:
        """Find the hash and the archive of the snapshot that a source was built into."""
        query = "SELECT hash, snapshot FROM builds JOIN sources ON hash = built WHERE source = ?"
        found = self._db.execute(query, [source]).fetchone()
        return (found[0], bytes(found[1])) if found else None

    def count(self, where: MatchFilter | None = None) -> int:
        clause, values = self._where(where)
        return int(self._store.value(f"SELECT count(*) FROM matches m WHERE {clause}", *values))

    def ids(self, where: MatchFilter) -> Iterator[int]:
        clause, values = self._where(where)
        rows = self._db.execute(f"SELECT id FROM matches m WHERE {clause} ORDER BY id", values)
        return (match_id for (match_id,) in rows)

    def matches(
        self,
        where: MatchFilter | None = None,
        *,
        newest_first: bool = False,
        limit: int = -1,
        offset: int = 0,
    ) -> Iterator[Match]:
        """A listing: matches without their setup, events, log and output."""
        pools, named = {pool.id: pool for pool in self.pools()}, self._namer()

        @cache
        def as_played(pool: int, rules: str, limits: str) -> tuple[Pool, Limits | None]:
            self.rules(rules)
            return replace(pools[pool], rules_hash=rules), _LIMITS.decode(limits)

        @lru_cache(_MOST_SHARED)
        def model(rated: int, pool_id: int, rules: str, limits: str, *shared: Any) -> Match:
            pool, allowed = as_played(pool_id, rules, limits)
            fields = dict(zip(_OF_MATCH, shared, strict=True))
            fields["cause"] = fields["cause"] and Cause(fields["cause"])
            return Match(pool=pool, seats=(), rated=bool(rated), limits=allowed, **fields)

        @lru_cache(_MOST_SHARED)
        def seat(game: str, bot: int, fault: Any, stage: Any, *plain: Any) -> Seat:
            name, label, version = named(game, bot)
            return Seat(
                bot=name,
                label=label,
                version=version,
                fault=fault and Fault(fault),
                stage=stage and Stage(stage),
                **dict(zip(_OF_SEAT, plain, strict=True)),
            )

        columns = f"number, rotation, plies, seed, digest, {_COUNTS}, pool_id, rules, limits"
        columns += ", run_id, cause, status, played_at, reason, adjudication"
        for some in self._batches(columns, where, offset, limit=limit, newest_first=newest_first):
            matches: dict[int, Any] = {}
            for row in some:
                id_, number, rotation, plies, seed, digest = row[:6]
                matches[id_] = replace(
                    model(*row[6:]),
                    id=id_,
                    number=number,
                    rotation=rotation,
                    plies=plies,
                    seed=seed,
                    digest=digest,
                    seats=[],
                )
            for row in self._seats(f"bot_id, fault, stage, {', '.join(_OF_SEAT)}", of=matches):
                match = matches[row[0]]
                match.seats.append(seat(match.pool.game, *row[1:]))
            yield from matches.values()

    def _namer(self) -> Callable[[str, int], tuple[str, str, str]]:
        """Make a function from a game and a row of `bots` to the name, label and version."""
        labels = Labels(self._store)

        @cache
        def named(game: str, bot: int) -> tuple[str, str, str]:
            query = "SELECT name, version FROM bots WHERE id = ?"
            name, version = self._db.execute(query, [bot]).fetchone()
            return name, labels.of(game, name, version), version

        return named

    def summaries(
        self, where: MatchFilter, *, offset: int = 0, with_origin: bool = False
    ) -> Iterator[Any]:
        """List a `MatchSummary` or a `MatchWithOrigin` for each match, oldest first.

        This is quicker than `matches`, because each column read costs time.
        """
        kind = MatchWithOrigin if with_origin else MatchSummary
        columns = f"pool_id, status, {_COUNTS}, reason, adjudication"
        columns += ", pool_id, run_id, played_at" * with_origin
        games, named = {pool.id: pool.game for pool in self.pools()}, self._namer()
        for some in self._batches(columns, where, offset):
            ids, pools, statuses, rated, *plain = zip(*some, strict=True)
            empty: Any = repeat(0), [[] for _ in ids]
            made = map(kind, ids, map(games.get, pools), statuses, *empty, map(bool, rated), *plain)
            matches = dict(zip(ids, made, strict=True))
            seats = self._seats("bot_id, rank, points, fault, detail, moves", of=matches)
            for id_, bot, rank, points, fault, detail, moves in seats:
                match = matches[id_]
                name, label, version = named(match.game, bot)
                match.seats.append(SeatSummary(name, label, rank, points, fault, version, detail))
                match.moves += moves
            yield from matches.values()

    def most_seats(self, where: MatchFilter, *, offset: int = 0) -> int:
        """Count the seats of the largest table among the matches that `summaries` lists."""
        clause, values = self._where(where)
        pools = f"SELECT pool_id FROM matches m WHERE {clause} ORDER BY id LIMIT -1 OFFSET ?"
        query = f"SELECT max(seats) FROM pools WHERE id IN ({pools})"
        return self._store.value(query, *values, offset) or 0

    def _batches(
        self,
        columns: str,
        where: MatchFilter | None,
        offset: int,
        *,
        limit: int = -1,
        newest_first: bool = False,
    ) -> Iterator[list[Any]]:
        """Read some matches at a time, each as its id and these columns."""
        clause, values = self._where(where)
        order = "id DESC" if newest_first else "id"
        query = f"SELECT id, {columns} FROM matches m WHERE {clause} ORDER BY {order}"
        rows = self._db.execute(f"{query} LIMIT ? OFFSET ?", [*values, limit, offset])
        return iter(lambda: rows.fetchmany(_AT_ONCE), [])

    def _seats(self, columns: str, *, of: Collection[int]) -> Iterator[Any]:
        """Read the seats of some matches in order, each as its match's id and these columns."""
        query = f"SELECT match_id, {columns} FROM seats WHERE match_id {{}} ORDER BY match_id, seat"
        first, last = min(of), max(of)
        if last - first < len(of):  # With no gaps, one search finds them all.
            return self._db.execute(query.format("BETWEEN ? AND ?"), [first, last])
        return self._db.execute(query.format(_AMONG), [json_text(list(of))])

    def last_match_id(self) -> int:
        return int(self._store.value("SELECT coalesce(max(id), 0) FROM matches"))

    def settled_numbers(self, run: int) -> set[int]:
        """The places in a run's schedule that need no playing again."""
        query = "SELECT number FROM matches WHERE run_id = ? AND cause IS NOT ?"
        return {number for (number,) in self._db.execute(query, [run, Cause.MACHINE])}

    # A resumed run makes its schedule again from these two, and must get the same one. So
    # neither changes when the organiser voids a match later.

    def results_of_run(self, run: int, index_of: IndexOf, *, numbers: range) -> Iterator[Result]:
        """The matches that were played out at these places in its schedule, in that order."""
        clause = "run_id = ? AND number >= ? AND number < ?"
        return self._results(clause, [run, numbers.start, numbers.stop], index_of)

    def earlier_results(
        self, pool: int, index_of: IndexOf, *, match: int, ruling: int
    ) -> Iterator[Result]:
        """A pool's results as they stood at this match and this ruling, but for friendly ones."""
        clause = (
            "pool_id = ? AND m.id <= ?"
            " AND (rated OR run_id IN (SELECT id FROM runs WHERE kind = 'run'))"
            " AND m.id NOT IN (SELECT match_id FROM voids WHERE ruling_id <= ?"
            " AND (undone_by IS NULL OR undone_by > ?))"
        )
        return self._results(clause, [pool, match, ruling, ruling], index_of)

    def _results(self, clause: str, values: list[int], index_of: IndexOf) -> Iterator[Result]:
        rows = self._db.execute(
            "SELECT m.id, digest, name, version, coalesce(rank, voided_rank, 0), fault IS NOT NULL,"
            " coalesce(points, 0), forfeit_ply AND fault IS NULL"
            " FROM matches m JOIN seats ON match_id = m.id JOIN bots ON bots.id = bot_id"
            f" WHERE (status = 'finished' OR cause = '{Cause.ORGANISER}') AND {clause}"
            " ORDER BY run_id, number, seat",
            values,
        )
        for (_, digest), seats in groupby(rows, itemgetter(0, 1)):
            _, _, names, versions, ranks, faulted, points, left = zip(*seats, strict=True)
            bots: tuple[Any, ...] = tuple(map(index_of, names, versions))
            if None not in bots:
                resigned = tuple(seat for seat, has_left in enumerate(left) if has_left)
                yield Result(bots, ranks, tuple(map(bool, faulted)), points, digest, resigned)

    def risk_battles(self) -> list[tuple[int, int, int, int]]:
        """The last simulation of Risk's dice, as rows of attackers, defenders, battles and wins."""
        query = "SELECT attackers, defenders, battles, wins FROM risk_battles"
        return self._db.execute(query).fetchall()

    def match(self, match_id: int) -> Match:
        """One match, whole."""
        listed = list(self.matches(MatchFilter(id=match_id))) if 0 < match_id < _LARGEST_ID else []
        if not listed:
            raise InputError(f"There is no match {match_id}. List them with: compete matches")
        return self.whole(listed[0])

    def whole(self, match: Match) -> Match:
        """Add to a match of a listing what listings leave out."""
        if not match.seats:
            raise CompeteError(f"Match {match.id} is damaged: its seats are missing.")
        try:
            return self._whole(match)
        except (zlib.error, ValueError, TypeError) as error:
            raise CompeteError(f"Match {match.id} is damaged: {error}.") from None

    def _whole(self, match: Match) -> Match:
        def rows(query: str) -> list[Any]:
            return self._db.execute(query, [match.id]).fetchall()

        [(setup, against)] = rows(
            "SELECT setup, against FROM matches JOIN setups ON setups.id = setup_id"
            " JOIN runs ON runs.id = run_id WHERE matches.id = ?"
        )
        events = rows("SELECT events FROM events WHERE match_id = ?")
        outputs = dict(rows("SELECT seat, output FROM outputs WHERE match_id = ?"))
        notes = rows("SELECT seat, public, notes FROM notes WHERE match_id = ?")
        moves = rows("SELECT ply, seat, move, seconds FROM moves WHERE match_id = ? ORDER BY 1, 2")
        return replace(
            match,
            setup=decode(setup),
            against=decode(against),
            earlier_seeds=dict(rows("SELECT last_ply, seed FROM earlier_seeds WHERE match_id = ?")),
            events=decode(zlib.decompress(events[0][0])) if events else (),
            log=[Played(ply, seat, freeze(decode(move)), took) for ply, seat, move, took in moves],
            notes={seat: _read_notes(zlib.decompress(packed)) for seat, _, packed in notes},
            public_notes=[seat for seat, is_public, _ in notes if is_public],
            seats=[replace(seat, output=outputs.get(n, "")) for n, seat in enumerate(match.seats)],
        )
