"""A feature is something that an opponent might look at, with a few possible values.

Every feature is a weighted sum of signals, modulo its size. That one form gives a period (the
round, modulo p), a joint context (the signals as digits) and modular arithmetic alike.
"""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from compete.bots.rpsls.predictor import signals as s
from compete.bots.rpsls.predictor.compiled import Array, compiled

TERMS = 4


class Feature(NamedTuple):
    terms: tuple[tuple[int, int], ...]
    """Pairs of a signal and its multiplier."""
    size: int
    weight: float = 1.0


class Catalogue:
    """Features, each with a cell for each of its values. The cells are numbered straight through.

    Each family comes with its share of the prior, which its members divide by weight.
    """

    def __init__(self, *families: tuple[float, Iterable[Feature]]) -> None:
        forms, prior = [], []
        for share, family in families:
            features = list(family)
            total = sum(feature.weight for feature in features)
            for terms, size, weight in features:
                padding = [(s.ZERO, 0)] * (TERMS - len(terms))
                signals, multipliers = zip(*terms, *padding, strict=True)
                forms.append((*signals, *multipliers, size))
                prior.append(share * weight / total)
        self._forms = np.array(forms, np.uint16)
        self._every = np.arange(len(forms), dtype=np.uint32)
        self._last = self._every, self._every
        self.prior = np.array(prior) / sum(prior)
        self.sizes = self._forms[:, -1].astype(int)
        self.starts = np.concatenate([[0], self.sizes.cumsum()]).astype(np.uint32)
        self.periodic = self._forms[:, 0] == s.ROUND

    def cells(self, rows: Array) -> Array:
        """For each row, the cell in which it falls under each feature."""
        # Several models ask about the same rows in turn. Catalogues are shared between bots, so
        # the pair is read and replaced as one.
        asked, cells = self._last
        if asked is not rows:
            cells = self.cells_under(self._every, rows)
            self._last = rows, cells
        return cells

    def cells_under(self, features: Array, rows: Array) -> Array:
        cells = np.empty((len(rows), len(features)), np.uint32)
        _locate(self._forms, self.starts, features, rows, cells)
        return cells


@compiled
def _locate(forms: Array, starts: Array, features: Array, rows: Array, cells: Array) -> None:
    for row in range(len(rows)):
        for column in range(len(features)):
            feature, total = features[column], 0
            for term in range(TERMS):
                total += rows[row, forms[feature, term]] * forms[feature, TERMS + term]
            cells[row, column] = starts[feature] + np.uint32(total) % np.uint32(forms[feature, -1])
