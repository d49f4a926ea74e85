"""What the formats that know all their tables in advance have in common."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import combinations
from random import Random

from compete.tournament.formats.seating import Seating, with_new_neighbours
from compete.tournament.schedule import Field, Schedule, Table


def single_round(field: Field, tables: Callable[[], Iterable[Table]]) -> Schedule:
    """Play `tables`, or what earlier runs lack of them. They are listed twice, and never kept."""
    earlier = [result.bots for result in field.earlier()] if field.top_up else []

    def wanted() -> Iterable[Table]:
        return _lacking(tables(), earlier) if earlier else tables()

    only_round = with_new_neighbours(wanted(), Random(field.seed))
    return Schedule(iter([only_round]), total=sum(table.matches for table in wanted()))


def _lacking(tables: Iterable[Table], earlier: list[tuple[int, ...]]) -> Iterator[Table]:
    """A table lacks as many matches as the two of its bots that have met least."""
    met = Counter(pair for bots in earlier for pair in _pairs(bots))
    seating = Seating(earlier)
    for bots, matches in tables:
        lacking = matches - min((met[pair] for pair in _pairs(bots)), default=0)
        if lacking > 0:
            yield seating.table(bots, lacking)


def _pairs(bots: Iterable[int]) -> Iterator[tuple[int, int]]:
    return combinations(sorted(set(bots)), 2)
