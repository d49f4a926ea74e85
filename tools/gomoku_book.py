"""Write Gomoku's built-in openings: random stones near the centre that `threats` judges even.

python tools/gomoku_book.py src/compete/plugins/gomoku/openings.txt
python tools/gomoku_book.py src/compete/plugins/gomoku/openings-renju.txt --rule renju
python tools/gomoku_book.py src/compete/plugins/gomoku/openings-caro.txt --rule caro
"""

import argparse
from itertools import product
from pathlib import Path
from random import Random
from typing import get_args

from gomoku_selfplay import scattered

from compete.bots.gomoku.threats.engine import Engine
from compete.bots.gomoku.threats.network import UNIT
from compete.plugins.gomoku.board import Rule

SIZE = 15
FILTERS = ((300, 0.5 * UNIT), (3000, 0.3 * UNIT), (20_000, 0.2 * UNIT))
"""Nodes to search, and how near to even an opening must score to go on to the next filter."""

EVEN_FOR_BLACK = {"renju": 0.35 * UNIT}
"""The score at which black wins half of the engine's matches against itself, if that is not 0."""


def canonical_form(offsets):
    """The same for openings that are mirror images of each other."""
    return min(
        sorted(
            (index & 1, *(flip_x * x, flip_y * y)[::turn]) for index, (x, y) in enumerate(offsets)
        )
        for flip_x, flip_y, turn in product((1, -1), repeat=3)
    )


def is_even(engine, board):
    even = EVEN_FOR_BLACK.get(board.rule, 0) * (1 if board.turn == 0 else -1)
    return all(
        abs(engine.think(board, nodes=nodes).score - even) <= limit for nodes, limit in FILTERS
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("out", type=Path)
    parser.add_argument("--count", type=int, default=400)
    parser.add_argument("--rule", choices=get_args(Rule), default="freestyle")
    arguments = parser.parse_args()
    engine = Engine(memory_bits=16)
    rng, middle, book = Random(1), SIZE // 2, {}
    while len(book) < arguments.count:
        stones, radius = rng.choice([(3, 4), (3, 5), (4, 3), (4, 4), (5, 3), (5, 4), (6, 3)])
        board = scattered(
            rng,
            size=SIZE,
            stones=stones,
            centre=(middle, middle),
            radius=radius,
            rule=arguments.rule,
        )
        if is_even(engine, board):
            offsets = [(x - middle, y - middle) for x, y in board.stones]
            book[tuple(canonical_form(offsets))] = ", ".join(f"{x},{y}" for x, y in offsets)
    header = "# Offsets from the centre, black first. Written by tools/gomoku_book.py."
    arguments.out.write_text("\n".join([header, *book.values()]) + "\n")


if __name__ == "__main__":
    main()
