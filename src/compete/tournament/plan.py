"""A run's plan, which is stored with it, and the fixtures that follow from it."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from random import Random

from msgspec import Struct

from compete.platform.game import Game
from compete.platform.records import Entrant, Limits, Pool
from compete.platform.values import Json, clone
from compete.referee.fixture import Failure, Fixture, derive_seed
from compete.referee.match import rules_failed
from compete.tournament.schedule import Table


class Plan(Struct, frozen=True, kw_only=True):
    """All that `--resume` needs. A field that is added later must have a default."""

    pool: Pool
    entrants: Sequence[Entrant]
    against: tuple[int, ...]
    limits: Limits
    seed: int
    matches: int
    format: str
    rounds: int | None = None
    budget: int | None = None
    top_up: bool = False
    settings: Mapping[str, Json] = {}
    """As the user gave them."""
    last_match: int = 0
    """The id of the last match stored before the run began. A format may see up to this one."""


class Fixtures:
    """Numbers a run's matches in schedule order. Seeds depend on nothing but those numbers."""

    def __init__(self, plan: Plan, game: Game) -> None:
        self._plan = plan
        self._game = game
        self._rotations = 0
        self.count = 0

    def of(self, tables: Iterable[Table]) -> Iterator[Fixture]:
        plan, seats = self._plan, self._plan.pool.seats
        for table in tables:
            for first in range(0, table.matches, seats):
                setup, failure = self._setup()
                for turn in range(min(seats, table.matches - first)):
                    yield Fixture(
                        pool=plan.pool,
                        entrants=[
                            plan.entrants[bot] for bot in (*table.bots[turn:], *table.bots[:turn])
                        ],
                        setup=setup,
                        seed=derive_seed(plan.seed, "match", self.count),
                        limits=plan.limits,
                        number=self.count,
                        rotation=self._rotations,
                        failure=failure,
                    )
                    self.count += 1
                self._rotations += 1

    def _setup(self) -> tuple[Json, Failure | None]:
        rng = Random(derive_seed(self._plan.seed, "setup", self._rotations))
        try:
            return clone(self._game.setup(self._plan.pool.seats, rng)), None
        except Exception as error:
            return None, rules_failed(error)
