"""The battle model: XGBoost's trees, boosted from a smooth logistic curve.

Trees are steps, and constant beyond the armies that they were shown. So both parts see a battle
through the attacker's lead scaled by the battle's size, which means the same at any size.
"""

import json
from dataclasses import dataclass
from pathlib import Path
from typing import Self, TypeAlias

import numpy as np
import xgboost
from numpy.typing import ArrayLike, NDArray

from compete.platform.errors import InputError
from compete.plugins.risk.odds.exact import Table

SHIPPED = Path(__file__).parent
MODEL_FILE, HYPERPARAMETERS_FILE = "model.json", "hyperparameters.json"

Numbers: TypeAlias = NDArray[np.float64]

_EVEN_MATCH = 0.85
"""About how many attackers a defender costs in a long battle."""
_SMALL = 9
"""Below this, the odds are too ragged for a curve, and the trees are told the very armies."""


def _lead(attackers: Numbers, defenders: Numbers) -> Numbers:
    return (attackers - _EVEN_MATCH * defenders) / np.sqrt(attackers + defenders)


def curve_terms(attackers: Numbers, defenders: Numbers) -> Numbers:
    """What the logistic curve weighs. All but the first two fade away in a large battle."""
    lead, total = _lead(attackers, defenders), attackers + defenders
    fading = [1 / np.sqrt(total), lead**2 / np.sqrt(total), lead / total, 1 / total]
    short_of_dice = [attackers == 1, attackers == 2, defenders == 1]
    handicaps = [each * scale for each in short_of_dice for scale in (1, lead)]
    return np.column_stack([lead, lead**3, *fading, *handicaps])


def tree_inputs(attackers: Numbers, defenders: Numbers, *, curve: Numbers) -> xgboost.DMatrix:
    # The curve is fitted to leads that a small battle can have, and may turn back beyond them.
    lead = _lead(attackers, defenders)
    margin = np.where(abs(lead) < 4, curve_terms(attackers, defenders) @ curve, 5 * lead)
    features = np.column_stack([lead, *np.minimum([attackers, defenders], _SMALL)])
    return xgboost.DMatrix(features, base_margin=margin, nthread=1)


@dataclass(frozen=True)
class BattleModel:
    curve: Numbers
    trees: xgboost.Booster

    def predict(self, attackers: ArrayLike, defenders: ArrayLike) -> Numbers:
        attacking, defending = (np.ravel(each).astype(float) for each in (attackers, defenders))
        odds = self.trees.predict(tree_inputs(attacking, defending, curve=self.curve))
        return np.where(attacking > 0, odds, 0).astype(float)

    def table(self, size: int) -> Table:
        """The model's answer to `exact.odds_table`."""
        odds = np.ones((size + 1, size + 1))
        odds[:, 1:] = self.predict(*np.mgrid[: size + 1, 1 : size + 1]).reshape(size + 1, size)
        odds[0] = 0
        table: Table = odds.tolist()
        return table

    def to_json(self) -> bytes:
        """XGBoost's own format, with the curve among its attributes."""
        self.trees.set_attr(curve=json.dumps(self.curve.tolist()))
        return bytes(self.trees.save_raw("json"))

    @classmethod
    def load(cls, folder: Path = SHIPPED) -> Self:
        path = folder / MODEL_FILE
        try:
            stored = path.read_bytes()
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}.") from None
        try:
            # Parsed here first: XGBoost aborts the process on an empty buffer.
            curve = np.array(json.loads(json.loads(stored)["learner"]["attributes"]["curve"]))
            model = cls(curve, xgboost.Booster({"nthread": 1}, model_file=bytearray(stored)))
            model.predict(1, 1)
        except (ValueError, LookupError, TypeError):
            raise InputError(f"{path} is not a model made by `compete risk train`.") from None
        return model
