"""The speed of `alphabeta` on 19 x 19, as the referee times it. Run it on a quiet machine.

python -m benchmarks.gomoku.alphabeta
"""

import argparse
import tempfile
from pathlib import Path
from statistics import median

import compete
from compete.bots.gomoku.classic.search import search
from compete.plugins.gomoku import Gomoku


def play(options, *, matches):
    """Its matches against `greedy`, and the wall time of each of its moves."""
    with tempfile.TemporaryDirectory() as scratch:
        db = Path(scratch) / "compete.db"
        result = compete.run(
            "gomoku",
            bots=[f"timed=alphabeta:{options}", "greedy"],
            matches=matches,
            move_time="60s",
            clock="wall",
            seed=1,
            jobs=1,
            bots_dir=None,
            db=db,
        )
        played = [compete.replay(match.id, db=db) for match in result.matches]
    moves = [(match.seats[move.seat].bot, move.seconds) for match in played for move in match.log]
    return played, [seconds for bot, seconds in moves if bot == "timed"]


def values_agree(match):
    """A value never reaches the referee, so this searches a match's first positions again."""
    board = Gomoku().start(match.setup)
    for move in match.events[:6]:
        if search(board, depth=5, reach=2) != search(board, depth=5, reach=2, threads=2):
            return False
        board.play(move)
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--matches", type=int, default=4, help="for each number of threads")
    arguments = parser.parse_args()
    _, times = play("depth=3", matches=20)
    print(f"depth 3: median {median(times) * 1000:.1f} ms over {len(times)} moves", flush=True)
    alone, slow = play("depth=5,threads=1", matches=arguments.matches)
    shared, fast = play("depth=5,threads=2", matches=arguments.matches)
    print(
        f"depth 5, {len(slow)} moves: one thread {sum(slow):.2f} s, two {sum(fast):.2f} s, "
        f"{sum(slow) / sum(fast):.2f} times as fast"
    )
    print("same moves:", [match.events for match in alone] == [match.events for match in shared])
    print("same values:", values_agree(alone[0]))


if __name__ == "__main__":
    main()
