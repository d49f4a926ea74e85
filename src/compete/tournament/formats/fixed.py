"""Round robin and gauntlet: the formats that know all their tables in advance."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import combinations
from math import comb
from random import Random

from compete.tournament.formats.designs import all_pairs, cyclic_tables
from compete.tournament.formats.schedule import (
    Field,
    Schedule,
    SeatBalancer,
    Table,
    rotated,
    shuffled_seats,
)

_FEW_TABLES = 20


def round_robin(field: Field) -> Schedule:
    """Every bot meets every other."""
    if field.against and field.seats > 1:
        return gauntlet(field)
    return _single_round(field, lambda: _tables(field))


def _tables(field: Field) -> Iterator[Table]:
    size, seats, matches = field.size, field.seats, field.matches
    if seats == 2:
        return (Table(pair, matches) for pair in all_pairs(size))
    if seats == 1 or comb(size, seats) <= _FEW_TABLES:
        seating = SeatBalancer()
        return (seating.table(bots, matches) for bots in combinations(range(size), seats))
    return (Table(bots, matches) for bots in cyclic_tables(size, seats))


def gauntlet(field: Field) -> Schedule:
    """Each entrant meets the same opposition, and no other entrant."""
    if field.seats == 1:  # Nobody meets anybody, so all play alike.
        return round_robin(field)
    against = field.against or range(1, field.size)
    entrants = sorted(set(range(field.size)) - set(against))

    def tables() -> Iterator[Table]:
        # Every entrant gets the same seats against the same opposition.
        for number, others in enumerate(_oppositions(against, seats=field.seats - 1)):
            for entrant in entrants:
                yield Table(rotated((entrant, *others), number * field.matches), field.matches)

    return _single_round(field, tables)


def _oppositions(against: Sequence[int], *, seats: int) -> list[tuple[int, ...]]:
    """List ways to fill the seats that use each bot equally. A bot may take several seats."""
    starts = range(len(against) if len(against) > seats else 1)
    return [tuple(against[(start + n) % len(against)] for n in range(seats)) for start in starts]


def _single_round(field: Field, tables: Callable[[], Iterable[Table]]) -> Schedule:
    """Play `tables` or, in a top-up, the matches that earlier runs lack.

    The tables are made twice, to count them and to play them, so a huge field needs no memory.
    """
    earlier = [result.bots for result in field.earlier()] if field.top_up else []

    def wanted() -> Iterable[Table]:
        return _lacking(tables(), earlier) if earlier else tables()

    only_round = shuffled_seats(wanted(), Random(field.seed))
    return Schedule(iter([only_round]), total=sum(table.matches for table in wanted()))


def _lacking(tables: Iterable[Table], earlier: list[tuple[int, ...]]) -> Iterator[Table]:
    """Give each table the matches that its least-met pair of bots still needs."""
    met = Counter(pair for bots in earlier for pair in _pairs(bots))
    seating = SeatBalancer(earlier)
    for bots, matches in tables:
        lacking = matches - min((met[pair] for pair in _pairs(bots)), default=0)
        if lacking > 0:
            yield seating.table(bots, lacking)


def _pairs(bots: Sequence[int]) -> Iterator[tuple[int, ...]]:
    """List the pairs at a table. A table of one bot gives that bot alone."""
    return combinations(sorted(set(bots)), min(2, len(bots)))
