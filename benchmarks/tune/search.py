"""How much Elo `compete tune` leaves on the table, beside SPSA and Optuna's TPE.

All get the same landscapes and the same number of matches, which have no draws.
SPSA and TPE are each run in several set-ups, and the best on these very landscapes is reported.
TPE is slow, so it gets only the first tenth of the landscapes. It needs: pip install optuna
"""

import argparse
from itertools import product

import numpy as np

from benchmarks.tune.landscapes import PRACTICE, UNSEEN, Landscapes, play
from compete.tournament.tune.search import Search, round_sizes

SIZES = ((3, 1000), (4, 2000), (8, 2000), (8, 8000))


def duel(hills, first, second, rng, *, against, which=slice(None)):
    """Give the first's score from a pair of matches, or each one's from a pair with the start."""
    first, second = hills.elo(first, which), hills.elo(second, which)
    if not against:
        return play(first - second, rng)
    rival = hills.elo(hills.start[which], which)
    return play(np.stack([first, second], axis=-1) - rival[..., None], rng)


def ours(hills, matches, *, against):
    left = []
    for which in range(hills.count):
        rng, steps = np.random.default_rng([which, 1]), hills.levels[which] - 1
        search = Search(hills.levels[which], seed=which)
        played, scores = [], []
        for size in round_sizes(matches // (4 if against else 2)):
            duels = search.ask(size)
            first, second = duels[:, 0] / steps, duels[:, 1] / steps
            played.append(duels)
            scores.append(duel(hills, first, second, rng, against=against, which=which))
            search.fit(np.concatenate(played), np.concatenate(scores))
        left.append(-hills.elo(search.best() / steps, which))
    return {"": np.array(left)}


def spsa(hills, matches, *, against):
    """Run Spall's schedules, as Fishtest does, at 48 pairs of gains, with and without averaging."""
    gains = list(product((0.07, 0.1, 0.15, 0.2, 0.27, 0.35), 0.0005 * 2.0 ** np.arange(8)))
    last_width, last_rate = np.array(gains).T[..., None, None]
    rng, steps = np.random.default_rng(0), matches // (4 if against else 2)
    point, mean = np.tile(hills.start, (len(gains), 1, 1)), 0.0
    for step in range(1, steps + 1):
        width = last_width * (steps / step) ** 0.101
        rate = last_rate * (1.1 * steps / (0.1 * steps + step)) ** 0.602 * last_width / width
        signs = rng.choice([-1, 1], point.shape)
        # Whole numbers are rounded at random, so that a small step still tells two values apart.
        blur = (rng.random(point.shape) - 0.5) / (hills.levels - 1)
        first, second = (hills.rounded(point + side * width * signs + blur) for side in (1, -1))
        score = duel(hills, first, second, rng, against=against)
        lead = score[..., 0] - score[..., 1] if against else 2 * score - 1
        point = np.clip(point + rate * lead[..., None] * signs, 0, 1)
        mean += point * (step > steps // 2) / (steps - steps // 2)
    return {
        f"c={width}, step={rate}{note}": left
        for note, ends in (("", point), (", mean of the last half", mean))
        for (width, rate), left in zip(gains, -hills.elo(hills.rounded(ends)), strict=True)
    }


def tpe(hills, matches, *, against):
    """Run multivariate TPE. Each trial is a batch of matches against the starting values."""
    import optuna

    optuna.logging.set_verbosity(optuna.logging.ERROR)
    left = {}
    for trials, which in product((25, 50, 100, 200), range(-(-hills.count // 10))):
        rng, steps = np.random.default_rng([which, 1]), hills.levels[which] - 1
        sampler = optuna.samplers.TPESampler(multivariate=True, seed=which)
        study, points = optuna.create_study(direction="maximize", sampler=sampler), []
        for _ in range(trials):
            trial = study.ask()
            points.append([trial.suggest_int(str(n), 0, top) / top for n, top in enumerate(steps)])
            lead = hills.elo(np.array(points[-1]), which) - hills.elo(hills.start[which], which)
            study.tell(trial, play(lead, rng, matches=matches // trials))
        elo = hills.elo(np.array(points[study.best_trial.number]), which)
        left.setdefault(f"{trials} trials", []).append(-elo)
    return left


def main() -> None:
    methods = {"ours": ours, "spsa": spsa, "tpe": tpe}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--methods", nargs="+", choices=methods, default=methods)
    parser.add_argument("--landscapes", type=int, default=50, help="Of each shape.")
    parser.add_argument("--practice", action="store_true", help="Use the practice shapes.")
    parser.add_argument("--against", action="store_true", help="Play only a fixed opponent.")
    arguments = parser.parse_args()
    for (options, matches), name in product(SIZES, arguments.methods):
        results = [
            methods[name](
                Landscapes(shape, options=options, count=arguments.landscapes),
                matches,
                against=arguments.against,
            )
            for shape in (PRACTICE if arguments.practice else UNSEEN)
        ]
        left = {setup: np.array([each[setup] for each in results]) for setup in results[0]}
        setup, best = min(left.items(), key=lambda item: item[1].mean())
        print(
            f"{options} options, {matches} matches, {name}: {best.mean():.1f} "
            f"± {best.std() / best.size**0.5:.1f} Elo left {best.mean(axis=1).round(1)} {setup}",
            flush=True,
        )


if __name__ == "__main__":
    main()
