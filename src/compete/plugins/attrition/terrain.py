"""The map and the armies on it: where an army can step, what that costs, and who wins a fight."""

from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple, TypeAlias, TypedDict

from msgspec import Struct

Cell: TypeAlias = tuple[int, int]
"""(row, column), with row 0 in the north and column 0 in the west."""


class Ground(NamedTuple):
    name: str
    cost: int


GROUNDS = {
    ".": Ground("flatland", 1),
    "h": Ground("highland", 2),
    "f": Ground("forest", 3),
    "m": Ground("mountain", 4),
    "w": Ground("water", 5),
}
MOUNTAIN, IMPASSABLE = "m", "#"
DIRECTIONS = {"N": (-1, 0), "E": (0, 1), "S": (1, 0), "W": (0, -1)}
SCALE = 250
"""A step of cost c takes c troops in this many."""


def survivors(troops: int, cost: int) -> int:
    """The troops left after a step of this cost."""
    return troops * (SCALE - cost) // SCALE


class Terrain:
    """A square map. It never changes, so the copies of a state share it."""

    def __init__(self, rows: Sequence[str]) -> None:
        self.rows = tuple(rows)
        self.size = len(rows)
        self.costs: dict[Cell, int] = {
            (row, column): GROUNDS[letter].cost
            for row, letters in enumerate(rows)
            for column, letter in enumerate(letters)
            if letter != IMPASSABLE
        }
        """The cost of each passable cell."""
        self.exits = {cell: dict(self._exits(cell)) for cell in self.costs}
        """For each passable cell and open direction: the cell reached, and the step's cost."""
        self.directions = {cell: tuple(exits) for cell, exits in self.exits.items()}

    def _exits(self, cell: Cell) -> Iterator[tuple[str, tuple[Cell, int]]]:
        for direction, (down, across) in DIRECTIONS.items():
            if (to := (cell[0] + down, cell[1] + across)) in self.costs:
                yield direction, (to, self.costs[cell] + self.costs[to])

    def reachable(self, cell: Cell) -> set[Cell]:
        """Every cell that an army at this one could walk to."""
        found, frontier = {cell}, [cell]
        while frontier:
            for to, _ in self.exits[frontier.pop()].values():
                if to not in found:
                    found.add(to)
                    frontier.append(to)
        return found


def draw_terrain(
    size: int, *, weights: Sequence[float], starts: Sequence[Cell], rng: Random
) -> Terrain:
    """A random map on which the start cells are passable and connected."""

    def draw_row(row: int) -> Iterator[str]:
        for column, letter in enumerate(rng.choices(list(GROUNDS), weights, k=size)):
            blocked = letter == MOUNTAIN and rng.random() < 1 / 4 and (row, column) not in starts
            yield IMPASSABLE if blocked else letter

    # Even a map of nothing but mountains is three quarters open, so few draws are ever needed.
    while True:
        terrain = Terrain(["".join(draw_row(row)) for row in range(size)])
        if terrain.reachable(starts[0]).issuperset(starts):
            return terrain


class Army(Struct, frozen=True, gc=False):
    """`id` counts a seat's armies from 0, and stays with an army when others are lost."""

    id: int
    cell: Cell
    troops: int


class Fight(TypedDict):
    """One roll. `armies` and `troops` hold seat 0's id and strength, then seat 1's."""

    cell: Sequence[int]
    armies: Sequence[int]
    troops: Sequence[int]
    winner: int


def march(armies: Sequence[Army], orders: Sequence[str], terrain: Terrain) -> tuple[Army, ...]:
    """The armies that are left after each has stepped."""
    # The inner loop of every search, so `survivors` is written out.
    exits, marched = terrain.exits, []
    for index, army in enumerate(armies):
        cell, cost = exits[army.cell][orders[index]]
        if troops := army.troops * (SCALE - cost) // SCALE:
            marched.append(Army(army.id, cell, troops))
    return tuple(marched)


def fight(first: Sequence[Army], second: Sequence[Army], rng: Random) -> list[Fight]:
    """Enemies that share a cell fight in order of id, and each winner meets the next."""
    fights: list[Fight] = []
    standing = list(second)
    for army in first:
        for enemy in [enemy for enemy in standing if enemy.cell == army.cell]:
            won = rng.randrange(army.troops + enemy.troops) < army.troops
            ids, troops = (army.id, enemy.id), (army.troops, enemy.troops)
            fights.append(Fight(cell=army.cell, armies=ids, troops=troops, winner=0 if won else 1))
            if not won:
                break
            standing.remove(enemy)
    return fights
