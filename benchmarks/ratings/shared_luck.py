"""How many matches `compete compare` needs in Leduc poker, with shared luck and without.

The two bots differ in one way: the new one folds a lone jack to a raise in the second round.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import fmean

from compete.entrants.environment import Environment
from compete.leaderboard.comparison.sprt import Sprt
from compete.settings import Settings
from compete.tournament.compare import plan_comparison

BOT = r"""
import re
from compete import Bot

FOLD, CALL, RAISE = range(3)

class Player(Bot):
    def __init__(self, folds=False):
        self.folds = folds

    def choose(self, state):
        seen, legal = state.view(self.seat)["observation"], state.legal_moves(self.seat)
        own, *public = (int(card) // 2 for card in re.findall(r"(?:Private|Public): (\d)", seen))
        if (own == 2 or [own] == public) and RAISE in legal:
            return RAISE
        is_lone_jack = own == 0 and public not in ([], [0])
        return FOLD if self.folds and is_lone_jack and FOLD in legal else CALL
"""


def compare(folder: Path, *, luck: str, seed: int, most: int) -> tuple[int, str]:
    bots = ["new=player:folds=true", "old=player"]
    settings = Settings(game="openspiel/leduc_poker", bots=bots, matches=most, seed=seed, luck=luck)
    environment = Environment(settings.replace(jobs=1), bots=folder)
    run, comparison = plan_comparison(environment, test=Sprt())
    played = []
    with environment, run:
        run.play(lambda match: (played.append(match.id), comparison.add(match)))
    return len(played), comparison.verdict or "undecided"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--matches", type=int, default=6000, help="Give up after this many.")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, "player.py").write_text(BOT)
        for luck in ("shared", "fresh"):
            results = [
                compare(Path(folder), luck=luck, seed=seed, most=arguments.matches)
                for seed in range(arguments.seeds)
            ]
            counts = sorted(count for count, _ in results)
            found = sum(verdict == "better" for _, verdict in results)
            print(
                f"{luck}: {fmean(counts):,.0f} matches on average ({counts[0]} to {counts[-1]}); "
                f"the gain was found in {found} of {len(results)} comparisons",
                flush=True,
            )


if __name__ == "__main__":
    main()
