"""Attrition's bots against each other, with the default options."""

import argparse

from benchmarks.attrition.scores import heading, play

PAIRINGS = [("hunter", "walker"), ("marshal", "hunter")]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--pair", nargs=2, action="append", metavar="BOT")
    parser.add_argument("--matches", type=int, default=600)
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--jobs", type=int, default=1)
    args = parser.parse_args()
    print(heading("Pairing"))
    for bot, opponent in args.pair or PAIRINGS:
        score = play(bot, opponent, matches=args.matches, seed=args.seed, jobs=args.jobs)
        print(score.row(f"`{bot}` against `{opponent}`"), flush=True)


if __name__ == "__main__":
    main()
