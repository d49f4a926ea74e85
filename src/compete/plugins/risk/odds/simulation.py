"""Playing millions of battles, a roll at a time."""

from collections.abc import Iterator
from itertools import product
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from compete.plugins.risk.odds import ATTACK_DICE, DEFENCE_DICE, THROWS, losses

_THROWS = 6 ** (ATTACK_DICE + DEFENCE_DICE)
_BATCH = 20_000
"""Battles fought side by side: few enough to stay in the processor's cache."""
_ROLLS_BETWEEN_SWEEPS = 3


class Tally(NamedTuple):
    attackers: int
    defenders: int
    battles: int
    wins: int


def simulate(*, size: int, battles: int, seed: int) -> Iterator[Tally]:
    """Fight every battle of up to `size` a side to its end, `battles` times each."""
    rng = np.random.default_rng(seed)
    side = size + 1
    rows, effects = _roll_tables(side)
    for attackers, defenders in product(range(1, side), repeat=2):
        wins = 0
        for done in range(0, battles, _BATCH):
            fights = np.full(min(_BATCH, battles - done), attackers * side + defenders)
            rolls = min(attackers, defenders) // 2 + _ROLLS_BETWEEN_SWEEPS  # None ends much sooner.
            while len(fights):
                for throws in rng.integers(_THROWS, size=(rolls, len(fights)), dtype=np.uint32):
                    fights -= effects.take(rows.take(fights) + throws)
                going = np.flatnonzero(rows.take(fights))
                wins += int(np.count_nonzero(fights >= side)) - len(going)
                fights, rolls = fights.take(going), _ROLLS_BETWEEN_SWEEPS
        yield Tally(attackers, defenders, battles, wins)


def _roll_tables(side: int) -> tuple[NDArray[np.intp], NDArray[np.int16]]:
    """A battle is one number, `attackers * side + defenders`, and a roll subtracts from it.

    `effects` has a row for each count of dice, with an entry for every throw of five dice. `rows`
    gives the start of a battle's row. The first row is all zeros, for battles that are over.
    """
    effects = [0] * _THROWS
    starts = np.zeros((ATTACK_DICE + 1, DEFENCE_DICE + 1), dtype=np.intp)
    for attack, defence in product(range(1, ATTACK_DICE + 1), range(1, DEFENCE_DICE + 1)):
        starts[attack, defence] = len(effects)
        rolls = [losses(*throws) for throws in product(THROWS[attack], THROWS[defence])]
        effects += [lost * side + killed for lost, killed in rolls] * (_THROWS // len(rolls))
    attackers, defenders = np.divmod(np.arange(side * side), side)
    rows = starts[np.minimum(attackers, ATTACK_DICE), np.minimum(defenders, DEFENCE_DICE)]
    return rows, np.array(effects, dtype=np.int16)
