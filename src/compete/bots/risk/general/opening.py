"""Which empty territory to claim."""

from random import Random

from compete.bots.risk.general.stakes import geography
from compete.plugins.risk import RiskState, Territory

_BLOCKING, _HUDDLING, _WHIM = 0.3, 0.05, 0.02


def best_claim(state: RiskState, rng: Random) -> Territory:
    """Build toward the continent that is cheapest to finish, or spoil a rival's last gap."""
    board, seat = state.board, state.turn
    homes, prizes = geography(board)

    def appeal(territory: Territory) -> float:
        continent = board.continent_of[territory]
        owners = [state.owners[each] for each in continent.territories]
        empty, mine = owners.count(None), owners.count(seat)
        theirs = len(owners) - empty - mine
        promise: float = prizes[homes[territory]] * (1 + mine) / (empty + 2 * theirs) ** 1.5
        blocks = empty == 1 and len(set(owners)) == 2
        friends = sum(state.owners[each] == seat for each in board.neighbours[territory])
        extras = _BLOCKING * blocks * continent.bonus + _HUDDLING * friends
        return promise + extras + _WHIM * rng.random()

    return max(state.territories(None), key=appeal)
