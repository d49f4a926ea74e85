"""The hosted ladder's choices, with simulated results and the real store and standings."""

from collections import Counter
from itertools import count
from random import Random

import pytest
from msgspec.structs import replace

from compete.contest.ladder import MEETINGS, Ladder, rating_points
from compete.leaderboard.standings import standings
from compete.platform.records import Entrant, Match, Pool, Seat
from compete.platform.store import Reader, Store, Writer
from compete.platform.store.contest import Entry
from compete.tournament.formats.schedule import rotated


class Simulation:
    def __init__(self, *, seats=2, base=200, must_meet=(), seed=0):
        self.rng, self.store, self.numbers = Random(seed), Store(None), count()
        self.pool = Pool(game="g", version=1, seats=seats)
        self.run = Writer(self.store).start_run(self.pool, kind="ladder")
        self.ladder = Ladder(
            seats=seats, by_points=False, base=base, must_meet=must_meet, rng=self.rng
        )
        self.entries, self.elos, self.played = {}, {}, Counter()
        self.seconds = Counter()

    def enter(self, name, elo, *, versions=1):
        version = f"{self.rng.getrandbits(64):016x}"
        self.entries[name] = Entry(Entrant(name=name, version=version), versions)
        self.elos[name] = elo

    def standings(self):
        return standings(self.store, Reader(self.store).with_id(self.pool), current=True)

    def play(self, tables=10**4, *, status="finished"):
        """Until it rests, with the standings 25 tables behind at most. Gives how many it played."""
        entries = list(self.entries.values())
        for number in range(tables):
            if number % 25 == 0 or not self.ladder.wanting:
                self.ladder.update(entries, self.standings())
            if not (chosen := self.ladder.next_tables()):
                return number
            [(bots, matches)] = chosen
            for turn in range(matches):
                self._store([entries[bot].entrant for bot in rotated(bots, turn)], status)
        return tables

    def _store(self, entrants, status):
        form = [10 ** (self.elos[each.name] / 400) / self.rng.expovariate(1) for each in entrants]
        seats = [
            Seat(bot=each.name, version=each.version, rank=1 + sum(f > own for f in form))
            for each, own in zip(entrants, form, strict=True)
        ]
        self.played.update(each.name for each in entrants)
        number = next(self.numbers)
        match = Match(pool=self.pool, seats=seats, number=number, rotation=number, status=status)
        self.ladder.charge(
            replace(match, seats=[replace(s, seconds=self.seconds[s.bot]) for s in seats])
        )
        entrants = [Entrant(name=seat.bot, version=seat.version) for seat in match.seats]
        Writer(self.store).make_current(match.game, entrants)
        Writer(self.store).add_matches(self.run, [match])


def test_a_newcomer_among_thirty_plays_first_and_soon_has_a_useful_rating():
    contest = Simulation()
    for number in range(30):
        contest.enter(f"bot{number}", 30 * (number - 14.5))
    contest.play(600)
    contest.enter("newcomer", 250)
    contest.play(60)

    point = rating_points(contest.standings())["newcomer"]
    assert point.matches >= 60
    assert point.low < 1750 < point.high < point.low + 2 * 125


def test_it_rests_soon_where_places_are_clear_and_at_its_allowance_where_they_are_not():
    clear, close = Simulation(), Simulation(base=60)
    for name, elo in [("a", 0), ("b", 500)]:
        clear.enter(name, elo)
        close.enter(name, 0)

    assert clear.play() <= 25
    assert close.play() == 30
    assert close.play() == 0


def test_it_rests_when_every_match_is_void():
    contest = Simulation(base=10)
    contest.enter("a", 0)
    contest.enter("b", 0)
    assert contest.play(status="void") < 30


def test_a_stream_of_new_versions_starves_nobody():
    contest = Simulation()
    for name in "abcdefgh":
        contest.enter(name, 0)
    for upload in range(1, 17):
        contest.enter("eager", 0, versions=upload)
        contest.play(4)
    assert min(contest.played.values()) >= 6


def test_a_slow_bot_waits_for_the_quick_ones_and_then_gets_its_matches():
    contest = Simulation(base=40)
    contest.seconds["slow"] = 200
    for name in ["slow", *"abcde"]:
        contest.enter(name, 0)
    contest.play(40)
    assert contest.played["slow"] == 4
    contest.play()
    assert contest.played["slow"] >= 40


def test_a_tenth_version_must_hold_its_rating_over_far_more_matches():
    contest = Simulation(base=40)
    for name in "abcdef":
        contest.enter(name, 0)
    contest.enter("eager", 0, versions=10)
    contest.play()
    assert contest.played["eager"] >= 5 * 40 > 2 * max(contest.played[name] for name in "abcdef")


def test_every_version_meets_the_bots_that_marks_depend_on():
    contest = Simulation(base=20, must_meet=["weak"])
    contest.enter("weak", -1500, versions=0)
    for name in "abc":
        contest.enter(name, 0)
    contest.play()
    met = contest.standings().head_to_head["weak"]
    assert min(sum(met[name]) for name in "abc") >= MEETINGS


@pytest.mark.parametrize("bots", [2, 6])
def test_tables_of_many_seats_are_filled_however_few_the_bots(bots):
    contest = Simulation(seats=4, base=24)
    for number in range(bots):
        contest.enter(f"bot{number}", 0)
    contest.play()
    assert [each.matches >= 20 for each in contest.standings().ratings] == [True] * bots
