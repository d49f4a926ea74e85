"""Record matches of `threats` against itself, for gomoku_train.py to learn from.

python tools/gomoku_selfplay.py round1.npz --seconds 120 --nodes 1000 --seed 1
"""

import argparse
import time
from pathlib import Path
from random import Random
from typing import get_args

import numpy as np

from compete.bots.gomoku.native.vectors import ROW
from compete.bots.gomoku.threats.engine import Engine
from compete.bots.gomoku.threats.moves import list_moves
from compete.bots.gomoku.threats.network import UNIT
from compete.bots.gomoku.threats.position import CELL_MASK, NOWHERE, best_shape
from compete.bots.gomoku.threats.search import DECIDED
from compete.plugins.gomoku import Board
from compete.plugins.gomoku.board import Rule

LONGEST = 110
EXPLORATION = 0.12
"""The share of moves that are not the best: a search must judge the results of bad moves too."""

RECORD = np.dtype(
    [("size", "i2"), ("stones", "i2"), ("played", "i2"), ("best", "i2"), ("score", "i2")]
)
"""One position of a match. `best` is `NOWHERE` if it was not searched."""


def scattered(rng, *, size, stones, centre, radius, rule="freestyle"):
    board = Board(size=size, rule=rule)
    near = [
        (x, y)
        for x, y in board.legal_moves(0)
        if max(abs(x - centre[0]), abs(y - centre[1])) <= radius
    ]
    for cell in rng.sample(near, stones):
        board.play(cell)
    return board


def random_start(rng, engine, rule):
    """A few stones anywhere, though mostly near the middle and not too one-sided."""
    while True:
        size = 15 if rule == "renju" else rng.choice([15, 15, 15, 15, 20])
        centre = [round(rng.triangular(0, size - 1)) for _ in "xy"]
        stones, radius = rng.randint(2, 7), rng.randint(2, 4)
        board = scattered(rng, size=size, stones=stones, centre=centre, radius=radius, rule=rule)
        if abs(engine.think(board, nodes=200).score) < rng.uniform(0.5, 2) * UNIT:
            return board


def likeliest_moves(engine):
    """In the position that the engine last thought about."""
    position, moves = engine.search.position, engine.search.moves
    count = list_moves(moves, position, best_shape(position, 1 - position.turn))
    return (np.sort(moves.lists[:count])[::-1] & CELL_MASK).tolist()


def play(rng, engine, *, rule, nodes):
    board = random_start(rng, engine, rule)
    plies = [(board.size, n, y * ROW + x, NOWHERE, 0) for n, (x, y) in enumerate(board.stones)]
    while board.to_move() and len(board.stones) < LONGEST:
        (x, y), score, depth = engine.think(board, nodes=nodes)
        played = best = y * ROW + x
        if depth and rng.random() < EXPLORATION:
            played = rng.choice(likeliest_moves(engine)[: rng.choice([3, 6, 20])])
        plies.append((board.size, len(board.stones), played, best if depth else NOWHERE, score))
        if score > DECIDED and not depth:
            break
        board.play((played % ROW, played // ROW))
    return np.array(plies, RECORD)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--rule", choices=get_args(Rule), default="freestyle")
    parser.add_argument("--seconds", type=float, default=120)
    parser.add_argument("--nodes", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=1)
    arguments = parser.parse_args()
    engine, rng, matches = Engine(memory_bits=15), Random(arguments.seed), []
    end = time.process_time() + arguments.seconds
    while time.process_time() < end:
        matches.append(play(rng, engine, rule=arguments.rule, nodes=arguments.nodes))
    plies = np.concatenate(matches)
    np.savez_compressed(arguments.out, plies=plies, rule=arguments.rule)
    print(f"{np.sum(plies['best'] != NOWHERE)} positions from {len(matches)} matches")


if __name__ == "__main__":
    main()
