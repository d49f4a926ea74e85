"""The network, and the match as it sees it."""

import torch
from torch import Tensor, nn

DIVISORS = range(2, 21)


class Transcript:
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


class Network(nn.Module):
    """Gives logits for the opponent's move at every step of a window, not only at the last."""

    def __init__(self, *, moves: int, hidden_size: int) -> None:
        super().__init__()
        self.memory = nn.LSTM(2 * moves + len(DIVISORS), hidden_size, batch_first=True)
        self.head = nn.Linear(hidden_size, moves)

    def forward(self, windows: Tensor) -> Tensor:
        logits: Tensor = self.head(self.memory(windows)[0])
        return logits
