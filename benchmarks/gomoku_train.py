"""Fit the weights of `threats` to positions from gomoku_selfplay.py. Needs the torch extra.

python benchmarks/gomoku_train.py weights.npz round*.npz

With no positions it writes a rough first guess, from which self-play can start.
"""

import argparse
from itertools import combinations
from pathlib import Path

import numpy as np
import torch
from numba import njit
from torch.nn import Parameter
from torch.nn.functional import binary_cross_entropy_with_logits

from compete.bots.gomoku.native.vectors import LANES, ROW
from compete.bots.gomoku.threats.moves import DANGERS, ODDS
from compete.bots.gomoku.threats.position import (
    CELLS,
    FIVE,
    FOUR_AND_THREE,
    SHAPES,
    TWO_THREES,
    UNSTOPPABLE,
    URGENCIES,
    URGENCY,
)

RUNS, NEAR = FIVE + 1, 5
SUM_SCALE = 0.1
BATCH = 512


def shape_traits():
    """Each shape's runs, pairs of runs and urgency, so that rare shapes learn from common ones."""
    traits = np.zeros((len(SHAPES), RUNS + RUNS * (RUNS + 1) // 2 + URGENCIES), np.float32)
    for shape, runs in enumerate(SHAPES[1:], start=1):
        for run in runs:
            traits[shape, 1 : run + 1] += 0.5
        for longer, shorter in combinations(runs, 2):
            traits[shape, RUNS + longer * (longer + 1) // 2 + shorter] += 0.5
        traits[shape, -1 - URGENCY[shape]] = 1
    return torch.from_numpy(traits)


def offset_kinds():
    """For each difference of two cells, a number that its mirror images share; 0 if it is far."""
    kinds = np.zeros(2 * CELLS, np.int64)
    for x in range(-NEAR, NEAR + 1):
        for y in range(-NEAR, NEAR + 1):
            kinds[CELLS + y * ROW + x] = (NEAR + 1) * max(abs(x), abs(y)) + min(abs(x), abs(y))
    return torch.from_numpy(kinds)


@njit(fastmath=True, cache=True)
def pool(table, rows, starts, batch):
    sums = np.zeros((len(batch), 2, LANES), np.float32)
    for at, position in enumerate(batch):
        for row in range(starts[position], starts[position + 1]):
            ours, theirs = np.uint16(rows[row, 1]), np.uint16(rows[row, 2])
            for lane in range(LANES):
                sums[at, 0, lane] += max(
                    table[ours, 0, lane] + table[theirs, 1, lane], np.float32(0)
                )
                sums[at, 1, lane] += max(
                    table[theirs, 0, lane] + table[ours, 1, lane], np.float32(0)
                )
    return sums


@njit(fastmath=True, cache=True)
def unpool(table, rows, starts, batch, slopes):
    result = np.zeros_like(table)
    for at, position in enumerate(batch):
        for row in range(starts[position], starts[position + 1]):
            for view in range(2):
                ours, theirs = np.uint16(rows[row, 1 + view]), np.uint16(rows[row, 2 - view])
                for lane in range(LANES):
                    active = table[ours, 0, lane] + table[theirs, 1, lane] > 0
                    slope = slopes[at, view, lane] * np.float32(active)
                    result[ours, 0, lane] += slope
                    result[theirs, 1, lane] += slope
    return result


class Pool(torch.autograd.Function):
    """The network's sums over cells, which torch's own operations are far slower at."""

    @staticmethod
    def forward(context, table, data, batch):
        context.inputs = (table.detach().numpy(), data["rows"], data["starts"], batch)
        return torch.from_numpy(pool(*context.inputs))

    @staticmethod
    def backward(context, slopes):
        return torch.from_numpy(unpool(*context.inputs, slopes.contiguous().numpy())), None, None


@njit(fastmath=True, cache=True)
def move_loss(by_shape, by_offset, rows, starts, batch, dangers, last, best):
    """The cross-entropy of the best moves among those listed, and its slopes."""
    loss, shape_slopes, offset_slopes = 0.0, np.zeros_like(by_shape), np.zeros_like(by_offset)
    odds = np.zeros(CELLS, np.float32)
    for position in batch:
        if best[position] < 0:
            continue
        cells, danger = rows[starts[position] : starts[position + 1]], dangers[position]
        near_ours, near_theirs = CELLS - last[position, 0], CELLS - last[position, 1]
        for at in range(len(cells)):
            cell, ours, theirs, listed = cells[at, 0], cells[at, 1], cells[at, 2], cells[at, 3]
            odds[at] = listed * np.exp(
                by_shape[danger, 0, ours]
                + by_shape[danger, 1, theirs]
                + by_offset[danger, 0, near_ours + cell]
                + by_offset[danger, 1, near_theirs + cell]
            )
        whole = odds[: len(cells)].sum()
        for at in range(len(cells)):
            cell, slope = cells[at, 0], odds[at] / whole
            if cell == best[position]:
                loss, slope = loss - np.log(slope + 1e-9), slope - 1
            shape_slopes[danger, 0, cells[at, 1]] += slope
            shape_slopes[danger, 1, cells[at, 2]] += slope
            offset_slopes[danger, 0, near_ours + cell] += slope
            offset_slopes[danger, 1, near_theirs + cell] += slope
    return loss, shape_slopes, offset_slopes


class Model(torch.nn.Module):
    """What tables are built from. Parameters named `own` belong to one shape or one danger."""

    def __init__(self):
        super().__init__()
        self.traits, self.kinds = shape_traits(), offset_kinds()
        traits, kinds = self.traits.shape[1], (NEAR + 1) ** 2
        self.embedding = Parameter(0.05 * torch.randn(traits, 2 * LANES))
        self.own_embedding = Parameter(torch.zeros(len(SHAPES), 2 * LANES))
        self.hidden = Parameter(0.15 * torch.randn(2 * LANES, 2 * LANES))
        self.biases = Parameter(torch.zeros(2, URGENCIES, 2 * LANES))
        self.output = Parameter(0.1 * torch.randn(2, 2 * LANES))
        self.priority = Parameter(torch.zeros(1, 2, traits))
        self.own_priority = Parameter(torch.zeros(DANGERS, 2, traits))
        self.own_shape_priority = Parameter(torch.zeros(1, 2, len(SHAPES)))
        self.nearness = Parameter(torch.zeros(DANGERS, 2, kinds))

    def embeddings(self):
        table = self.traits @ self.embedding + self.own_embedding
        return (table * (torch.arange(len(SHAPES)) > 0)[:, None]).view(-1, 2, LANES)

    def priorities(self):
        by_shape = (self.priority + self.own_priority) @ self.traits.T + self.own_shape_priority
        return by_shape, self.nearness[:, :, self.kinds] - self.nearness[:, :, :1]

    def losses(self, data, batch):
        """The loss in value and in moves, and something with the slopes of both."""
        sums = SUM_SCALE * Pool.apply(self.embeddings(), data, batch).flatten(1)
        ours, theirs = data["urgency"][batch].T
        hidden = sums @ self.hidden + self.biases[0, ours] + self.biases[1, theirs]
        odds = hidden.relu() @ self.output[0] + sums @ self.output[1]
        value = binary_cross_entropy_with_logits(odds, torch.from_numpy(data["chance"][batch]))
        tables = self.priorities()
        moves, *slopes = move_loss(
            *(table.detach().contiguous().numpy() for table in tables),
            *(data["rows"], data["starts"], batch, data["danger"], data["last"], data["best"]),
        )
        pull = sum((t * torch.from_numpy(s)).sum() for t, s in zip(tables, slopes, strict=True))
        return value.item(), moves / len(batch), value + pull / len(batch)

    @torch.no_grad()
    def weights(self):
        by_shape, by_offset = ((ODDS * table).round().short() for table in self.priorities())
        tables = {
            "embeddings": self.embeddings().half(),
            "by_shape": by_shape,
            "by_offset": by_offset,
        }
        tables |= {"hidden": SUM_SCALE * self.hidden, "biases": self.biases}
        tables["output"] = self.output * torch.tensor([[1], [SUM_SCALE]])
        return {name: table.detach().numpy() for name, table in tables.items()}


def first_guess():
    """Longer runs are worth more, and more so to the side to move."""
    weights = {name: np.zeros_like(table) for name, table in Model().weights().items()}
    worth = np.array([0, 0, 0, 0, 0, 1, 3, 4, 4, 4, 9, 11, 11, 25, 40])[np.array(SHAPES)].sum(
        axis=1
    )
    weights["embeddings"][:, 0, 0] = worth**1.6 / 300
    weights["output"][1, [0, LANES]] = 1.4, -1
    weights["by_shape"][:] = 16 * worth, 12 * worth
    return weights


def read_positions(paths):
    files = [np.load(path) for path in paths]
    data = {name: np.concatenate([file[name] for file in files]) for name in files[0]}
    data["starts"] = np.concatenate([[0], data["counts"].cumsum()])
    best_shapes = np.maximum.reduceat(data["rows"][:, 1:3], data["starts"][:-1])
    data["urgency"] = URGENCY[best_shapes].astype(np.int64)
    pressing = (TWO_THREES, FOUR_AND_THREE, UNSTOPPABLE)
    data["danger"] = np.searchsorted(pressing, best_shapes[:, 1], side="right")
    data["chance"] = data["chance"].astype(np.float32)
    return data


def fit(data, *, epochs):
    model, rng = Model(), np.random.default_rng(0)
    # The last matches are held out whole: positions of one match are much alike.
    learn, check = np.split(np.arange(len(data["best"])), [int(0.96 * len(data["best"]))])
    groups = [
        {"params": [parameter], "weight_decay": 1.0 if name.startswith("own") else 0.02}
        for name, parameter in model.named_parameters()
    ]
    optimiser, steps = torch.optim.AdamW(groups, fused=True), len(learn) // BATCH
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 0.01, epochs * steps, pct_start=0.1)
    for epoch in range(1, epochs + 1):
        seen = []
        for batch in np.array_split(rng.permutation(learn), steps):
            *losses, objective = model.losses(data, batch)
            optimiser.zero_grad()
            objective.backward()
            optimiser.step()
            schedule.step()
            seen.append(losses)
        value, moves, _ = model.losses(data, check)
        print(f"epoch {epoch}: {np.mean(seen, axis=0).round(4)}, held out {value:.4f} {moves:.4f}")
    return model.weights()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("positions", type=Path, nargs="*")
    parser.add_argument("--epochs", type=int, default=6)
    arguments = parser.parse_args()
    torch.manual_seed(0)
    torch.set_num_threads(1)
    if arguments.positions:
        weights = fit(read_positions(arguments.positions), epochs=arguments.epochs)
    else:
        weights = first_guess()
    np.savez_compressed(arguments.out, **weights)


if __name__ == "__main__":
    main()
