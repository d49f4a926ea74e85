"""Bringing idle armies to where the enemy is."""

from compete.plugins.risk import RiskState, Territory, moves
from compete.plugins.risk.board import distances
from compete.plugins.risk.moves import RiskMove


def front(state: RiskState) -> list[Territory]:
    """The territories from which the seat to move could attack."""
    return [each for each in state.territories(state.turn) if state.enemies(each)]


def march_to_front(state: RiskState) -> RiskMove:
    """Move the largest inland stack toward the front, or else end the turn."""
    steps = distances(front(state), state.board.approaches)
    idle = [
        each for each in state.territories(state.turn) if steps[each] and state.armies[each] > 1
    ]
    if not idle:
        return moves.end()
    source = max(idle, key=state.armies.__getitem__)
    target = min(state.destinations(source), key=lambda each: (steps[each], -state.armies[each]))
    return moves.fortify(source, target, armies=state.armies[source] - 1)
