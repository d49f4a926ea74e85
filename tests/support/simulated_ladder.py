"""A hosted ladder with the real store and standings, and results drawn from the Elo curve."""

from collections import Counter
from itertools import count
from random import Random

from msgspec.structs import replace

from compete.hosting.matchmaker import Matchmaker
from compete.leaderboard.standings import standings
from compete.platform.records import Entrant, Match, Pool, Seat
from compete.platform.store import Reader, Store, Writer
from compete.platform.store.contest import Entry
from compete.tournament.formats.schedule import rotated


class Simulation:
    """With `repeats`, the same seating always plays the same match."""

    def __init__(
        self,
        *,
        seats=2,
        base=200,
        must_meet=(),
        seed=0,
        repeats=False,
        kind=Matchmaker,
        ranked_by="wins",
    ):
        self.repeats = repeats
        self.rng, self.store, self.numbers = Random(seed), Store(None), count()
        self.pool = Pool(game="g", version=1, seats=seats, ranked_by=ranked_by)
        self.run = Writer(self.store).start_run(self.pool, kind="ladder")
        self.ladder = kind(
            seats=seats,
            by_points=ranked_by == "points",
            base=base,
            must_meet=must_meet,
            rng=self.rng,
        )
        self.entries, self.elos, self.played = {}, {}, Counter()
        self.seconds = Counter()

    def enter(self, name, elo, *, versions=1, version=None):
        version = version or f"{self.rng.getrandbits(64):016x}"
        self.entries[name] = Entry(Entrant(name=name, version=version), versions)
        self.elos[name] = elo
        Writer(self.store).make_current(self.pool.game, [self.entries[name].entrant])

    def standings(self):
        return standings(self.store, Reader(self.store).with_id(self.pool), current=True)

    def row(self, name):
        return next(row for row in self.standings().rows if row.bot == name)

    def play(self, tables=10**4, *, status="finished", lag=25):
        """Play until it rests, and count the tables. The standings are up to `lag` behind."""
        entries = list(self.entries.values())
        for number in range(tables):
            if number % lag == 0 or not self.ladder.needs_matches:
                self.ladder.update(entries, self.standings())
            if not (chosen := self.ladder.next_tables()):
                return number
            [(bots, matches)] = chosen
            for turn in range(matches):
                self._store([entries[bot].entrant for bot in rotated(bots, turn)], status)
        return tables

    def _store(self, entrants, status):
        rng = Random("".join(each.version for each in entrants)) if self.repeats else self.rng
        form = [10 ** (self.elos[each.name] / 400) / rng.expovariate(1) for each in entrants]
        seats = [
            Seat(bot=each.name, version=each.version, rank=1 + sum(f > own for f in form))
            for each, own in zip(entrants, form, strict=True)
        ]
        seats = [replace(seat, points=-seat.rank) for seat in seats]
        self.played.update(each.name for each in entrants)
        number = next(self.numbers)
        match = Match(pool=self.pool, seats=seats, number=number, rotation=number, status=status)
        match = replace(match, digest=rng.getrandbits(62) if self.repeats else 0)
        self.ladder.charge(
            replace(match, seats=[replace(s, seconds=self.seconds[s.bot]) for s in seats])
        )
        Writer(self.store).add_matches(self.run, [match])
