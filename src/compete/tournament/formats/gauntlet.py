"""Gauntlet: each entrant meets the same opposition, and no other entrant."""

from collections.abc import Iterator, Sequence

from compete.tournament.formats.fixed import single_round
from compete.tournament.formats.seating import turned
from compete.tournament.schedule import Field, Schedule, Table


def schedule(field: Field) -> Schedule:
    against = field.against or range(1, field.size)
    entrants = sorted(set(range(field.size)) - set(against))

    def tables() -> Iterator[Table]:
        # Every entrant gets the same seats against the same opposition.
        for number, others in enumerate(oppositions(against, seats=field.seats - 1)):
            for entrant in entrants:
                yield Table(turned((entrant, *others), number * field.matches), field.matches)

    return single_round(field, tables)


def oppositions(against: Sequence[int], *, seats: int) -> list[tuple[int, ...]]:
    """Ways to fill some seats that use each bot equally. Too few bots take several seats each."""
    starts = range(len(against) if len(against) > seats else 1)
    return [tuple(against[(start + n) % len(against)] for n in range(seats)) for start in starts]
