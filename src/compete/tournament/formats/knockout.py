"""Knockout: two bots play a series, and the loser is out. The field comes in order of seeding."""

from collections.abc import Iterable, Iterator

from compete.leaderboard.bracket import first_round, next_round, score_round
from compete.tournament.formats.schedule import Field, Schedule, Table

TIE_BREAKS = 2
"""How often a level series plays one more match from each side. Then the higher seed goes on."""


def knockout(field: Field) -> Schedule:
    return Schedule(_rounds(field), total=(field.size - 1) * field.matches)


def _rounds(field: Field) -> Iterator[Iterable[Table]]:
    pairs = first_round(field.size)
    while pairs:
        undecided = pairs
        for matches in (field.matches, *[2] * TIE_BREAKS):
            present = (sorted(bot for bot in pair if bot is not None) for pair in undecided)
            # The higher seed has the first seat first. A bot with a bye has no table.
            yield [Table(tuple(bots), matches) for bots in present if len(bots) == 2]
            played = score_round(pairs, field.results(), by_points=field.by_points)
            undecided = [series.pair for series in played if series.is_level]
        pairs = next_round(played)
