"""Fitting the network to the match so far."""

from copy import deepcopy
from dataclasses import dataclass, replace
from typing import NamedTuple

import torch
from torch import Tensor
from torch.nn.functional import cross_entropy

from compete.bots.rpsls.lstm.network import Network

_LEAST_GAIN = 0.02
"""An epoch must take this share off the loss to count as an improvement."""
_TRIAL_RATES = (0.001, 0.003, 0.01, 0.03, 0.1)
_TRIAL_EPOCHS = 3


class Outcome(NamedTuple):
    epochs: int
    loss: float


@dataclass(frozen=True, kw_only=True)
class Trainer:
    epochs: int
    batch_size: int
    shuffle: bool
    patience: int
    learning_rate: float
    find_rate: bool
    train_share: float
    weight_decay: float
    stop_loss: float
    log_epochs: bool

    def fit(self, network: Network, inputs: Tensor, targets: Tensor) -> Outcome:
        """Train on the earlier windows until the later ones stop improving, and keep the best."""
        rate = self._best_rate(network, inputs, targets) if self.find_rate else self.learning_rate
        optimiser = torch.optim.Adam(
            network.parameters(), lr=rate, weight_decay=self.weight_decay, fused=True
        )
        split = max(int(len(inputs) * self.train_share), 1)
        held_out = slice(split if split < len(inputs) else 0, None)

        best_loss, best_weights, epoch, stale = float("inf"), network.state_dict(), 0, 0
        while epoch < self.epochs and stale < self.patience and best_loss > self.stop_loss:
            epoch += 1
            order = torch.randperm(split) if self.shuffle else torch.arange(split)
            for batch in order.split(self.batch_size):  # type: ignore[no-untyped-call]
                optimiser.zero_grad()
                _loss(network(inputs[batch]), targets[batch]).backward()  # type: ignore[no-untyped-call]
                optimiser.step()
            loss = _held_out_loss(network, inputs[held_out], targets[held_out])
            stale = 0 if loss < best_loss * (1 - _LEAST_GAIN) else stale + 1
            if loss < best_loss:
                best_loss = loss
                best_weights = {name: each.clone() for name, each in network.state_dict().items()}
            if self.log_epochs:
                print(f"  epoch {epoch}: held-out loss {loss:.4f}")
        network.load_state_dict(best_weights)
        return Outcome(epoch, best_loss)

    def _best_rate(self, network: Network, inputs: Tensor, targets: Tensor) -> float:
        def loss_after_trial(rate: float) -> float:
            trial = replace(
                self, learning_rate=rate, find_rate=False, epochs=_TRIAL_EPOCHS, log_epochs=False
            )
            return trial.fit(deepcopy(network), inputs, targets).loss

        return min(_TRIAL_RATES, key=loss_after_trial)


def _loss(logits: Tensor, targets: Tensor) -> Tensor:
    return cross_entropy(logits.transpose(1, 2), targets)


def _held_out_loss(network: Network, inputs: Tensor, targets: Tensor) -> float:
    """Only on each window's later half: its first steps cannot know what came before them."""
    half = inputs.shape[1] // 2
    with torch.no_grad():
        return float(_loss(network(inputs)[:, half:], targets[:, half:]))
