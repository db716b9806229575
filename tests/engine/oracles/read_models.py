"""Models of other libraries, and ensembles, fitted to the tables of both oracles."""

import warnings
from functools import partial

import numpy as np
import pandas as pd
import pytest
from sklearn import decomposition, ensemble, linear_model, preprocessing, tree
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.pipeline import make_pipeline, make_union

from engine.oracles import hostile, random_models
from engine.oracles.random_models import generator, pick
from ratherthan.files.models import onnx_files

need = pytest.importorskip


def optbinning():
    need("ortools.linear_solver.pywraplp")  # which it imports, and OR-Tools 10 has moved
    return need("optbinning")


def coded(data, categorical, *after):
    """Return a step that fills blanks, one-hot encodes categories and puts numbers `after`."""
    numbers = [key for key in data if key not in categorical]
    one_hot = preprocessing.OneHotEncoder(handle_unknown="ignore", sparse_output=False)
    return make_column_transformer(
        (make_pipeline(SimpleImputer(), *after), numbers), (one_hot, categorical)
    )


def is_score(target):
    return target.dtype.kind == "f"


def stump(rng):
    return tree.DecisionTreeClassifier(max_depth=pick(rng, [1, 2, 4]))


def sampled(rng, data, categorical, target):
    over, under = need("imblearn.over_sampling"), need("imblearn.under_sampling")
    sampler = pick(rng, [over.SMOTE(k_neighbors=1), under.RandomUnderSampler()])
    steps = coded(data, categorical), sampler.set_params(random_state=0)
    last = preprocessing.StandardScaler(), linear_model.LogisticRegression()
    return need("imblearn.pipeline").make_pipeline(*steps, *last).fit(data, target)


def balanced(rng, data, categorical, target):
    kinds, count = need("imblearn.ensemble"), pick(rng, [2, 4, 7])
    estimator = pick(
        rng,
        [
            kinds.BalancedRandomForestClassifier(count),
            kinds.BalancedBaggingClassifier(n_estimators=count, max_features=0.7),
            kinds.RUSBoostClassifier(tree.DecisionTreeClassifier(max_depth=4), n_estimators=count),
        ],
    )
    estimator.set_params(random_state=0)
    return make_pipeline(coded(data, categorical), estimator).fit(data, target)


def bagging(rng, data, categorical, target):
    member = pick(rng, [None, stump(rng), tree.ExtraTreeClassifier()])
    drawn = {"max_features": pick(rng, [0.6, 1.0]), "bootstrap_features": rng.random() < 0.5}
    estimator = ensemble.BaggingClassifier(member, pick(rng, [2, 4, 7]), **drawn, random_state=0)
    step = coded(data, categorical)
    if member is None:  # such trees take blanks
        step.transformers[0] = ("numbers", "passthrough", step.transformers[0][2])
    return make_pipeline(step, estimator).fit(data, target)


def adaboost(rng, data, categorical, target):
    estimator = ensemble.AdaBoostClassifier(stump(rng), n_estimators=9, random_state=0)
    return make_pipeline(coded(data, categorical), estimator).fit(data, target)


def reduced(rng, data, categorical, target):
    scaler, linear = preprocessing.StandardScaler(), linear_model.LogisticRegression()
    pca = decomposition.PCA(pick(rng, [1, 0.9]), whiten=rng.random() < 0.5)
    union = make_union(clone(pca), decomposition.TruncatedSVD(1, random_state=0))
    steps = pick(
        rng,
        [
            [coded(data, categorical, clone(scaler)), pca],
            [coded(data, categorical, clone(scaler), pca), scaler],
            [coded(data, categorical, clone(scaler)), union, scaler],
        ],
    )
    model = make_pipeline(*steps, linear)
    return (model.set_output(transform="pandas") if rng.random() < 0.3 else model).fit(data, target)


def binning(rng, data, categorical, target):
    codes = [key for key in categorical if data[key].dtype.kind in "if"]
    return optbinning().BinningProcess(
        list(data),
        categorical_variables=codes,
        special_codes=pick(rng, [None, [0], {"none": 0, "far": [-999, -998]}]),
        binning_fit_params={key: {"monotonic_trend": None} for key in data},
    )


