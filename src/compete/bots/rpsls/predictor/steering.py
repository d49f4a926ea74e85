"""From a forecast to a move. Many opponents react to my moves, so a move also shapes the future."""

from collections.abc import Callable, Sequence
from random import Random

import numpy as np

from compete.bots.rpsls.predictor.compiled import Array

_FORESIGHT = 0.9
"""The worth of the next round, against this one's."""
_CURIOSITY, _CURIOSITY_KEPT = 1.0, 0.999
_AFTERMATH_ROUNDS, _AFTERMATH_KEPT, _AFTERMATH_DOUBT = 5, 0.99, 5.0
_JITTER = 0.02
_FORM_KEPT, _OUTPLAYED = 0.98, -9.0
"""A fading sum of payoffs this low is two standard deviations below an even match."""


class Steering:
    """Values a move by its payoff now, by how predictable it leaves the opponent, and by novelty."""

    def __init__(self, payoff: Array, *, equilibrium: Sequence[float], rng: Random) -> None:
        self._payoff, self._equilibrium, self._rng = payoff, equilibrium, rng
        self._tries = np.zeros(len(payoff))
        self._form = 0.0
        # For each of the last rounds, my move in it, as a row with a single 1.
        self._recent = np.zeros((_AFTERMATH_ROUNDS, len(payoff)))
        self._aftermath = np.zeros_like(self._recent)
        self._sightings = np.zeros_like(self._recent)
        self._prospect = self._usual_prospect = 0.0

    def choose(self, chances: Array, *, foresee: Callable[[Array, int], Array]) -> int:
        values = self._payoff @ chances
        self._prospect = max(values.tolist())
        if self._form < _OUTPLAYED:
            return self._rng.choices(range(len(values)), weights=self._equilibrium)[0]
        likeliest = int(chances.argmax())
        doubt = 1 - float(chances[likeliest])
        values += _CURIOSITY * doubt / np.sqrt(1 + self._tries)
        values += (self._aftermath / (self._sightings + _AFTERMATH_DOUBT)).sum(axis=0)
        (contenders,) = (values > max(values.tolist()) - _FORESIGHT).nonzero()
        if len(contenders) > 1 and doubt < 0.5:
            next_values = foresee(contenders, likeliest) @ self._payoff.T
            values[contenders] += _FORESIGHT * next_values.max(axis=1)
        jittered = [value + _JITTER * doubt * self._rng.random() for value in values.tolist()]
        return max(contenders.tolist(), key=jittered.__getitem__)  # type: ignore[no-any-return]

    def learn(self, mine: int, theirs: int) -> None:
        self._form = _FORM_KEPT * self._form + self._payoff[mine, theirs]
        self._tries *= _CURIOSITY_KEPT
        self._tries[mine] += 1
        # Credit my earlier moves with how much better than usual this round looked beforehand.
        surplus = self._prospect - self._usual_prospect
        self._usual_prospect += 0.1 * surplus
        self._aftermath = _AFTERMATH_KEPT * self._aftermath + surplus * self._recent
        self._sightings = _AFTERMATH_KEPT * self._sightings + self._recent
        self._recent[1:] = self._recent[:-1]
        self._recent[0] = 0
        self._recent[0, mine] = 1
