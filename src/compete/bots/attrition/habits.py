"""Learning from an enemy army's steps what it is up to, and so where it will step next."""

from collections.abc import Mapping
from typing import NamedTuple, Self

from compete.bots.attrition.routes import Routes, distance
from compete.plugins.attrition import Cell

_SLIP = 0.01
"""How much less likely an army is to take a step for each unit of cost that it wastes."""
_CHANGE_OF_MIND = 0.01
_DANGER = 9
"""The cost that a fleeing army sees in a cell that its pursuer can also enter."""


class Habits(NamedTuple):
    """The chance that an army is doing each of four things."""

    walks: float = 0.3
    chases: float = 0.4
    flees: float = 0.1
    wanders: float = 0.2

    def forecast(self, routes: Routes, *, cell: Cell, rival: Cell) -> dict[str, float]:
        """The chance of each direction, for an army at `cell` that faces one of ours."""
        steps = _steps_by_habit(routes, cell=cell, rival=rival)
        return {
            way: sum(chance * each[way] for chance, each in zip(self, steps, strict=True))
            for way in routes.exits[cell]
        }

    def after(self, way: str, routes: Routes, *, cell: Cell, rival: Cell) -> Self:
        """Bayes' rule, with a little doubt put back because an army may change its mind."""
        steps = _steps_by_habit(routes, cell=cell, rival=rival)
        weights = [chance * each[way] for chance, each in zip(self, steps, strict=True)]
        kept = (1 - _CHANGE_OF_MIND) / sum(weights)
        return type(self)(*(weight * kept + _CHANGE_OF_MIND / len(self) for weight in weights))


def _steps_by_habit(routes: Routes, *, cell: Cell, rival: Cell) -> list[dict[str, float]]:
    walk = routes.walk_costs(cell)
    flee = {
        way: walk[way] + _DANGER * (distance(to, rival) == 1)
        for way, (to, _) in routes.exits[cell].items()
    }
    chase, wander = routes.chase_costs(cell, rival), dict.fromkeys(walk, 0)
    return [_chances(costs) for costs in (walk, chase, flee, wander)]


def _chances(costs: Mapping[str, int]) -> dict[str, float]:
    least = min(costs.values())
    weights = {way: _SLIP ** (cost - least) for way, cost in costs.items()}
    total = sum(weights.values())
    return {way: weight / total for way, weight in weights.items()}
