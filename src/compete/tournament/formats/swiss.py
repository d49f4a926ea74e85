"""Swiss: in each round, bots meet others with like scores that they have not met."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import permutations
from random import Random
from typing import TypeAlias

from compete.platform.records import Result
from compete.tournament.formats.designs import circle_round
from compete.tournament.formats.schedule import (
    Field,
    Schedule,
    SeatBalancer,
    Table,
    shuffled_seats,
)

Meetings: TypeAlias = Counter[tuple[int, ...]]


def swiss(field: Field) -> Schedule:
    rounds = field.rounds or _default_rounds(field.size)
    total = rounds * (field.size // field.seats) * field.matches
    return Schedule(_rounds(field, rounds), total=total)


def _default_rounds(size: int) -> int:
    """Give a knockout's number of rounds, and two more if the field is large enough."""
    knockout = max(1, (size - 1).bit_length())
    return max(knockout, min(knockout + 2, (size + 1) // 2))


def _rounds(field: Field, rounds: int) -> Iterator[Iterable[Table]]:
    rng, seating = Random(field.seed), SeatBalancer()
    draw = rng.sample(range(field.size), field.size)
    met: Meetings = Counter()
    byes: Counter[int] = Counter()
    for _ in range(rounds):
        scores = _scores(field.results())
        for bot, count in byes.items():
            scores[bot] = scores.get(bot, 0) + count * field.matches
        order = sorted(draw, key=lambda bot: -scores.get(bot, 0))
        if field.seats == 2:
            groups = _pairs(order, met, draw=draw, rounds=rounds)
        else:
            groups = _tables(order, met, byes=byes, seats=field.seats)
        met.update(pair for group in groups for pair in permutations(group, 2))
        groups = [group for group in groups if field.size not in group]
        byes.update(set(draw).difference(*groups))
        tables = [seating.table(group, field.matches) for group in groups]
        yield list(shuffled_seats(tables, rng))


def _scores(results: Iterable[Result]) -> dict[int, float]:
    """A match is worth a point, in shares for each opponent beaten and half shares for ties."""
    scores: dict[int, float] = {}
    for result in (each for each in results if any(each.ranks)):
        for (bot, rank), (_, other) in permutations(zip(result.bots, result.ranks, strict=True), 2):
            share = ((rank < other) + (rank <= other)) / 2 / (len(result.bots) - 1)
            scores[bot] = scores.get(bot, 0) + share
    return scores


def _pairs(
    order: Sequence[int], met: Meetings, *, draw: Sequence[int], rounds: int
) -> list[tuple[int, ...]]:
    """With an odd number of bots a dummy is added in last place, and meeting it is a bye."""
    dummy = [len(order)] * (len(order) % 2)
    if rounds <= (len(order) + 1) // 2:
        return _neighbours([*dummy, *order], met, dummy=len(order))
    return _closest_circle_round([*order, *dummy], met, draw=[*draw, *dummy])


def _neighbours(waiting: list[int], met: Meetings, *, dummy: int) -> list[tuple[int, ...]]:
    """Pair from the top down. Two bots left over that have met swap with the nearest pair.

    While each bot has met under half of the field, some pair always allows that swap.
    """
    pairs: list[tuple[int, ...]] = []
    while waiting:
        bot = waiting.pop(0)
        candidates = reversed(waiting) if bot == dummy else waiting
        other = next((each for each in candidates if not met[bot, each]), waiting[0])
        waiting.remove(other)
        if met[bot, other]:
            swaps = (swap for pair in reversed(pairs) for swap in (pair, pair[::-1]))
            one, two = next(swap for swap in swaps if not met[bot, swap[0]] + met[other, swap[1]])
            pairs[pairs.index((one, two) if (one, two) in pairs else (two, one))] = (one, bot)
            bot = two
        pairs.append((bot, other))
    return pairs


def _closest_circle_round(
    order: Sequence[int], met: Meetings, *, draw: Sequence[int]
) -> list[tuple[int, ...]]:
    """The unplayed round of a round robin that best fits the scores.

    Over more rounds than half the field, free pairing can reach a dead end of forced repeats.
    """
    place = {bot: number for number, bot in enumerate(order)}
    choices: list[list[tuple[int, ...]]] = [
        [(draw[one], draw[other]) for one, other in circle_round(len(draw), number)]
        for number in range(len(draw) - 1)
    ]
    return min(
        choices,
        key=lambda pairs: (met[pairs[0]], sum((place[a] - place[b]) ** 2 for a, b in pairs)),
    )


def _tables(
    order: Sequence[int], met: Meetings, *, byes: Counter[int], seats: int
) -> list[tuple[int, ...]]:
    """Fill each table with bots that have met least. The lowest with the fewest byes sit out."""
    resting = sorted(order, key=lambda bot: -byes[bot])[len(order) // seats * seats :]
    waiting = [bot for bot in order if bot not in resting]
    tables = []
    while waiting:
        table: list[int] = []
        while len(table) < seats:
            table.append(min(waiting, key=lambda bot: sum(met[bot, each] for each in table)))
            waiting.remove(table[-1])
        tables.append(tuple(table))
    return tables
