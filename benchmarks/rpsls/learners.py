"""Wins less losses, in 1,000 throws of plain rock-paper-scissors, against opponents that learn.

They are those of learning_robots.py, or else the bots in a folder. Programs from
rpscontest.com play there in the form that Kaggle's competition gave them.
"""

from pathlib import Path

from benchmarks.rpsls import learning_robots
from benchmarks.rpsls.scores import cost, margin, overall, parser, play, with_error


def main():
    arguments = parser(__doc__, bots=["predictor"], matches=10)
    arguments.add_argument("--folder", type=Path, help="opponents to play instead of our own")
    flags = arguments.parse_args()
    for bot in flags.bots:
        if flags.folder:
            opponents = [str(path) for path in sorted(flags.folder.glob("*.py"))]
        else:
            source = learning_robots.__file__
            opponents = [f"{name}={source}:kind={name}" for name in learning_robots.KINDS]
        scores = play(bot, opponents, flags, rules="rps", rounds=1000)
        for name, each in scores.items():
            print(f"{name:30}{with_error([*map(margin, each)]):>16}")
        print(f"{bot}: {overall(scores, margin)}; {cost(scores)}", flush=True)


if __name__ == "__main__":
    main()
