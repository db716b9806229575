"""Sound model files load, and predict as the models that were saved."""

from functools import partial

import lightgbm
import numpy as np
import onnx
import pandas as pd
import pytest
import skops.io
import xgboost
from sklearn import (
    ensemble,
    feature_selection,
    linear_model,
    model_selection,
    naive_bayes,
    preprocessing,
    svm,
)
from sklearn.calibration import CalibratedClassifierCV
from sklearn.compose import make_column_transformer
from sklearn.covariance import EllipticEnvelope
from sklearn.decomposition import PCA
from sklearn.discriminant_analysis import LinearDiscriminantAnalysis
from sklearn.feature_selection import SelectKBest
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor, LocalOutlierFactor
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier

from engine.files.model_samples import (
    CITIES,
    NATIVE,
    NUMBERS,
    TABLE,
    THREE,
    TWO,
    cat,
    cbm,
    encoded,
    forest,
    graph,
    iterative_imputer,
    lgbm,
    logistic,
    needs_categorical_trees,
    raw,
    xgb,
)
from engine.files.to_onnx import FloatTensorType, StringTensorType, convert_sklearn
from ratherthan import Explainer
from ratherthan.errors import DataError
from ratherthan.files.models import load_upload
from ratherthan.models.adapters import as_classifier

pytestmark = pytest.mark.filterwarnings("ignore")

LAST_STEPS = {
    "tree": DecisionTreeClassifier(max_leaf_nodes=5),
    "forest": forest(),
    "extra trees": ensemble.ExtraTreesClassifier(3),
    "boosting": ensemble.GradientBoostingClassifier(n_estimators=3),
    "adaboost": ensemble.AdaBoostClassifier(n_estimators=3),
    "bagging": ensemble.BaggingClassifier(n_estimators=3, max_features=0.5),
    "histogram": ensemble.HistGradientBoostingClassifier(max_iter=3),
    "xgboost": xgb(),
    "lightgbm": lgbm(),
    "catboost": cat(),
    "sgd": linear_model.SGDClassifier(loss="log_loss"),
    "ridge": linear_model.RidgeClassifier(),
    "lda": LinearDiscriminantAnalysis(),
    "bayes": naive_bayes.GaussianNB(),
    "mlp": MLPClassifier((4,), max_iter=5),
    "knn": KNeighborsClassifier(),
    "knn ball": KNeighborsClassifier(algorithm="ball_tree", p=1),
    "svm": svm.SVC(),
    "linear svm": svm.LinearSVC(),
    "reduced": make_pipeline(SelectKBest(k=4), PCA(2), logistic()),
    "grid": model_selection.GridSearchCV(logistic(), {"C": [1, 2]}, cv=2),
    "scored grid": model_selection.GridSearchCV(
        forest(), {"max_depth": [1, 2]}, scoring="f1_macro", cv=model_selection.StratifiedKFold(2)
    ),
    "sigmoid": CalibratedClassifierCV(svm.LinearSVC(), cv=2),
    "isotonic": CalibratedClassifierCV(xgb(), method="isotonic", cv=2),
    "stack": ensemble.StackingClassifier([("f", forest()), ("l", logistic())], cv=2),
    "vote": ensemble.VotingClassifier([("f", forest()), ("l", logistic())], voting="soft"),
}
OTHERS = {
    "fixed": (model_selection.FixedThresholdClassifier(encoded(forest()), threshold=0.2), TABLE),
    "tuned": (model_selection.TunedThresholdClassifierCV(encoded(logistic()), cv=2), TABLE),
    "remainder": (
        make_pipeline(
            make_column_transformer(
                (preprocessing.OneHotEncoder(), ["my city"]), remainder="passthrough"
            ),
            logistic(),
        ),
        TABLE,
    ),
    "sparse svm": (encoded(svm.SVC(), threshold=1.0), TABLE),
    "sparse knn": (encoded(KNeighborsClassifier(), threshold=1.0), TABLE),
    "native histogram": (
        ensemble.HistGradientBoostingClassifier(max_iter=3, categorical_features="from_dtype"),
        NATIVE,
    ),
    "native xgboost": (xgb(), NATIVE),
    "native lightgbm": (lgbm(), NATIVE),
    "native catboost": (cat(cat_features=["my city"]), TABLE),
}


