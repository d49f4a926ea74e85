"""Choosing which matches a hosted contest's ladder plays next, and when it rests.

It works from the standings that the pages show, so it serves games ranked by wins or by points.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property
from random import Random

from compete.leaderboard.rows import Standing, Standings
from compete.platform.records import Match
from compete.platform.store.contest import Entry
from compete.tournament.formats.schedule import Table

_ROUGHLY_RATED = 20
"""A newcomer plays this many matches before it meets the `must_meet` bots."""
MEETINGS = 20
"""How often each participant's version meets each `must_meet` bot."""
_SHARING_A_SETUP = 4
"""How many bots play each setup of a game for one seat."""
MOST_SECONDS_AHEAD = 600
"""A bot that has used this much more of the ladder's time than another waits for that one."""
_REACH = 300
"""An opponent this far away in Elo is chosen half as often as an equal one."""


def allowance(entry: Entry, *, base: int) -> int:
    """Count the matches that are scheduled for a version. It plays more as an opponent of others.

    Results do not change that number: stopping once a rating stood clear would keep a lucky start.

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


class _Player:
    """A current version, as one set of standings has it. `earlier` is from the set before."""

    def __init__(
        self, entry: Entry, standings: Standings, row: Standing | None, earlier: "_Player | None"
    ) -> None:
        self.entry, self.name, self._standings = entry, entry.entrant.name, standings
        self.row = row if row and row.version == entry.entrant.version else None
        self.matches = _counted(self.row, standings) if self.row else 0
        """Those that are rated, and those that have been scheduled since."""
        self.asked: int = earlier.asked if earlier else 0
        """The matches scheduled for its own sake since the field changed, void ones included."""
        self.last_turn: int = earlier.last_turn if earlier else 0

    @cached_property
    def met(self) -> Counter[str]:
        """Count its matches with each opponent, by name."""
        results = self._standings.against(self.name) if self.row else {}
        return Counter({name: each.matches for name, each in results.items()})


class Matchmaker:
    """`update` it with the latest bots and standings, and ask it for tables in between."""

    def __init__(
        self, *, seats: int, by_points: bool, base: int, must_meet: Collection[str], rng: Random
    ) -> None:
        self._seats, self._by_points, self._base = seats, by_points, base
        self._must_meet, self._rng = must_meet if seats > 1 else (), rng
        self.needs_matches: list[_Player] = []
        self._players: list[_Player] = []
        self._required: list[_Player] = []
        self._standings: Standings | None = None
        self._turn = 0
        self._seconds: dict[str, float] = defaultdict(float)
        """The time that each bot has used. It is by name, so that a new version keeps it."""
        self._least_seconds = 0.0

    def update(self, entries: Sequence[Entry], standings: Standings) -> None:
        is_new_field = entries != [each.entry for each in self._players]
        if standings is self._standings and not is_new_field:
            return
        earlier = {each.entry.entrant.version: each for each in self._players}
        rows, self._players = {row.bot: row for row in standings.rows}, []
        for entry in entries:
            player = earlier.get(entry.entrant.version)
            if player is None or standings is not self._standings:
                player = _Player(entry, standings, rows.get(entry.entrant.name), player)
            if is_new_field:
                player.entry, player.asked = entry, 0
            self._players.append(player)
        self._standings = standings
        self._required = [each for each in self._players if each.name in self._must_meet]
        is_enough = len(entries) >= min(2, self._seats)
        self.needs_matches = (
            list(filter(self._is_short_of_matches, self._players)) if is_enough else []
        )

    def next_tables(self) -> list[Table]:
        """Choose tables of indices into the entries, for one fresh seed. Give none while resting.

        The bot with the fewest matches and the bot that has waited longest take turns.
        """
        self._level_times()
        if not (due := [each for each in self.needs_matches if not self._is_ahead(each)]):
            return []
        self._turn += 1
        due.sort(key=lambda e: (e.matches if self._turn % 2 else e.last_turn, self._rng.random()))
        tables = []
        for player in due[: _SHARING_A_SETUP if self._seats == 1 else 1]:
            table = self._table_for(player)
            player.asked += self._seats
            player.last_turn = self._turn
            for each in set(table):
                each.matches += self._seats
            done = [each for each in table if not self._is_short_of_matches(each)]
            self.needs_matches = [each for each in self.needs_matches if each not in done]
            tables.append(Table(tuple(map(self._players.index, table)), self._seats))
        return tables

    def charge(self, match: Match) -> None:
        """Note the time that a match's bots have used."""
        for seat in match.seats:
            self._seconds[seat.bot] += seat.seconds

    def _level_times(self) -> None:
        """Start a bot that is new, or has rested, level with the bot that has used least time."""
        names = [each.name for each in self.needs_matches]
        least = min((self._seconds[name] for name in names), default=0)
        self._least_seconds = least = max(least, self._least_seconds)
        self._seconds.update({name: least for name in names if self._seconds[name] < least})

    def _is_ahead(self, player: _Player) -> bool:
        return self._seconds[player.name] > self._least_seconds + MOST_SECONDS_AHEAD

    def _is_short_of_matches(self, player: _Player) -> bool:
        most = allowance(player.entry, base=self._base)
        # Void matches never reach the standings, so give up at twice what a version needs.
        if player.asked > 2 * (most + MEETINGS * len(self._required)):
            return False
        # A version that is put back may have met only bots that no longer count.
        is_unconnected = player.row is not None and player.row.group > 1
        return player.matches < most or is_unconnected or bool(self._unmet(player))

    def _unmet(self, player: _Player) -> list[_Player]:
        """List the bots that a participant's version must still meet."""
        required = self._required if player.entry.versions else ()
        return [each for each in required if player.met[each.name] < MEETINGS]

    def _table_for(self, player: _Player) -> list[_Player]:
        table = [player]
        if player.matches >= min(_ROUGHLY_RATED, self._base):
            table += self._unmet(player)[:1]
        while len(table) < self._seats:
            others = [each for each in self._players if each not in table]
            others = [each for each in others if not self._is_ahead(each)] or others
            others = others or table[1:]  # With fewer bots than seats, opponents take several each.
            table += self._rng.choices(others, [self._weight(player, each) for each in others])
        player.met.update({each.name: self._seats for each in table})
        return self._rng.sample(table, len(table))

    def _weight(self, player: _Player, other: _Player) -> float:
        """Weigh an opponent. Even matches tell most about a rating, but a mean needs all opponents.

        A repeat tells nothing, so the more a bot's matches repeat, the more it seeks new opponents.
        """
        familiarity, own = 1 + player.met[other.name], player.row
        if self._by_points:
            return 1 / familiarity**4
        if own is None or other.row is None:
            return 1
        distance = (own.value - other.row.value) / (_REACH + own.high - own.value)
        return 1 / (1 + distance**4) / math.pow(familiarity, 8 * own.repeats / own.matches)
