from random import Random

import pytest

from compete import CompeteError, Match
from compete.platform.records import Limits, Pool
from compete.referee.fixture import Fixture
from compete.tournament.crew import Report
from compete.tournament.dispatch import Dispatcher

POOL = Pool(game="g", version=1, seats=2)


class UnrulyCrew:
    """Reports batches in any order, leaves some half played, and loses those that `kills` it."""

    size, batch_seconds = 3, 1.0

    def __init__(self, kills):
        self.kills, self.held, self.rng = kills, [], Random(0)

    def submit(self, batch):
        self.held.append(batch)
        assert len(self.held) <= self.size

    def collect(self):
        batch = self.held.pop(self.rng.randrange(len(self.held)))
        if any(map(self.kills, batch)):
            return [Report(batch, [], 0)]
        played = batch[: self.rng.randint(1, len(batch))]
        matches = [Match(pool=POOL, seats=[], number=f.number, reason=f.failure) for f in played]
        return [Report(batch, matches, 0.01)]


def play(crew, count):
    limits = Limits(move_time=1, bank=0)
    fixtures = (
        Fixture(pool=POOL, entrants=[], setup=None, seed=0, limits=limits, number=number)
        for number in range(count)
    )
    return [match for ready in Dispatcher(crew).play(fixtures) for match in ready]


def test_every_match_comes_back_once_and_in_order_and_only_a_deadly_one_is_void():
    matches = play(UnrulyCrew(lambda fixture: fixture.number == 70 and not fixture.failure), 1000)

    assert [match.number for match in matches] == list(range(1000))
    assert [match.number for match in matches if match.reason] == [70]


def test_workers_that_always_die_end_the_run():
    with pytest.raises(CompeteError, match="keep dying"):
        play(UnrulyCrew(lambda fixture: True), 5)
