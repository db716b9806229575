"""The points that an optbinning scorecard gives for each variable."""

from typing import Any

import numpy as np

from ratherthan.arrays import Floats
from ratherthan.models.adapters.scorecard_points import ScorecardPoints
from ratherthan.models.binning import Binning
from ratherthan.models.features import Feature
from ratherthan.models.tracing import Tracer


class ScorecardBins:
    """Makes each variable's points a feature, so that the score is `start` plus their sum."""

    def __init__(self, model: ScorecardPoints) -> None:
        self._model, card = model, model.scorecard
        self._binning = Binning(
            card.binning_process_,
            metric="indices",
            metric_special="empirical",
            metric_missing="empirical",
        )
        table, self.start = card.table(), float(card.intercept_)
        self.points = {name: rows["Points"].to_numpy() for name, rows in table.groupby("Variable")}

    def trace(self, tracer: Tracer, features: list[Feature]) -> list[Feature]:
        return tracer.binning(self._binning, features)

    def encode(self, rows: Any) -> Floats:
        bins = self._binning.transform(self._model.variables(rows))
        return np.column_stack([self.points[name][bins[name]] for name in bins])
