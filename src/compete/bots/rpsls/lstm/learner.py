"""The network of `lstm`, and its training."""

from copy import deepcopy

import torch
from torch import Tensor, nn
from torch.nn.functional import cross_entropy
from torch.optim.adam import adam

from compete.bots.rpsls.lstm import Lstm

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


class Learner:
    def __init__(self, options: Lstm, *, moves: int, rounds: int, seed: int) -> None:
        torch.manual_seed(seed)
        self.examples = Examples(moves=moves, rounds=rounds)
        self._options = options
        self._network: LstmNetwork | None = None

    def train(self) -> None:
        examples, options = self.examples, self._options
        if self._network is None:
            self._network = LstmNetwork(moves=examples.moves, hidden_size=options.hidden_size)
        network, windows = self._network, examples.windows(options.window, step=options.window_step)

        def loss_after_trial(rate: float) -> float:
            return self._fit(deepcopy(network), *windows, rate=rate, trial=True)[1]

        rate = (
            min(_TRIAL_RATES, key=loss_after_trial) if options.find_rate else options.learning_rate
        )
        epochs, loss = self._fit(network, *windows, rate=rate)
        if options.log_level:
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
        options = self._options
        most = _TRIAL_EPOCHS if trial else options.epochs
        optimiser = Adam(network, rate=rate, weight_decay=options.weight_decay)
        split = max(int(len(inputs) * options.train_share), 1)
        held_out = slice(split if split < len(inputs) else 0, None)

        best_loss, best_weights, epoch, stale = float("inf"), network.state_dict(), 0, 0
        while epoch < most and stale < options.patience and best_loss > options.stop_loss:
            epoch += 1
            order = torch.randperm(split) if options.shuffle else torch.arange(split)
            for batch in order.split(options.batch_size):  # type: ignore[no-untyped-call]
                optimiser.step(_loss(network(inputs[batch]), targets[batch]))
            loss = _held_out_loss(network, inputs[held_out], targets[held_out])
            stale = 0 if loss < best_loss * (1 - _LEAST_GAIN) else stale + 1
            if loss < best_loss:
                best_loss = loss
                best_weights = {name: each.clone() for name, each in network.state_dict().items()}
            if options.log_level >= 2 and not trial:
                print(f"  epoch {epoch}: held-out loss {loss:.4f}")
        network.load_state_dict(best_weights)
        return epoch, best_loss

    def prediction(self) -> int | None:
        """Give the opponent's next move, if the network is confident of it."""
        options = self._options
        if self._network is None:
            return None
        with torch.inference_mode():
            logits = self._network(self.examples.latest(options.window))[0, -1]
            confidence, move = logits.softmax(dim=0).max(dim=0)
        return int(move) + 1 if float(confidence) >= options.threshold else None
