import time
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest

from compete import CompeteError, Match
from compete.platform.records import Limits, Pool
from compete.referee.fixture import Fixture
from compete.tournament.dispatch import Dispatcher
from compete.tournament.executors import BatchResult

POOL = Pool(game="g", version=1, seats=2)


class UnrulyExecutor:
    """Ends batches in any order, leaves some half played, and loses those that `kills` it."""

    batch_seconds = 1.0

    def __init__(self, kills):
        self.kills, self.rng, self.threads = kills, Random(0), ThreadPoolExecutor(3)
        self.futures = []

    def capacity(self):
        return 3

    def workers(self):
        return 2

    def submit(self, batch):
        assert sum(not future.done() for future in self.futures) < self.capacity()
        played = [] if any(map(self.kills, batch)) else batch[: self.rng.randint(1, len(batch))]
        self.futures.append(self.threads.submit(self.play, played, self.rng.random() / 1000))
        return self.futures[-1]

    def play(self, played, pause):
        time.sleep(pause)
        matches = [Match(pool=POOL, seats=[], number=f.number, reason=f.failure) for f in played]
        return BatchResult(matches, 0.01)


def fixtures(count):
    limits = Limits(move_time=1, bank=0)
    return (
        Fixture(pool=POOL, entrants=[], setup=None, seed=0, limits=limits, number=number)
        for number in range(count)
    )


def play(executor, count):
    return [match for ready in Dispatcher(executor).play(fixtures(count)) for match in ready]


def test_every_match_comes_back_once_and_in_order_and_only_a_deadly_one_is_void():
    matches = play(
        UnrulyExecutor(lambda fixture: fixture.number == 70 and not fixture.failure), 1000
    )

    assert [match.number for match in matches] == list(range(1000))
    assert [match.number for match in matches if match.reason] == [70]


def test_matches_that_are_chosen_step_by_step_each_come_back_once():
    dispatcher, upcoming = Dispatcher(UnrulyExecutor(lambda fixture: False)), fixtures(300)
    matches = dispatcher.step(upcoming)
    while not dispatcher.is_idle or len(matches) < 300:
        matches += dispatcher.step(upcoming)

    assert sorted(match.number for match in matches) == list(range(300))
    assert dispatcher.step([]) == []


def test_workers_that_always_die_end_the_run():
    with pytest.raises(CompeteError, match="keep dying"):
        play(UnrulyExecutor(lambda fixture: True), 5)
