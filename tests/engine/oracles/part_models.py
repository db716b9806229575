"""Models that are made of parts, fitted in place of the usual ones on both oracles' tables."""

from contextlib import contextmanager
from functools import partial
from unittest.mock import patch

import numpy as np
import pytest
from sklearn import calibration, ensemble, linear_model, svm
from sklearn.base import clone
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import ColumnTransformer
from sklearn.decomposition import PCA
from sklearn.impute import SimpleImputer
from sklearn.model_selection import FixedThresholdClassifier, KFold
from sklearn.naive_bayes import GaussianNB
from sklearn.neural_network import MLPClassifier, MLPRegressor
from sklearn.pipeline import Pipeline, make_pipeline, make_union
from sklearn.preprocessing import (
    FunctionTransformer,
    MinMaxScaler,
    PolynomialFeatures,
    StandardScaler,
)

from engine.oracles import hostile, random_models, regressors
from engine.oracles.random_models import pick

CALIBRATIONS = ["sigmoid", "isotonic"]
if "temperature" in str(CalibratedClassifierCV._parameter_constraints["method"][0].options):
    CALIBRATIONS.append("temperature")


def network(rng):
    return MLPClassifier(
        pick(rng, [(6,), (8, 4), (5, 4, 3)]),
        activation=pick(rng, ["relu", "relu", "relu", "tanh", "logistic", "identity"]),
        solver="lbfgs",
        alpha=0.05,
        max_iter=25,
        random_state=0,
    )


def kernel_machine(rng):
    return svm.SVC(
        C=5,
        kernel=pick(rng, ["rbf", "rbf", "poly", "sigmoid", "linear"]),
        degree=pick(rng, [2, 3]),
        coef0=0.5,
        break_ties=rng.random() < 0.3,
        max_iter=20_000,
    )


def trees(rng):
    shape = {"max_depth": 3, "random_state": 0}
    return pick(
        rng,
        [
            lambda: ensemble.RandomForestClassifier(4, **shape),
            lambda: ensemble.GradientBoostingClassifier(n_estimators=4, learning_rate=0.6, **shape),
            lambda: ensemble.HistGradientBoostingClassifier(
                max_iter=4, learning_rate=0.6, min_samples_leaf=3, **shape
            ),
        ],
    )()


def booster(rng):
    return hostile.TREES[pick(rng, ["xgboost", "lightgbm", "catboost"])]()


def linear(rng):
    return pick(
        rng,
        [
            linear_model.LogisticRegression(C=10),
            linear_model.SGDClassifier(loss="log_loss", alpha=0.05, random_state=0),
            GaussianNB(var_smoothing=0.05),
        ],
    )


def members(rng):
    kinds = rng.permutation([trees, linear, network])[: pick(rng, [2, 3])]
    return [(kind.__name__, kind(rng)) for kind in kinds]


def calibrated(rng, inner, front):
    """Each fold has its own steps, or all share them."""
    options = {"method": pick(rng, CALIBRATIONS), "cv": KFold(3, shuffle=True, random_state=0)}
    if rng.random() < 0.5:
        return make_pipeline(*front, CalibratedClassifierCV(inner, **options))
    return CalibratedClassifierCV(make_pipeline(*front, inner), **options)


def vote(rng, front, voting):
    listed = members(rng) + [("svm", kernel_machine(rng))] * (voting == "hard")
    weights = pick(rng, [None, [2, 1, 1, 2], [0.3, 0.2, 0.1, 0.4]])
    own = [(name, make_pipeline(*map(clone, front), model)) for name, model in listed]
    return ensemble.VotingClassifier(own, voting=voting, weights=weights and weights[: len(own)])


def stack(rng):
    return ensemble.StackingClassifier(
        members(rng),
        pick(rng, [linear, linear, trees, network])(rng),
        cv=2,
        stack_method=pick(rng, ["auto", "auto", "predict"]),
        passthrough=rng.random() < 0.3,
    )


def mixing(rng):
    degree = pick(rng, [2, 2, 3])
    return pick(
        rng,
        [
            [PCA(0.99, svd_solver="full", whiten=True)],
            [PolynomialFeatures(2), StandardScaler()],
            [PCA(0.8, svd_solver="full"), PolynomialFeatures(degree), MinMaxScaler(clip=True)],
            [make_union(PCA(1), MinMaxScaler())],
        ],
    )


def with_ratio(rows, a, b):
    return rows.assign(ratio=rows[a] / rows[b].replace(0, np.nan))


def with_masks(rows, a, b):
    rows = rows.copy()
    rows["gap"] = (rows[a] - rows[b]).abs().clip(upper=3)
    rows[[a]] = rows[[a]].mask(rows[[a]] < 0)
    rows.loc[rows[b] > 1, "gap"] = 1
    return rows


def with_products(rows, a, b):
    both = np.where((rows[a] > 0) & ~rows[b].isna(), rows[a] * rows[b], -1)
    return rows.assign(both=both, size=lambda d: np.log1p(d[a] ** 2 + np.sqrt(d[b].fillna(0))))


