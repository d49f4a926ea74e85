"""Playing one bot against another at Attrition through the referee, and summing up the result."""

from collections import defaultdict
from math import sqrt
from statistics import fmean, variance
from typing import NamedTuple

import compete

Z = 1.96


class Score(NamedTuple):
    matches: int
    wins: int
    draws: int
    share: float
    low: float
    high: float
    troops: float
    enemy_troops: float
    seconds: float
    """The CPU time that the two bots were charged in a match."""

    def row(self, label):
        record = f"{self.wins}-{self.draws}-{self.matches - self.wins - self.draws}"
        return (
            f"| {label} | {record} | {self.share:.1%} | {self.low:.1%} to {self.high:.1%} "
            f"| {self.troops:.0f} | {self.enemy_troops:.0f} | {self.seconds:.2f} |"
        )


def heading(label):
    columns = [label, "W-D-L", "Score", "95% range", "Troops left", "Enemy's", "CPU s a match"]
    return f"| {' | '.join(columns)} |\n{'|---' * len(columns)}|"


def play(bot, opponent, *, matches, seed, jobs, options=None):
    """Each map is played from both seats. The clock is too long to matter."""
    played = compete.run(
        "attrition",
        bots=[f"ours={bot}", f"theirs={opponent}"],
        matches=matches,
        options=options,
        move_time="10s",
        seed=seed,
        jobs=jobs,
        bots_dir=None,
        db=None,
    ).matches
    played = [match for match in played if match.status == "finished"]
    if len(played) != matches or any(seat.fault for match in played for seat in match.seats):
        raise SystemExit(f"{bot} against {opponent}: not every match was played to its end.")
    by_map = defaultdict(list)
    for match in played:
        by_map[match.rotation].append({"ours": 1, None: 0.5, "theirs": 0}[match.winner])
    results = [result for pair in by_map.values() for result in pair]
    return Score(
        matches,
        results.count(1),
        results.count(0.5),
        fmean(results),
        *interval([fmean(pair) for pair in by_map.values()], matches=matches),
        troops=fmean(match.seat_of("ours").points for match in played),
        enemy_troops=fmean(match.seat_of("theirs").points for match in played),
        seconds=fmean(sum(seat.seconds for seat in match.seats) for match in played),
    )


def interval(maps, *, matches):
    """Wilson's 95% interval, widened if the two matches of a map tend to go the same way."""
    share = fmean(maps)
    spread = variance(maps) / len(maps) if len(maps) > 1 else 0
    count = min(matches, share * (1 - share) / spread) if spread else matches
    centre = share + Z**2 / (2 * count)
    reach = Z * sqrt(share * (1 - share) / count + (Z / (2 * count)) ** 2)
    return [(centre + side * reach) / (1 + Z**2 / count) for side in (-1, 1)]
