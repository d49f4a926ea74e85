"""Round robin: every bot meets every other."""

from collections.abc import Iterator
from itertools import combinations

from compete.tournament.formats import gauntlet
from compete.tournament.formats.designs import all_pairs, cyclic_tables, has_few_tables
from compete.tournament.formats.fixed import single_round
from compete.tournament.formats.seating import Seating
from compete.tournament.schedule import Field, Schedule, Table


def schedule(field: Field) -> Schedule:
    if field.against:
        return gauntlet.schedule(field)
    return single_round(field, lambda: _tables(field))


def _tables(field: Field) -> Iterator[Table]:
    size, seats, matches = field.size, field.seats, field.matches
    if seats == 2:
        return (Table(pair, matches) for pair in all_pairs(size))
    if seats == 1 or has_few_tables(size, seats):
        seating = Seating()
        return (seating.table(bots, matches) for bots in combinations(range(size), seats))
    return (Table(bots, matches) for bots in cyclic_tables(size, seats))
