"""Wins less losses, in 1,000 throws of plain rock-paper-scissors, against opponents that learn.

They are those of learning_robots.py, or else the bots in a folder. Programs from
rpscontest.com play there in the form that Kaggle's competition gave them.

The manual's means are over these programs, with `predictor`'s margin against each:

    IOU2                       A  +134 ± 7      ARE_YOU_A_LUCKER             B  +13 ± 6
    centrifugal_bumblepuppy_v4 A   +46 ± 7      BAYES_14                     B  +47 ± 6
    dllu1                      A   +63 ± 5      RPS_META_FIX *               B  +11 ± 5
    testing_please_ignore      A   +56 ± 7      centrifugal_bumblepuppy_13   C   +1 ± 5
                                                centrifugal_bumblepuppy_16h* C   +5 ± 4
                                                centrifugal_bumblepuppy_1000 C   -1 ± 6
                                                testinonmo                   C  +38 ± 7

Those on the left were read while `predictor` was designed. The scores against the two with a *
were used to choose when it acts on its hints alone.

The copies are on GitHub. A is dojo/black_belt of alxthm/rld-project, and C is opponents/ of
hav4ik/rock-paper-scissors: both play unchanged. B is rpskaggle/agents/rpscontest_bots.py of
0Zeta/RockPaperScissors, whose programs play inside a bot that sets `input` and reads `output`.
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
