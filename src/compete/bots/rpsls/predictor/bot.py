"""The strongest built-in bot for rpsls. It knows kinds of regularity, and no opponent."""

from random import Random

import numpy as np

from compete.bots.rpsls.predictor.compiled import Array
from compete.bots.rpsls.predictor.panel import Panel
from compete.bots.rpsls.predictor.steering import Steering
from compete.platform.bot import Bot
from compete.platform.values import Event
from compete.plugins.rpsls.rules import RpslsState
from compete.plugins.rpsls.rulesets import RULE_SETS, RuleSet


class Predictor(Bot):
    """Forecasts the opponent's move with a panel of models, and steers it where they are sure."""

    game = "rpsls"

    def choose(self, state: RpslsState) -> int:
        if state.round == 0:
            payoff = _payoff(state.rules)
            self._panel = Panel(payoff, rounds=state.rounds)
            self._steering = Steering(payoff, equilibrium=state.rules.equilibrium, rng=self.rng)
        return 1 + self._steering.choose(self._panel.predict(), foresee=self._panel.foresee)

    def observe(self, event: Event) -> None:
        mine, theirs = event[self.seat] - 1, event[1 - self.seat] - 1
        self._panel.learn(mine, theirs)
        self._steering.learn(mine, theirs)


def _payoff(rules: RuleSet) -> Array:
    return np.array([row[1:] for row in rules.payoff[1:]], float)


def prepare() -> None:
    """Build the catalogues and compile every loop, by playing a few rounds."""
    rng, rounds = Random(0), 10
    for rules in RULE_SETS.values():
        panel = Panel(_payoff(rules), rounds=rounds)
        for _ in range(rounds):
            panel.predict()
            panel.learn(rng.randrange(len(rules.moves)), rng.randrange(len(rules.moves)))