def engineered(rng, front, data, categorical):
    """Put a function of two numbers before the steps, and fill and scale what it makes."""
    plain = [key for key in data if key not in categorical and data[key].dtype.name[-2:] in "64 32"]
    if not plain or not isinstance(front[0], ColumnTransformer):
        return make_pipeline(*front, *mixing(rng), network(rng))
    function = partial(pick(rng, [with_ratio, with_masks, with_products]), a=plain[0], b=plain[-1])
    # Behind a function, nothing says that a column's numbers are codes.
    categorical[:] = [key for key in categorical if key not in data or data[key].dtype != np.int64]
    new = [key for key in function(data) if key not in data]
    filling = make_pipeline(
        SimpleImputer(add_indicator=True, keep_empty_features=True), StandardScaler()
    )
    branches = [(name, step, [*keys]) for name, step, keys in front[0].transformers]
    for _, _, keys in branches:
        keys[:] = [key for key in keys if key != plain[0]]
    columns = clone(front[0]).set_params(
        transformers=[*branches, ("new", filling, [plain[0], *new])]
    )
    estimator = pick(rng, [trees, linear, network])(rng)
    return make_pipeline(FunctionTransformer(function), columns, estimator)


def with_cut_off(rng, model, class_count):
    if class_count > 2 or rng.random() < 0.7:
        return model
    return FixedThresholdClassifier(model, threshold=0.35, response_method="predict_proba")


FAMILIES = {
    "network": lambda rng, front, *_: make_pipeline(*front, network(rng)),
    "calibrated trees": lambda rng, front, *_: calibrated(rng, trees(rng), front),
    "calibrated booster": lambda rng, front, *_: calibrated(rng, booster(rng), front),
    "calibrated margins": lambda rng, front, *_: calibrated(
        rng, pick(rng, [svm.LinearSVC(random_state=0), linear(rng), svm.SVC()]), front
    ),
    "soft vote": lambda rng, front, *_: vote(rng, front, "soft"),
    "hard vote": lambda rng, front, *_: vote(rng, front, "hard"),
    "stack": lambda rng, front, *_: make_pipeline(*front, stack(rng)),
    "mixing steps": lambda rng, front, *_: make_pipeline(
        *front, *mixing(rng), pick(rng, [trees, network])(rng)
    ),
    "engineered columns": engineered,
    "kernel machine": lambda rng, front, *_: make_pipeline(*front, kernel_machine(rng)),
}


def scoring_network(rng):
    return MLPRegressor(**network(rng).get_params())


def scorers(rng):
    return [
        ("trees", pick(rng, [regressors.forest, regressors.boosting, regressors.histogram])(rng)),
        ("linear", pick(rng, [linear_model.Ridge(), linear_model.PoissonRegressor()])),
        ("network", scoring_network(rng)),
    ]


REGRESSORS = {
    "network": scoring_network,
    "transformed network": lambda rng: regressors.transformed(rng, scoring_network(rng)),
    "kernel machine": lambda rng: svm.SVR(C=5),
    "vote": lambda rng: ensemble.VotingRegressor(scorers(rng), weights=[1, 2, 0.5]),
    "stack": lambda rng: ensemble.StackingRegressor(scorers(rng), cv=2),
}


def _front(model):
    steps = model[:-1].steps if isinstance(model, Pipeline) else []
    return [step for _, step in steps] or [StandardScaler()]


def _number_the_labels_for_temperatures(patching):
    """scikit-learn indexes the scores by a label such as 9, and so fits on stray memory."""
    fit = calibration._TemperatureScaling.fit

    def fit_numbered(self, scores, labels, sample_weight=None):
        return fit(self, scores, np.unique(labels, return_inverse=True)[1], sample_weight)

    patching.setattr(calibration._TemperatureScaling, "fit", fit_numbered)


@contextmanager
def in_place_of_the_usual():
    """Let both oracles' `scenario` take these families as kinds."""
    small, large = random_models._model, hostile._model

    def for_small(rng, kind, data, categorical, has_blanks, class_count, is_large):
        usual = small(rng, "other linear", data, categorical, has_blanks, class_count, is_large)
        model = FAMILIES[kind](rng, _front(usual), data, categorical)
        has_chances = kind in ("network", "soft vote", "calibrated trees")
        return with_cut_off(rng, model, class_count) if has_chances else model

    def for_hostile(rng, kind, table):
        return FAMILIES[kind](rng, _front(large(rng, "logistic", table)), table, ["words", "dates"])

    with (
        pytest.MonkeyPatch.context() as patching,
        patch.dict(random_models.METHODS, dict.fromkeys(FAMILIES, "bounds")),
    ):
        patching.setattr(random_models, "_model", for_small)
        patching.setattr(hostile, "_model", for_hostile)
        if "temperature" in CALIBRATIONS:
            _number_the_labels_for_temperatures(patching)
        yield
