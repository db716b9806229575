"""Read scikit-learn's linear classifiers."""

from typing import Any

import numpy as np

from ratherthan.models.cut_offs import CutOff, log_odds_decision
from ratherthan.models.forms import AdditiveScores, UnreadableError


def read_linear(model: Any, cut_off: CutOff | None) -> AdditiveScores:
    """Read a model whose scores are `coef_` times the features plus `intercept_`."""
    on_probability = cut_off is not None and cut_off.method == "predict_proba"
    if on_probability and getattr(model, "loss", "log_loss") != "log_loss":
        raise UnreadableError("its probability is not a logistic curve")
    weights = model.coef_.toarray() if hasattr(model.coef_, "toarray") else model.coef_
    coefficients = np.atleast_2d(weights).T.astype(np.float64)
    intercepts = np.broadcast_to(model.intercept_, coefficients.shape[1]).astype(np.float64)
    if coefficients.shape[1] == 1:
        coefficients = np.column_stack([np.zeros(len(coefficients)), coefficients])
    return AdditiveScores(
        log_odds_decision(intercepts, cut_off, model.decision_function),
        lambda encoded, features: encoded @ coefficients[features],
        matters=np.ptp(coefficients, axis=1) > 0,
        is_linear=True,
    )


READERS = {
    "sklearn.LogisticRegression": read_linear,
    "sklearn.LogisticRegressionCV": read_linear,
    "sklearn.LinearDiscriminantAnalysis": read_linear,
    "sklearn.LinearSVC": read_linear,
    "sklearn.Perceptron": read_linear,
    "sklearn.RidgeClassifier": read_linear,
    "sklearn.RidgeClassifierCV": read_linear,
    "sklearn.SGDClassifier": read_linear,
}
