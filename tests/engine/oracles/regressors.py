"""Regressors of every family that is read, and lines on their scores, each drawn from a seed."""

import operator
import warnings
from functools import partial

import numpy as np
import pandas as pd
from sklearn import ensemble, linear_model, preprocessing, tree
from sklearn.base import clone
from sklearn.compose import TransformedTargetRegressor
from sklearn.neighbors import KNeighborsRegressor
from sklearn.pipeline import Pipeline

from engine.oracles.hostile import booster
from engine.oracles.random_models import pick
from ratherthan import at_least, at_most


def one_tree(rng):
    kind = pick(rng, [tree.DecisionTreeRegressor, tree.ExtraTreeRegressor])
    return kind(max_depth=pick(rng, [3, None]), random_state=0)


def forest(rng):
    criterion = pick(rng, ["squared_error", "poisson"])
    return ensemble.RandomForestRegressor(
        pick(rng, [3, 7]), criterion=criterion, max_depth=5, random_state=0
    )


def boosting(rng):
    loss = pick(rng, ["squared_error", "huber", "quantile"])
    return ensemble.GradientBoostingRegressor(
        loss=loss, n_estimators=8, learning_rate=0.4, random_state=0
    )


def histogram(rng):
    loss = pick(rng, ["squared_error", "poisson", "gamma", "absolute_error"])
    return ensemble.HistGradientBoostingRegressor(
        loss=loss, max_iter=8, learning_rate=0.4, min_samples_leaf=3
    )


def xgboost(rng, any_sign=False, **options):
    links = ["reg:squarederror", "count:poisson", "reg:tweedie", "reg:gamma", "reg:absoluteerror"]
    options |= {
        "objective": links[0] if any_sign else pick(rng, links),
        "n_estimators": 8,
        "max_depth": 3,
        "n_jobs": 1,
    }
    return booster("xgboost", "XGBRegressor", **options)()


def lightgbm(rng):
    options = pick(
        rng,
        [
            *({"objective": name} for name in ("regression", "poisson", "tweedie", "quantile")),
            {"reg_sqrt": True},
            {"boosting_type": "rf", "subsample": 0.7, "subsample_freq": 1, "objective": "gamma"},
        ],
    )
    options |= {"n_estimators": 8, "learning_rate": 0.4, "min_child_samples": 3, "num_leaves": 8}
    return booster("lightgbm", "LGBMRegressor", n_jobs=1, verbose=-1, **options)()


def catboost(rng):
    options = {"loss_function": pick(rng, ["RMSE", "MAE", "Poisson"]), "learning_rate": 0.3}
    options |= {"iterations": 8, "depth": 3, "thread_count": 1, "allow_writing_files": False}
    return booster("catboost", "CatBoostRegressor", verbose=0, **options)()


def linear(rng):
    kinds = ["Ridge", "BayesianRidge", "HuberRegressor", "PoissonRegressor", "GammaRegressor"]
    return getattr(linear_model, pick(rng, kinds))()


def transformed(rng, inner):
    how = pick(
        rng,
        [
            {"func": np.log, "inverse_func": np.exp},
            {"func": np.log1p, "inverse_func": np.expm1},
            {"transformer": preprocessing.StandardScaler()},
            {"transformer": preprocessing.QuantileTransformer(n_quantiles=20)},
        ],
    )
    return TransformedTargetRegressor(inner, **how)


# Each family's maker, its search, and the classifier whose steps suit it in either oracle.
FAMILIES = {
    "tree": (one_tree, "trees", "logistic", "boosting"),
    "forest": (forest, "trees", "random forest", "forest"),
    "boosting": (boosting, "trees", "gradient boosting", "boosting"),
    "histogram": (histogram, "trees", "histogram boosting", "histogram"),
    "xgboost": (xgboost, "trees", "random forest", "xgboost"),
    "dart": (partial(xgboost, booster="dart", rate_drop=0.4), "trees", "random forest", "xgboost"),
    "lightgbm": (lightgbm, "trees", "histogram boosting", "lightgbm"),
    "catboost": (catboost, "trees", "histogram boosting", "catboost"),
    "transformed trees": (
        lambda rng: transformed(rng, xgboost(rng, True)),
        "trees",
        "random forest",
        "xgboost",
    ),
    "transformed linear": (
        lambda rng: transformed(rng, linear_model.Ridge()),
        "additive",
        "other linear",
        "ridge",
    ),
    "linear": (linear, "additive", "other linear", "ridge"),
    "neighbours": (lambda rng: KNeighborsRegressor(2), "opaque", "neighbours", "neighbours"),
}


def refitted(rng, kind, classifier, data):
    """Put a regressor behind a classifier's steps, and fit it to a positive score."""
    model = FAMILIES[kind][0](rng)
    if isinstance(classifier, Pipeline):
        model = Pipeline([*clone(classifier).steps[:-1], ("regressor", model)])
    ranks = data.apply(lambda cells: pd.factorize(cells, sort=True)[0]).rank(pct=True)
    signal = ranks.to_numpy() @ rng.normal(size=data.shape[1]) + rng.normal(size=len(data)) / 10
    with warnings.catch_warnings(action="ignore"):
        return model.fit(data, np.exp(signal) * pick(rng, [1, 5]))


def some_line(rng, model, scores, own, *, on_a_score):
    """Return a band, mostly one that misses `own`, and the model with its two sides as labels."""
    scores = np.asarray(scores, dtype=float)
    line = float(pick(rng, scores))
    line = line if on_a_score else float(f"{line * 1.0013:.4g}")
    is_up = (line > own) == (rng.random() < 0.9)
    band, holds = (at_least(line), operator.ge) if is_up else (at_most(line), operator.le)

    def predict(rows):
        found = np.ravel(model.predict(rows)).astype(float)
        return np.where(holds(found, line), band, band.opposite)

    return band, predict
