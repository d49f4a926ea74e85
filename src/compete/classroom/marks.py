"""Marks, from the organiser's scheme and the matches of each student's current version."""

from collections import Counter, defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from math import hypot
from typing import NamedTuple

from compete.classroom.authors import Author, VersionKey, find_authors, lateness, version_key
from compete.classroom.beats_runs import BeatsRuns
from compete.entrants.environment import Environment
from compete.leaderboard.rows import Standing, Standings
from compete.leaderboard.standings import latest_pools, standings
from compete.leaderboard.wording import sentence
from compete.platform.errors import InputError, unknown
from compete.platform.store import PoolReader, Reader, Store
from compete.platform.store.contest import ContestStore
from compete.platform.store.pools import Usage, total_usage
from compete.platform.text.words import counted, number, place
from compete.settings import Scheme
from compete.tournament.plan import label_of

_SURE = 0.975


class Part(NamedTuple):
    kind: str
    """The key of the scheme: `sound`, `beats` or `rank`."""
    title: str
    earned: float
    most: float
    why: str


@dataclass(kw_only=True)
class Mark:
    author: Author
    parts: list[Part] = field(default_factory=list)
    problem: str = ""
    """Why the bot failed, or why it has no mark: one line, then any traceback."""
    is_blank: bool = False
    """Whether it has no mark yet, which is not the same as a mark of 0."""
    borderline: list[str] = field(default_factory=list)
    """The bots under `beats` against which its result is undecided."""
    place: int | None = None
    below: int = 0
    among: int = 0
    """How many students are placed below it, and how many are placed at all."""
    close_to: Sequence["Mark"] = ()
    """The other students whose bots cannot be told apart from this one."""

    @property
    def total(self) -> float | None:
        return None if self.is_blank else round(sum(part.earned for part in self.parts), 2)

    @property
    def by_kind(self) -> dict[str, float]:
        sums: dict[str, float] = defaultdict(float)
        for part in self.parts:
            sums[part.kind] = round(sums[part.kind] + part.earned, 2)
        return dict(sums)

    @property
    def remark(self) -> str:
        """Say what must stand beside the mark, and name no other student."""
        if self.problem:
            return sentence(self.problem)
        return f"{self.borderline_remark} {self._closeness}".strip()

    @property
    def borderline_remark(self) -> str:
        return f"Borderline against {', '.join(self.borderline)}." * bool(self.borderline)

    @property
    def _closeness(self) -> str:
        if not self.close_to:
            return ""
        places = [each.place for each in (self, *self.close_to) if each.place]
        first, last = place(min(places)), place(max(places))
        where = f"placed {first} too" if first == last else f"among those placed {first} to {last}"
        others = counted(len(self.close_to), "other bot")
        return f"The matches cannot tell it apart from {others}, {where}."

    @property
    def comment(self) -> str:
        """Sum the mark up for the student, in a grade sheet."""
        parts = (f"{p.title} {number(p.earned)}/{number(p.most)}" for p in self.parts)
        return self.remark if self.problem else f"{', '.join(parts)}. {self.remark}".strip()


