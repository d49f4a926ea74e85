"""Rounds won, of 2,000, against robots beyond the 16. They play as dropped contest robots."""

import shutil
import sys
from importlib import import_module
from itertools import groupby
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory

from benchmarks.rpsls.scores import cost, overall, parser, play

HERE = Path(__file__).parent
sys.path.append(str(HERE))  # The robots import each other by bare names, as in a dropped folder.


def drop_robots(module, folder):
    names = list(import_module(module).ROBOTS)
    for name in names:
        (folder / name).mkdir()
        for source in HERE.glob("*_robots.py"):
            shutil.copy(source, folder / name)
        robot = f"from {module} import ROBOTS\n\nget_robot_move = ROBOTS[{name!r}]\n"
        (folder / name / "bot.py").write_text(robot)
    return names


def main():
    flags = parser(__doc__, bots=["predictor", "lstm"], matches=2)
    flags.add_argument("--robots", choices=["unseen", "practice"], default="unseen")
    flags = flags.parse_args()
    with TemporaryDirectory() as folder:
        names = drop_robots(f"{flags.robots}_robots", Path(folder))
        for bot in flags.bots:
            scores = play(bot, names, flags, bots_dir=folder)
            won = {name: mean(score.won for score in scores[name]) for name in names}
            print(bot)
            for family, members in groupby(names, key=lambda name: name.partition("-")[0]):
                results = {name: won[name] for name in members}
                print(f"{family:32}{mean(results.values()):6.0f}")
                print("\n".join(f"  {name:30}{each:6.0f}" for name, each in results.items()))
            middle = median(won.values())
            print(f"mean {overall(scores, lambda score: score.won)}, median {middle:.0f}")
            print(f"{cost(scores)}\n", flush=True)


if __name__ == "__main__":
    main()