@pytest.mark.parametrize("name", [*LAST_STEPS, *OTHERS])
def test_ordinary_pipelines_load_from_skops(name):
    model, table = OTHERS.get(name) or (encoded(LAST_STEPS[name]), TABLE)
    model.fit(table, TWO if name in OTHERS else THREE)
    loaded = load_upload(skops.io.dumps(model), "model.skops")
    assert np.array_equal(loaded.predict(table), model.predict(table))


def uploaded(model):
    return load_upload(skops.io.dumps(model), "model.skops")


def test_a_frozen_model_loads_from_skops():
    frozen = pytest.importorskip("sklearn.frozen").FrozenEstimator(forest().fit(NUMBERS, TWO))
    model = CalibratedClassifierCV(frozen).fit(NUMBERS, TWO)
    assert np.array_equal(uploaded(model).predict(NUMBERS), model.predict(NUMBERS))


INNER_REGRESSORS = [
    linear_model.BayesianRidge(),
    linear_model.SGDRegressor(),
    svm.SVR(),
    KNeighborsRegressor(),
    ensemble.RandomForestRegressor(2, max_depth=2),
    ensemble.ExtraTreesRegressor(2, max_depth=2),
    ensemble.GradientBoostingRegressor(n_estimators=2),
    ensemble.GradientBoostingRegressor(n_estimators=2, loss="huber"),
    ensemble.HistGradientBoostingRegressor(max_iter=2),
    xgboost.XGBRegressor(n_estimators=2),
    lightgbm.LGBMRegressor(n_estimators=2, verbose=-1),
]


@pytest.mark.parametrize("regressor", INNER_REGRESSORS, ids=lambda each: type(each).__name__)
def test_an_iterative_imputer_loads_from_skops(regressor):
    table = NUMBERS.mask(np.random.default_rng(0).random(NUMBERS.shape) < 0.1)
    model = make_pipeline(iterative_imputer(regressor, max_iter=1), logistic()).fit(table, TWO)
    assert np.array_equal(uploaded(model).predict_proba(table), model.predict_proba(table))


@pytest.mark.parametrize(
    "step",
    [
        preprocessing.SplineTransformer(),
        preprocessing.SplineTransformer(extrapolation="periodic"),
        preprocessing.SplineTransformer(degree=0, knots="quantile", sparse_output=True),
        feature_selection.SelectFromModel(linear_model.Lasso(0.001)),
        feature_selection.SelectFromModel(linear_model.ElasticNetCV(cv=2)),
        feature_selection.RFECV(linear_model.Ridge(), cv=2, scoring="r2"),
        feature_selection.SelectKBest(feature_selection.f_regression, k=1),
        feature_selection.GenericUnivariateSelect(
            partial(feature_selection.mutual_info_regression, random_state=0), param=50
        ),
    ],
    ids=lambda each: type(each).__name__,
)
def test_splines_and_selectors_load_from_skops(step):
    model = make_pipeline(step, logistic()).fit(NUMBERS, TWO)
    assert np.array_equal(uploaded(model).predict_proba(NUMBERS), model.predict_proba(NUMBERS))


@pytest.mark.parametrize(
    "detector",
    [
        ensemble.IsolationForest(n_estimators=3, max_features=1),
        svm.OneClassSVM(),
        linear_model.SGDOneClassSVM(),
        LocalOutlierFactor(novelty=True),
        EllipticEnvelope(),
    ],
    ids=lambda each: type(each).__name__,
)
def test_anomaly_detectors_load_from_skops(detector):
    model = make_pipeline(preprocessing.StandardScaler(), detector).fit(NUMBERS)
    for saved, table in [(model, NUMBERS), (detector, pd.DataFrame(model[0].transform(NUMBERS)))]:
        labels = Explainer(uploaded(saved), table).predictions()
        assert labels.tolist() == model.predict(NUMBERS).tolist()


