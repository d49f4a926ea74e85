"""Tables at which every two bots meet about equally often, made one at a time."""

from collections.abc import Iterator, Sequence
from functools import cache
from random import Random

_ATTEMPTS = 60


def circle_round(size: int, number: int) -> Iterator[tuple[int, int]]:
    """One of the `size - 1` rounds in which an even number of bots all meet once."""
    turning = size - 1
    yield number, turning
    for step in range(1, size // 2):
        yield (number + step) % turning, (number - step) % turning


def all_pairs(size: int) -> Iterator[tuple[int, ...]]:
    """Give all pairs round by round, so that a run cut short is even. Seats are shared evenly."""
    even = size + size % 2
    for number in range(even - 1):
        for low, high in map(sorted, circle_round(even, number)):
            if high < size:
                yield (low, high) if (low + high) % 2 else (high, low)


def cyclic_tables(size: int, seats: int) -> Iterator[tuple[int, ...]]:
    """A few tables, each shifted round the field, so that every bot has every seat equally often.

    Two bots then meet once for each time that their distance occurs within those few tables.
    """
    for base in _base_tables(size, seats):
        for shift in range(size):
            yield tuple((bot + shift) % size for bot in base)


@cache
def _base_tables(size: int, seats: int) -> Sequence[Sequence[int]]:
    """Search briefly for a few tables that hold every distance about equally often."""
    rng = Random(0)
    attempts = max(1, min(_ATTEMPTS, 3000 // size))
    # Where one table holds every distance, two or three may hold them more evenly.
    covers = (_cover(size, seats, fewest=1 + n % 3, rng=rng) for n in range(attempts))
    return min(covers, key=lambda cover: cover[0])[1]


def _cover(
    size: int, seats: int, *, fewest: int, rng: Random
) -> tuple[tuple[int, int], list[list[int]]]:
    """Grow tables until they hold every distance. Gives (unevenness, count), and the tables."""
    meetings = [0] * size
    tables: list[list[int]] = []
    while len(tables) < fewest or not all(meetings[1:]):
        table = [0]
        while len(table) < seats:
            others = [bot for bot in rng.sample(range(size), size) if bot not in table]
            newcomer = min(others, key=lambda bot: _crowding(bot, table, meetings))
            for bot in table:
                meetings[newcomer - bot] += 1
                meetings[bot - newcomer] += 1
            table.append(newcomer)
        tables.append(table)
    return (max(1, max(meetings[1:]) - min(meetings[1:])), len(tables)), tables


def _crowding(newcomer: int, table: Sequence[int], meetings: Sequence[int]) -> int:
    distances = [d % len(meetings) for bot in table for d in (newcomer - bot, bot - newcomer)]
    return sum(4 ** (meetings[d] + distances[:n].count(d)) for n, d in enumerate(distances))
