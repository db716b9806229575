"""Categorical trees, anomaly detectors, and functions and graphs that give probabilities."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.covariance import EllipticEnvelope
from sklearn.ensemble import ExtraTreesClassifier, IsolationForest, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import LocalOutlierFactor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.svm import OneClassSVM
from sklearn.tree import DecisionTreeClassifier, ExtraTreeClassifier

from engine.models.test_boosters import compare, table
from engine.oracles.checks import check_row
from engine.samples import applicants, one_hot
from ratherthan import Explainer, RatherThanError
from ratherthan.models.adapters import OnnxModel

has_categorical_trees = pytest.mark.skipif(
    "categorical_features" not in DecisionTreeClassifier().get_params(),
    reason="needs scikit-learn 1.10",
)


@has_categorical_trees
@pytest.mark.parametrize(
    ("kind", "classes"),
    [
        (DecisionTreeClassifier, 2),
        (RandomForestClassifier, 2),
        (ExtraTreeClassifier, 3),
        (ExtraTreesClassifier, 3),
    ],
)
def test_trees_that_split_on_categories(kind, classes):
    data, target = table(classes, blanks=True)
    model = kind(max_depth=5, categorical_features=["city"], random_state=0).fit(data, target)
    explainer = compare(model, data)
    unseen = data[:1].assign(city="Rome")
    assert explainer.why(unseen.iloc[0]).fact == model.predict(unseen)[0]


@has_categorical_trees
def test_random_splits_on_more_categories_than_a_list_holds():
    data = pd.DataFrame({"age": np.arange(1200) % 7, "city": np.arange(1200) % 300 * 10})
    model = ExtraTreesClassifier(3, max_depth=6, categorical_features=["city"], random_state=0)
    check_row(model.fit(data, data.city % 70 < 30), data, 3, "trees", ["city"])


@pytest.mark.parametrize(
    ("detector", "method"),
    [
        (IsolationForest(n_estimators=15, random_state=0), "trees"),
        (
            IsolationForest(n_estimators=15, max_features=0.5, contamination=0.2, random_state=0),
            "trees",
        ),
        (OneClassSVM(nu=0.2), "bounds"),
        (LocalOutlierFactor(novelty=True, contamination=0.2), "opaque"),
        (EllipticEnvelope(random_state=0), "opaque"),
    ],
)
@pytest.mark.filterwarnings("ignore:X does not have valid feature names")
def test_an_anomaly_detector(detector, method):
    data, _ = applicants()
    numbers = data[["age", "debt"]]
    piped = (
        one_hot(make_pipeline(StandardScaler(), detector))
        if method == "trees"
        else make_pipeline(StandardScaler(), detector)
    )
    for model, rows in ((detector, numbers), (piped, data if method == "trees" else numbers)):
        labels = model.fit(rows).predict(rows)
        assert Explainer(model, rows).classes == [-1, 1]
        for row in (labels.argmin(), labels.argmax()):
            check_row(model, rows, int(row), method, ["city"])


def test_an_isolation_forest_on_sparse_input_with_blanks():
    data, _ = table(blanks=True)
    model = one_hot(IsolationForest(n_estimators=15, contamination=0.3, random_state=0))
    model[0].set_params(sparse_threshold=1)
    try:
        labels = model.fit(data).predict(data)
    except ValueError:
        pytest.skip("this scikit-learn's IsolationForest refuses blanks")
    explainer = Explainer(model, data)
    rows = data.index[data.debt.isna()]
    assert [explainer.searcher.label(explainer.read_row(row)) for row in rows] == list(labels[rows])


@pytest.mark.parametrize("columns", [1, [1], [0, 1]])
@pytest.mark.parametrize("threshold", [None, 0.8])
def test_a_function_that_gives_two_classes_probabilities(columns, threshold):
    data, target = table()
    model = one_hot(LogisticRegression(max_iter=1000)).fit(data, target)

    def predict(rows):
        return (model.predict_proba(rows)[:, 1] > (threshold or 0.5)) * 1

    explainer = compare(
        lambda rows: model.predict_proba(rows)[:, columns],
        data,
        predict,
        "opaque",
        threshold=threshold,
    )
    assert (explainer.classes, explainer.cut_off) == ([0, 1], threshold or 0.5)
    assert explainer.classifier.probabilities(data) == pytest.approx(model.predict_proba(data))


def test_a_function_that_gives_three_classes_probabilities():
    data, target = table(3)
    model = one_hot(LogisticRegression(max_iter=1000)).fit(data, target)
    assert compare(model.predict_proba, data, model.predict, "opaque").classes == [0, 1, 2]


def test_a_function_that_leaves_the_range_of_probabilities_is_refused():
    explainer = Explainer(lambda rows: rows.debt / 2, applicants()[0])
    with pytest.raises(RatherThanError, match="ask with at_least"):
        explainer.why({"age": 30, "city": "Lyon", "debt": 5.0})


def logistic_graph():
    onnx, runtime = pytest.importorskip("onnx"), pytest.importorskip("onnxruntime")
    helper, floats = onnx.helper, onnx.TensorProto.FLOAT
    graph = helper.make_graph(
        [helper.make_node("MatMul", ["x", "w"], ["z"]), helper.make_node("Sigmoid", ["z"], ["p"])],
        "logistic",
        [helper.make_tensor_value_info("x", floats, [None, 2])],
        [helper.make_tensor_value_info("p", floats, [None, 1])],
        [helper.make_tensor("w", floats, [2, 1], [0.0371, -1.0])],
    )
    model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 15)])
    return OnnxModel(
        runtime.InferenceSession(model.SerializeToString()), [], has_probabilities=True
    )


@pytest.mark.parametrize("threshold", [None, 0.7])
def test_a_graph_that_gives_one_probability_after_pickling(threshold):
    data = applicants()[0][["age", "debt"]]
    odds = np.log(threshold / (1 - threshold)) if threshold else 0

    def predict(rows):
        return np.asarray(0.0371 * rows.age - rows.debt > odds) * 1

    model = pickle.loads(pickle.dumps(logistic_graph()))
    assert compare(model, data, predict, "bounds", threshold=threshold).classes == [0, 1]
