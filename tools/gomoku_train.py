"""Fit the weights of `threats` for one rule to matches from gomoku_selfplay.py.

python tools/gomoku_selfplay.py round1.npz --rule renju --seconds 1200 --nodes 1000 --seed 1
weights=src/compete/bots/gomoku/threats/trained/renju.npz
python tools/gomoku_train.py $weights $weights round*.npz

Give each round its own seed. Afterwards, give `threats` a new version in its `BotEntry`, so that it
is rated afresh.

The shipped weights were fitted to matches of five in a row, and Renju has a set for each colour.
Those of exact, renju and caro began as freestyle's, and have had only 30,000 to 60,000 positions
each since. Both Caro rules use weights that were fitted under freestyle-caro.

The engine's own code judges each position, and the compiled functions here give the gradients.
"""

import argparse
from pathlib import Path

import numpy as np
from numba import njit

from compete.bots.gomoku.native import exported, inlined, internal
from compete.bots.gomoku.native.struct import Struct, array, part, pointer
from compete.bots.gomoku.native.vectors import (
    LANES,
    ROW,
    Floats,
    broadcast,
    load,
    store,
    total,
    where_positive,
)
from compete.bots.gomoku.threats import weights as files
from compete.bots.gomoku.threats.engine import Engine
from compete.bots.gomoku.threats.moves import ODDS, danger_of, list_moves, offset_entry, shape_entry
from compete.bots.gomoku.threats.network import UNIT, evaluate, start_sums
from compete.bots.gomoku.threats.policy import (
    AS_MOVE,
    AS_NEIGHBOUR,
    MARGIN,
    PARTS,
    REACH,
    UNLIKELY,
    correction,
    gate_at,
    gate_row,
    hidden_layer,
    pair_at,
    prepare_policy,
    shape_row,
    vector_row,
)
from compete.bots.gomoku.threats.position import (
    CELL_BITS,
    CELL_MASK,
    CELLS,
    NOWHERE,
    STEPS,
    best_shape,
    set_up,
    shape_at,
)
from compete.bots.gomoku.threats.search import DECIDED, SearchState
from compete.bots.gomoku.threats.shapes import FORBIDDEN, RESTRICTED, URGENCIES
from compete.plugins.gomoku import Board

SIZE, STONES, PLAYED, BEST, SCORE = range(COLUMNS := 5)
"""The columns of a recorded position."""
BATCH = 1024
TD_LAMBDA = 0.6
"""The weight of what happened later, against a position's own search."""
RATES = {
    "network.embeddings": 0.3,
    "network.hidden": 0.05,
    "network.output": 0.05,
    "policy.context": 0.05,
}
"""Learning rates, against the rest: these tables feed or weigh sums over the whole board."""


class Trainer(Struct):
    engine = part(SearchState)
    plies = pointer(np.int16)
    chances = pointer(np.float32)
    batch = pointer(np.int64)
    losses = array(np.float32, 3)
    odds = array(np.float32, CELLS)
    # The gradient of the loss by each of the engine's tables, and by what it works out on the way.
    network_embeddings = pointer(np.float32)
    network_hidden = pointer(np.float32)
    network_biases = pointer(np.float32)
    network_output = pointer(np.float32)
    network_sums = array(np.float32, 2 * LANES)
    moves_by_shape = pointer(np.float32)
    moves_by_offset = pointer(np.float32)
    policy_cells = pointer(np.float32)
    policy_distances = pointer(np.float32)
    policy_gates = pointer(np.float32)
    policy_context = pointer(np.float32)
    policy_dangers = pointer(np.float32)
    policy_vectors = array(np.float32, (CELLS + 2 * MARGIN) * PARTS * LANES)
    policy_sums = array(np.float32, PARTS * LANES)


@njit(inline="always")
def add(table, row, gradients):
    store(table, row, load(table, row) + gradients)


