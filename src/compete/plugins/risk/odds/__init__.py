"""The dice of a battle, and its exact odds. `simulation` and `model` estimate the same odds.

"Attackers" are the armies that may fight, without the one that stays behind. A battle is a Markov
chain, solved from its ends back.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from functools import cache
from itertools import product
from random import Random
from typing import NamedTuple, TypeAlias

from compete.platform.errors import InputError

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


MOST_ARMIES = 1000

OddsTable: TypeAlias = list[list[float]]
"""Indexed by attackers, then defenders, each from 0."""

_TABLE_SIZES = (32, 128, 384, MOST_ARMIES)


def conquest_odds(attackers: int, defenders: int) -> float:
    """The chance that attackers who fight to the last take the territory, for up to 1000 a side."""
    for side, armies, least in (("Attackers", attackers, 0), ("Defenders", defenders, 1)):
        if not least <= armies <= MOST_ARMIES:
            raise InputError(f"{side} must be from {least} to {MOST_ARMIES}, not {armies}.")
    size = next(size for size in _TABLE_SIZES if size >= max(attackers, defenders))
    return odds_table(size)[attackers][defenders]


@cache
def odds_table(size: int) -> OddsTable:
    """The chance of conquest, for every battle of up to `size` a side."""
    return [[min(1.0, odds) for odds in row] for row in expectations(size, lambda _: 1.0)]


def expectations(size: int, payoff: Callable[[int], float]) -> OddsTable:
    """The mean of `payoff(attackers left)` over each battle's ends, with 0 for a defeat."""
    table = [[0.0] * (size + 1)]
    for attackers in range(1, size + 1):
        row = [payoff(attackers)]
        table.append(row)
        for defenders in range(1, size + 1):
            total = 0.0
            dice = min(attackers, ATTACK_DICE), min(defenders, DEFENCE_DICE)
            for lost, killed, chance in roll_outcomes(*dice):
                total += chance * table[attackers - lost][defenders - killed]
            row.append(total)
    return table


@cache
def roll_outcomes(attack_dice: int, defence_dice: int) -> list[tuple[int, int, float]]:
    """Each way that one roll can go: the attacker's losses, the defender's, and its chance."""
    ways = Counter(losses(a, d) for a in THROWS[attack_dice] for d in THROWS[defence_dice])
    return [(lost, killed, count / ways.total()) for (lost, killed), count in sorted(ways.items())]
