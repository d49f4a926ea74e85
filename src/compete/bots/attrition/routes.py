"""What the terrain means for an army: where to settle, how long it lasts, what a journey costs."""

from collections.abc import Iterable, Iterator
from functools import lru_cache
from heapq import heappop, heappush

from compete.plugins.attrition import Army, Cell, Terrain, survivors


def distance(one: Cell, other: Cell) -> int:
    return abs(one[0] - other[0]) + abs(one[1] - other[1])


def can_meet(one: Army, other: Army) -> bool:
    """Every step changes chessboard colour, so armies on unlike colours never share a cell."""
    return distance(one.cell, other.cell) % 2 == 0


class Routes:
    """Tables for the part of a map that the armies can reach.

    The cheapest long walk goes to one of the map's cheapest steps, and repeats it for ever.
    """

    def __init__(self, terrain: Terrain, start: Cell) -> None:
        self.exits = terrain.exits
        cheapest = {
            cell: min(cost for _, cost in self.exits[cell].values())
            for cell in terrain.reachable(start)
        }
        self.rate = min(cheapest.values())
        """The cost of each ply to an army that has settled."""
        camps = [cell for cell, cost in cheapest.items() if cost == self.rate]
        self.toll = dict(self._spread(camps, rebate=self.rate))
        """What it costs to settle from each cell, over and above `rate` a ply."""
        self._searches = lru_cache(maxsize=128)(self._search)
        self._lifetimes: dict[tuple[Cell | None, int], int] = {}

    def _spread(self, sources: Iterable[Cell], *, rebate: int = 0) -> Iterator[tuple[Cell, int]]:
        """Dijkstra's search: each cell with its cost from the sources, nearest first."""
        frontier, done = sorted((0, cell) for cell in sources), set()
        while frontier:
            spent, cell = heappop(frontier)
            if cell not in done:
                done.add(cell)
                yield cell, spent
                for to, cost in self.exits[cell].values():
                    if to not in done:
                        heappush(frontier, (spent + cost - rebate, to))

    def _search(self, goal: Cell) -> tuple[dict[Cell, int], Iterator[tuple[Cell, int]]]:
        return {}, self._spread([goal])

    def journey(self, start: Cell, goal: Cell) -> int:
        """The cost of the cheapest path. The search goes only as far as it is asked."""
        known, rest = self._searches(goal)
        while start not in known:
            cell, known[cell] = next(rest)
        return known[start]

    def walk_costs(self, cell: Cell) -> dict[str, int]:
        """For each direction, the cost of the cheapest long walk that begins with it."""
        return {way: cost + self.toll[to] for way, (to, cost) in self.exits[cell].items()}

    def chase_costs(self, cell: Cell, goal: Cell) -> dict[str, int]:
        """For each direction, the cost of the cheapest path to `goal` that begins with it."""
        return {way: cost + self.journey(to, goal) for way, (to, cost) in self.exits[cell].items()}

    def lifetime(self, cell: Cell, troops: int) -> int:
        """The plies for which an army lasts on the cheapest long walk."""
        unknown = []
        while (
            troops and (key := (cell if self.toll[cell] else None, troops)) not in self._lifetimes
        ):
            unknown.append(key)
            cost = self.rate
            if self.toll[cell]:
                costs = self.walk_costs(cell)
                cell, cost = self.exits[cell][min(costs, key=costs.__getitem__)]
            troops = survivors(troops, cost)
        plies = self._lifetimes[key] if troops else 0
        for key in reversed(unknown):
            self._lifetimes[key] = plies = plies + 1
        return plies


@lru_cache(maxsize=1)
def routes_for(terrain: Terrain) -> Routes:
    """The tables for a match's map. Every army can reach the corner where the first one starts."""
    return Routes(terrain, start=(0, 0))
