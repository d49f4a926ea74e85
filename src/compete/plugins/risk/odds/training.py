"""Tuning and fitting the battle model. It learns from simulated counts, never from exact odds."""

import json
from collections.abc import Iterator, Sequence
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
import xgboost

from compete.plugins.risk.odds.exact import odds_table
from compete.plugins.risk.odds.model import (
    HYPERPARAMETERS_FILE,
    MODEL_FILE,
    BattleModel,
    Numbers,
    curve_terms,
    tree_inputs,
)
from compete.plugins.risk.odds.simulation import Tally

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
