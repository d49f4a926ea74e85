"""A starter bot for Risk. Copy this file, give it your name, and make it better."""

from compete import Bot
from compete.plugins.risk import Phase, RiskState, conquest_odds, moves


class Stacker(Bot):
    """Builds up one stack, and attacks wherever the odds are good."""

    game = "risk"

    def choose(self, state: RiskState):
        if cards := state.best_set():
            return moves.trade(cards)
        if state.phase is Phase.REINFORCE:
            front = [each for each in state.territories(self.seat) if state.enemies(each)]
            return moves.place(max(front, key=lambda each: state.armies[each]), state.reserve)
        if state.phase is Phase.ATTACK:
            for source, target in state.attacks():
                # One army stays behind, and the odds are known for up to 1000 a side.
                attackers, defenders = state.armies[source] - 1, state.armies[target]
                if conquest_odds(min(attackers, 1000), min(defenders, 1000)) > 0.7:
                    return moves.attack(source, target)
            return moves.end()
        if state.phase is Phase.OCCUPY:
            return moves.occupy(state.conquest.most)
        # Claiming, deploying and fortifying are left to chance. Start here.
        return self.rng.choice(state.legal_moves(self.seat))
