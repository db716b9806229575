"""ONNX graphs in the forms that the boosters' converters write."""

import numpy as np
import pandas as pd
import pytest
from onnx import TensorProto, helper
from sklearn.decomposition import PCA
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline

from engine.files.model_samples import cat, graph
from engine.oracles.checks import check_row
from ratherthan import Explainer, ModelError, at_least
from ratherthan.files.models import onnx_files

RNG = np.random.default_rng(0)
DATA = pd.DataFrame({"a": RNG.integers(0, 6, 90) * 1.0, "b": RNG.integers(0, 6, 90) * 1.0})


def stumps(mode, blank_is_true, *after, rows=None, **changed):
    """Return a model with one test of each column against 2."""
    node = helper.make_node(
        "TreeEnsembleClassifier",
        ["x"],
        ["label", "chances"],
        domain="ai.onnx.ml",
        classlabels_int64s=[0, 1],
        nodes_treeids=[0, 0, 0, 1, 1, 1],
        nodes_nodeids=[0, 2, 1] * 2,
        nodes_modes=[mode, "LEAF", "LEAF"] * 2,
        nodes_featureids=[0, 0, 0, 1, 0, 0],
        nodes_values=[2.0, 0.0, 0.0] * 2,
        nodes_truenodeids=[1, 0, 0] * 2,
        nodes_falsenodeids=[2, 0, 0] * 2,
        nodes_missing_value_tracks_true=[blank_is_true, 0, 0] * 2,
        class_treeids=[0, 0, 1, 1],
        class_nodeids=[1, 2] * 2,
        class_ids=[0] * 4,
        class_weights=[1.0, -1.0, 0.75, -1.5],
        base_values=[0.125],
        post_transform="LOGISTIC",
    )
    for attribute in node.attribute:
        if attribute.name in changed:
            attribute.CopyFrom(helper.make_attribute(attribute.name, changed[attribute.name]))
    value = helper.make_tensor_value_info
    outputs = [
        value(after[-1].output[0] if after else "label", TensorProto.INT64, [rows]),
        value("chances", TensorProto.FLOAT, [rows, 2]),
    ]
    whole = helper.make_graph(
        [node, *after], "g", [value("x", TensorProto.FLOAT, [rows, 2])], outputs
    )
    versions = [helper.make_opsetid("", 15), helper.make_opsetid("ai.onnx.ml", 1)]
    return onnx_files.read(
        helper.make_model(whole, ir_version=8, opset_imports=versions).SerializeToString()
    )


@pytest.mark.parametrize("blank_is_true", [0, 1])
@pytest.mark.parametrize("test", ["LEQ", "LT", "GTE", "GT", "EQ", "NEQ"])
def test_each_kind_of_split(test, blank_is_true):
    model, categorical = (
        stumps(f"BRANCH_{test}", blank_is_true),
        ["a", "b"] * (test in ("EQ", "NEQ")),
    )
    check_row(model, DATA.mask(DATA == 3), {"a": None, "b": 2.0}, "trees", categorical)


def test_a_set_of_categories_as_a_chain_of_tests():
    chain = {
        "nodes_treeids": [0, 0, 0, 0, 0, 1],
        "nodes_nodeids": [0, 1, 2, 3, 4, 0],
        "nodes_modes": ["BRANCH_EQ"] * 3 + ["LEAF"] * 3,
        "nodes_featureids": [1, 1, 1, 0, 0, 0],
        "nodes_values": [0.0, 2.0, 5.0, 0.0, 0.0, 0.0],
        "nodes_truenodeids": [3, 3, 3, 0, 0, 0],
        "nodes_falsenodeids": [1, 2, 4, 0, 0, 0],
        "class_treeids": [0, 0, 1],
        "class_nodeids": [3, 4, 0],
        "class_ids": [0] * 3,
        "class_weights": [1.0, -1.0, 0.25],
    }
    answer = check_row(stumps("LEAF", 0, **chain), DATA, {"a": 1.0, "b": 1.0}, "trees", ["b"])
    assert set(answer.contrasts[0].pairs[0].also) == {0, 2, 5}
    with pytest.raises(ModelError, match="cycle"):
        stumps("LEAF", 0, **chain | {"nodes_falsenodeids": [1, 2, 1, 0, 0, 0]})


def test_a_regressor_through_its_link():
    rows = DATA.to_numpy(np.float32)
    saved = graph(LinearRegression().fit(rows, DATA.a / 5 - DATA.b / 7))
    saved.graph.node[-1].output[0] = "sum"
    saved.graph.node.append(helper.make_node("Exp", ["sum"], [saved.graph.output[0].name]))
    explainer = Explainer(onnx_files.read(saved.SerializeToString()), DATA)
    answer = explainer.why({"a": 0.0, "b": 0.0}, at_least(2))
    assert (answer.method.name, answer.contrasts[0].instead) == ("additive", {"a": 4})


def test_a_linear_model_behind_a_mixing_step_is_not_judged_as_a_network():
    rows = DATA.to_numpy(np.float32)
    saved = graph(make_pipeline(PCA(), LogisticRegression()).fit(rows, DATA.a > DATA.b))
    method = Explainer(onnx_files.read(saved.SerializeToString()), DATA).method
    assert (method.name, "MatMul operator cannot be read" in method.reason) == ("opaque", True)


def test_a_graph_that_takes_one_row_at_a_time():
    check_row(stumps("BRANCH_LT", 0, rows=1), DATA, 0, "trees")


def test_a_label_that_is_computed_anew_is_not_taken_for_the_trees_own():
    least = helper.make_node("ArgMin", ["chances"], ["other"], axis=1, keepdims=0)
    assert "changes the answer" in Explainer(stumps("BRANCH_LT", 0, least), DATA).method.reason


@pytest.mark.parametrize("classes", [2, 3])
def test_catboosts_own_export(classes, tmp_path):
    path = tmp_path / "model.onnx"
    cat().fit(DATA, (DATA.a + DATA.b).astype(int) // 4 % classes).save_model(
        str(path), format="onnx"
    )
    check_row(onnx_files.read(path.read_bytes()), DATA, 0, "trees")
