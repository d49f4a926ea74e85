"""What a run of battles will cost, and how likely it is to be won."""

from functools import cache
from typing import Literal

from compete.platform.errors import require_extra
from compete.plugins.risk.odds.exact import Table, expectations, odds_table

_SIZE = 128
_ARMIES_PER_DEFENDER = 0.85


def resistance(defenders: int) -> float:
    """What a territory adds to a run of battles, counted in defenders of one long battle.

    Its last defender rolls one die, so it is worth less than the others.
    """
    return 0.62 if defenders == 1 else defenders - 0.25


def toll(defenders: int) -> float:
    """The armies that a large stack spends on a territory, with the one that it leaves there."""
    return 1 + _ARMIES_PER_DEFENDER * resistance(defenders)


class Forecast:
    """Treats a run of battles as one battle against their summed `resistance`."""

    def __init__(self, source: Literal["exact", "model"]) -> None:
        self._odds = odds_table(_SIZE) if source == "exact" else _modelled_odds()
        self._survivors = _survivors_table()

    def outlook(self, attackers: int, resistance: float) -> tuple[float, float]:
        """The chance of winning, and the attackers that it is expected to cost."""
        if attackers <= 0:
            return 0.0, 0.0
        defenders = max(1.0, resistance + 0.3)
        # A battle beyond the tables is shrunk to fit, which only makes it look less certain.
        scale = max(1.0, attackers / _SIZE, defenders / (_SIZE - 2))
        row, defenders = round(attackers / scale), defenders / scale
        column, part = int(defenders), defenders % 1
        odds, left = self._odds[row], self._survivors[row]
        return (
            odds[column] + part * (odds[column + 1] - odds[column]),
            scale * (row - left[column] - part * (left[column + 1] - left[column])),
        )


@cache
def _survivors_table() -> Table:
    return expectations(_SIZE, float)


def _modelled_odds() -> Table:
    require_extra("xgboost", module="xgboost", needed_by="general:odds=model")
    from compete.plugins.risk.odds.model import BattleModel

    return BattleModel.load().table(_SIZE)
