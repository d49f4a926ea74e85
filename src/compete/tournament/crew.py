"""Those who play a run's matches: this process, local workers or a cluster."""

import logging
from collections.abc import Sequence
from time import monotonic
from typing import NamedTuple, Protocol

from compete.platform.game import Game
from compete.platform.records import Match
from compete.referee.fixture import Fixture
from compete.referee.launcher import Launcher
from compete.referee.match import play_until_judged

log = logging.getLogger(__name__)


class Report(NamedTuple):
    """What became of a batch. Fixtures that `matches` lacks are handed out again."""

    batch: Sequence[Fixture]
    matches: Sequence[Match]
    """Every attempt, in order. Empty if the worker was lost."""
    seconds: float


class Crew(Protocol):
    batch_seconds: float
    """How long a batch should take, so that handing it over costs little beside it."""

    @property
    def size(self) -> int:
        """How many batches it may hold at once."""

    def submit(self, batch: Sequence[Fixture]) -> None: ...

    def collect(self) -> Sequence[Report]:
        """Wait for at least one submitted batch."""

    def close(self) -> None:
        """Stop at once, leaving no bot alive."""


def play_batch(
    batch: Sequence[Fixture], *, game: Game, launcher: Launcher, patience: float
) -> tuple[list[Match], float]:
    """The matches, and the seconds taken. After `patience` seconds the rest are left unplayed."""
    started = monotonic()
    matches: list[Match] = []
    for fixture in batch:
        matches += play_until_judged(fixture, game=game, launcher=launcher)
        if log.isEnabledFor(logging.INFO):
            places = ", ".join(f"{seat.bot} {seat.rank or '-'}" for seat in matches[-1].seats)
            log.info("Fixture %d is %s: %s", fixture.number + 1, matches[-1].status, places)
        if monotonic() - started > patience:
            break
    return matches, monotonic() - started


class Solo:
    """One job: the coordinator plays the matches itself."""

    batch_seconds = 0.05
    size = 1

    def __init__(self, game: Game, launcher: Launcher) -> None:
        self._game = game
        self._launcher = launcher
        self._batch: Sequence[Fixture] = ()

    def submit(self, batch: Sequence[Fixture]) -> None:
        self._batch = batch

    def collect(self) -> Sequence[Report]:
        played = play_batch(
            self._batch, game=self._game, launcher=self._launcher, patience=self.batch_seconds
        )
        return [Report(self._batch, *played)]

    def close(self) -> None:
        self._launcher.close()