def scorecard(rng, data, categorical, target):
    process, metric = binning(rng, data, categorical, target), pick(rng, [0, "empirical"])
    card = optbinning().Scorecard(process, linear_model.LogisticRegression(C=10))
    return card.fit(data, target, metric_special=metric, metric_missing=metric)


def binned_forest(rng, data, categorical, target):
    if len(set(target)) > 2:  # its binning for several classes takes only numbers
        numbers = [key for key in data if key not in categorical]
        one_hot = preprocessing.OneHotEncoder(handle_unknown="ignore")
        process = binning(rng, data[numbers], [], target) if numbers else "drop"
        step = make_column_transformer((process, numbers), (one_hot, categorical))
    else:  # it takes its columns by name, in whatever order they come
        process = binning(rng, data, categorical, target)
        step = make_column_transformer((process, rng.permutation(list(data)).tolist()))
    return make_pipeline(step, hostile.forest()).fit(data, target)


def ebm(rng, data, categorical, target):
    pairs = [rng.permutation(data.shape[1])[:size].tolist() for size in (2, 2, 3)]
    kinds = need("interpret.glassbox")
    link = {"objective": pick(rng, ["rmse", "gamma_deviance"])} if is_score(target) else {}
    model = (kinds.ExplainableBoostingRegressor if link else kinds.ExplainableBoostingClassifier)(
        **link,
        feature_types=["nominal" if key in categorical else "continuous" for key in data],
        interactions=pick(rng, [[], pairs[:1], pairs[:2], pairs[:2]]),
        max_bins=pick(rng, [6, 40]),
        max_interaction_bins=pick(rng, [5, 9]),
        **{"outer_bags": 1, "max_rounds": 8, "learning_rate": 0.4, "validation_size": 0},
        **{"smoothing_rounds": 2, "interaction_smoothing_rounds": 2, "n_jobs": 1},
    )
    return model.fit(data, target)


def catboost(rng, data, categorical, target):
    statistics = pick(rng, [None, ["Buckets", "Counter"], ["BinarizedTargetMeanValue"]])
    model = need("catboost").CatBoostClassifier(
        iterations=12,
        depth=4,
        learning_rate=0.6,
        cat_features=tuple(categorical),
        one_hot_max_size=pick(rng, [0, 2, 3]),
        max_ctr_complexity=pick(rng, [1, 4, 4]),
        simple_ctr=statistics,
        combinations_ctr=statistics,
        grow_policy=pick(rng, ["SymmetricTree", "SymmetricTree", "Depthwise", "Lossguide"]),
        nan_mode=pick(rng, ["Min", "Max"]),
        **{"thread_count": 1, "verbose": 0, "allow_writing_files": False},
    )
    return model.fit(data, target)


def exported(estimator, rng, data, categorical, target):
    need("onnxruntime"), need("skl2onnx")
    from engine.files.to_onnx import FloatTensorType, StringTensorType, convert_sklearn

    scalers = preprocessing.StandardScaler(), preprocessing.MinMaxScaler()
    model = make_pipeline(coded(data, categorical, pick(rng, scalers)), estimator).fit(data, target)
    inputs = [
        (key, (StringTensorType if key in categorical else FloatTensorType)([None, 1]))
        for key in data
    ]
    options = None if is_score(target) else {id(estimator): {"zipmap": bool(rng.random() < 0.3)}}
    graph = convert_sklearn(model, initial_types=inputs, options=options)
    return onnx_files.read(graph.SerializeToString())


def onnx_trees(rng, data, categorical, target):
    count = pick(rng, [2, 4, 10])
    estimator = pick(
        rng,
        [
            ensemble.RandomForestClassifier(count, random_state=0),
            ensemble.GradientBoostingClassifier(n_estimators=count, learning_rate=0.6),
        ],
    )
    return exported(estimator.set_params(random_state=0), rng, data, categorical, target)


def onnx_linear(rng, data, categorical, target):
    return exported(linear_model.LogisticRegression(C=10), rng, data, categorical, target)


def bagged(member, rng, data, categorical, target):
    drawn = {"max_features": 0.7, "bootstrap_features": rng.random() < 0.5, "random_state": 0}
    estimator = ensemble.BaggingRegressor(member, 4, **drawn)
    return make_pipeline(coded(data, categorical), estimator).fit(data, target)


