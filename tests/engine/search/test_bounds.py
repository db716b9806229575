"""Bounds hold on any box, formulas are recovered or refused, and a short budget loses little."""

import math
from contextlib import closing

import numpy as np
import pandas as pd
import pytest
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.ensemble import HistGradientBoostingClassifier, VotingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import FunctionTransformer, StandardScaler
from sklearn.svm import SVC

from engine.oracles import hostile, part_models
from engine.oracles.checks import AMPLE, check_row, columns_of
from engine.oracles.random_models import generator
from ratherthan import Explainer
from ratherthan.files.models import onnx_files
from ratherthan.questions.question import Question
from ratherthan.search.bounds.search import BoundsSearch
from ratherthan.search.deadline import Deadline, OutOfTimeError

pytestmark = pytest.mark.filterwarnings("ignore")

BOXES, POINTS = 60, 12


def loans(dtype="float64"):
    rng = np.random.default_rng(0)
    data = pd.DataFrame(
        {
            "income": rng.integers(1, 25, 300),
            "debt": rng.integers(-3, 20, 300),
            "years": rng.integers(0, 6, 300),
        }
    ).astype(dtype)
    return data, data.debt / data.income + rng.normal(size=300) / 10 > 0.5 + data.years / 10


def behind(function, dtype="float64", **options):
    data, target = loans(dtype)
    step = function if hasattr(function, "fit") else FunctionTransformer(function, **options)
    boosting = HistGradientBoostingClassifier(max_iter=4, max_depth=3, learning_rate=0.6)
    return make_pipeline(step, boosting).fit(data, target), data


@pytest.mark.seeds(1)
@pytest.mark.parametrize("kind", part_models.FAMILIES)
def test_every_point_of_a_box_lies_within_its_bounds(kind, seed):
    with part_models.in_place_of_the_usual():
        model, data, rows = hostile.scenario(kind, seed + 500)
    explainer, rng = Explainer(model, data), generator(kind, seed)
    assert explainer.method.name == "bounds", explainer.method.reason
    question, table = Question.about(explainer, explainer.read_row(rows[-1])), explainer.table
    sizes = np.array([column.size for column in table.columns])
    sets = np.array([rng.permutation(len(sizes))[: 2 + seed % 3] for _ in range(BOXES)])
    middles = np.take_along_axis(table.filled_sample[:BOXES], sets, axis=1)
    reach = (sizes[sets] * 10 ** rng.uniform(-3, 0, (BOXES, 1)) * rng.random(sets.shape)).round()
    low, high = (np.clip(middles + way * reach, 0, sizes[sets] - 1).astype(int) for way in (-1, 1))
    with closing(Deadline(math.inf)) as deadline:
        runner = explainer.searcher._runner(question.row, question.target, deadline)
        boxes = np.stack([low, high], axis=2).reshape(BOXES, -1)
        least, most = runner.judge(runner.unlinked, sets, boxes)[1].T
        for _ in range(POINTS):
            shares = rng.uniform(-0.5, 1.5, sets.shape).clip(0, 1)
            points = table.unchanged(BOXES)
            np.put_along_axis(points, sets, np.rint(low + shares * (high - low)), axis=1)
            leads = runner.judge_points(points)[1]
            assert ((least <= leads[:, 1]) & (leads[:, 0] <= most)).all()
    hits = question.target.marks(model.predict(table.frame(points, question.row)))
    assert hits[least > 0].all()
    assert not hits[most < 0].any()


def with_ratio(rows):
    return rows.assign(ratio=rows.debt / rows.income)


def in_place(rows):
    rows = rows.copy()
    rows.loc[rows.debt < 0, "debt"] = np.nan
    rows["income"] -= rows["years"] * 2
    return rows.drop(columns="years")


class Gap(TransformerMixin, BaseEstimator):
    def fit(self, rows, _=None):
        self.usual_ = rows["debt"].median()
        return self

    def transform(self, rows):
        return rows.assign(gap=lambda d: (d.debt - self.usual_).clip(lower=0) / d.income)


@pytest.mark.parametrize(
    ("function", "said"),
    [
        (with_ratio, "its function with_ratio computes ratio = debt / income"),
        (lambda rows: rows.mask(rows < 0), "debt = blank if (debt < 0) else debt"),
        (in_place, "income = income - (years * 2)"),
        (Gap(), "its Gap step computes gap = max(debt - 8.5, 0) / income"),
        (
            lambda rows: np.column_stack([rows.values[:, 1:], np.log(rows.income) * rows.debt]),
            "output 2 = log(income) * debt",
        ),
        (
            lambda d: d.assign(share=(d.debt / d.years).replace([np.inf, -np.inf], np.nan)),
            "share = blank if",
        ),
    ],
)
def test_a_formula_is_recovered_and_the_answer_says_that_it_is_assumed(function, said):
    model, data = behind(function)
    answer = check_row(model, data, 3, "bounds")
    assert "Proofs assume that its " in answer.assurance()
    assert said in answer.assurance()


