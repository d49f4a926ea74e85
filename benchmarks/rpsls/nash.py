"""Rounds won less rounds lost, of 2,000, against the equilibrium mix. Even is 0."""

from benchmarks.rpsls.scores import cost, margin, overall, parser, play


def main():
    flags = parser(__doc__, bots=["predictor"], matches=40).parse_args()
    for bot in flags.bots:
        scores = play(bot, ["nash"], flags)
        print(f"{bot}: {overall(scores, margin)}; {cost(scores)}")


if __name__ == "__main__":
    main()
