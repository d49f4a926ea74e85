"""A beam search for the best chain of conquests by one stack."""

from collections.abc import Iterable
from heapq import nlargest
from typing import NamedTuple

from compete.bots.risk.general.forecast import Forecast, resistance
from compete.bots.risk.general.plan import NO_PLAN, Plan
from compete.bots.risk.general.stakes import Stakes
from compete.plugins.risk import Territory

_BEAM, _LONGEST = 6, 12
_HOPELESS = 0.3
_CAUTION = 0.5
"""The cost of a failed attack beyond its losses: it leaves a territory bare."""
_DRY_STEPS = 3
"""The search ends when this many more conquests have found nothing better."""


class _Chain(NamedTuple):
    worth: float
    path: tuple[Territory, ...]
    """The stack's own territory, then each conquest."""
    homes: tuple[int, ...]
    """The continent of each conquest."""
    attackers: int
    """The stack, less those left behind on the way."""
    resistance: float
    losses: float


def best_chain(
    stakes: Stakes, forecast: Forecast, *, starts: Iterable[Territory], reserve: int
) -> Plan:
    """The chain with the best expected gain over its cost, if the reserve all went to its start."""
    state = stakes.state
    owners, armies, neighbours = state.owners, state.armies, state.board.neighbours
    beam = [_Chain(0, (start,), (), armies[start] - 1 + reserve, 0, 0) for start in starts]
    best = None
    for depth in range(_LONGEST):
        longer = []
        for worth, path, homes, attackers, resisted, lost in beam:
            for target in neighbours[path[-1]]:
                if owners[target] == state.turn or target in path:
                    continue
                against = resisted + resistance(armies[target])
                odds, losses = forecast.outlook(attackers, against)
                if odds < _HOPELESS:
                    continue
                home = stakes.homes[target]
                gain = stakes.gain(target, after=homes.count(home))
                gain += 0 if depth else stakes.first_conquest
                total = worth + odds * gain - max(0, losses - lost) - _CAUTION * (1 - odds)
                longer.append(
                    _Chain(total, (*path, target), (*homes, home), attackers - 1, against, losses)
                )
        if not longer:
            break
        beam = nlargest(_BEAM, longer)
        best = max(best or beam[0], beam[0])
        if len(beam[0].path) - len(best.path) >= _DRY_STEPS:
            break
    if best is None:
        return NO_PLAN
    source, target, *_ = best.path
    return Plan(worth=best.worth, placements={source: reserve}, opening=(source, target))
