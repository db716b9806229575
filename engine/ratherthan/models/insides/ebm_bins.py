"""The bins of InterpretML's explainable boosting machine."""

import copy
from typing import Any

import numpy as np
import pandas as pd

from ratherthan.arrays import Floats, Ints
from ratherthan.models.features import Feature, Shape
from ratherthan.models.tracing import Tracer


class EbmBins:
    """Gives each feature a *code*: its bin, where the bins of all terms are laid over each other.

    As in the model, 0 is a blank and the last code is a value that it does not know.
    """

    def __init__(self, model: Any) -> None:
        self.model = model
        self._used = sorted({index for term in model.term_features_ for index in term})
        self._bins = {index: _finest(model.bins_[index]) for index in self._used}
        # A copy whose terms score each bin with its code bins rows exactly as the model does.
        self._coder = coder = copy.copy(model)
        coder.bins_ = [[self._bins[i]] if i in self._bins else [] for i in range(len(model.bins_))]
        coder.term_features_, coder.intercept_ = [(index,) for index in self._used], 0.0
        coder.term_scores_ = [
            np.arange(len(self.bin_of_code(i, 1)), dtype=float) for i in self._used
        ]

    def bin_of_code(self, index: int, order: int) -> Ints:
        """Return a feature's bin for each code, in the terms that join `order` features."""
        levels, finest = self.model.bins_[index], self._bins[index]
        level = levels[min(order, len(levels)) - 1]
        if isinstance(level, dict):
            return np.array([0, *(level.get(name, -1) for name in finest), -1])
        return np.array([0, 1, *level.searchsorted(finest, "right") + 1, -1])

    def trace(self, tracer: Tracer, features: list[Feature]) -> list[Feature]:
        traced = [feature.through(Shape.MONOTONE) for feature in features]
        for index, bins in self._bins.items():
            if isinstance(bins, dict):
                tracer.take_as_category(
                    features[index], {*bins, None} if _are_words(bins) else None
                )
                traced[index] = features[index].through(Shape.ANY)
        return traced

    def encode(self, rows: Any) -> Floats:
        codes = np.zeros((rows.shape[0], len(self.model.bins_)))
        codes[:, self._used] = self._coder.eval_terms(rows)
        return np.where(codes == 0, np.nan, codes)


def _finest(levels: list[Any]) -> Any:
    """Join a feature's bins for main effects with its coarser ones for pairs."""
    if isinstance(levels[0], dict):
        names = dict.fromkeys(name for level in levels for name in level)
        return {name: code for code, name in enumerate(names, 1)}
    return np.unique(np.concatenate(levels))


def _are_words(names: dict[str, int]) -> bool:
    """The model keeps every category as text, so only words are surely spelt as in the table."""
    numbers = pd.to_numeric(pd.Series(list(names), dtype=object), errors="coerce")
    return bool(numbers.isna().all()) and not {"True", "False"} & names.keys()
