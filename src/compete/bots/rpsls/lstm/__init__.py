"""An LSTM that learns its opponent during the match.

It is the design with which Brando Koch won the 2022 FERIT contest, with 1,942 rounds of 2,000.
The defaults are the winning ones, except that his learning rate was 0.001 and his stop loss 0.0001.
"""

from dataclasses import dataclass
from importlib import import_module
from typing import Annotated

from compete.platform.bot import Bot
from compete.platform.errors import InputError
from compete.plugins.rpsls.rules import MOST_ROUNDS, RpslsState

_ROUND = range(1, MOST_ROUNDS + 1)
_SCHEDULE = (50, 100, 150, 200, 300, 500, 800, 1000)
_FERIT_WEIGHTS = (0.1, 0.1, 0.1, 0.2, 0.5)


def prepare() -> None:
    """Import torch, which is left out above so that listing the options does not wait for it."""
    import_module(f"{__name__}.learner")


@dataclass(kw_only=True)
class Lstm(Bot):
    """Plays by chance to gather data, then beats the move that its network is confident of."""

    game = "rpsls"

    hidden_size: Annotated[int, range(1, 1025), "Units in the LSTM."] = 32
    window: Annotated[int, range(1, 1025), "Rounds that the network looks back over."] = 16
    window_step: Annotated[int, _ROUND, "Rounds between training windows."] = 1
    random_moves: Annotated[int, range(MOST_ROUNDS + 1), "Opening moves left to chance."] = 50
    random_weights: Annotated[
        tuple[float, ...], "The odds of moves 1 to 5, when left to chance."
    ] = _FERIT_WEIGHTS
    threshold: Annotated[float, "The confidence at which a prediction is acted on."] = 0.8
    train_at: Annotated[tuple[int, ...], _ROUND, "The rounds before which it trains."] = _SCHEDULE
    epochs: Annotated[int, range(1, 100_001), "The most epochs in one training."] = 1000
    patience: Annotated[int, range(1, 100_001), "Epochs of no gain before it stops."] = 3
    stop_loss: Annotated[float, "The held-out loss at which it stops."] = 0.002
    batch_size: Annotated[int, _ROUND, "Windows in a batch."] = 64
    shuffle: Annotated[bool, "Whether each epoch shuffles the windows."] = False
    learning_rate: Annotated[float, "Adam's learning rate."] = 0.02
    find_rate: Annotated[bool, "Whether to choose that rate by short trials."] = False
    weight_decay: Annotated[float, "Adam's weight decay."] = 0.0
    train_share: Annotated[float, "The share of windows trained on, not held out."] = 0.8
    log_level: Annotated[int, range(3), "Prints each training at 1, each epoch at 2."] = 0

    def __post_init__(self) -> None:
        _require(0 <= self.threshold <= 1, "threshold must be from 0 to 1")
        _require(0 < self.train_share <= 1, "train_share must be above 0, and at most 1")
        _require(self.learning_rate > 0, "learning_rate must be above 0")
        _require(self.weight_decay >= 0, "weight_decay must not be negative")
        _require(self.stop_loss >= 0, "stop_loss must not be negative")
        weights = self.random_weights
        _require(
            len(weights) == 5 and min(weights) >= 0 and sum(weights) > 0,
            "random_weights must be five numbers, none negative and not all 0",
        )
        prepare()  # As it loads, at the latest, and not on its first move's clock.
        self._seed = self.rng.getrandbits(63)

    def choose(self, state: RpslsState) -> int:
        moves = state.rules.moves
        if state.round == 0:
            from compete.bots.rpsls.lstm.learner import Learner

            self._learner = Learner(self, moves=len(moves), rounds=state.rounds, seed=self._seed)
        else:
            mine, theirs = state.history(self.seat)[-1], state.history(1 - self.seat)[-1]
            self._learner.examples.add(mine=mine - 1, theirs=theirs - 1)
        if state.round in self.train_at:
            self._learner.train()
        if state.round >= self.random_moves and (expected := self._learner.prediction()):
            # Always the same reply, which keeps the match on ground that the network has seen.
            return next(move for move in moves if state.beats(move, expected))
        weights = self.random_weights[: len(moves)]
        return self.rng.choices(moves, weights=weights if any(weights) else None)[0]


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise InputError(f"lstm option {message}.")
