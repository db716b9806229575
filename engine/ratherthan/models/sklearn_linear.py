"""Read scikit-learn's linear classifiers."""

from typing import Any

import numpy as np

from ratherthan.models.forms import LinearScores, UnreadableError, log_odds_decision


def read_linear(model: Any, threshold: float | None) -> LinearScores:
    """Read a model whose scores are `coef_` times the features plus `intercept_`."""
    if threshold is not None and getattr(model, "loss", "log_loss") != "log_loss":
        raise UnreadableError("its probability is not a logistic curve")
    weights = model.coef_.toarray() if hasattr(model.coef_, "toarray") else model.coef_
    coefficients = np.atleast_2d(weights).T.astype(np.float64)
    intercepts = np.broadcast_to(model.intercept_, coefficients.shape[1]).astype(np.float64)
    if coefficients.shape[1] == 1:
        coefficients = np.column_stack([np.zeros(len(coefficients)), coefficients])
    return LinearScores(log_odds_decision(intercepts, threshold), coefficients)