def points(rng, data, categorical, target):
    process, rounding = binning(rng, data, categorical, target), bool(rng.random() < 0.5)
    scaling = {"pdo": 20, "odds": 50, "scorecard_points": 600}
    card = optbinning().Scorecard(
        process, linear_model.LogisticRegression(), "pdo_odds", scaling, rng.random() < 0.5
    )
    return card.set_params(rounding=rounding).fit(data, 1 * (target > np.median(target))).score


def continuous_scorecard(rng, data, categorical, target):
    process = binning(rng, data, categorical, target)
    return optbinning().Scorecard(process, linear_model.Ridge()).fit(data, target)


def reduced_regressor(rng, data, categorical, target):
    steps = coded(data, categorical, preprocessing.StandardScaler()), decomposition.PCA(0.9)
    return make_pipeline(*steps, linear_model.PoissonRegressor(alpha=0.1)).fit(data, target)


def onnx_regression_trees(rng, *fitted_to):
    kind = pick(rng, [ensemble.RandomForestRegressor, ensemble.GradientBoostingRegressor])
    return exported(kind(n_estimators=7, random_state=0), rng, *fitted_to)


SCORING = {
    "bagged trees": (partial(bagged, None), "trees"),
    "bagged lines": (partial(bagged, linear_model.Ridge()), "additive"),
    "reduced regressor": (reduced_regressor, "additive"),
    "points": (points, "additive"),
    "continuous scorecard": (continuous_scorecard, "additive"),
    "ebm regressor": (ebm, "trees"),
    "onnx regression trees": (onnx_regression_trees, "trees"),
    "onnx line": (partial(exported, linear_model.Ridge()), "additive"),
}
FAMILIES = {
    "sampled": (sampled, "additive"),
    "balanced": (balanced, "trees"),
    "bagging": (bagging, "trees"),
    "adaboost": (adaboost, "trees"),
    "reduced": (reduced, "additive"),
    "scorecard": (scorecard, "additive"),
    "binned forest": (binned_forest, "trees"),
    "ebm": (ebm, "trees"),
    "catboost": (catboost, "trees"),
    "onnx trees": (onnx_trees, "trees"),
    "onnx linear": (onnx_linear, "additive"),
}


class Scenario(random_models.Scenario):
    def predict(self, frame):
        return np.ravel(super().predict(frame))  # CatBoost gives several classes as a column


def _fitted(kind, rng, data, categorical, target):
    if kind in SCORING:
        target = np.exp(pd.factorize(target, sort=True)[0] + rng.normal(size=len(target)) / 3)
    with warnings.catch_warnings(action="ignore"):
        return (FAMILIES | SCORING)[kind][0](rng, data, categorical, target)


def scenario(kind, seed, **size):
    """Take a random model's table and rows, and fit one of these to it instead."""
    case = random_models.scenario("tree", (kind, seed), **size)
    rng, data, rows = generator(kind, seed, "read"), case.data, case.rows
    if kind == "catboost" or kind.startswith("onnx"):
        # CatBoost refuses a blank category, and the graphs are exported for categories of text.
        data = data.assign(**{key: data[key].map(repr) for key in case.categorical})
        rows = [*rows[:2], rows[2] | {key: repr(rows[2][key]) for key in case.categorical}]
    count = 2 if kind == "scorecard" else len(case.classes)
    classes = [*range(count)] if kind in ("scorecard", "binned forest") else case.classes
    target, extreme = random_models._target(rng, data, classes, skewed=False)
    model = _fitted(kind, rng, data, case.categorical, target)
    # A scorecard does not list its classes, which the oracle's threshold needs.
    threshold = None if kind == "scorecard" else case.threshold
    return Scenario(
        model, data, case.categorical, classes, threshold, None, [rows[0], extreme, rows[2]]
    )


def hostile_scenario(kind, seed):
    """Do the same with a table of hostile columns."""
    model, table, rows = hostile.scenario("forest", (kind, seed))
    rng, target = generator(kind, seed, "hostile"), model.predict(table)
    table = table.drop(columns="dates", errors="ignore")
    table = table.assign(kind=pd.Series(rng.choice(list("pqrs"), len(table)), dtype=object))
    target = np.where(table["kind"] == "p", np.roll(target, 1), target)
    target = (target > 0) * 1 if kind == "scorecard" else target
    categorical = [key for key in ("words", "kind") if key in table]
    return _fitted(kind, rng, table, categorical, target), table, rows