class ClassMarks:
    """The marks of a class, from the pool last played unless `pool` names another.

    The class's scale is made of the versions that were on time, and of the matches among those.
    A version that a late one has replaced keeps its place there, so that nobody else moves up.
    `unfrozen` names the participants of a hosted contest whose version may yet change.
    """

    def __init__(
        self,
        store: Store,
        environment: Environment,
        *,
        pool: int | None = None,
        unfrozen: Collection[str] = (),
    ) -> None:
        settings = environment.settings
        self.scheme = scheme = settings.marks or Scheme()
        self._store, self._prior = store, settings.prior
        reader, self._registry = Reader(store), environment.registry
        pools = reader.pools(rated_first=True)
        if pool is None:
            pools = latest_pools(pools, game=settings.game, registry=self._registry)
        elif pool not in (ids := [each.id for each in pools]):
            raise unknown("pool", str(pool), map(str, ids))
        if not pools:
            raise InputError("There are no matches yet. Play them with: compete run")
        self.pool = next(each for each in pools if pool in (None, each.id))
        self._tests = BeatsRuns(store, self.pool, scheme)
        tested = (each.name for spec, each in self._tests.opponents.items() if spec in scheme.beats)
        self.opponents = {*map(label_of, scheme.beats), *tested}
        """The names of the bots under `beats`."""
        authors = find_authors(store, self.pool, environment, opponents=self.opponents)
        if not authors:
            raise InputError("No student's bot has played. Start with: compete collect FILE")
        self._keys = {
            each.id: version_key(each.entrant.name, each.entrant.version)
            for each in reader.versions()
        }
        finals = [run.id for run in reader.runs(self.pool.id) if run.kind.endswith("final")]
        self.uncounted_runs = finals if settings.contest.ladder_matches else []
        """A final may be among the best alone, so it counts only in a contest with no ladder."""
        self._withdrawn = reader.withdrawn()
        self.lacks_matches = self.lacks_tests = False
        """Whether some mark waits for matches with the class, or for a test."""
        self.marks = [self._start(author) for author in authors]

        is_late = lateness(reader, self.pool, authors)
        self.late = {key for key in is_late if is_late[key]}
        self.scale = _by_version(self._rate(without=self.late))
        if self.late and not self._class_on_scale(is_late):  # There is nobody to move.
            self.late, self.scale = set(), _by_version(self._rate(without=()))
        self._on_time = self._usage(without=self.late)
        self._in_all = self._usage(without=()) if self.late else self._on_time
        self._place_all(self._class_on_scale(is_late))
        unchecked = ContestStore(store).awaiting_checks()
        for mark in self.marks:
            if not mark.is_blank and mark.author.bot in unchecked:
                self._leave_blank(mark, "an upload is yet to be checked: see the organiser's page")
            elif not mark.is_blank and scheme.beats and mark.author.bot in unfrozen:
                self._leave_blank(mark, "its deadline has not passed, so `beats` is not decided")
            self._add_parts(mark)
        self.marks.sort(key=lambda m: (m.is_blank, -(m.total or 0), m.place or 1e9, m.author.bot))

    def ids(self, keys: Collection[VersionKey]) -> list[int]:
        """List these versions' rows in the table `bots`."""
        return [id_ for id_, key in self._keys.items() if key in keys]

    def _rate(self, *, without: Collection[VersionKey]) -> Standings:
        return standings(
            self._store,
            self.pool,
            prior=self._prior,
            registry=self._registry,
            without=self.ids(without),
            without_runs=self.uncounted_runs,
        )

    def _usage(self, *, without: Collection[VersionKey]) -> Mapping[VersionKey, Usage]:
        ids, runs = self.ids(without), self.uncounted_runs
        by_id = PoolReader(self._store, self.pool.id, without=ids, without_runs=runs).usage()
        return total_usage((self._keys[id_], usage) for id_, usage in by_id.items())

    def _start(self, author: Author) -> Mark:
        """Begin a mark, or say why the current version has no matches."""
        if (reason := self._withdrawn.get(author.bot)) is not None:
            return Mark(author=author, is_blank=True, problem=f"it is withdrawn: {reason}")
        mark = Mark(author=author, problem="" if author.entrant else author.problem)
        if not (author.entrant or author.problem):
            self._leave_blank(mark, "its current version has not played yet")
        return mark

    def _leave_blank(self, mark: Mark, problem: str) -> None:
        mark.is_blank, mark.problem, self.lacks_matches = True, problem, True

    def _class_on_scale(self, versions: Iterable[VersionKey]) -> dict[VersionKey, Mark]:
        """Find each student's version on the scale. A late student's is their last one on time."""
        last_on_time = dict(key for key in versions if key in self.scale)
        found = {}
        for mark in self.marks:
            author = mark.author
            if author.key in self.scale and not mark.problem:
                found[author.key] = mark
            elif author.late and author.bot in last_on_time:
                found[author.bot, last_on_time[author.bot]] = Mark(author=author)
        return found

    def _place_all(self, on_scale: Mapping[VersionKey, Mark]) -> None:
        for key, mark in on_scale.items():
            self._place(mark, key, rows=self.scale, peers=on_scale)
        for mark in self.marks:
            if mark.problem:
                continue
            if (key := mark.author.key) in self.late:
                self._place_late(mark, peers=on_scale)
            elif not self._on_time[key].matches:
                self._leave_blank(mark, "it has not met the rest of the class yet")

    def _place_late(self, mark: Mark, *, peers: Mapping[VersionKey, Mark]) -> None:
        """Place a late version by a fit in which it is on time, and its author's only one."""
        key = mark.author.key
        replaced = {each for each in peers if each[0] == mark.author.bot}
        table = self._rate(without=(self.late | replaced) - {key})
        rows = _by_version(table)
        self._place(mark, key, rows=rows, peers=peers)
        if mark.place is None:
            return
        # It has moved the others in that fit, but not on the scale. So it takes the place of a
        # classmate that it ties with, and of several, the one against which it was most even.
        own = rows[key]
        tied = [
            each
            for each in peers
            if each in rows and (rows[each].group, rows[each].rank) == (own.group, own.rank)
        ]
        scores = table.head_to_head.get(own.bot, {})
        leads = {bot: abs(score.share - 0.5) for bot, score in scores.items()}
        if tied:
            equal = peers[min(tied, key=lambda each: leads.get(rows[each].bot, 1))]
            if equal.place:
                mark.place, mark.below, mark.among = equal.place, equal.below, equal.among

    def _place(
        self,
        mark: Mark,
        key: VersionKey,
        *,
        rows: Mapping[VersionKey, Standing],
        peers: Mapping[VersionKey, Mark],
    ) -> None:
        """Place one version among those of the other students that can be compared with it."""
        if (own := rows.get(key)) is None:  # Everybody forfeited in all of its matches.
            return
        rated = [(peers[each], rows[each]) for each in peers if each in rows]
        if rated and own.group != Counter(row.group for _, row in rated).most_common(1)[0][0]:
            self._leave_blank(mark, "it has not met the rest of the class yet")
            return
        others = [(m, row) for m, row in rated if row.group == own.group and row.name != own.name]
        mark.place = 1 + sum(row.rank < own.rank for _, row in others)
        mark.below = sum(row.rank > own.rank for _, row in others)
        mark.among = 1 + len(others)
        # A sure lead over the next bot separates two bots even if their intervals overlap, since
        # that lead allows for the luck that they shared.
        steps = [
            row.rank
            for row in rows.values()
            if row.group == own.group and (row.better_than_next or 0) >= _SURE
        ]
        first = max((rank for rank in steps if rank < own.rank), default=0)
        last = min((rank for rank in steps if rank >= own.rank), default=len(rows))
        mark.close_to = [m for m, row in others if first < row.rank <= last and _overlap(own, row)]

    def _add_parts(self, mark: Mark) -> None:
        scheme, failed = self.scheme, (0.0, "It did not play.")
        if mark.is_blank:
            return
        shares = [("sound", "sound", scheme.sound, failed if mark.problem else self._sound(mark))]
        for spec, most in scheme.beats.items():
            if (beats := failed if mark.problem else self._beats(mark, spec)) is None:
                mark.is_blank, mark.borderline = True, []
                return
            shares.append(("beats", f"beats {spec}", most, beats))
        shares.append(("rank", "rank", scheme.rank, failed if mark.problem else self._rank(mark)))
        mark.parts = [
            Part(kind, title, round(most * share, 2), most, why)
            for kind, title, most, (share, why) in shares
            if most
        ]

    # Each of these gives the share of a part that was earned, and the reason.

    def _sound(self, mark: Mark) -> tuple[float, str]:
        key = mark.author.key
        usage = (self._in_all if key in self.late else self._on_time)[key]
        faults, matches = usage.faults.total(), usage.matches
        why = f"{counted(faults, 'fault')} in {counted(matches, 'match')}."
        return (matches - faults) / matches, why

    def _beats(self, mark: Mark, spec: str) -> tuple[float, str] | None:
        """If the test has no result, note why on the mark, and give None."""
        test = self._tests.result(mark.author.version, spec)
        if test is None:
            mark.problem = f"its test against {spec} is not played yet"
            self.lacks_tests = True
            return None
        if not test.matches:
            mark.problem = f"the game's rules failed in its test against {spec}"
            return None
        if not test.is_decided:
            mark.borderline.append(spec)
        return test.share, test.explain()

    def _rank(self, mark: Mark) -> tuple[float, str]:
        if mark.place is None:
            return 0, "It forfeited every match."
        # Those that share its place are on neither side, so equal firsts all get everything.
        above = mark.place - 1
        share = mark.below / (above + mark.below) if above else 1
        return share, f"{place(mark.place)} of {mark.among}."


def _by_version(table: Standings) -> dict[VersionKey, Standing]:
    return {(row.name, row.version): row for row in table.rows}


def _overlap(one: Standing, other: Standing) -> bool:
    """Say whether the 95% interval of their difference holds zero, if they are independent."""
    lower, higher = sorted((one, other), key=lambda each: each.value)
    return higher.value - lower.value <= hypot(higher.value - higher.low, lower.high - lower.value)
