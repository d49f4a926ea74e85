"""Marks, from the organiser's scheme and the matches of each student's current version."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import hypot
from typing import NamedTuple

from compete.contest.authors import Author, find_authors
from compete.entrants.catalogue import BUILTIN
from compete.entrants.environment import Environment
from compete.entrants.spec import read_spec
from compete.leaderboard.records import Standing
from compete.leaderboard.site.summary import PoolSummary, SiteOptions
from compete.leaderboard.standings import latest_pools
from compete.leaderboard.wording import counted, number, percent, place, sentence
from compete.platform.errors import InputError, unknown
from compete.platform.records import name_without_version
from compete.platform.store import Reader, Store
from compete.referee.sandbox.system import as_typed
from compete.tournament.config import Scheme, read_config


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
    standing: Standing | None = None
    place: int | None = None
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
        """What must be said beside the mark. It names no other student."""
        if self.problem:
            return sentence(self.problem)
        if not self.close_to:
            return ""
        places = [each.place for each in (self, *self.close_to) if each.place]
        first, last = place(min(places)), place(max(places))
        where = f"placed {first} too" if first == last else f"among those placed {first} to {last}"
        others = counted(len(self.close_to), "other bot")
        return f"The matches cannot tell it apart from {others}, {where}."

    @property
    def comment(self) -> str:
        """For the student, in a grade sheet."""
        parts = (f"{p.title} {number(p.earned)}/{number(p.most)}" for p in self.parts)
        return self.remark if self.problem else f"{', '.join(parts)}. {self.remark}".strip()


class ClassMarks:
    """The marks of a class, from the pool last played unless `pool` names another."""

    def __init__(
        self,
        store: Store,
        environment: Environment,
        scheme: Scheme,
        *,
        game: str | None = None,
        pool: int | None = None,
    ) -> None:
        self.scheme = scheme
        reader, registry = Reader(store), environment.registry
        pools = reader.pools(rated_first=True)
        if pool is None:
            pools = latest_pools(pools, game=game, registry=registry)
        elif pool not in (ids := [each.id for each in pools]):
            raise unknown("pool", str(pool), map(str, ids))
        if not pools:
            raise InputError("There are no matches yet. Play them with: compete run")
        self.pool = next(each for each in pools if pool in (None, each.id))
        self.summary = PoolSummary(
            store, self.pool, SiteOptions(prior=read_config().prior), registry
        )
        if self.summary.problem:
            raise InputError(self.summary.problem)
        self.opponents = {spec: self._opponent(spec) for spec in scheme.beats}

        names = [each.name for each in self.opponents.values()]
        authors = find_authors(store, self.pool, environment, opponents=names)
        if not authors:
            raise InputError("No student's bot has played. Start with: compete collect FILE")
        self._withdrawn = reader.withdrawn()
        self._played = self._matches_and_faults(reader)
        self.marks = [self._start(author) for author in authors]
        self.placed = self._place()
        for mark in self.marks:
            self._add_parts(mark)
        self.marks.sort(key=lambda m: (m.is_blank, -(m.total or 0), m.place or 1e9, m.author.bot))

    def _opponent(self, text: str) -> Standing:
        spec = read_spec(text, names=self.summary.ratings)
        label = spec.label(spec.name + f"@{spec.version[:8]}" * bool(spec.version))
        for name in (label, label.removeprefix(BUILTIN), BUILTIN + label):
            if name in self.summary.ratings:
                return self.summary.ratings[name]
        raise InputError(
            f"The marks need matches against {text}, which has played none that count. "
            f"Play them with: compete run --against {as_typed(text)}"
        )

    def _matches_and_faults(self, reader: Reader) -> Mapping[tuple[str, str], Counter[bool]]:
        """For each name and version, its matches by whether it faulted in them."""
        entrants = {each.id: each.entrant for each in reader.versions()}
        played: dict[tuple[str, str], Counter[bool]] = defaultdict(Counter)
        for id_, fault, matches, *_ in self.summary.stored.usage():
            name, version = entrants[id_].name, entrants[id_].version
            played[name_without_version(name, version), version][fault is not None] += matches
        return played

    def _start(self, author: Author) -> Mark:
        """Find the matches of the current version, or say why there are none."""
        if (reason := self._withdrawn.get(author.bot)) is not None:
            return Mark(author=author, is_blank=True, problem=f"it is withdrawn: {reason}")
        latest = self.summary.ratings.get(author.bot)
        stored = [version for name, version in self._played if name == author.bot]
        version = author.version or (latest.version if latest else next(reversed(stored), ""))
        if author.has_bot and version in stored:
            own = (s for s in self.summary.ratings.values() if s.name == author.bot)
            standing = next((each for each in own if each.version == version), None)
            return Mark(author=replace(author, version=version), standing=standing)
        if author.problem:
            return Mark(author=author, problem=author.problem)
        return Mark(author=author, is_blank=True, problem="its current version has not played yet")

    def _place(self) -> list[Mark]:
        """Give places to those whose bots can be compared, and return them."""
        rated = [(mark, mark.standing) for mark in self.marks if mark.standing]
        groups = Counter(standing.group for _, standing in rated)
        for mark, own in rated:
            if own.group != groups.most_common(1)[0][0]:
                mark.is_blank, mark.problem = True, "it has not met the rest of the class yet"
        rated = [(mark, standing) for mark, standing in rated if not mark.is_blank]
        for mark, own in rated:
            mark.place = 1 + sum(other.rank < own.rank for _, other in rated)
            mark.close_to = [m for m, other in rated if m is not mark and _are_close(own, other)]
        return [mark for mark, _ in rated]

    def _add_parts(self, mark: Mark) -> None:
        scheme, failed = self.scheme, (0.0, "It did not play.")
        if mark.is_blank:
            return
        shares = [("sound", "sound", scheme.sound, failed if mark.problem else self._sound(mark))]
        for spec, most in scheme.beats.items():
            if (beats := failed if mark.problem else self._beats(mark, spec)) is None:
                mark.is_blank, mark.problem = True, f"it has not met {spec} yet"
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
        faulted = self._played[mark.author.bot, mark.author.version]
        faults, matches = counted(faulted[True], "fault"), counted(faulted.total(), "match")
        return faulted[False] / faulted.total(), f"{faults} in {matches}."

    def _beats(self, mark: Mark, spec: str) -> tuple[float, str] | None:
        """None if they have not met."""
        own, other = mark.standing, self.opponents[spec]
        if own is None:
            return 0, "It forfeited every match."
        if self.pool.ranked_by == "points":
            beside = self.summary.standings.points_beside
            ours, theirs = beside[own.bot].get(other.bot), beside[other.bot].get(own.bot)
            if ours is None and self.pool.seats > 1:
                return None
            # Partners get the same points, so they are compared over all of their matches.
            mean, to_beat = own.value, other.value
            if ours and theirs and ours != theirs:
                mean, to_beat = ours.mean, theirs.mean
            return mean > to_beat, f"A mean of {number(mean)} points, to its {number(to_beat)}."
        if (score := self.summary.standings.head_to_head[own.bot].get(other.bot)) is None:
            return None
        record = f"{score.wins} won, {score.draws} drawn, {score.losses} lost"
        return score.share > 0.5, f"It scored {percent(score.share)}: {record}."

    def _rank(self, mark: Mark) -> tuple[float, str]:
        if mark.place is None:
            return 0, "It forfeited every match."
        # Those that share its place are on neither side, so equal firsts all get everything.
        above = mark.place - 1
        below = sum(mark.place < (each.place or 0) for each in self.placed)
        share = below / (above + below) if above else 1
        return share, f"{place(mark.place)} of {len(self.placed)}."


def _are_close(one: Standing, other: Standing) -> bool:
    """Whether the 95% interval of their difference holds zero."""
    lower, higher = sorted((one, other), key=lambda each: each.value)
    return higher.value - lower.value <= hypot(higher.value - higher.low, lower.high - lower.value)
