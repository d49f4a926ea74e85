"""Planning to take all of one seat's territories in a turn, with as many stacks as it needs."""

from collections import Counter
from dataclasses import dataclass, field
from heapq import heapify, heappop, heappush
from math import log, prod

from compete.bots.risk.general.forecast import Forecast, resistance, toll
from compete.bots.risk.general.plan import NO_PLAN, Plan
from compete.bots.risk.general.stakes import Stakes
from compete.plugins.risk import RiskState, Territory

_MOST_QUARRY = 30
_FORK = 1.5
"""The armies wasted by splitting a stack, each part of which needs a margin of its own."""
_LONG_SHOT = 0.4
_PLACEMENT_STEPS = 12


@dataclass
class _Column:
    """One stack, and the territories that fall to it."""

    base: Territory
    attackers: int
    targets: list[Territory] = field(default_factory=list)
    forks: int = 0
    spent: float = _FORK


def best_hunt(stakes: Stakes, forecast: Forecast, *, victim: int, reserve: int) -> Plan:
    state = stakes.state
    quarry = state.territories(victim)
    spare = state.total_armies(state.turn) - state.owners.count(state.turn) + reserve
    if len(quarry) > _MOST_QUARRY or spare < 0.9 * sum(toll(state.armies[each]) for each in quarry):
        return NO_PLAN
    columns = _assign(state, quarry=set(quarry), reserve=reserve)
    if not columns:
        return NO_PLAN
    against = {c.base: sum(resistance(state.armies[each]) for each in c.targets) for c in columns}

    def outlook(column: _Column, extra: int) -> tuple[float, float]:
        tied_up = len(column.targets) - 1 + round(_FORK * column.forks)
        return forecast.outlook(column.attackers + extra - tied_up, against[column.base])

    placements = Counter[Territory]()
    while left := reserve - placements.total():
        step = min(left, max(1, reserve // _PLACEMENT_STEPS))

        def need(column: _Column, step: int = step) -> float:
            now, then = (outlook(column, placements[column.base] + n)[0] for n in (0, step))
            return log(max(then, 1e-9) / now) if now > 0.01 else 100

        placements[max(columns, key=need).base] += step
    outlooks = {c.base: outlook(c, placements[c.base]) for c in columns}
    odds = prod(odds for odds, _ in outlooks.values())
    if odds < _LONG_SHOT:
        return NO_PLAN
    taken = [each for column in columns for each in column.targets]
    gain = stakes.elimination(victim) + stakes.first_conquest
    gain += sum(stakes.plunder[each] for each in taken)
    # The likeliest to fail goes first, so that a failure wastes the least.
    first = min(columns, key=lambda column: outlooks[column.base][0])
    return Plan(
        worth=odds * gain - sum(losses for _, losses in outlooks.values()),
        placements=placements,
        opening=(first.base, first.targets[0]),
        victim=victim,
    )


def _assign(state: RiskState, *, quarry: set[Territory], reserve: int) -> list[_Column]:
    """Grow a tree of conquests from each stack, always by the cheapest route to more quarry."""
    mine = state.territories(state.turn)
    columns = {each: _Column(each, state.armies[each] - 1) for each in mine}
    reached = dict(columns)
    passed: set[Territory] = set()
    while quarry:
        route = _cheapest_route(
            state, reached=reached, passed=passed, quarry=quarry, reserve=reserve
        )
        if not route:
            return []
        start, *conquests = route
        column = reached[start]
        column.forks += start in passed
        column.spent += _FORK * (start in passed) + sum(toll(state.armies[at]) for at in conquests)
        column.targets += conquests
        reached |= dict.fromkeys(conquests, column)
        passed.update(route[:-1])
        quarry.remove(route[-1])
    return [column for column in columns.values() if column.targets]


def _cheapest_route(
    state: RiskState,
    *,
    reached: dict[Territory, _Column],
    passed: set[Territory],
    quarry: set[Territory],
    reserve: int,
) -> tuple[Territory, ...]:
    """Dijkstra's search, in which a detour costs its armies and so does a stack's shortfall."""
    neighbours = state.board.neighbours
    shortfall_cost = 0.5 if reserve else 3.0
    queue: list[tuple[float, float, float, tuple[Territory, ...]]] = []
    for start, column in reached.items():
        waste = _FORK if start in passed or not column.targets else 0
        queue.append((0, waste, column.attackers - column.spent, (start,)))
    heapify(queue)
    settled = set()
    while queue:
        _, waste, spare, route = heappop(queue)
        if route[-1] in quarry:
            return route
        if route[-1] in settled:
            continue
        settled.add(route[-1])
        for target in neighbours[route[-1]]:
            if target in reached or target in settled:
                continue
            armies = toll(state.armies[target])
            if target in quarry:
                # Dead ends first, while a stack is still beside them.
                detour = 0.1 * sum(each in quarry for each in neighbours[target])
            else:
                detour = armies
            cost = waste + detour + shortfall_cost * max(0, armies - spare)
            heappush(queue, (cost, waste + detour, spare - armies, (*route, target)))
    return ()
