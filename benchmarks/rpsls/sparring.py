"""Rounds won, of 2,000, against each of the 16 sparring robots."""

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
