"""What share of a `beats` part a bot earns, by its distance from the line.

Results are drawn by chance, with no draws, and go through the test that `compete marks` uses.
"""

import argparse
import math
from random import Random
from statistics import fmean, pstdev

from compete.classroom.beats import BeatsTest
from compete.platform.records import Match, Pool, Seat
from compete.settings import Scheme

POOL = Pool(game="simulated", version=0, seats=2)
LOST, WON = (
    Match(pool=POOL, seats=[Seat(bot="student", rank=own), Seat(bot="opponent", rank=3 - own)])
    for own in (2, 1)
)


def tested(scheme: Scheme, *, elo: float, rng: Random) -> BeatsTest:
    odds = scheme.beats_share / (1 - scheme.beats_share) * math.pow(10, elo / 400)
    test = BeatsTest(scheme, POOL, bot="student")
    while not test.is_over:
        test.add(rng.choices([LOST, WON], [1, odds], k=2))
    return test


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--bots", type=int, default=1000, help="At each distance.")
    parser.add_argument("--share", type=float, default=Scheme().beats_share)
    parser.add_argument("--matches", type=int, default=Scheme().beats_matches)
    given = parser.parse_args()
    scheme, rng = Scheme(beats_share=given.share, beats_matches=given.matches), Random(1)
    print("  Elo   Share  Deviation  Borderline  Matches")
    for elo in (-800, -200, -100, -50, 0, 50, 100, 200, 800):
        tests = [tested(scheme, elo=elo, rng=rng) for _ in range(given.bots)]
        shares = [each.share for each in tests]
        borderline = fmean(not each.is_decided for each in tests)
        matches = fmean(each.matches for each in tests)
        mean, deviation = fmean(shares), pstdev(shares)
        print(f"{elo:+5} {mean:7.1%} {deviation:10.1%} {borderline:11.0%} {matches:8.0f}")


if __name__ == "__main__":
    main()
