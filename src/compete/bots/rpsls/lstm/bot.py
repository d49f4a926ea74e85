"""The design with which Brando Koch won the 2022 FERIT contest, with 1,942 rounds of 2,000."""

from typing import Annotated

import torch

from compete.bots.rpsls.lstm.network import Network, Transcript
from compete.bots.rpsls.lstm.training import Trainer
from compete.platform.bot import Bot
from compete.platform.errors import InputError
from compete.plugins.rpsls.rules import MOST_ROUNDS, RpslsState

_ROUND = range(1, MOST_ROUNDS + 1)
_FERIT_WEIGHTS = (0.1, 0.1, 0.1, 0.2, 0.5)


def prepare() -> None:
    import torch._dynamo  # noqa: F401  The first optimiser would import it, on the clock.


class Lstm(Bot):
    """Plays by chance to gather data, then beats the move that its network is confident of."""

    game = "rpsls"

    def __init__(
        self,
        *,
        hidden_size: Annotated[int, range(1, 1025), "Units in the LSTM."] = 32,
        window: Annotated[int, range(1, 1025), "Rounds that the network looks back over."] = 16,
        window_step: Annotated[int, _ROUND, "Rounds between training windows."] = 1,
        random_moves: Annotated[int, range(MOST_ROUNDS + 1), "Opening moves left to chance."] = 50,
        random_weights: Annotated[
            tuple[float, ...], "The odds of moves 1 to 5, when left to chance."
        ] = _FERIT_WEIGHTS,
        threshold: Annotated[float, "The confidence at which a prediction is acted on."] = 0.8,
        train_at: Annotated[tuple[int, ...], _ROUND, "The rounds before which it trains."] = (
            50,
            100,
            150,
            200,
            300,
            500,
            800,
            1000,
        ),
        epochs: Annotated[int, range(1, 100_001), "The most epochs in one training."] = 1000,
        patience: Annotated[int, range(1, 100_001), "Epochs of no gain before it stops."] = 3,
        stop_loss: Annotated[float, "The held-out loss at which it stops."] = 0.002,
        batch_size: Annotated[int, _ROUND, "Windows in a batch."] = 64,
        shuffle: Annotated[bool, "Whether each epoch shuffles the windows."] = False,
        learning_rate: Annotated[float, "Adam's learning rate."] = 0.02,
        find_rate: Annotated[bool, "Whether to choose that rate by short trials."] = False,
        weight_decay: Annotated[float, "Adam's weight decay."] = 0.0,
        train_share: Annotated[float, "The share of windows trained on, not held out."] = 0.8,
        log_level: Annotated[int, range(3), "Prints each training at 1, each epoch at 2."] = 0,
    ) -> None:
        _require(0 <= threshold <= 1, "threshold must be from 0 to 1")
        _require(0 < train_share <= 1, "train_share must be above 0, and at most 1")
        _require(learning_rate > 0, "learning_rate must be above 0")
        _require(weight_decay >= 0, "weight_decay must not be negative")
        _require(stop_loss >= 0, "stop_loss must not be negative")
        _require(
            len(random_weights) == 5 and min(random_weights) >= 0 and sum(random_weights) > 0,
            "random_weights must be five numbers, none negative and not all 0",
        )
        torch.manual_seed(self.rng.getrandbits(63))
        self._hidden_size = hidden_size
        self._window, self._window_step = window, window_step
        self._random_moves, self._random_weights = random_moves, random_weights
        self._threshold = threshold
        self._train_at = frozenset(train_at)
        self._log_level = log_level
        self._trainer = Trainer(
            epochs=epochs,
            batch_size=batch_size,
            shuffle=shuffle,
            patience=patience,
            learning_rate=learning_rate,
            find_rate=find_rate,
            train_share=train_share,
            weight_decay=weight_decay,
            stop_loss=stop_loss,
            log_epochs=log_level >= 2,
        )
        self._network: Network | None = None

    def choose(self, state: RpslsState) -> int:
        moves = state.rules.moves
        if state.round == 0:
            self._transcript = Transcript(moves=len(moves), rounds=state.rounds)
        else:
            mine, theirs = state.history(self.seat)[-1], state.history(1 - self.seat)[-1]
            self._transcript.add(mine=mine - 1, theirs=theirs - 1)
        if state.round in self._train_at:
            self._train()
        if state.round >= self._random_moves and (expected := self._confident_prediction()):
            # Always the same reply, which keeps the match on ground that the network has seen.
            return next(move for move in moves if state.beats(move, expected))
        weights = self._random_weights[: len(moves)]
        return self.rng.choices(moves, weights=weights if any(weights) else None)[0]

    def _train(self) -> None:
        transcript = self._transcript
        if self._network is None:
            self._network = Network(moves=transcript.moves, hidden_size=self._hidden_size)
        inputs, targets = transcript.windows(self._window, step=self._window_step)
        epochs, loss = self._trainer.fit(self._network, inputs, targets)
        if self._log_level:
            print(f"round {transcript.played}: {epochs} epochs, held-out loss {loss:.4f}")

    def _confident_prediction(self) -> int | None:
        if self._network is None:
            return None
        with torch.inference_mode():
            logits = self._network(self._transcript.latest(self._window))[0, -1]
            confidence, move = logits.softmax(dim=0).max(dim=0)
        return int(move) + 1 if float(confidence) >= self._threshold else None


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise InputError(f"lstm option {message}.")
