"""A game as a PettingZoo environment."""

from random import Random
from typing import Any

import numpy
from gymnasium import spaces
from pettingzoo import AECEnv

from compete.authoring.learning.episodes import NO_MATCH, Episodes
from compete.platform.errors import CompeteError
from compete.platform.game import State, start_at_random
from compete.platform.values import Move
from compete.settings import Settings


class EverySeatEnv(AECEnv[str, dict[str, Any], Any]):
    """Seat 0 is `player_0`. Seats that move at once are asked in turn, and none sees another's."""

    render_mode = "ansi"

    def __init__(self, settings: Settings) -> None:
        self._episodes = episodes = Episodes(settings)
        self.metadata = {"name": episodes.game.name, "render_modes": ["ansi"]}
        self.possible_agents = [f"player_{seat}" for seat in range(episodes.seats)]
        self._seat_of = {agent: seat for seat, agent in enumerate(self.possible_agents)}
        count = len(episodes.moves)
        self.action_spaces = {agent: spaces.Discrete(count) for agent in self.possible_agents}
        self.observation_spaces = {
            agent: spaces.Dict(
                observation=episodes.observation_space(),
                action_mask=spaces.Box(0, 1, (count,), numpy.int8),
            )
            for agent in self.possible_agents
        }
        self._rng = Random()
        self._match: State | None = None
        self.agents, self.agent_selection = [], self.possible_agents[0]
        self._chosen: dict[int, Move] = {}

    @property
    def _state(self) -> State:
        if self._match is None:
            raise CompeteError(NO_MATCH)
        return self._match

    def observation_space(self, agent: str) -> spaces.Space[Any]:
        return self.observation_spaces[agent]

    def action_space(self, agent: str) -> spaces.Space[Any]:
        return self.action_spaces[agent]

    def reset(self, seed: int | None = None, options: dict[str, Any] | None = None) -> None:
        if seed is not None:
            self._rng = Random(int(seed))
        episodes = self._episodes
        self._match = start_at_random(episodes.game, seats=episodes.seats, rng=self._rng)
        self.agents = list(self.possible_agents)
        self.rewards = dict.fromkeys(self.agents, 0.0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0.0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self.infos = {agent: {} for agent in self.agents}
        self._chosen, self._paid = {}, [0.0] * episodes.seats
        self._select()
        if not self._movers:  # The deal has decided it.
            self._pay()

    def observe(self, agent: str) -> dict[str, Any]:
        state, seat = self._state, self._seat_of[agent]
        mask = state.action_mask(seat).view(numpy.int8)
        return {"observation": state.observation(seat), "action_mask": mask}

    def step(self, action: Any) -> None:
        if not self.agents:
            raise CompeteError(NO_MATCH)
        agent, state = self.agent_selection, self._state
        if self.terminations[agent]:
            self._was_dead_step(action)
            return
        seat = self._seat_of[agent]
        self._chosen[seat] = self._episodes.move_of(action, state, seat)
        self._cumulative_rewards[agent] = 0.0
        if len(self._chosen) == len(self._movers):
            state.apply(state.resolve(self._chosen, self._rng))
            self._chosen = {}
        self._pay()
        self._select()

    def _pay(self) -> None:
        if returns := self._episodes.returns(self._state):
            earned = zip(self.agents, returns, self._paid, strict=True)
            self.rewards, self._paid = {each: now - paid for each, now, paid in earned}, returns
            self._accumulate_rewards()

    def _select(self) -> None:
        self._movers = movers = self._state.to_move()
        self.agent_selection = self.agents[movers[len(self._chosen)] if movers else 0]
        if not movers:
            self.terminations = dict.fromkeys(self.agents, True)

    def render(self) -> str:
        return self._state.text()

    def close(self) -> None:
        """Do nothing: it has no process or window."""