@pytest.mark.parametrize(
    ("function", "dtype"),
    [
        (lambda rows: rows.assign(gap=rows.apply(lambda row: row.max(), axis=1)), "float64"),
        (lambda rows: rows.assign(odd=rows.debt % rows.income), "float64"),
        (lambda rows: rows * 2 if len(rows) else rows, "float64"),
        (lambda rows: rows.assign(gap=rows.years - rows.income), "uint8"),
    ],
)
def test_a_function_that_is_more_than_arithmetic_stays_opaque(function, dtype):
    method = Explainer(*behind(function, dtype)).method
    assert (method.name, method.assumption()) == ("opaque", "")
    assert "does more than arithmetic" in method.reason


def test_a_formula_is_checked_against_its_function():
    def two_faced(rows):
        return rows.assign(ratio=rows.debt / rows.income + 1e-6 * isinstance(rows, pd.DataFrame))

    assert "disagreed" in Explainer(*behind(two_faced)).method.reason


def test_a_part_that_cannot_be_read_is_named():
    data, target = loans()
    members = [("near", KNeighborsClassifier()), ("line", LogisticRegression())]
    reason = Explainer(VotingClassifier(members).fit(data, target), data).method.reason
    assert reason == "the inside of KNeighborsClassifier cannot be read"


def test_a_column_that_decides_alone_needs_no_contingency():
    found = Explainer(*behind(with_ratio)).contingencies(3, "income", budget=AMPLE)
    assert [each.columns for each in found.minimum] == [()]


def test_a_tie_is_left_to_the_model():
    data, target = loans()
    model = MLPClassifier((2,), max_iter=1).fit(data, target)
    model.coefs_ = [np.array([[-1.0, 1], [1, -1], [0, 0]]), np.array([[1.0], [-1]])]
    model.intercepts_ = [np.zeros(2), np.zeros(1)]
    for row in ({"income": 9, "debt": 12, "years": 1}, {"income": 9, "debt": 9, "years": 1}):
        check_row(model, data, row, "bounds")


def test_a_model_that_contradicts_itself_at_the_boundary_keeps_its_search():
    data, target = loans("float32")
    model = make_pipeline(StandardScaler(), MLPClassifier((8,), random_state=0)).fit(data, target)
    explainer = Explainer(model, data)
    wary = explainer.searcher.after_disagreement()
    ways = (
        each.why(3, budget=AMPLE).contrasts for each in (explainer, explainer.searched_by(wary))
    )
    assert next(ways) == next(ways) != ()
    assert (wary.name, wary.after_disagreement().name) == ("bounds", "opaque")


def test_a_size_that_is_not_finished_in_time_does_not_hide_larger_ways(monkeypatch):
    data = pd.DataFrame(np.random.default_rng(0).integers(0, 10, (400, 3)), columns=[*"abc"])
    model = make_pipeline(StandardScaler(), SVC()).fit(data, data.sum(axis=1) > 21)
    explainer, reach = Explainer(model, data), BoundsSearch.reach

    def never_finishes_pairs(search, sets, **options):
        if sets.shape[1] == 2:
            raise OutOfTimeError
        return reach(search, sets, **options)

    monkeypatch.setattr(BoundsSearch, "reach", never_finishes_pairs)
    monkeypatch.setattr("ratherthan.questions.why.contrast_search.guess", lambda *_: [])
    monkeypatch.setattr(BoundsSearch, "local_search", lambda *_: [])
    answer = explainer.why({"a": 1, "b": 1, "c": 1}, budget=AMPLE)
    assert (answer.proved_to, answer.certainty) == (1, "best found")
    assert [*map(columns_of, answer.contrasts)] == [("a", "b", "c")]


@pytest.mark.parametrize("outputs", [1, 3])
def test_a_graph_as_deep_learning_libraries_write_it(outputs):
    onnx, _ = pytest.importorskip("onnx"), pytest.importorskip("onnxruntime")
    rng, make = np.random.default_rng(outputs), onnx.helper
    shapes = {"w": (6, 3), "b": 6, "gain": 6, "shift": 6, "mean": 6, "v": (6, outputs)}
    numbers = {name: rng.normal(size=shape) for name, shape in shapes.items()}
    numbers |= {"centre": [12, 8, 3], "spread": [7, 7, 2], "variance": np.full(6, 2)}
    steps = [
        ("Sub", "rows centre", {}),
        ("Div", "0 spread", {}),
        ("Gemm", "1 w b", {"transB": 1}),
        ("BatchNormalization", "2 gain shift mean variance", {}),
        ("LeakyRelu", "3", {"alpha": 0.1}),
        ("Tanh", "4", {}),
        ("Add", "5 2", {}),
        ("MatMul", "6 v", {}),
        ("Softmax" if outputs > 1 else "Sigmoid", "7", {}),
    ]
    graph = make.make_graph(
        [make.make_node(op, of.split(), [str(i)], **how) for i, (op, of, how) in enumerate(steps)],
        "network",
        [make.make_tensor_value_info("rows", onnx.TensorProto.FLOAT, [None, 3])],
        [make.make_tensor_value_info("8", onnx.TensorProto.FLOAT, [None, outputs])],
        [onnx.numpy_helper.from_array(np.float32(v), name) for name, v in numbers.items()],
    )
    saved = make.make_model(graph, ir_version=8, opset_imports=[make.make_opsetid("", 15)])
    check_row(onnx_files.read(saved.SerializeToString()), loans()[0], 3, "bounds")
