"""Sharing the seats out evenly."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from random import Random

from compete.tournament.schedule import Table


def turned(bots: Sequence[int], turns: int) -> tuple[int, ...]:
    """A table as the runner seats it after some matches."""
    turns %= len(bots)
    return (*bots[turns:], *bots[:turns])


class Seating:
    """Full rotations are even already. This starts the matches left over where they even out."""

    def __init__(self, earlier: Iterable[Sequence[int]] = ()) -> None:
        self._sat = Counter(place for bots in earlier for place in enumerate(bots))

    def table(self, bots: Sequence[int], matches: int) -> Table:
        def extra_seats(start: int) -> list[tuple[int, int]]:
            turns = range(start, start + matches % len(bots))
            return [place for turn in turns for place in enumerate(turned(bots, turn))]

        start = min(range(len(bots)), key=lambda n: sum(self._sat[each] for each in extra_seats(n)))
        self._sat.update(extra_seats(start))
        return Table(turned(bots, start), matches)


def with_new_neighbours(tables: Iterable[Table], rng: Random) -> Iterator[Table]:
    """Shuffle a table for each full rotation: turning alone never changes who follows whom."""
    for bots, matches in tables:
        if len(bots) <= 2:
            yield Table(bots, matches)
            continue
        rotations, rest = divmod(matches, len(bots))
        for _ in range(rotations):
            yield Table(tuple(rng.sample(bots, len(bots))), len(bots))
        if rest:
            yield Table(bots, rest)
