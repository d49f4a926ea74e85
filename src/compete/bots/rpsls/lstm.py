"""An LSTM that learns its opponent during the match.

It is the design with which Brando Koch won the 2022 FERIT contest, with 1,942 rounds of 2,000.
The defaults are the winning ones, except that his learning rate was 0.001 and his stop loss 0.0001.
"""

from copy import deepcopy
from dataclasses import dataclass
from typing import Annotated

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torch.optim.adam import adam

from compete.platform.bot import Bot
from compete.platform.errors import InputError
from compete.plugins.rpsls.rules import MOST_ROUNDS, RpslsState

DIVISORS = range(2, 21)


class Examples:
    """A row of inputs for each round, and the opponent's move in it, with moves counted from 0.

    A row holds what is known before its round: both of the last moves, and which numbers divide
    the round's index.
    """

    def __init__(self, *, moves: int, rounds: int) -> None:
        self.moves = moves
        self.played = 0
        divides = torch.arange(rounds + 1)[:, None] % torch.tensor(DIVISORS) == 0
        self.inputs = torch.cat([torch.zeros(rounds + 1, 2 * moves), divides], dim=1)
        self._targets = torch.zeros(rounds, dtype=torch.long)

    def add(self, *, mine: int, theirs: int) -> None:
        self._targets[self.played] = theirs
        self.played += 1
        self.inputs[self.played, mine] = self.inputs[self.played, self.moves + theirs] = 1

    def latest(self, window: int) -> Tensor:
        """A batch of one window, which ends in the round that is about to be played."""
        end = self.played + 1
        return self.inputs[None, max(end - window, 0) : end]

    def windows(self, window: int, *, step: int) -> tuple[Tensor, Tensor]:
        """Windows of inputs and of targets, oldest first. The last ends in the last round."""
        window = min(window, self.played)
        starts = torch.arange((self.played - window) % step, self.played - window + 1, step)
        rows = starts[:, None] + torch.arange(window)
        return self.inputs[rows], self._targets[rows]


class LstmNetwork(nn.Module):
    """Gives logits for the opponent's move at every step of a window, not only at the last."""

    def __init__(self, *, moves: int, hidden_size: int) -> None:
        super().__init__()
        self.memory = nn.LSTM(2 * moves + len(DIVISORS), hidden_size, batch_first=True)
        self.head = nn.Linear(hidden_size, moves)

    def forward(self, windows: Tensor) -> Tensor:
        logits: Tensor = self.head(self.memory(windows)[0])
        return logits


class Adam:
    """As `torch.optim.Adam`, which imports torch's compiler and so doubles the time to start."""

    def __init__(self, network: nn.Module, *, rate: float, weight_decay: float) -> None:
        self._rate, self._weight_decay = rate, weight_decay
        self._weights: list[Tensor] = list(network.parameters())
        self._means = [torch.zeros_like(each) for each in self._weights]
        self._squares = [torch.zeros_like(each) for each in self._weights]
        self._steps = [torch.zeros(()) for _ in self._weights]

    def step(self, loss: Tensor) -> None:
        gradients = [each.contiguous() for each in torch.autograd.grad(loss, self._weights)]
        with torch.no_grad():
            adam(
                params=self._weights,
                grads=gradients,
                exp_avgs=self._means,
                exp_avg_sqs=self._squares,
                max_exp_avg_sqs=[],
                state_steps=self._steps,
                lr=self._rate,
                weight_decay=self._weight_decay,
                beta1=0.9,
                beta2=0.999,
                eps=1e-8,
                fused=True,
                amsgrad=False,
                maximize=False,
            )


_LEAST_GAIN = 0.02
"""An epoch must take this share off the loss to count as an improvement."""
_TRIAL_RATES = (0.001, 0.003, 0.01, 0.03, 0.1)
_TRIAL_EPOCHS = 3


def _loss(logits: Tensor, targets: Tensor) -> Tensor:
    return cross_entropy(logits.transpose(1, 2), targets)


