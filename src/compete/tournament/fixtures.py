"""Turning a format's tables into numbered fixtures, each with its setup and seed."""

import logging
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from hashlib import blake2b
from itertools import islice
from random import Random

import msgspec

from compete.platform.errors import InputError
from compete.platform.game import Game
from compete.platform.values import Json, clone
from compete.referee.fixture import Fixture, derive_seed
from compete.referee.match import rules_failed
from compete.tournament.formats.schedule import Table, rotated
from compete.tournament.plan import Plan

log = logging.getLogger(__name__)

TRIES_FOR_EACH_SETUP = 25
"""With n equally likely setups, 25n draws miss the last one less than once in 10^10 times."""


class Fixtures:
    """Numbers a run's matches in schedule order. Seeds depend on nothing but that order."""

    def __init__(self, plan: Plan, game: Game) -> None:
        self._plan = plan
        self._setups = _Setups(game, seats=plan.pool.seats, seed=plan.seed)
        self._rotations = 0
        self._rotations_of: Counter[tuple[int, ...]] = Counter()
        self._luck = _shared_luck(plan)
        self.count = 0

    def of(self, tables: Iterable[Table]) -> Iterator[Fixture]:
        plan, seats = self._plan, self._plan.pool.seats
        for table in tables:
            for first in range(0, table.matches, seats):
                played = self._rotations_of[bots := tuple(sorted(table.bots))]
                self._rotations_of[bots] += 1
                try:  # Every set of bots goes through the same sequence of setups.
                    setup, failure = self._setups.nth(played), None
                except Exception as error:
                    setup, failure = None, rules_failed(error)
                for turn in range(min(seats, table.matches - first)):
                    yield Fixture(
                        pool=plan.pool,
                        entrants=[plan.entrants[bot] for bot in rotated(table.bots, turn)],
                        setup=setup,
                        seed=self._seed(played),
                        limits=plan.limits,
                        number=self.count,
                        rotation=self._rotations,
                        failure=failure,
                    )
                    self.count += 1
                self._rotations += 1

    def _seed(self, played: int) -> int:
        """With shared luck, every table's nth rotation has one seed, so differences are paired."""
        if self._luck is None:
            return derive_seed(self._plan.seed, "match", self.count)
        return derive_seed(self._luck, "luck", played)


def _shared_luck(plan: Plan) -> int | None:
    """The seed of the luck that the run's tables share, or None if each match has its own.

    It depends on every version in the run. So a bot that was changed after its author saw some
    replays meets other luck, even in a run with the same seed.
    """
    if plan.luck == "fresh":
        return None
    return derive_seed(plan.seed, " ".join(sorted({each.version for each in plan.entrants})), 0)


class _Setups:
    """A game's setups in a seeded order, each once before any repeats.

    Most games can only draw a setup at random. So repeats are skipped, and once many draws in a
    row have found nothing new, the sequence starts again.
    """

    def __init__(self, game: Game, *, seats: int, seed: int) -> None:
        self._game = game
        self._seats = seats
        self._seed = seed
        self._upcoming = self._new_draws()
        self._found: list[int] = []

    @cached_property
    def _listed(self) -> tuple[Sequence[Json], list[int]]:
        """The setups that the game lists, and the order to take them in."""
        setups = self._game.setups(self._seats)
        return setups, Random(self._seed).sample(range(len(setups)), len(setups))

    def nth(self, index: int) -> Json:
        setups, order = self._listed
        while order:
            try:
                return clone(setups[order[index % len(order)]])
            except InputError as error:  # A long book is checked only as it is used.
                log.warning("%s The run leaves that opening out.", error)
                del order[index % len(order)]
        self._found += islice(self._upcoming, max(0, index + 1 - len(self._found)))
        return self._draw(self._found[index % len(self._found)])

    def _draw(self, number: int) -> Json:
        rng = Random(derive_seed(self._seed, "setup", number))
        return clone(self._game.setup(self._seats, rng))

    def _new_draws(self) -> Iterator[int]:
        """Give the number of each draw that has a new setup."""
        digests, number, last_new = set[bytes](), 0, -1
        while number - last_new <= TRIES_FOR_EACH_SETUP * (len(digests) + 1):
            try:
                digest = blake2b(msgspec.json.encode(self._draw(number)), digest_size=16).digest()
            except Exception:  # It counts as one more setup, whose matches will be void.
                digest = b""
            if digest not in digests:
                digests.add(digest)
                last_new = number
                yield number
            number += 1
