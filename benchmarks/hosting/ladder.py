"""How often a 95% interval holds the truth once a hosted ladder rests.

No game is played: results are drawn from the Elo curve, and go through the real ladder, store and
fit. The ladder's rule is set beside one that stops a version early once its place looks clear.
"""

import argparse
from statistics import fmean

from simulated_ladder import Simulation

from compete.hosting.matchmaker import Matchmaker

FIELDS = {
    "2 bots, 100 Elo apart": [0, 100],
    "2 equal bots": [0, 0],
    "5 bots, 100 Elo apart": [0, 100, 200, 300, 400],
}


class StopsEarly(Matchmaker):
    """A version asks for no more once it has 20 matches and its interval overlaps no other."""

    def _is_short_of_matches(self, player) -> bool:
        own, rows = player.row, [each.row for each in self._players if each.row]
        is_clear = own and all(e is own or e.high <= own.low or own.high <= e.low for e in rows)
        return super()._is_short_of_matches(player) and not (is_clear and player.matches >= 20)


def simulate(kind: type[Matchmaker], elos: list[int], *, seed: int) -> list[tuple[bool, int]]:
    """Play one contest. Give, for each bot, whether its interval holds, and its matches."""
    contest = Simulation(seed=seed, kind=kind)
    for number, elo in enumerate(elos):
        contest.enter(f"bot{number}", 1500 + elo - fmean(elos))
    contest.play(lag=5)
    return [(e.low <= contest.elos[e.bot] <= e.high, e.matches) for e in contest.standings().rows]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--intervals", type=int, default=2000, help="For each field and rule.")
    intervals = parser.parse_args().intervals
    for label, elos in FIELDS.items():
        for rule, kind in [("the ladder", Matchmaker), ("stopping early", StopsEarly)]:
            seeds = range(intervals // len(elos))
            rows = [row for seed in seeds for row in simulate(kind, elos, seed=seed)]
            held, matches = map(fmean, zip(*rows, strict=True))
            print(f"{held:.1%} hold, after {matches:.0f} matches each: {label}, {rule}", flush=True)
