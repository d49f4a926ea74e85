"""Rounds won, of 2,000, against each of the 16 sparring robots.

In the order of the kinds, one match of the contest winner's own program won 1962, 1954, 1959, 1965,
1528, 1962, 913, 1917, 1928, 1765, 1947, 1931, 1854, 1555, 1926 and 1824. Luck against kind 12 moves
the mean of one match each by about 1.4.
"""

from statistics import mean

from benchmarks.rpsls.scores import cost, overall, parser, play
from compete.bots.rpsls.baselines import STRATEGIES


def main():
    flags = parser(__doc__, bots=["predictor", "lstm"], matches=6).parse_args()
    for bot in flags.bots:
        scores = play(bot, [f"robot{kind}=robot:kind={kind}" for kind in STRATEGIES], flags)
        print(f"{bot}\n{'':10}{'mean':>8}{'least':>8}{'seconds':>9}")
        for name, each in scores.items():
            won, _, seconds = zip(*each, strict=True)
            print(f"{name:10}{mean(won):8.0f}{min(won):8}{mean(seconds):9.2f}")
        print(f"mean {overall(scores, lambda score: score.won)}; {cost(scores)}\n", flush=True)


if __name__ == "__main__":
    main()
