"""Tournaments between bots of known strength, for the tests and benchmarks of ratings."""

from collections import Counter, namedtuple
from itertools import permutations
from random import Random

import numpy as np
from msgspec.structs import replace

from compete.leaderboard.ratings.elo import ELO_PER_LOG_ODDS, fit
from compete.leaderboard.ratings.outcomes import Outcomes
from compete.leaderboard.ratings.points import Means
from compete.leaderboard.ratings.spool import make_rows
from compete.leaderboard.rows import BotVersion
from compete.platform.records import DEFAULT_PRIOR
from compete.tournament.formats import schedule_for
from compete.tournament.formats.schedule import Field

Result = namedtuple("Result", "bots ranks faulted rotation digest", defaults=[0])


def play(name, elos, *, rng, advantage=0.0, shared=0.0, drawn=0.0, crashers=(), **settings):
    """The results of a format. Any two bots at a table follow the Elo curve.

    `shared` is the chance that a rotation's setup fixes the bots' luck for all of its matches.
    `drawn` is how often two even bots draw, in a game of two seats.
    """
    results = []
    settings = {"seats": 2, "matches": 2, "seed": int(rng.integers(1 << 30))} | settings
    field = replace(Field(size=len(elos), **settings), results=lambda: results)
    strengths, seats = np.asarray(elos) / ELO_PER_LOG_ODDS, field.seats
    bonus = np.eye(seats)[0] * advantage / ELO_PER_LOG_ODDS
    rotation = 0
    for tables in schedule_for(name, field).rounds:
        for table in tables:
            for number in range(table.matches):
                turn = number % seats
                if turn == 0:
                    rotation, is_fixed = rotation + 1, rng.random() < shared
                if turn == 0 or not is_fixed:
                    luck, nerve = rng.gumbel(size=seats).tolist(), rng.random()
                bots = table.bots[turn:] + table.bots[:turn]
                level = strengths[list(bots)] + bonus
                form = (level + (luck[turn:] + luck[:turn])).tolist()
                faulted = tuple(bot in crashers for bot in bots)
                form = [
                    -np.inf if fault else each for each, fault in zip(form, faulted, strict=True)
                ]
                ranks = tuple(1 + sum(other > each for other in form) for each in form)
                if drawn:
                    ranks = _with_draws(level[0] - level[1], drawn=drawn, chance=nerve)
                results.append(Result(bots, ranks, faulted, rotation))
    return results


def _with_draws(gap, *, drawn, chance):
    expected = 1 / (1 + np.exp(-gap))
    half = drawn * min(expected, 1 - expected)
    return (1, 2) if chance < expected - half else (1, 1) if chance < expected + half else (2, 1)


def outcomes_of(results, size):
    bots = np.array([result.bots for result in results])
    matches = make_rows(
        bot=bots,
        rank=np.array([result.ranks for result in results]),
        rotation=np.array([result.rotation for result in results]),
        forfeited=np.zeros(bots.shape, dtype=bool),
        weight=np.ones(len(bots)),
    )
    return Outcomes([matches], size=size, seats=bots.shape[1])


def rating_misses(results, elos):
    """How far each rating is from the truth, and its standard error, in Elo."""
    fitted = fit(outcomes_of(results, len(elos)), prior=DEFAULT_PRIOR)
    truth = np.asarray(elos) - np.mean(elos)
    errors = fitted.uncertainty.errors()[:-1] * ELO_PER_LOG_ODDS
    return fitted.strengths[:-1] * ELO_PER_LOG_ODDS - truth, errors


def coverage(*, trials, bots, deviation=200, name="round-robin", seed=1, **settings):
    """The share of 95% intervals that hold the true rating."""
    rng, covered = np.random.default_rng(seed), []
    for _ in range(trials):
        elos = rng.normal(0, deviation, bots)
        off, errors = rating_misses(play(name, elos, rng=rng, advantage=35, **settings), elos)
        covered.append(np.abs(off) < 1.96 * errors)
    return float(np.mean(covered))


def points_coverage(*, trials, bots, deals, seats=1, skewed=False, seed=1):
    """The share of 95% intervals that hold the true mean, when all tables share their deals.

    A table scores its bots' skills, the deal's luck and as much luck of its own.
    """
    rng, covered = np.random.default_rng(seed), []
    tables = np.array(list(permutations(range(bots), seats)))
    seated, deal = tables.repeat(deals, axis=0), np.tile(np.arange(deals), len(tables))
    versions = [BotVersion(bot=n, name=n, version="", latest=True, ids=()) for n in range(bots)]
    noise = (lambda n: rng.exponential(size=n) - 1) if skewed else rng.standard_normal
    for _ in range(trials):
        expected = rng.normal(size=bots)[seated].sum(axis=1)
        points = (expected + noise(deals)[deal] + noise(len(deal)))[:, None].repeat(seats, axis=1)
        never = np.zeros(seated.shape, dtype=bool)
        matches = make_rows(
            id=np.arange(len(deal)),
            bot=seated,
            points=points,
            forfeited=never,
            luck=deal,
            sample=deal,
        )
        means = Means([matches], size=bots, least=None)
        covered += [
            row.low < expected[(seated == row.bot).any(axis=1)].mean() < row.high
            for row in means.ranking(versions, listed=np.ones(bots, dtype=bool))
        ]
    return float(np.mean(covered))


def better_by_points(test, *, effect, trials, seed=1):
    """The share of `better`, for normal gains whose mean is `effect` standard deviations."""
    rng, better = Random(seed), 0
    for _ in range(trials):
        gains, verdict = [], "undecided"
        while verdict == "undecided":
            gains.append(rng.gauss(effect))
            verdict = test.verdict(test.llr_of_gains(gains))
        better += verdict == "better"
    return better / trials


def rating_error(name, *, trials, bots=50, deviation=400, seed=1, **settings):
    """The root mean square error in Elo. One seed gives every format the same fields."""
    fields = np.random.default_rng(seed).normal(0, deviation, (trials, bots))
    rng = np.random.default_rng(seed + 1)
    off = [
        rating_misses(play(name, elos, rng=rng, advantage=35, **settings), elos)[0]
        for elos in fields
    ]
    return float(np.sqrt(np.mean(np.square(off))))


def sequential_tests(test, *, elo, trials, drawn=0.2, seed=1):
    """The share of each verdict, and the mean number of `pairs`, for a bot that is `elo` better."""
    rng, totals = Random(seed), Counter()
    for _ in range(trials):
        counts, verdict = [0] * 5, "undecided"
        while verdict == "undecided":
            pair = (
                _with_draws(elo / ELO_PER_LOG_ODDS, drawn=drawn, chance=rng.random())
                for _ in range(2)
            )
            counts[sum(1 + other - own for own, other in pair)] += 1
            verdict = test.verdict(test.llr(counts))
        totals.update({verdict: 1, "pairs": sum(counts)})
    return {key: totals[key] / trials for key in ("better", "not_better", "pairs")}
