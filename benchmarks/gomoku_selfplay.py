"""Record positions from `threats` playing itself, for gomoku_train.py to learn from.

python benchmarks/gomoku_selfplay.py round1.npz --seconds 120 --nodes 3000 --seed 1
"""

import argparse
import time
from collections import defaultdict
from pathlib import Path
from random import Random

import numpy as np

from compete.bots.gomoku.native.vectors import ROW
from compete.bots.gomoku.threats.engine import WEIGHTS, Engine
from compete.bots.gomoku.threats.moves import list_moves
from compete.bots.gomoku.threats.network import UNIT
from compete.bots.gomoku.threats.position import CELL_MASK, CELLS
from compete.bots.gomoku.threats.search import DECIDED
from compete.plugins.gomoku import Board

LONGEST = 110
STRAYING = 0.12
"""The share of moves that are not the best: a search must judge the results of bad moves too."""
HINDSIGHT = 0.6
"""The weight of what happened later, against a position's own search."""


def scattered(rng, *, size, stones, centre, spread, rule="freestyle"):
    board = Board(size=size, rule=rule)
    near = [
        (x, y)
        for x, y in board.legal_moves(0)
        if max(abs(x - centre[0]), abs(y - centre[1])) <= spread
    ]
    for cell in rng.sample(near, stones):
        board.play(cell)
    return board


def random_start(rng, engine):
    """A few stones anywhere, though mostly near the middle and not too one-sided."""
    while True:
        size = rng.choice([15, 15, 15, 15, 20])
        centre = [round(rng.triangular(0, size - 1)) for _ in "xy"]
        stones, spread = rng.randint(2, 7), rng.randint(2, 4)
        board = scattered(rng, size=size, stones=stones, centre=centre, spread=spread)
        if abs(engine.think(board, nodes=200).score) < rng.uniform(0.5, 2) * UNIT:
            return board


def describe(engine):
    """The position that the engine last thought about, and its moves from likeliest to least."""
    position, moves = engine.search.position, engine.search.moves
    shapes = position.shapes.reshape(2, CELLS)
    ours, theirs = shapes[position.turn], shapes[1 - position.turn]
    count = list_moves(moves, position, int(theirs.max()))
    ranked = np.sort(moves.lists[:count])[::-1] & CELL_MASK
    cells = np.flatnonzero(ours | theirs)
    listed = np.zeros(CELLS, np.int16)
    listed[ranked] = 1
    rows = np.column_stack([cells, ours[cells], theirs[cells], listed[cells]]).astype(np.int16)
    return rows, ranked


def play(rng, engine, record, *, nodes):
    board, plies = random_start(rng, engine), []
    while board.to_move() and len(board.stones) < LONGEST:
        move, score, depth = engine.think(board, nodes=nodes)
        if score > DECIDED and depth <= 1:
            plies.append((None, 1.0, False))
            break
        if depth == 0:
            plies.append((None, None, False))
            board.play(move)
            continue
        rows, ranked = describe(engine)
        best = move[1] * ROW + move[0]
        facts = (rows, engine.search.position.path[:2].copy(), best if score > -DECIDED else -1)
        chosen = rng.choice(ranked[: rng.choice([3, 6, 20])]) if rng.random() < STRAYING else best
        plies.append((facts, 1 / (1 + np.exp(-score / UNIT)), chosen != best))
        board.play((int(chosen) % ROW, int(chosen) // ROW))
    later = None
    for facts, chance, strayed in reversed(plies):
        later = None if later is None or strayed else 1 - later
        if chance is not None:
            later = chance if later is None else chance + HINDSIGHT * (later - chance)
        if facts:
            for name, value in zip(
                ("rows", "last", "best", "chance"), (*facts, later), strict=True
            ):
                record[name].append(value)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--weights", type=Path, default=WEIGHTS)
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--nodes", type=int, default=3000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    engine = Engine(memory_bits=15, weights=arguments.weights)
    rng, record, matches = Random(arguments.seed), defaultdict(list), 0
    end = time.process_time() + arguments.seconds
    while time.process_time() < end:
        play(rng, engine, record, nodes=arguments.nodes)
        matches += 1
    rows = record.pop("rows")
    np.savez(arguments.out, rows=np.concatenate(rows), counts=list(map(len, rows)), **record)
    print(f"{len(rows)} positions from {matches} matches")


if __name__ == "__main__":
    main()
