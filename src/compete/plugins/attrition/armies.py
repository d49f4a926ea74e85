"""Armies, and the two things that befall them: marching and fighting."""

from collections.abc import Sequence
from random import Random
from typing import TypedDict

from msgspec import Struct

from compete.plugins.attrition.terrain import SCALE, Cell, Terrain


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
