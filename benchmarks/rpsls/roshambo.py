"""Wins less losses, in 1,000 throws of plain rock-paper-scissors, against the 43 bots of the
RoShamBo programming competitions. Needs `pip install open-spiel`, which holds them.

Any of the 43 may also be an entrant.
"""

from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

import pyspiel

from benchmarks.rpsls.scores import cost, margin, overall, parser, play

THROWS = 1000
WRAPPER = """\
import ctypes

import pyspiel

from compete import Bot

MOVES = (2, 3, 1)  # OpenSpiel counts rock, paper, scissors from 0.


class RoShamBo(Bot):
    game = "rpsls"

    def __init__(self):
        game = pyspiel.create_repeated_game("matrix_rps", {{"num_repetitions": {throws}}})
        self.state = game.new_initial_state()
        self.bot = pyspiel.make_roshambo_bot(self.seat, {name!r}, {throws})
        ctypes.CDLL(None).srandom(self.rng.getrandbits(31))  # They draw on C's generator.

    def observe(self, event):
        self.state.apply_actions([MOVES.index(move) for move in event])

    def choose(self, state):
        return MOVES[self.bot.step(self.state)]
"""


def main():
    flags = parser(__doc__, bots=["predictor", "greenberg", "iocainebot"], matches=4).parse_args()
    names = pyspiel.roshambo_bot_names()
    with TemporaryDirectory() as folder:
        for name in names:
            Path(folder, f"{name}.py").write_text(WRAPPER.format(name=name, throws=THROWS))
        results = {
            bot: play(bot, names, flags, bots_dir=folder, rules="rps", rounds=THROWS)
            for bot in flags.bots
        }
    print(f"{'':18}" + "".join(f"{bot:>12}" for bot in results))
    for name in names:
        margins = (mean(map(margin, scores[name])) for scores in results.values())
        print(f"{name:18}" + "".join(f"{each:12.0f}" for each in margins))
    for bot, scores in results.items():
        print(f"{bot}: {overall(scores, margin)}; {cost(scores)}")


if __name__ == "__main__":
    main()
