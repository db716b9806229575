"""The `score` method of an optbinning scorecard, as a model that gives points."""

from typing import Any

import numpy as np

from ratherthan.arrays import Array
from ratherthan.models.adapters.base import Adapter
from ratherthan.models.wrappers import SCORECARD, class_name


class ScorecardPoints(Adapter):
    """Gives what `scorecard.score` does, and says which columns that takes."""

    def __init__(self, scorecard: Any) -> None:
        self.scorecard = scorecard
        self._names = list(scorecard.binning_process_.variable_names)
        super().__init__(self._names, len(self._names))

    @property
    def is_regressor(self) -> bool:
        return True

    def predict(self, rows: Any) -> Array:
        return np.asarray(self.scorecard.score(self.variables(rows)))

    def variables(self, rows: Any) -> Any:
        """Return the scorecard's columns under its own names."""
        return self._select(rows).set_axis(self._names, axis=1)


def is_scorecard_points(model: Any) -> bool:
    """Say whether a model is the `score` method of a fitted scorecard."""
    owner: Any = getattr(model, "__self__", None)
    return class_name(owner) == SCORECARD and model == owner.score and bool(owner._is_fitted)
