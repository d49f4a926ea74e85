"""Whether Rapfi forbids the same cells as our Renju does, in random positions.

python -m benchmarks.gomoku.renju path/to/pbrain-rapfi

Rapfi's config.toml must have coord_conversion_mode = "none". The manual's figure is for Rapfi's
commit 3aedf3a. In the same positions, c-gomoku-cli's `check_forbidden_move` forbids 46 cells more.
Each of those makes five, so it wins here.
"""

import argparse
import re
import subprocess
from collections import Counter
from pathlib import Path
from random import Random

from compete.plugins.gomoku import Board

SIZE = 15


def positions(count, rng):
    """Black is to move in each. Its stones are crowded, so that threes and fours overlap."""
    cells = [(x, y) for x in range(SIZE) for y in range(SIZE)]
    for _ in range(count):
        board, side = Board(size=SIZE, rule="renju"), rng.randint(6, 11)
        left, top = (rng.randint(0, SIZE - side) for _ in range(2))
        near = [(x, y) for x, y in cells if 0 <= x - left < side and 0 <= y - top < side]
        for _ in range(2 * rng.randint(4, side * side // 3)):
            seat = board.turn
            for cell in rng.sample(cells if seat else near, len(near)):
                if not board.why_illegal(seat, cell) and not board.wins(seat, cell):
                    board.apply(cell)
                    break
        if board.turn:
            board.undo()
        if board.to_move():
            yield board


def forbidden_by(program, boards):
    lines = ["INFO rule 4", f"START {SIZE}"]
    for board in boards:
        stones = [f"{x},{y},{1 + index % 2}" for index, (x, y) in enumerate(board.stones)]
        lines += ["YXBOARD", *stones, "DONE", "YXSHOWFORBID"]
    said = subprocess.check_output([program], input="\n".join([*lines, "END\n"]), text=True)
    for digits in re.findall(r"FORBID (\d*)\.", said):
        yield {(int(x), int(y)) for x, y in re.findall(r"(\d\d)(\d\d)", digits)}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rapfi", type=Path)
    parser.add_argument("--positions", type=int, default=20_000)
    arguments = parser.parse_args()
    boards, counts = list(positions(arguments.positions, Random(0))), Counter()
    for board, theirs in zip(boards, forbidden_by(arguments.rapfi.resolve(), boards), strict=True):
        ours = board.forbidden()
        counts.update(["positions", *ours.values()])
        counts["disagreements"] += len(theirs ^ ours.keys())
        if theirs != ours.keys():
            print("They differ at", theirs ^ ours.keys(), "after", board.stones)
    print(dict(counts))


if __name__ == "__main__":
    main()
