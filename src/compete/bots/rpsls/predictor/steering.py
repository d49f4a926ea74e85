"""From a forecast to a move. An opponent may react to my moves, so they also shape the future."""

from collections.abc import Callable, Sequence
from random import Random

from compete.bots.rpsls.predictor.compiled import Array

_FORESIGHT = 0.9
"""The worth of the next round, against this one's."""
_HOPE = 100
"""After this many rounds with no confident forecast, looking ahead is not worth its time."""
_CURIOSITY, _TRIES_KEPT = 7.0, 0.9995
"""While in doubt, a move that has seldom been tried is worth trying."""
_JITTER = 0.02
_FORM_KEPT, _OUTPLAYED = 0.98, -9.0
"""A fading sum of payoffs this low is two standard deviations below an even match."""


class Steering:
    """Values a move by its payoff, by how predictable it leaves the opponent, and by novelty."""

    def __init__(self, payoff: Array, *, equilibrium: Sequence[float], rng: Random) -> None:
        self._payoff, self._equilibrium, self._rng = payoff, equilibrium, rng
        self._tries = [0.0] * len(payoff)
        self._form = 0.0
        self._unsure_for = 0

    def choose(self, chances: Array, *, foresee: Callable[[list[int], int], Array]) -> int:
        """`foresee` gives the next round's chances, for some of my moves and one of theirs."""
        if self._form < _OUTPLAYED:
            return self._rng.choices(range(len(chances)), weights=self._equilibrium)[0]
        likeliest = int(chances.argmax())
        doubt = 1 - float(chances[likeliest])
        self._unsure_for = 0 if doubt < 0.2 else self._unsure_for + 1
        values = [
            payoff + doubt * (_CURIOSITY / (1 + tries) + _JITTER * self._rng.random())
            for payoff, tries in zip((self._payoff @ chances).tolist(), self._tries, strict=True)
        ]
        contenders = [move for move, value in enumerate(values) if value > max(values) - _FORESIGHT]
        if len(contenders) > 1 and (doubt < 0.5 or self._unsure_for < _HOPE):
            prospects = foresee(contenders, likeliest) @ self._payoff.T
            for move, payoffs in zip(contenders, prospects.tolist(), strict=True):
                values[move] += _FORESIGHT * max(payoffs)
        return max(contenders, key=values.__getitem__)

    def learn(self, mine: int, theirs: int) -> None:
        self._form = _FORM_KEPT * self._form + self._payoff[mine, theirs]
        self._tries = [tries * _TRIES_KEPT for tries in self._tries]
        self._tries[mine] += 1
