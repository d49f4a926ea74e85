"""Three bots of one idea each. Every army takes its cheapest direction, by the bot's measure."""

from collections.abc import Mapping

from compete.bots.attrition.routes import can_meet, routes_for
from compete.platform.bot import Bot
from compete.platform.values import Move
from compete.plugins.attrition import Army, Campaign


class CheapestStep(Bot):
    """The cheapest step."""

    game = "attrition"

    def choose(self, state: Campaign) -> Move:
        return [self._cheapest(self.costs(state, army)) for army in state.armies[self.seat]]

    def _cheapest(self, costs: Mapping[str, float]) -> str:
        least = min(costs.values())
        return self.rng.choice([way for way, cost in costs.items() if cost == least])

    def costs(self, state: Campaign, army: Army) -> Mapping[str, float]:
        return {way: cost for way, (_, cost) in state.terrain.exits[army.cell].items()}


class Walker(CheapestStep):
    """The cheapest long walk."""

    def costs(self, state: Campaign, army: Army) -> Mapping[str, float]:
        return routes_for(state.terrain).walk_costs(army.cell)


class Hunter(Walker):
    """Small armies chase the enemy's largest, while its own largest walks."""

    def costs(self, state: Campaign, army: Army) -> Mapping[str, float]:
        own, enemies = state.armies[self.seat], state.armies[1 - self.seat]
        largest, prey = (max(side, key=lambda each: each.troops) for side in (own, enemies))
        can_be_spared = army is not largest or len(own) == 1
        if can_be_spared and army.troops < prey.troops and can_meet(army, prey):
            return routes_for(state.terrain).chase_costs(army.cell, prey.cell)
        return super().costs(state, army)
