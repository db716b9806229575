"""Read scikit-learn's linear classifiers and regressors."""

from typing import Any

import numpy as np

from ratherthan.models.cut_offs import CutOff, log_odds_decision, score_decision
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


def read_linear_regressor(model: Any, cut_off: CutOff | None) -> AdditiveScores:
    """Read a model that gives `coef_` times the features plus `intercept_`, through any link."""
    weights = model.coef_.toarray() if hasattr(model.coef_, "toarray") else model.coef_
    weights = np.ravel(weights).astype(np.float64)
    coefficients = np.column_stack([np.zeros(len(weights)), weights])
    link = model._base_loss.link.inverse if hasattr(model, "_base_loss") else np.asarray
    return AdditiveScores(
        score_decision(np.ravel(model.intercept_)[0], link),
        lambda encoded, features: encoded @ coefficients[features],
        matters=weights != 0,
        is_linear=True,
    )


REGRESSORS = """
    LinearRegression Ridge RidgeCV Lasso LassoCV ElasticNet ElasticNetCV Lars LarsCV LassoLars
    LassoLarsCV LassoLarsIC OrthogonalMatchingPursuit OrthogonalMatchingPursuitCV BayesianRidge
    ARDRegression HuberRegressor QuantileRegressor TheilSenRegressor SGDRegressor LinearSVR
    PoissonRegressor GammaRegressor TweedieRegressor
"""

READERS = {
    **{f"sklearn.{name}": read_linear_regressor for name in REGRESSORS.split()},
    "sklearn.LogisticRegression": read_linear,
    "sklearn.LogisticRegressionCV": read_linear,
    "sklearn.LinearDiscriminantAnalysis": read_linear,
    "sklearn.LinearSVC": read_linear,
    "sklearn.Perceptron": read_linear,
    "sklearn.RidgeClassifier": read_linear,
    "sklearn.RidgeClassifierCV": read_linear,
    "sklearn.SGDClassifier": read_linear,
}
