"""Simulations with known strengths: do intervals cover, does the ladder save, does the SPRT err?

No game is played: results are drawn from the Elo curve, and go through the real formats and fit.
"""

import argparse

from simulated import better_by_points, coverage, points_coverage, rating_error, sequential_tests

from compete.leaderboard.comparison.sprt import Sprt

FIELDS = {
    "12 bots, 10 matches a pairing": {"bots": 12, "matches": 10},
    "the same, half of the setups decide both matches": {"bots": 12, "matches": 10, "shared": 0.5},
    "the same, 30% draws between even bots": {"bots": 12, "matches": 10, "drawn": 0.3},
    "30 bots of deviation 400, 2 matches a pairing": {"bots": 30, "matches": 2, "deviation": 400},
    "13 bots, 12 matches a table of four": {"bots": 13, "seats": 4, "matches": 12},
    "the same, half of the setups decide all four": {
        "bots": 13,
        "seats": 4,
        "matches": 12,
        "shared": 0.5,
    },
    "8 bots, 8 matches a table of four": {"bots": 8, "seats": 4, "matches": 8},
    "20 bots, a ladder of 600 matches": {"bots": 20, "name": "ladder", "budget": 600, "trials": 50},
}


def intervals() -> None:
    for label, field in FIELDS.items():
        print(f"{coverage(**{'trials': 3000 // field['bots']} | field):.1%} covered: {label}")


def points() -> None:
    for label, field in {
        "6 lone bots, 10 deals": {"deals": 10},
        "6 lone bots, 100 deals": {"deals": 100},
        "the same, with skewed luck": {"deals": 100, "skewed": True},
        "6 bots in teams of two, 10 deals": {"deals": 10, "seats": 2},
    }.items():
        print(f"{points_coverage(trials=1000, bots=6, **field):.1%} covered: {label}")
    for effect in (0, 0.122):
        better = better_by_points(Sprt(), effect=effect, trials=500)
        print(f"A gain of {effect} standard deviations, 500 tests: 'better' in {better:.1%}")


def ladder() -> None:
    for matches, trials in ((2, 60), (4, 30)):
        whole = 50 * 49 // 2 * matches
        budget = whole * 2 // 3
        errors = (
            rating_error("round-robin", trials=trials, matches=matches),
            rating_error("ladder", trials=trials, budget=budget),
        )
        print(
            f"50 bots, {trials} fields: a round robin of {whole} matches is off by {errors[0]:.1f} "
            f"Elo, and a ladder of {budget} by {errors[1]:.1f}"
        )


def sprt() -> None:
    for elo, trials in ((0, 500), (30, 200), (100, 50)):
        found = sequential_tests(Sprt(), elo=elo, trials=trials)
        print(
            f"{elo} Elo stronger, {trials} tests: 'better' in {found['better']:.1%}, "
            f"after {found['pairs']:.0f} pairs on average"
        )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (intervals, points, ladder, sprt)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("part", choices=parts)
    parts[parser.parse_args().part]()
