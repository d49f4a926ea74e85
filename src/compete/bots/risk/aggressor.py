"""The greedy baseline."""

from compete.bots.risk.front import front, march_to_front
from compete.platform.bot import Bot
from compete.plugins.risk import Phase, RiskState, Territory, moves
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
