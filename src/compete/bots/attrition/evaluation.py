"""What `marshal` knows of a position: what each enemy army is up to, and the chance of winning.

The seat with the longest-lived army wins, so all that matters of a group of armies is its ending:
the ply at which our last one dies, and the ply at which theirs does.
"""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple, Self, TypeAlias

from compete.bots.attrition.routes import Routes, distance
from compete.plugins.attrition import Army, Cell
from compete.plugins.attrition.terrain import SCALE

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


Endings: TypeAlias = Sequence[tuple[float, float, float]]
"""Each is a chance, our last ply and their last ply."""

_ESCAPE = 0.9
"""The chance that an army that keeps running is never caught."""
_PACE = 0.75
"""The share of their lifetimes that two armies keep if one chases the other to the end."""
_PATIENCE = 0.998
"""For each step to go, the chance that a chase still comes off."""


class Stances(NamedTuple):
    """How a pair of armies ends, for each thing that ours can set out to do."""

    stay: Endings
    hunt: Endings
    run: Endings


def stances(routes: Routes, *, own: Army, enemy: Army, habits: Habits, ply: int = 0) -> Stances:
    """`ply` is how far ahead of the present the armies stand."""
    ours = ply + routes.lifetime(own.cell, own.troops)
    theirs = ply + routes.lifetime(enemy.cell, enemy.troops)
    steps, cost = distance(own.cell, enemy.cell), routes.journey(own.cell, enemy.cell)
    marched, waited = (1 - 1 / SCALE) ** cost, (1 - routes.rate / SCALE) ** steps

    def attack(attacker: Army, defender: Army) -> tuple[float, float]:
        """The attacker's chance in the fight, and its last ply if it lives."""
        troops = attacker.troops * marched
        odds = troops / (troops + defender.troops * waited)
        lasts = steps + routes.lifetime(defender.cell, int(troops))
        # The estimate ignores rounding, and must not promise more than the best walk gives.
        return odds, ply + min(lasts, routes.lifetime(attacker.cell, attacker.troops) - 0.5)

    def attacked(chance: float) -> Endings:
        return [(chance * (1 - their_odds), ours, 0), (chance * their_odds, 0, their_victor)]

    (our_odds, our_victor), (their_odds, their_victor) = attack(own, enemy), attack(enemy, own)
    caught = (1 - _ESCAPE * habits.flees) * _PATIENCE**steps
    at_peace = (1 - habits.chases, ours, theirs)
    return Stances(
        stay=[at_peace, *attacked(habits.chases)],
        hunt=[
            (caught * our_odds, our_victor, 0),
            (caught * (1 - our_odds), 0, theirs),
            (1 - caught, our_victor * _PACE, theirs),
        ],
        run=[
            at_peace,
            (habits.chases * _ESCAPE, ours * _PACE, their_victor * _PACE),
            *attacked(habits.chases * (1 - _ESCAPE)),
        ],
    )


def together(groups: Iterable[Endings]) -> Endings:
    """The endings of several independent groups of armies, taken as one."""
    joint: dict[tuple[float, float], float] = {(0, 0): 1}
    for endings in groups:
        before, joint = joint, {}
        for (ours, theirs), so_far in before.items():
            for chance, own, enemy in endings:
                key = (max(ours, own), max(theirs, enemy))
                joint[key] = joint.get(key, 0) + so_far * chance
    likeliest = sorted(joint.items(), key=lambda item: -item[1])[:6]
    return [(chance, ours, theirs) for (ours, theirs), chance in likeliest]


def worth(choices: Sequence[Endings], rest: Endings) -> float:
    """Our score, if we pick among `choices` once we know how the rest of the armies fare."""
    total = 0.0
    for weight, our_rest, their_rest in rest:
        best = 0.0
        for endings in choices:
            score = 0.0
            for chance, ours, theirs in endings:
                lead = (ours if ours > our_rest else our_rest) - (
                    theirs if theirs > their_rest else their_rest
                )
                # Any lead wins. The gentle slope on top is a reason not to squander a long one.
                sign = (lead > 0) - (lead < 0)
                score += chance * (0.5 + 0.45 * sign + 0.05 * lead / (abs(lead) + 30))
            if score > best:
                best = score
        total += weight * best
    return total
