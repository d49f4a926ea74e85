"""One bot in its sandbox, playing matches that somebody else referees."""

import logging
from typing import NoReturn

from msgspec import Raw

from compete.platform.dialect import Briefing
from compete.platform.errors import CompeteError
from compete.platform.game import Game, State
from compete.platform.records import Entrant, Limits
from compete.platform.values import Event, Json, Move, brief, encode
from compete.referee.fixture import derive_seed
from compete.referee.launcher import Launcher
from compete.referee.sandbox.kernel import SandboxError
from compete.referee.switchboard import Switchboard

log = logging.getLogger(__name__)


class LoneBot:
    """For games of two seats with nothing hidden. A failure raises CompeteError, and unseats it."""

    _state: State

    def __init__(self, launcher: Launcher, entrant: Entrant, *, limits: Limits, seed: int) -> None:
        self._launcher = launcher
        self._entrant = entrant
        self._limits = limits
        self._seed = seed
        self._matches = 0
        self._switchboard = Switchboard(move_time=limits.move_time)

    def sit(self, game: Game, *, setup: Json, seat: int) -> None:
        """Start a match, in a fresh process."""
        self.close()
        self._matches += 1
        self._seat, self._state = seat, game.start(setup)
        briefing = Briefing(
            game=game,
            setup=setup,
            seat=seat,
            seats=2,
            seed=derive_seed(self._seed, "match", self._matches),
            limits=self._limits,
            settings=self._entrant.options,
        )
        try:
            self._player = self._launcher.seat(self._entrant, briefing)
        except SandboxError as error:
            self._fail(f"could not be started: {error}")
        self._switchboard.add(self._player)
        self._wait()

    def observe(self, event: Event) -> None:
        self._player.unseen.append(Raw(encode(event)))
        self._state.apply(event)

    def choose(self, *, seconds: float) -> Move:
        """A legal move. The bot is told that it has `seconds`, and may overrun by its bank."""
        self._player.allow(seconds)
        self._player.ask(self._state)
        self._wait()
        move = self._player.answer
        if reason := self._state.why_illegal(self._seat, move):
            self._fail(f"played {brief(move)}: {reason}")
        return move

    def close(self) -> None:
        self._switchboard.close()
        self._switchboard = Switchboard(move_time=self._limits.move_time)

    def _wait(self) -> None:
        try:
            self._switchboard.wait()
        except SandboxError as error:
            self._fail(f"lost its sandbox: {error}")
        if forfeit := self._player.forfeit:
            if printed := self._player.process.transcript().strip():
                log.warning("%s", printed)
            self._fail(f"forfeited ({forfeit.fault}): {forfeit.sentence()}")

    def _fail(self, what: str) -> NoReturn:
        self.close()
        raise CompeteError(f"{self._entrant.name} {what}")
