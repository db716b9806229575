"""An anomaly detector as a classifier."""

from typing import Any

import numpy as np

from ratherthan.arrays import Array


class AnomalyDetector:
    """Names the two labels of scikit-learn's detectors: -1 for an anomaly, and 1 for the rest."""

    def __init__(self, detector: Any) -> None:
        self.detector = detector
        self.classes_ = np.array([-1, 1])

    def predict(self, rows: Any) -> Array:
        """Return each row's label."""
        return np.asarray(self.detector.predict(rows))