@needs_categorical_trees
@pytest.mark.parametrize(
    "kind", [DecisionTreeClassifier, ensemble.RandomForestClassifier, ensemble.ExtraTreesClassifier]
)
def test_categorical_trees_load_from_skops(kind):
    table = TABLE.assign(**{"my city": TABLE["my city"].mask(TABLE["a"] < 0.1)})
    model = kind(categorical_features=["my city"], max_depth=3).fit(table, TWO)
    assert np.array_equal(uploaded(model).predict_proba(table), model.predict_proba(table))


@pytest.mark.parametrize("kind", ["json", "ubj"])
@pytest.mark.parametrize("target", [TWO, THREE], ids=["two", "three"])
def test_xgboost_stops_early_and_matches_by_name(kind, target, tmp_path):
    model = xgb(n_estimators=20, early_stopping_rounds=3)
    model.fit(NATIVE, target, eval_set=[(NATIVE, target[::-1])], verbose=False)
    assert model.best_iteration + 1 < model.get_booster().num_boosted_rounds()
    model.save_model(file := tmp_path / f"model.{kind}")
    loaded = load_upload(file.read_bytes(), "model")
    shuffled = TABLE.assign(id=1).iloc[:, ::-1]
    assert np.array_equal(loaded.predict_proba(shuffled), model.predict_proba(NATIVE))
    assert loaded.booster.num_boosted_rounds() == model.best_iteration + 1


@pytest.mark.parametrize(
    "options",
    [
        {"booster": "dart"},
        {"booster": "gblinear"},
        {"tree_method": "exact", "gamma": 5},
        {"objective": "multi:softmax"},
        {"multi_strategy": "multi_output_tree"},
        {"num_parallel_tree": 2},
    ],
    ids=str,
)
def test_xgboost_variants(options):
    model = xgb(enable_categorical=False, **options).fit(NUMBERS, THREE)
    loaded = load_upload(raw(model), "model")
    assert np.array_equal(loaded.predict(NUMBERS), model.predict(NUMBERS))


@pytest.mark.parametrize("make", [xgb, lgbm])
def test_zurich_alone_is_zurich(make):
    model = make(n_estimators=30).fit(NATIVE, TABLE["my city"] == "Zürich")
    booster = model.get_booster() if make is xgb else model.booster_
    for city in CITIES:
        row = TABLE.head(1).assign(**{"my city": pd.Categorical([city])})
        assert as_classifier(booster).predict(row).tolist() == [city == "Zürich"]


def test_categories_that_xgboost_lost_come_from_the_table():
    names = dict(zip(CITIES, ["Казань", "Москва", "Самара", "Тюмень"], strict=True))
    table = TABLE.replace(names).astype({"my city": "category"})
    model = xgb().fit(table, TWO)
    assert np.array_equal(as_classifier(model, table).predict(table), model.predict(table))
    bare = as_classifier(model.get_booster())
    if "Тюмень".encode() in bytes(model.get_booster().save_raw("ubj")):
        assert np.array_equal(bare.predict(table), model.predict(table))
    else:
        with pytest.raises(DataError, match="only part of the non-ASCII categories of 'my city'"):
            bare.predict(table)


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
@pytest.mark.parametrize(
    "options", [{}, {"linear_tree": True}, {"min_child_samples": 150}], ids=str
)
def test_lightgbm_matches_by_name(line_end, options):
    model = lgbm(**options).fit(NATIVE, THREE)
    loaded = load_upload(model.booster_.model_to_string().replace("\n", line_end).encode(), "m.txt")
    if "min_child_samples" not in options:
        assert loaded.categories == {1: CITIES}
    assert np.allclose(loaded.predict_proba(TABLE.iloc[:, ::-1]), model.predict_proba(NATIVE))
    with pytest.raises(DataError, match="needs 'a'"):
        loaded.predict(TABLE.drop(columns="a"))


def test_lightgbm_stops_early():
    stop = [lightgbm.early_stopping(3, verbose=False)]
    options = {"objective": "binary", "verbose": -1}
    data, check = lightgbm.Dataset(NUMBERS, TWO), lightgbm.Dataset(NUMBERS, 1 - TWO)
    booster = lightgbm.train(options, data, 30, [check], callbacks=stop, keep_training_booster=True)
    assert booster.best_iteration < booster.num_trees()
    best = booster.predict(NUMBERS, num_iteration=booster.best_iteration)
    assert np.array_equal(as_classifier(booster).predict_proba(NUMBERS)[:, 1], best)