@internal
def learn_value(trainer: Trainer, chance: float) -> None:
    network, position = trainer.engine.network, trainer.engine.position
    us, sums = position.turn, trainer.network_sums
    ours, theirs = best_shape(position, us), best_shape(position, 1 - us)
    start_sums(network, position)
    guess = 1 / (1 + np.exp(-evaluate(network, position, ours, theirs) / UNIT))
    trainer.losses[0] -= chance * np.log(guess) + (1 - chance) * np.log(1 - guess)
    error = broadcast(np.float32(guess - chance))
    for side in range(2):
        add(trainer.network_output, 2 + side, error * load(network.sums, us ^ side))
        store(sums, us ^ side, error * load(network.output, 2 + side))
    for half in range(2):
        rows = 2 * network.urgency[ours] + half, 2 * (URGENCIES + network.urgency[theirs]) + half
        layer = load(network.biases, rows[0]) + load(network.biases, rows[1])
        for lane in range(2 * LANES):
            value = broadcast(network.sums[lane ^ us * LANES])
            layer = layer + value * load(network.hidden, 2 * lane + half)
        add(trainer.network_output, half, where_positive(layer, error * layer))
        gradients = where_positive(layer, error * load(network.output, half))
        add(trainer.network_biases, rows[0], gradients)
        add(trainer.network_biases, rows[1], gradients)
        for lane in range(2 * LANES):
            value = broadcast(network.sums[lane ^ us * LANES])
            add(trainer.network_hidden, 2 * lane + half, value * gradients)
            sums[lane ^ us * LANES] += total(gradients * load(network.hidden, 2 * lane + half))
    for cell in range(position.size * ROW):
        black, white = shape_at(position, cell, 0), shape_at(position, cell, 1)
        for view in range(2 if black or white else 0):
            rows = 2 * black + view, 2 * (network.for_white + white) + 1 - view
            term = load(network.embeddings, rows[0]) + load(network.embeddings, rows[1])
            add(trainer.network_embeddings, rows[0], where_positive(term, load(sums, view)))
            add(trainer.network_embeddings, rows[1], where_positive(term, load(sums, view)))


@internal
def cross_entropy(trainer: Trainer, best: int) -> float:
    """Of the best move among those listed. It turns their `odds` from logarithms into gradients."""
    moves, odds, whole, loss = trainer.engine.moves, trainer.odds, 0.0, 0.0
    for at in range(moves.counts[0]):
        odds[at] = np.exp(min(odds[at], np.float32(30)))
        whole += odds[at]
    for at in range(moves.counts[0]):
        odds[at] /= whole
        if moves.lists[at] & CELL_MASK == best:
            loss = -np.log(odds[at] + 1e-9)
            odds[at] -= 1
    return loss


@internal
def learn_priorities(trainer: Trainer, best: int, danger: int) -> None:
    moves, position = trainer.engine.moves, trainer.engine.position
    for at in range(moves.counts[0]):
        trainer.odds[at] = (moves.lists[at] >> CELL_BITS) / ODDS
    trainer.losses[1] += cross_entropy(trainer, best)
    for at in range(moves.counts[0]):
        cell, gradient = moves.lists[at] & CELL_MASK, trainer.odds[at]
        for side in range(2):
            trainer.moves_by_shape[shape_entry(moves, position, cell, side, danger)] += gradient
            trainer.moves_by_offset[offset_entry(position, cell, side, danger)] += gradient


@inlined
def learn_correction(trainer: Trainer, cell: int, danger: int, part: int, error: Floats) -> Floats:
    """Gives the gradients of the hidden layer."""
    policy, position = trainer.engine.policy, trainer.engine.position
    layer, output = hidden_layer(policy, position, cell, part), (2 * danger + 1) * PARTS + part
    add(trainer.policy_dangers, output, error * layer)
    gradients = where_positive(layer, error * load(policy.dangers, output))
    for side in range(2):
        add(
            trainer.policy_cells, shape_row(policy, position, cell, side, AS_MOVE) + part, gradients
        )
    for direction in range(4):
        gated, row = (
            gradients * gate_at(policy, position, cell, direction, part),
            broadcast(np.float32(0)),
        )
        for distance in range(REACH):
            step = (distance + 1) * STEPS[direction]
            pair, weights = (
                pair_at(policy, cell, step, part),
                load(policy.distances, distance * PARTS + part),
            )
            row = row + pair * weights
            add(trainer.policy_distances, distance * PARTS + part, gated * pair)
            add(trainer.policy_vectors, vector_row(cell - step) + part, gated * weights)
            add(trainer.policy_vectors, vector_row(cell + step) + part, gated * weights)
        for side in range(2):
            add(
                trainer.policy_gates,
                gate_row(position, cell, side, direction) + part,
                gradients * row,
            )
    return gradients


