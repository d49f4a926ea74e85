"""Which matches a hosted contest's ladder plays next, and when it rests.

It works from the standings that the pages show, so it serves games ranked by wins or by points.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from random import Random

from compete.leaderboard.rows import Standing, Standings
from compete.platform.records import Match
from compete.platform.store.contest import Entry
from compete.tournament.formats.schedule import Table

_ROUGHLY_RATED = 20
"""A newcomer plays this many before it meets the bots that it must."""
MEETINGS = 20
"""How often each participant's version meets each bot that it must meet."""
_SHARING_A_SETUP = 4
"""How many bots play each setup of a game for one seat."""
MOST_SECONDS_AHEAD = 600
"""A bot that has used this much more of the ladder's time than another waits for that one."""
_REACH = 300
"""An opponent this far away in Elo is chosen half as often as an equal one."""


def allowance(entry: Entry, *, base: int) -> int:
    """Count the matches that a version asks for. It plays more as the opponent of others.

    Its results do not change that number: stopping once it stood clear would keep a lucky start.

    The luckiest of k equal versions is up to sqrt(2 ln k) standard errors too high. So somebody's
    k-th version plays enough for that to be less than the standard error of a first one.
    """
    return round(base * (1 + 2 * math.log(max(1, entry.versions))))


def _counted(row: Standing, standings: Standings) -> int:
    """Count the matches behind a row's value. A mean leaves out those with earlier versions.

    For more than two seats this is an estimate, from the share of its opponents that are current.
    """
    others = standings.pool.seats - 1
    if not (standings.scores and standings.unlisted and others):
        return row.matches
    current = sum(each.matches for each in standings.points_beside[row.bot].values())
    return round(row.matches * math.pow(min(1, current / (row.matches * others)), others))


