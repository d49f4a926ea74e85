"""Playing entrants against robots through the referee, for the rpsls benchmarks."""

import argparse
from collections import defaultdict
from statistics import mean, stdev
from typing import NamedTuple

import compete


class Score(NamedTuple):
    """One entrant's side of one match."""

    won: int
    lost: int
    seconds: float


def parser(description, *, bots, matches):
    flags = argparse.ArgumentParser(description=description)
    flags.add_argument("bots", nargs="*", default=bots, metavar="BOT")
    flags.add_argument("--matches", type=int, default=matches, help="each has its own seeds")
    flags.add_argument("--seed", type=int, default=1)
    flags.add_argument("--jobs", type=int, default=1)
    return flags


def play(bot, opponents, flags, *, bots_dir=None, **options):
    """The bot's scores, as a list for each opponent's name."""
    run = compete.run(
        "rpsls",
        bots=[f"entrant={bot}"],
        against=opponents,
        options=options,
        matches=flags.matches,
        seed=flags.seed,
        jobs=flags.jobs,
        bots_dir=bots_dir,
        db=None,
    )
    if run.skipped:
        raise SystemExit(f"{run.skipped[0].bot} could not play: {run.skipped[0].reason}")
    scores = defaultdict(list)
    for match in run.matches:
        if match.status == "void" or any(seat.fault for seat in match.seats):
            raise SystemExit(f"A match was not played out: {match.summary()}")
        ours, theirs = sorted(match.seats, key=lambda seat: seat.bot != "entrant")
        scores[theirs.bot].append(Score(ours.points, theirs.points, ours.seconds))
    return dict(scores)


def margin(score):
    return score.won - score.lost


def with_error(values):
    """A mean, with its standard error if there is more than one value."""
    error = f" ± {stdev(values) / len(values) ** 0.5:.1f}" if len(values) > 1 else ""
    return f"{mean(values):.1f}{error}"


def overall(scores, measure):
    """The mean over all opponents. Their nth matches together make one sample of it."""
    return with_error([mean(map(measure, nth)) for nth in zip(*scores.values(), strict=True)])


def cost(scores):
    seconds = [score.seconds for each in scores.values() for score in each]
    return f"{mean(seconds):.2f} CPU-seconds a match, {max(seconds):.2f} at most"