@internal
def learn_policy(trainer: Trainer, best: int, danger: int) -> None:
    policy, moves, position = trainer.engine.policy, trainer.engine.moves, trainer.engine.position
    prepare_policy(policy, position, danger)
    for at in range(moves.counts[0]):
        priority, cell = moves.lists[at] >> CELL_BITS, moves.lists[at] & CELL_MASK
        trainer.odds[at] = priority / ODDS
        if priority >= UNLIKELY:
            trainer.odds[at] += correction(policy, position, cell, danger)
    trainer.losses[2] += cross_entropy(trainer, best)
    for half in range(PARTS):
        bias = zeros = broadcast(np.float32(0))
        for at in range(moves.counts[0]):
            if moves.lists[at] >> CELL_BITS >= UNLIKELY:
                cell, error = moves.lists[at] & CELL_MASK, broadcast(trainer.odds[at])
                bias = bias + learn_correction(trainer, cell, danger, half, error)
        add(trainer.policy_dangers, 2 * danger * PARTS + half, bias)
        for lane in range(LANES):
            value, row = broadcast(policy.sums[half * LANES + lane]), lane * PARTS + half
            add(trainer.policy_context, row, value * bias)
            trainer.policy_sums[half * LANES + lane] = total(bias * load(policy.context, row))
        for y in range(position.size):
            for cell in range(y * ROW, y * ROW + position.size):
                row = vector_row(cell) + half
                gradients = load(trainer.policy_vectors, row) + load(trainer.policy_sums, half)
                gradients = where_positive(load(policy.vectors, row), gradients)
                store(trainer.policy_vectors, row, zeros)
                for side in range(2):
                    row = shape_row(policy, position, cell, side, AS_NEIGHBOUR) + half
                    add(trainer.policy_cells, row, gradients)


@exported
def learn(trainer: Trainer, count: int) -> None:
    """Add up the losses and gradients of a batch, whose positions are all of one size."""
    position, plies = trainer.engine.position, trainer.plies
    for sample in range(count):
        at = trainer.batch[sample]
        row = COLUMNS * at
        stones, best, score = plies[row + STONES], plies[row + BEST], plies[row + SCORE]
        for stone in range(stones):
            position.changes[stone] = plies[COLUMNS * (at - stones + stone) + PLAYED]
        set_up(position, stones)
        if position.black_rule & RESTRICTED:
            for cell in range(CELLS):
                shape = shape_at(position, cell, position.turn)
                position.forbidden[cell] = shape == FORBIDDEN and cell != best
        learn_value(trainer, trainer.chances[at])
        theirs = best_shape(position, 1 - position.turn)
        if score > -DECIDED and list_moves(trainer.engine.moves, position, theirs):
            learn_priorities(trainer, best, danger_of(theirs))
            learn_policy(trainer, best, danger_of(theirs))


def chances_of(plies):
    """The training target for each position: the chance that the side to move wins.

    Going backwards through a match, it blends the chance by a position's own search with the next
    position's target. It starts afresh at a move that was not the best, and at each match.
    """
    chances, later = [], None
    for _, stones, played, best, score in reversed(plies.tolist()):
        later = None if later is None or best not in (NOWHERE, played) else 1 - later
        if best != NOWHERE or abs(score) > DECIDED:
            chance = 1 / (1 + np.exp(-score / UNIT))
            later = chance if later is None else chance + TD_LAMBDA * (later - chance)
        chances.append(later or 0.0)
        later = later if stones else None
    return chances[::-1]


