"""Rolling the dice of a battle."""

from collections.abc import Sequence
from itertools import product
from random import Random
from typing import NamedTuple, TypeAlias

ATTACK_DICE, DEFENCE_DICE = 3, 2

Throw: TypeAlias = Sequence[int]
"""One side's dice, highest first."""

THROWS: list[list[Throw]] = [
    [tuple(sorted(faces, reverse=True)) for faces in product(range(1, 7), repeat=count)]
    for count in range(ATTACK_DICE + 1)
]
"""For each number of dice, all the equally likely throws."""


class Battle(NamedTuple):
    rolls: list[tuple[Throw, Throw]]
    losses: tuple[int, int]
    """The attacker's, then the defender's."""


def losses(attack: Throw, defence: Throw) -> tuple[int, int]:
    """What each side loses in one roll: highest against highest, and ties to the defender."""
    if len(attack) == 1 or len(defence) == 1:
        return (0, 1) if attack[0] > defence[0] else (1, 0)
    won = (attack[0] > defence[0]) + (attack[1] > defence[1])
    return 2 - won, won


def fight(attackers: int, defenders: int, *, rng: Random, once: bool = False) -> Battle:
    """Roll as many dice as each side may, once or until one side has nobody left."""
    rolls = []
    attacking, defending = attackers, defenders
    while attacking and defending:
        attack = rng.choice(THROWS[min(attacking, ATTACK_DICE)])
        defence = rng.choice(THROWS[min(defending, DEFENCE_DICE)])
        rolls.append((attack, defence))
        lost, killed = losses(attack, defence)
        attacking -= lost
        defending -= killed
        if once:
            break
    return Battle(rolls, (attackers - attacking, defenders - defending))
