"""The exact chance that an attack succeeds. `simulation` and `model` estimate the same.

"Attackers" are the armies that may fight, without the one that stays behind. A battle is a Markov
chain, solved from its ends back.
"""

from collections import Counter
from collections.abc import Callable
from functools import cache
from typing import TypeAlias

from compete.platform.errors import InputError
from compete.plugins.risk.dice import ATTACK_DICE, DEFENCE_DICE, THROWS, losses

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
