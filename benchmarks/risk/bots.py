"""How often one Risk bot wins at a table of another, on the classic map with the default clock."""

import argparse
from math import sqrt
from pathlib import Path

import compete

TABLES = [
    ("general", "random", 2),
    ("general", "random", 4),
    ("general", "aggressor", 4),
    ("general", "first", 2),
    ("general", "first", 4),
]
FROZEN = {"first": Path(__file__).with_name("first_general.py")}


def wilson(wins, matches, z=1.96):
    """The 95% range of a share."""
    middle = (wins + z * z / 2) / (matches + z * z)
    reach = z * sqrt(wins * (matches - wins) / matches + z * z / 4) / (matches + z * z)
    return middle - reach, middle + reach


def row(bot, opponent, seats, **settings):
    table = [f"hero={bot}", *[str(FROZEN.get(opponent, opponent))] * (seats - 1)]
    played = compete.run("risk", bots=table, seats=seats, bots_dir=None, db=None, **settings)
    if played.skipped:
        return f"| `{bot}` | skipped: {played.skipped[0].reason} |"
    matches = played.matches
    wins = sum(match.winner == "hero" for match in matches)
    low, high = wilson(wins, len(matches))
    faults = sum(seat.fault is not None for match in matches for seat in match.seats)
    slowest = max(match.seat_of("hero").slowest for match in matches)
    return (
        f"| `{bot}` | {seats - 1} `{opponent}` | {wins} of {len(matches)} "
        f"| {low:.0%} to {high:.0%} | {slowest * 1000:.0f} ms | {faults} |"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--table", nargs=3, action="append", metavar=("BOT", "OPPONENT", "SEATS"))
    parser.add_argument("--matches", type=int, default=200)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()
    print("| Bot | Against | Wins | 95% range | Slowest move | Faults |\n|---|---|---|---|---|---|")
    for bot, opponent, seats in args.table or TABLES:
        line = row(bot, opponent, int(seats), matches=args.matches, seed=args.seed, jobs=args.jobs)
        print(line, flush=True)


if __name__ == "__main__":
    main()
