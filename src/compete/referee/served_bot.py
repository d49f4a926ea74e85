"""One bot in its sandbox, playing matches that another program referees."""

import logging
from typing import NoReturn

from msgspec import Raw

from compete.platform.errors import CompeteError, SandboxError
from compete.platform.game import Game, State
from compete.platform.records import Entrant, Fault, Limits, TimeControl
from compete.platform.registry import pool_of
from compete.platform.values import Event, Json, Move, encode
from compete.referee.fixture import Fixture, derive_seed
from compete.referee.launcher import Launcher
from compete.referee.player import Forfeit
from compete.referee.seats import Seats

log = logging.getLogger(__name__)


class SandboxedBot:
    """A `dialect.ServedBot` for games of two seats with nothing hidden."""

    _state: State

    def __init__(self, launcher: Launcher, entrant: Entrant, *, limits: Limits, seed: int) -> None:
        self.name, self.version = entrant.name, entrant.version
        self._launcher = launcher
        self._entrant = entrant
        self._limits = limits
        self._seed = seed
        self._matches = 0
        self._seats: Seats | None = None

    def start(self, game: Game, *, setup: Json, seat: int) -> None:
        self.close()
        self._matches += 1
        self._seat, self._state = seat, game.start(setup)
        fixture = Fixture(
            pool=pool_of(game, 2),
            entrants=[self._entrant] * 2,
            setup=setup,
            seed=derive_seed(self._seed, "match", self._matches),
            limits=self._limits,
        )
        self._seats = Seats(fixture, {})
        try:
            self._seats.seat_bots(self._launcher, game, only=seat)
        except SandboxError as error:
            self._fail(f"could not be started: {error}")
        for forfeit in self._seats.failed_to_load().values():
            self._forfeit(forfeit)

    def observe(self, event: Event) -> None:
        assert self._seats
        self._seats.tell(self._state, event, Raw(encode(event)))
        self._state.apply(event)

    def choose(self, *, seconds: float) -> Move:
        assert self._seats
        control = TimeControl(move_time=seconds, bank=self._limits.bank)
        self._seats.players[self._seat].allow(control)
        try:
            moves, _, forfeits = self._seats.ask(self._state, [self._seat], ply=0)
        except SandboxError as error:
            self._fail(f"lost its sandbox: {error}")
        for forfeit in forfeits.values():
            self._forfeit(forfeit)
        return moves[self._seat]

    def close(self) -> None:
        if self._seats:
            self._seats.close()
            self._seats = None

    def _forfeit(self, forfeit: Forfeit) -> NoReturn:
        assert self._seats
        if forfeit.fault in (Fault.ILLEGAL_MOVE, None):
            self._fail(forfeit.detail)
        if printed := self._seats.players[self._seat].process.transcript().strip():
            log.warning("%s", printed)
        self._fail(f"forfeited ({forfeit.fault}): {forfeit.sentence()}")

    def _fail(self, what: str) -> NoReturn:
        self.close()
        raise CompeteError(f"{self.name} {what}")