class Fitting:
    """Adam, over the weights of one rule."""

    def __init__(self, weights, plies, rule):
        self.weights, self.sizes, self.steps = weights, plies["size"], 0
        self.moments = {
            name: np.zeros((2, *each.shape), np.float32) for name, each in weights.items()
        }
        self.trainer = trainer = Trainer()
        trainer.plies, trainer.chances = plies.view(np.int16), chances_of(plies)
        trainer.engine = Engine(memory_bits=4).search
        trainer.engine.position.load(Board(size=15, rule=rule))

    def gradients(self, batch):
        """The mean losses in value, priorities and policy, and their gradients by each weight."""
        trainer, tables = self.trainer, files.expand(self.weights)
        files.install(tables, trainer.engine)
        gradients = {name: np.zeros(table.shape, np.float32) for name, table in tables.items()}
        for name, table in gradients.items():
            setattr(trainer, name.replace(".", "_"), table)
        trainer.losses = 0
        for size in np.unique(self.sizes[batch]).tolist():
            trainer.engine.position.size, trainer.engine.policy.vectors = size, 0
            trainer.batch = batch[self.sizes[batch] == size]
            learn(trainer, len(trainer.batch))
        gradients |= {name: traits.T @ gradients[name] for name, traits in files.TRAITS.items()}
        return trainer.losses / len(batch), gradients

    def step(self, batch, rate):
        losses, gradients = self.gradients(batch)
        self.steps += 1
        for name, gradient in gradients.items():
            mean, square = self.moments[name]
            mean += 0.1 * (gradient - mean)
            square += max(0.01, 1 / self.steps) * (gradient * gradient - square)
            change = mean / (np.sqrt(square) + 0.01) + 0.02 * self.weights[name]
            self.weights[name] -= np.float32(rate * RATES.get(name, 1)) * change
        return losses


def fit(weights, plies, *, rule, epochs, rate):
    fitting, rng = Fitting(weights, plies, rule), np.random.default_rng(0)
    searched = np.flatnonzero(plies["best"] != NOWHERE)
    # The last matches are held out whole: positions of one match are much alike.
    training, validation = np.split(searched, [int(0.97 * len(searched))])
    print(
        f"{len(training)} positions; held out {fitting.gradients(validation)[0].round(4)}",
        flush=True,
    )
    steps = max(1, len(training) // BATCH)
    rates = iter(np.interp(np.linspace(0, 1, epochs * steps), [0, 0.1, 1], [0, rate, 0]))
    for epoch in range(1, epochs + 1):
        batches = np.array_split(rng.permutation(training), steps)
        seen = np.mean([fitting.step(batch, next(rates)) for batch in batches], axis=0)
        print(
            f"epoch {epoch}: {seen.round(4)}, held out {fitting.gradients(validation)[0].round(4)}",
            flush=True,
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("start", type=Path, help="the weights to start from, of any rule")
    parser.add_argument("out", type=Path)
    parser.add_argument("matches", type=Path, nargs="+")
    parser.add_argument("--epochs", type=int, default=4)
    parser.add_argument("--rate", type=float, default=0.005)
    arguments = parser.parse_args()
    records, weights = [np.load(path) for path in arguments.matches], files.read(arguments.start)
    rule, *others = {str(record["rule"]) for record in records}
    if others:
        parser.error(f"the matches are of more than one rule: {rule} and {others[0]}")
    for name in files.BY_COLOUR:
        weights[name] = weights[name][[0, -1] if rule == "renju" else [-1]]
    plies = np.concatenate([record["plies"] for record in records])
    fit(weights, plies, rule=rule, epochs=arguments.epochs, rate=arguments.rate)
    np.savez_compressed(
        arguments.out, **{name: each.astype(np.float16) for name, each in weights.items()}
    )


if __name__ == "__main__":
    main()
