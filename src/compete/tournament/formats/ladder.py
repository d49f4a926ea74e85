"""Ladder: spend a budget of matches where they narrow the ratings most."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from functools import partial
from itertools import chain, combinations, count
from random import Random

import numpy as np
from msgspec.structs import replace

from compete.leaderboard.ratings.forecast import RatingForecast
from compete.leaderboard.ratings.outcomes import Bools, Floats, Ints, Outcomes
from compete.leaderboard.ratings.repeats import without_repeats
from compete.leaderboard.ratings.spool import make_rows
from compete.platform.records import Result
from compete.tournament.formats.fixed import round_robin
from compete.tournament.formats.schedule import Field, Schedule, SeatBalancer, Table

_TRIES = 4
"""The ladder drops a bot after this many matches, if it forfeited them all."""
_LARGEST_SHARE = 1.5
"""A bot waits once it has this many times the average bot's matches.

A hopeless bot's rating stays vague however much it plays, so it would take the whole budget.
"""
_MOST_ROUNDS = 30
_MOST_COPIES = 3
"""Two bots meet no more once they have played each of their matches this often, on average."""


def ladder(field: Field) -> Schedule:
    earlier = field.earlier()
    budget = field.budget or _default_budget(field)
    if field.top_up:
        budget = max(0, budget - len(earlier))
    if field.by_points or field.seats == 1:
        return Schedule(iter([_even_tables(field, budget)]), total=budget)
    return Schedule(_rounds(field, earlier, budget), total=budget)


def _even_tables(field: Field, budget: int) -> Iterator[Table]:
    """Repeat a round robin until the budget ends: means compare only on like opponents."""
    for turn in count():
        once = replace(field, matches=field.seats, seed=field.seed + turn, top_up=False)
        for bots, matches in chain.from_iterable(round_robin(once).rounds):
            if not budget:
                return
            yield Table(bots, min(matches, budget))
            budget -= min(matches, budget)


def _default_budget(field: Field) -> int:
    """Half of a round robin, in whole rotations, and a rotation for each bot at least."""
    whole = round_robin(replace(field, top_up=False)).total
    return max(whole // 2 // field.seats, field.size) * field.seats


def _rounds(field: Field, earlier: Sequence[Result], budget: int) -> Iterator[Iterable[Table]]:
    rng, seating = Random(field.seed), SeatBalancer()
    played = np.bincount([bot for each in earlier for bot in each.bots], minlength=field.size)
    # Each round refits every result so far, so a large budget gets longer rounds, not more.
    round_size = max(2, field.size // field.seats, budget // field.seats // _MOST_ROUNDS)
    while budget:
        results = [*earlier, *field.results()]
        played_out, samples = _outcomes(field, results)
        forecast = RatingForecast(samples)
        # Two bots that mostly repeat their matches would teach little more.
        novelty = (samples.meetings + 1) / (played_out.meetings + 1)
        is_spent = played_out.meetings >= _MOST_COPIES * samples.meetings.round().clip(min=1)
        able = _may_play(field, results)
        tables: list[Table] = []
        while budget and len(tables) < round_size:
            gains = forecast.gains() * novelty**2
            bots = _best_table(field, gains, able=able, is_spent=is_spent, played=played, rng=rng)
            if not bots:
                return
            matches = min(field.seats, budget)
            for one, other in combinations(set(bots), 2):
                forecast.expect(one, other, matches=matches)
            np.add.at(played, bots, matches)
            tables.append(seating.table(bots, matches))
            budget -= matches
        yield tables


def _outcomes(field: Field, results: Sequence[Result]) -> tuple[Outcomes, Outcomes]:
    """Give the results that rank somebody: all of them, and then without their repeats."""
    results = [each for each in results if any(each.ranks)]
    shape = len(results), field.seats
    matches = make_rows(
        id=np.arange(len(results)),
        rotation=np.arange(len(results)),
        digest=np.array([each.digest for each in results], dtype=np.int64),
        weight=np.ones(len(results)),
        bot=np.array([each.bots for each in results], dtype=np.int64).reshape(shape),
        rank=np.array([each.ranks for each in results], dtype=np.int64).reshape(shape),
        forfeited=np.zeros(shape, dtype=bool),
    )
    summed = partial(Outcomes, size=field.size, seats=field.seats)
    return summed([matches]), summed(list(without_repeats([matches])))


def _may_play(field: Field, results: Sequence[Result]) -> Bools:
    seats = Counter(seat for each in results for seat in zip(each.bots, each.faulted, strict=True))
    return np.array([seats[n, False] > 0 or seats[n, True] < _TRIES for n in range(field.size)])


def _best_table(
    field: Field, gains: Floats, *, able: Bools, is_spent: Bools, played: Ints, rng: Random
) -> list[int]:
    """Seat the pair whose match tells most, then the bots that add most. Empty if none can."""
    opposition = np.isin(np.arange(field.size), field.against)
    entrants = able & ~opposition
    rivals = able & opposition if field.against else entrants
    allowed = np.outer(entrants, rivals) & ~np.eye(field.size, dtype=bool) & ~is_spent
    if not allowed.any() or rivals.sum() < (1 if field.against else field.seats):
        return []
    weight = np.ones(field.size)
    for side in (entrants, rivals):
        weight[side & (played > _LARGEST_SHARE * played[side].mean())] = 1e-6
    # A little chance, so that a bot's place in the list never breaks a tie.
    weight *= [1 + rng.random() / 1000 for _ in range(field.size)]
    gains = gains * np.outer(weight, weight)

    table = list(divmod(int(np.where(allowed, gains, -1).argmax()), field.size))
    while len(table) < field.seats:
        held = np.bincount(table, minlength=field.size)
        free = rivals & (held == held[rivals].min())
        table.append(int(np.where(free, gains[table].sum(axis=0), -1).argmax()))
    return rng.sample(table, len(table))