def _held_out_loss(network: LstmNetwork, inputs: Tensor, targets: Tensor) -> float:
    """Only on each window's later half: its first steps cannot know what came before them."""
    half = inputs.shape[1] // 2
    with torch.no_grad():
        return float(_loss(network(inputs)[:, half:], targets[:, half:]))


_ROUND = range(1, MOST_ROUNDS + 1)
_SCHEDULE = (50, 100, 150, 200, 300, 500, 800, 1000)
_FERIT_WEIGHTS = (0.1, 0.1, 0.1, 0.2, 0.5)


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
        torch.manual_seed(self.rng.getrandbits(63))
        self._network: LstmNetwork | None = None

    def choose(self, state: RpslsState) -> int:
        moves = state.rules.moves
        if state.round == 0:
            self._examples = Examples(moves=len(moves), rounds=state.rounds)
        else:
            mine, theirs = state.history(self.seat)[-1], state.history(1 - self.seat)[-1]
            self._examples.add(mine=mine - 1, theirs=theirs - 1)
        if state.round in self.train_at:
            self._train()
        if state.round >= self.random_moves and (expected := self._confident_prediction()):
            # Always the same reply, which keeps the match on ground that the network has seen.
            return next(move for move in moves if state.beats(move, expected))
        weights = self.random_weights[: len(moves)]
        return self.rng.choices(moves, weights=weights if any(weights) else None)[0]

    def _train(self) -> None:
        examples = self._examples
        if self._network is None:
            self._network = LstmNetwork(moves=examples.moves, hidden_size=self.hidden_size)
        network, windows = self._network, examples.windows(self.window, step=self.window_step)

        def loss_after_trial(rate: float) -> float:
            return self._fit(deepcopy(network), *windows, rate=rate, trial=True)[1]

        rate = min(_TRIAL_RATES, key=loss_after_trial) if self.find_rate else self.learning_rate
        epochs, loss = self._fit(network, *windows, rate=rate)
        if self.log_level:
            print(f"round {examples.played}: {epochs} epochs, held-out loss {loss:.4f}")

    def _fit(
        self,
        network: LstmNetwork,
        inputs: Tensor,
        targets: Tensor,
        *,
        rate: float,
        trial: bool = False,
    ) -> tuple[int, float]:
        """Train until the later, held-out windows stop improving. Gives the epochs and the loss."""
        most = _TRIAL_EPOCHS if trial else self.epochs
        optimiser = Adam(network, rate=rate, weight_decay=self.weight_decay)
        split = max(int(len(inputs) * self.train_share), 1)
        held_out = slice(split if split < len(inputs) else 0, None)

        best_loss, best_weights, epoch, stale = float("inf"), network.state_dict(), 0, 0
        while epoch < most and stale < self.patience and best_loss > self.stop_loss:
            epoch += 1
            order = torch.randperm(split) if self.shuffle else torch.arange(split)
            for batch in order.split(self.batch_size):  # type: ignore[no-untyped-call]
                optimiser.step(_loss(network(inputs[batch]), targets[batch]))
            loss = _held_out_loss(network, inputs[held_out], targets[held_out])
            stale = 0 if loss < best_loss * (1 - _LEAST_GAIN) else stale + 1
            if loss < best_loss:
                best_loss = loss
                best_weights = {name: each.clone() for name, each in network.state_dict().items()}
            if self.log_level >= 2 and not trial:
                print(f"  epoch {epoch}: held-out loss {loss:.4f}")
        network.load_state_dict(best_weights)
        return epoch, best_loss

    def _confident_prediction(self) -> int | None:
        if self._network is None:
            return None
        with torch.inference_mode():
            logits = self._network(self._examples.latest(self.window))[0, -1]
            confidence, move = logits.softmax(dim=0).max(dim=0)
        return int(move) + 1 if float(confidence) >= self.threshold else None


def _require(condition: bool, message: str) -> None:
    if not condition:
        raise InputError(f"lstm option {message}.")
