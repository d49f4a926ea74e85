"""The battle model: XGBoost's trees, boosted from a smooth logistic curve.

Trees are steps, and constant beyond the armies that they were shown. So both parts see a battle
through the attacker's lead scaled by the battle's size, which means the same at any size.
The model learns from simulated counts, never from exact odds.
"""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import product
from pathlib import Path
from typing import NamedTuple, Self, TypeAlias

import numpy as np
import xgboost
from numpy.typing import ArrayLike, NDArray

from compete.platform.errors import InputError
from compete.plugins.risk.odds import OddsTable, odds_table
from compete.plugins.risk.odds.simulation import Tally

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

    def table(self, size: int) -> OddsTable:
        """The model's answer to `odds_table`."""
        odds = np.ones((size + 1, size + 1))
        odds[:, 1:] = self.predict(*np.mgrid[: size + 1, 1 : size + 1]).reshape(size + 1, size)
        odds[0] = 0
        table: OddsTable = odds.tolist()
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


_FOLDS = 5
_MOST_TREES = 60
_SEARCH = {"max_depth": (4, 5, 6), "eta": (0.15, 0.3), "lambda": (100, 1000)}
_FIXED = {"objective": "binary:logistic", "nthread": 1, "seed": 0}


class Trained(NamedTuple):
    model: BattleModel
    hyperparameters: dict[str, float]
    held_out_error: float
    """The root mean square gap to the simulated rates of battles that a fit was not shown."""

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        (folder / MODEL_FILE).write_bytes(self.model.to_json())
        text = json.dumps(_FIXED | self.hyperparameters, indent=2)
        (folder / HYPERPARAMETERS_FILE).write_text(f"{text}\n", encoding="ascii")


def train(tallies: Sequence[Tally], *, seed: int = 0) -> Trained:
    """Choose hyperparameters by cross-validation, then fit to all the battles."""
    counts = np.array(tallies, dtype=float)
    splits = list(_splits(tallies, np.random.default_rng(seed)))
    trials = []
    for values in product(*_SEARCH.values()):
        settings: dict[str, float] = dict(zip(_SEARCH, values, strict=True))
        errors = np.mean([_validate(settings, shown=s, held_out=h) for s, h in splits], axis=0)
        trials.append((float(errors.min()), int(errors.argmin()) + 1, settings))
    error, rounds, settings = min(trials, key=lambda trial: trial[0])
    curve = _fit_curve(counts)
    trees = xgboost.train(_FIXED | settings, _examples(counts, curve), rounds)
    return Trained(BattleModel(curve, trees), settings | {"num_boost_round": rounds}, error)


def _splits(
    tallies: Sequence[Tally], rng: np.random.Generator
) -> Iterator[tuple[Numbers, Numbers]]:
    """Deal the battles of each size into folds. Gives all but one fold, and that one, in turn."""
    attackers, defenders, battles, wins = np.array(tallies).T
    battles_left, wins_left = battles, wins
    for folds_left in range(_FOLDS, 0, -1):
        held = battles_left // folds_left
        won = rng.hypergeometric(wins_left, battles_left - wins_left, held)
        battles_left, wins_left = battles_left - held, wins_left - won
        yield (
            np.column_stack([attackers, defenders, battles - held, wins - won]).astype(float),
            np.column_stack([attackers, defenders, held, won]).astype(float),
        )


def _validate(settings: dict[str, float], *, shown: Numbers, held_out: Numbers) -> Numbers:
    """The error on the held-out battles after each tree."""
    curve = _fit_curve(shown)
    history: xgboost.callback.TrainingCallback.EvalsLog = {}
    xgboost.train(
        _FIXED | settings | {"eval_metric": "rmse"},
        _examples(shown, curve),
        _MOST_TREES,
        evals=[(_examples(held_out, curve), "held_out")],
        evals_result=history,
        verbose_eval=False,
    )
    return np.array(history["held_out"]["rmse"])


def _examples(counts: Numbers, curve: Numbers) -> xgboost.DMatrix:
    # A rate weighted by its battles has the same loss as a row for each battle.
    attackers, defenders, battles, wins = counts.T
    examples = tree_inputs(attackers, defenders, curve=curve)
    examples.set_info(label=wins / battles, weight=battles)
    return examples


def _fit_curve(counts: Numbers) -> Numbers:
    """Logistic regression by Newton's method, with a light ridge to keep it finite."""
    attackers, defenders, battles, wins = counts.T
    terms = curve_terms(attackers, defenders)
    curve = np.zeros(terms.shape[1])
    for _ in range(25):
        odds = (1 + np.tanh(terms @ curve / 2)) / 2
        curvature = terms.T * (battles * odds * (1 - odds)) @ terms + np.eye(len(curve))
        curve += np.linalg.solve(curvature, terms.T @ (wins - battles * odds) - curve)
    return curve


def error_against_exact(model: BattleModel, *, size: int) -> dict[str, float]:
    """The largest and the mean error over all battles of up to `size` a side."""
    gaps = abs(np.array(model.table(size)) - odds_table(size))[1:, 1:]
    return {"max": float(gaps.max()), "mean": float(gaps.mean())}