def test_lightgbm_ordered_categories_are_found_in_the_table():
    table = TABLE.astype({"my city": pd.CategoricalDtype(CITIES[::-1], ordered=True)})
    model = lgbm().fit(table, TWO)
    matched = as_classifier(model.booster_, TABLE)
    assert list(matched.feature_names_in_) == list(TABLE)
    assert np.array_equal(matched.predict_proba(TABLE), model.predict_proba(table))


@pytest.mark.parametrize(
    "options", [{}, {"grow_policy": "Depthwise"}, {"one_hot_max_size": 9}], ids=str
)
def test_catboost_keeps_its_labels_and_names(options):
    model = cat(cat_features=["my city"], **options).fit(TABLE, THREE.map("xyz".__getitem__))
    loaded = load_upload(cbm(model), "model.cbm")
    assert list(loaded.feature_names_in_) == list(TABLE)
    assert loaded.n_features_in_ == 3
    assert np.array_equal(loaded.predict(TABLE), model.predict(TABLE))


@pytest.mark.parametrize("zipmap", [True, False])
def test_onnx_keeps_labels_and_probabilities(zipmap):
    model = forest().fit(NUMBERS.to_numpy(), THREE.map("zyx".__getitem__))
    loaded = load_upload(graph(model, zipmap=zipmap).SerializeToString(), "model.onnx")
    assert list(loaded.classes_) == ["x", "y", "z"]
    assert np.array_equal(loaded.predict(NUMBERS), model.predict(NUMBERS))
    assert np.allclose(loaded.predict_proba(NUMBERS), model.predict_proba(NUMBERS), atol=1e-6)


def test_an_onnx_regressor_that_ends_in_a_sigmoid_gives_probabilities():
    line = linear_model.LinearRegression().fit(NUMBERS.to_numpy(), TWO - 0.5)
    model = graph(line)
    output = model.graph.output[0]
    model.graph.node.append(onnx.helper.make_node("Sigmoid", [output.name], ["probability"]))
    output.name = "probability"
    loaded = load_upload(model.SerializeToString(), "model.onnx")
    expected = line.predict(NUMBERS.to_numpy()) > 0
    assert Explainer(loaded, NUMBERS).predictions().tolist() == expected.astype(int).tolist()


def test_an_onnx_anomaly_detector_is_not_taken_for_a_regressor():
    model = svm.OneClassSVM(nu=0.2).fit(NUMBERS.to_numpy())
    loaded = load_upload(graph(model).SerializeToString(), "model.onnx")
    # The graph computes in float32, and support vectors lie right on the boundary.
    clear = NUMBERS[abs(model.decision_function(NUMBERS.to_numpy())) > 0.01]
    assert np.array_equal(loaded.predict(clear), model.predict(clear.to_numpy()))


def test_onnx_margins_are_not_probabilities():
    model = svm.LinearSVC().fit(NUMBERS.to_numpy(), THREE)
    loaded = load_upload(graph(model).SerializeToString(), "model.onnx")
    assert not hasattr(loaded, "predict_proba")
    assert np.array_equal(loaded.predict(NUMBERS), model.predict(NUMBERS))


def test_onnx_with_an_input_for_each_column():
    columns = make_column_transformer(
        (preprocessing.OneHotEncoder(), ["my city"]), ("passthrough", ["a", "my col"])
    )
    model = make_pipeline(columns, logistic()).fit(TABLE, TWO)
    inputs = [
        (key, (StringTensorType if key == "my city" else FloatTensorType)([None, 1]))
        for key in TABLE
    ]
    content = convert_sklearn(model, initial_types=inputs).SerializeToString()
    loaded = load_upload(content, "model.onnx")
    assert np.array_equal(loaded.predict(TABLE.iloc[:, ::-1]), model.predict(TABLE))


def test_an_upload_reaches_an_answer(isolated):
    model = xgb(n_estimators=10).fit(NATIVE, TABLE["my city"] == "Zürich")
    loaded = as_classifier(load_upload(raw(model, "ubj"), "wrong.name"), TABLE)
    assert Explainer(loaded, TABLE).predictions().eq(TABLE["my city"] == "Zürich").all()
