"""The greedy baseline, and the march to the front that `general` shares with it."""

from compete.platform.bot import Bot
from compete.plugins.risk import Phase, RiskState, Territory, moves
from compete.plugins.risk.board import distances
from compete.plugins.risk.moves import RiskMove


class Aggressor(Bot):
    """Trades at once, piles everything where it leads most, and attacks wherever it leads."""

    game = "risk"

    def choose(self, state: RiskState) -> RiskMove:
        def lead(route: tuple[Territory, Territory]) -> int:
            return state.armies[route[0]] - 1 - state.armies[route[1]]

        if cards := state.best_set():
            return moves.trade(cards)
        if state.conquest:
            onward = state.enemies(state.conquest.target)
            return moves.occupy(state.conquest.most if onward else state.conquest.least)
        match state.phase:
            case Phase.CLAIM:
                return moves.claim(self._beside_my_own(state))
            case Phase.DEPLOY | Phase.REINFORCE:
                routes = [(each, enemy) for each in front(state) for enemy in state.enemies(each)]
                source, _ = max(routes, key=lead)
                return moves.place(source, 1 if state.phase is Phase.DEPLOY else state.reserve)
            case Phase.ATTACK:
                best = max(state.attacks(), key=lead, default=None)
                return moves.attack(*best) if best and lead(best) > 0 else moves.end()
        return march_to_front(state)

    def _beside_my_own(self, state: RiskState) -> Territory:
        empty = state.territories(None)
        mine = set(state.territories(self.seat))
        beside = [each for each in empty if mine.intersection(state.board.neighbours[each])]
        return self.rng.choice(beside or empty)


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