class Ladder:
    """`update` it with the latest bots and standings, and ask it for tables in between."""

    def __init__(
        self, *, seats: int, by_points: bool, base: int, must_meet: Collection[str], rng: Random
    ) -> None:
        self._seats, self._by_points, self._base = seats, by_points, base
        self._must_meet, self._rng = must_meet if seats > 1 else (), rng
        self.wanting: set[int] = set()
        """The bots about which more matches would still tell something."""
        self._entries: Sequence[Entry] = ()
        self._standings: Standings | None = None
        self._known: dict[int, Standing] = {}
        self._rated: Counter[int] = Counter()
        self._opponents: list[int] = []
        self._turn = 0
        self._seconds: dict[str, float] = defaultdict(float)
        """By name, so that a new version does not wipe it out."""
        self._least_seconds = 0.0
        # These are by version, and forgotten when it stops being current.
        self._last_turn: Counter[str] = Counter()
        self._asked: Counter[str] = Counter()
        """The matches that it has asked for in this field. Void ones never reach the standings."""
        self._unrated: Counter[str] = Counter()
        """Its matches that were chosen after the standings were made."""
        self._met: dict[str, Counter[str]] = {}

    def update(self, entries: Sequence[Entry], standings: Standings) -> None:
        if entries == self._entries and standings is self._standings:
            return
        if standings is not self._standings:
            self._unrated.clear()
            self._met.clear()
        if entries != self._entries:
            self._asked.clear()
        self._entries, self._standings = entries, standings
        for version in self._last_turn.keys() - {entry.entrant.version for entry in entries}:
            del self._last_turn[version]
        rows, self._known = {row.bot: row for row in standings.rows}, {}
        for bot, (entrant, _) in enumerate(entries):
            if (row := rows.get(entrant.name)) and row.version == entrant.version:
                self._known[bot] = row
        self._rated = Counter({n: _counted(row, standings) for n, row in self._known.items()})
        self._opponents = [n for n, e in enumerate(entries) if e.entrant.name in self._must_meet]
        is_enough = len(entries) >= min(2, self._seats)
        self.wanting = set(filter(self._wants, range(len(entries) if is_enough else 0)))

    def next_tables(self) -> list[Table]:
        """Tables of indices into the entries, to be played on one fresh seed. Empty while it rests.

        The bot with the fewest matches and the bot that has waited longest take turns.
        """
        wanting = self._within_their_time(self.wanting)
        if not wanting:
            return []
        self._turn += 1
        priority = self._matches if self._turn % 2 else self._waited
        wanting.sort(key=lambda bot: (priority(bot), self._rng.random()))
        if self._seats == 1:
            tables = [Table((bot,), 1) for bot in wanting[:_SHARING_A_SETUP]]
        else:
            tables = [Table(self._table_for(wanting[0]), self._seats)]
        for bot, table in zip(wanting, tables, strict=False):
            self._asked[self._version(bot)] += table.matches
            self._last_turn[self._version(bot)] = self._turn
            self._unrated.update(dict.fromkeys(map(self._version, table.bots), table.matches))
            self.wanting -= {each for each in table.bots if not self._wants(each)}
        return tables

    def charge(self, match: Match) -> None:
        """Note the time that its bots have used."""
        for seat in match.seats:
            self._seconds[seat.bot] += seat.seconds

    def _within_their_time(self, bots: Collection[int]) -> list[int]:
        """A bot that is new or has rested starts level with the one that has used least."""
        names = [self._name(bot) for bot in bots]
        least = min((self._seconds[name] for name in names), default=0)
        self._least_seconds = least = max(least, self._least_seconds)
        self._seconds.update({name: least for name in names if self._seconds[name] < least})
        return [bot for bot in bots if not self._is_ahead(bot)]

    def _is_ahead(self, bot: int) -> bool:
        return self._seconds[self._name(bot)] > self._least_seconds + MOST_SECONDS_AHEAD

    def _name(self, bot: int) -> str:
        return self._entries[bot].entrant.name

    def _wants(self, bot: int) -> bool:
        most, matches = allowance(self._entries[bot], base=self._base), self._matches(bot)
        # A version whose matches are all void would ask for ever, so it gets twice what it needs.
        if self._asked[self._version(bot)] > 2 * (most + MEETINGS * len(self._opponents)):
            return False
        # One that is put back may have met only bots that no longer count.
        is_apart = bot in self._known and self._known[bot].group > 1
        return matches < most or is_apart or self._unmet(bot) is not None

    def _version(self, bot: int) -> str:
        return self._entries[bot].entrant.version

    def _waited(self, bot: int) -> int:
        return self._last_turn[self._version(bot)]

    def _matches(self, bot: int) -> int:
        return self._rated[bot] + self._unrated[self._version(bot)]

    def _unmet(self, bot: int) -> int | None:
        """A bot that this one must still meet."""
        if not self._entries[bot].versions:
            return None
        for other in self._opponents:
            if self._meetings(bot)[self._name(other)] < MEETINGS:
                return other
        return None

    def _meetings(self, bot: int) -> Counter[str]:
        if (version := self._version(bot)) not in self._met:
            assert self._standings
            name, met = self._name(bot), {}
            if bot in self._known and self._by_points:
                met = {n: each.matches for n, each in self._standings.points_beside[name].items()}
            elif bot in self._known:
                met = {n: sum(each) for n, each in self._standings.head_to_head[name].items()}
            self._met[version] = Counter(met)
        return self._met[version]

    def _table_for(self, bot: int) -> tuple[int, ...]:
        table = [bot]
        # A newcomer gets a rough rating first.
        is_due = self._matches(bot) >= min(_ROUGHLY_RATED, self._base)
        if is_due and (other := self._unmet(bot)) is not None:
            table.append(other)
        while len(table) < self._seats:
            others = [each for each in range(len(self._entries)) if each not in table]
            others = [each for each in others if not self._is_ahead(each)] or others
            # With fewer bots than seats, the opponents take several each.
            others = others or [each for each in table if each != bot]
            table += self._rng.choices(others, [self._weight(bot, each) for each in others])
        self._meetings(bot).update(dict.fromkeys(map(self._name, table), self._seats))
        return tuple(self._rng.sample(table, len(table)))

    def _weight(self, bot: int, other: int) -> float:
        """Even matches tell most about a rating. In a mean, every opponent weighs the same.

        A repeat tells nothing, so the more a bot's matches repeat, the more it seeks new opponents.
        """
        familiarity = 1 + self._meetings(bot)[self._name(other)]
        if self._by_points:
            return 1 / familiarity**4
        if bot not in self._known or other not in self._known:
            return 1
        own, rival = self._known[bot], self._known[other]
        distance = (own.value - rival.value) / (_REACH + own.high - own.value)
        return 1 / (1 + distance**4) / math.pow(familiarity, 8 * own.repeats / own.matches)
