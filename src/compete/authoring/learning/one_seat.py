"""A game as a Gymnasium environment: one seat learns, and a bot plays the others."""

import logging
import weakref
from contextlib import ExitStack
from random import Random
from typing import Any

import gymnasium
import numpy
from msgspec import Raw

from compete.authoring.learning.episodes import NO_MATCH, Episodes
from compete.entrants.admit import admit, require
from compete.entrants.catalogue import BUILTIN
from compete.entrants.environment import Environment
from compete.platform.errors import CompeteError, InputError
from compete.platform.game import State
from compete.platform.records import Entrant
from compete.platform.values import Event, Json, Move, brief, clone, encode
from compete.referee.fixture import Fixture
from compete.referee.seats import Seats

log = logging.getLogger(__name__)

_MOST_DEALS = 100
"""A match may end before the learner's first move, and another is then dealt."""


class LegalActions(gymnasium.spaces.Discrete[numpy.int64]):
    """Actions whose `sample()` is legal in the environment's position."""

    legal: Any = None
    latest: Any = None

    def sample(self, mask: Any = None, probability: Any = None) -> numpy.int64:
        if mask is None and probability is None:
            self.latest = super().sample(None if self.legal is None else self.legal.view("int8"))
            return self.latest  # type: ignore[no-any-return]
        return super().sample(None if mask is None else mask.astype("int8"), probability)


class _Learner:
    """The learner, whom the referee takes for a person with a move ready."""

    name = "learner"
    move: Move = None

    def choose(self, seat: int) -> Move:
        return self.move


class OneSeatEnv(gymnasium.Env[Any, Any]):
    """The learner's `seat` is drawn for each episode, unless `reset` has `options={"seat": N}`."""

    metadata = {"render_modes": ["ansi"], "render_fps": 1}  # noqa: RUF012 (Gymnasium's own)
    render_mode = "ansi"
    action_space: LegalActions

    def __init__(self, environment: Environment, *, against: str) -> None:
        if not isinstance(against, str):
            raise InputError(f"against is one bot's spec, such as 'random', not {brief(against)}.")
        self._environment, settings = environment, environment.settings
        self._episodes = Episodes(settings)
        self.observation_space = self._episodes.observation_space()
        self.action_space = LegalActions(len(self._episodes.moves))
        self.seat = 0
        self._state: State | None = None
        self._learner = _Learner()
        self._seats: Seats | None = None
        self._forfeited: list[int] = []
        self._sampled_before_reset = None
        self._match = ExitStack()
        weakref.finalize(self, environment.close)
        weakref.finalize(self, self._match.close)
        # The built-in `random` is a line of the rules, so it needs no process.
        self._opponent: Entrant | None = None
        is_random = against.removeprefix(BUILTIN) == "random"
        if not is_random or against in environment.catalogue.dropped:
            game, limits = settings.rules, settings.limits
            verdict = admit(against, environment, game=game, limits=limits, seats=settings.seats)
            self._opponent = require(verdict)

    def action_masks(self) -> Any:
        """Give an array that is true for each legal action."""
        if self._state is None:
            raise CompeteError(NO_MATCH)
        return self.action_space.legal.copy()

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Any, dict[str, Any]]:
        super().reset(seed=seed)
        seats, wanted = range(self._episodes.seats), (options or {}).get("seat")
        if wanted is not None and wanted not in seats:
            raise InputError(f"The seat must be from 0 to {seats[-1]}, not {wanted!r}.")
        self._rng = Random(int(self.np_random.integers(2**63)))
        self._paid, self._sampled_before_reset = 0.0, self.action_space.latest
        for _ in range(_MOST_DEALS):
            self.seat = self._rng.choice(seats) if wanted is None else int(wanted)
            state = self._deal()
            if state.to_move():
                return self._observe(state), {"seat": self.seat}
            if self._forfeit:
                break
        self._state = None
        cause = self._forfeit or f"That happened in {_MOST_DEALS} matches in a row."
        raise CompeteError(f"The match ended before the learner could move. {cause}")

    def step(self, action: Any) -> tuple[Any, float, bool, bool, dict[str, Any]]:
        state, legal = self._state, self.action_space.legal
        if state is None or not state.to_move():
            raise CompeteError(NO_MATCH)
        # Gymnasium's own checks sample an action, and only then reset. A sample must stay legal.
        if action is self._sampled_before_reset is not None and not legal[action]:
            action = self._rng.choice(legal.nonzero()[0].tolist())
        self._learner.move = self._episodes.move_of(action, state, self.seat)
        self._sampled_before_reset, self._forfeit = None, ""
        self._play_ply(state)
        self._play_others(state)
        reward = 0.0
        if returns := self._episodes.returns(state, self._forfeited):
            reward, self._paid = returns[self.seat] - self._paid, returns[self.seat]
        info = {"forfeit": self._forfeit} if self._forfeit else {}
        return self._observe(state), reward, not state.to_move(), False, info

    def render(self) -> Any:
        return self._state.text(self.seat) if self._state else ""

    def close(self) -> None:
        self._state = None
        self._match.close()
        self._environment.close()

    def _observe(self, state: State) -> Any:
        self.action_space.legal = state.action_mask(self.seat)
        return state.observation(self.seat)

    def _deal(self) -> State:
        """Start a match, and play up to the learner's first move."""
        self._match.close()
        game, self._forfeit, self._forfeited = self._episodes.game, "", []
        setup = clone(game.setup(self._episodes.seats, self._rng))
        if self._opponent:
            self._seat_bots(self._opponent, setup)
        self._state = state = game.start(clone(setup))
        if (deal := state.resolve_deal(self._rng)) is not None:
            self._apply(state, deal)
        self._play_others(state)
        return state

    def _seat_bots(self, opponent: Entrant, setup: Json) -> None:
        settings = self._environment.settings
        fixture = Fixture(
            pool=settings.pool,
            entrants=[opponent] * settings.seats,
            setup=setup,
            seed=self._rng.getrandbits(63),
            limits=settings.limits,
        )
        self._seats = Seats(fixture, {self.seat: self._learner})
        self._match.callback(self._seats.close)
        self._environment.restore(opponent)
        self._seats.seat_bots(self._environment.launcher, settings.rules)

    def _play_others(self, state: State) -> None:
        while (movers := state.to_move()) and self.seat not in movers:
            self._play_ply(state)
        if not movers:
            self._match.close()

    def _play_ply(self, state: State) -> None:
        movers, rng = state.to_move(), self._rng
        if self._seats is None:
            moves = {
                seat: self._learner.move if seat == self.seat else state.random_move(seat, rng)
                for seat in movers
            }
        else:
            moves, _, forfeits = self._seats.ask(state, movers, 0)
            if forfeits:
                self._seats.dismiss(forfeits)
                for seat, forfeit in sorted(forfeits.items()):
                    state.forfeit(seat)
                    self._forfeited.append(seat)
                    self._forfeit = f"The bot in seat {seat} {forfeit.sentence()}."
                    log.warning("%s", self._forfeit)
                return
        self._apply(state, state.resolve(moves, rng))

    def _apply(self, state: State, event: Event) -> None:
        if self._seats:
            self._seats.tell(state, event, Raw(encode(event)))
        state.apply(event)
