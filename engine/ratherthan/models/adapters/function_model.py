"""Functions that give probabilities, and anomaly detectors, as classifiers."""

from collections.abc import Callable
from typing import Any

import numpy as np

from ratherthan.arrays import Array, Floats
from ratherthan.errors import ModelError

# Loose enough for probabilities that were rounded to two decimals.
SUM_TOLERANCE = 0.01


def as_probabilities(output: Any) -> Floats | None:
    """Return each row's class probabilities, or None if `output` holds other things.

    A lone column is the second of two classes' probability.
    """
    scores = np.asarray(output)
    if scores.dtype.kind != "f" or scores.ndim not in (1, 2):
        return None
    scores = (scores[:, None] if scores.ndim == 1 else scores).astype(np.float64)
    if scores.shape[1] == 1:
        scores = np.hstack([1 - scores, scores])
    sums_to_one = np.abs(scores.sum(axis=1) - 1) <= SUM_TOLERANCE * scores.shape[1] / 2
    return scores if (scores >= 0).all() and sums_to_one.all() else None


class ProbabilityFunction:
    """Gives the class, numbered from 0, to which a function gives the greatest probability."""

    def __init__(self, function: Callable[[Any], Any], count: int) -> None:
        self.function = function
        self.classes_ = np.arange(count)

    def predict_proba(self, rows: Any) -> Floats:
        """Return each class's probability for each row."""
        output = np.asarray(self.function(rows))
        # A function that squeezes its result drops the axis of a single row.
        scores = as_probabilities(output.reshape(1, -1) if len(rows) == 1 else output)
        if scores is None or scores.shape != (len(rows), len(self.classes_)):
            raise ModelError(
                "The model gave probabilities for some rows, but other numbers or blanks for "
                "others. If it gives a score, ask with at_least or at_most."
            )
        return scores

    def predict(self, rows: Any) -> Array:
        """Return each row's class."""
        return np.asarray(self.predict_proba(rows).argmax(axis=1))


class AnomalyDetector:
    """Names the two labels of scikit-learn's detectors: -1 for an anomaly, and 1 for the rest."""

    def __init__(self, detector: Any) -> None:
        self.detector = detector
        self.classes_ = np.array([-1, 1])

    def predict(self, rows: Any) -> Array:
        """Return each row's label."""
        return np.asarray(self.detector.predict(rows))
