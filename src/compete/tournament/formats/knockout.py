"""Knockout: two bots play a series, and the loser is out. The field comes in order of seeding."""

from collections.abc import Iterable, Iterator

from compete.leaderboard.bracket import Pair, first_round, next_round, score_round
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
            yield list(_tables(undecided, matches))
            played = score_round(pairs, field.results(), by_points=field.by_points)
            undecided = [series.pair for series in played if series.is_level]
        pairs = next_round(played)


def _tables(pairs: Iterable[Pair], matches: int) -> Iterator[Table]:
    """The higher seed has the first seat first."""
    for one, other in pairs:
        if one is not None and other is not None:
            yield Table((min(one, other), max(one, other)), matches)
