"""The engine claims no more than it has shown, and shows the same thing every time."""

import json
import os
import pickle
import subprocess
import sys

import numpy as np
import pytest
from sklearn.ensemble import GradientBoostingClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import Normalizer
from sklearn.svm import SVC, LinearSVC
from sklearn.tree import DecisionTreeClassifier

from engine.oracles.checks import AMPLE, check_row, check_why, columns_of
from engine.oracles.reference import Grid, Truth
from engine.samples import ESTIMATORS, applicants, assert_contrasts_work, floats, forest, one_hot
from ratherthan import Explainer


class Inverted(DecisionTreeClassifier):
    def predict(self, rows):
        return np.where(super().predict(rows) == "approved", "declined", "approved")


def overrule(model, where):
    """Make `predict` decline some rows, whatever the model's insides say."""
    honest = model.predict
    model.predict = lambda rows: np.where(where(rows), "declined", honest(rows))


@pytest.mark.parametrize(
    ("model", "reason"),
    [
        (KNeighborsClassifier(), "KNeighborsClassifier"),
        (Inverted(max_depth=3), "Inverted"),
        (make_pipeline(Normalizer(), forest()), "Normalizer"),
        (GradientBoostingClassifier(n_estimators=3, init=LogisticRegression()), "another model"),
    ],
    ids=["unknown model", "subclass", "mixed columns", "varying start"],
)
def test_an_unreadable_model_is_searched_from_outside_and_says_why(model, reason):
    data, target = applicants()
    data = data[["age", "debt"]]
    assert reason in check_row(model.fit(data, target), data, 3, "opaque").method.reason


@pytest.mark.parametrize("method", ESTIMATORS)
def test_the_check_at_load_catches_a_model_that_differs_from_its_insides(method):
    data, target = applicants()
    model = one_hot(ESTIMATORS[method]()).fit(data, target)
    overrule(model, lambda rows: rows.city == "Lyon")
    assert check_row(model, data, 3, "opaque", ["city"]).method.reason


@pytest.mark.parametrize("method", ESTIMATORS)
def test_the_recheck_catches_what_the_check_at_load_cannot_see(method):
    data, target = applicants()
    model = one_hot(ESTIMATORS[method]()).fit(data, target)
    row = {"age": 27.123, "city": "Lyon", "debt": 1.5}
    before = Explainer(model, data).why(row)
    assert before.fact == "declined"
    assert ("debt",) in map(columns_of, before.contrasts)

    overrule(model, lambda rows: rows.age == row["age"])
    explainer = Explainer(model, data)
    assert explainer.method.name == method
    answer = explainer.why(row, budget=AMPLE)
    check_why(answer, Truth(Grid(model.predict, data, row, ["city"])), 3, "opaque")
    assert answer.method.reason


def test_an_opaque_search_that_cannot_try_everything_is_not_exact():
    data, target = floats(width=3)
    model = LogisticRegression().fit(data, target)
    answer = Explainer(lambda rows: model.predict(rows), data).why(0, budget=AMPLE)
    assert (answer.status, answer.exact, answer.out_of_time) == ("ok", False, False)
    assert_contrasts_work(answer, model.predict, data, 0)


@pytest.mark.parametrize("question", ["why", "smallest_change"])
def test_finding_nothing_is_not_proving_that_there_is_nothing(question):
    data, _ = floats(width=3)
    needle = Explainer(lambda rows: (rows.x0 == 0.123456) & (rows.x1 == 0.654321), data)
    answer = getattr(needle, question)(0, budget=2)
    assert (answer.status, answer.exact, answer.contrasts) == ("undecided", False, ())


@pytest.fixture(scope="module")
def hard():
    """A question that no search finishes: every contrast of up to 12 of 40 columns."""
    data, target = floats(width=40)
    model = forest(60, None).fit(data, target)
    return model, data, int(np.abs(model.predict_proba(data)[:, 1] - 0.7).argmin())


@pytest.mark.parametrize("budget", [1e-6, 0.5])
@pytest.mark.parametrize("method", ["trees", "additive", "opaque"])
def test_a_spent_budget_returns_what_it_has_and_says_so(hard, method, budget):
    model, data, row = hard
    if method == "additive":
        model = LogisticRegression(C=0.01).fit(data, data.sum(axis=1) > 21)
    explainer = Explainer(model.predict if method == "opaque" else model, data)
    answer = explainer.why(row, max_changes=12, budget=budget)
    assert (answer.out_of_time, answer.exact, answer.method.name) == (True, False, method)
    assert answer.proved_to < 12
    assert answer.status == ("ok" if answer.contrasts else "undecided")
    if answer.contrasts:
        assert_contrasts_work(answer, model.predict, data, row)
    for score in answer.scores.values():
        assert score.x_resp <= score.x_resp_at_most
        assert score.resp <= score.resp_at_most


REPEAT = """
import json, pickle, sys
from ratherthan import Explainer
models, data = pickle.load(sys.stdin.buffer)
print(json.dumps([repr(Explainer(model, data).why(3, budget=600)) for model in models]))
"""


@pytest.mark.slow
def test_answers_repeat_in_a_fresh_process():
    data, target = applicants()
    models = [one_hot(m).fit(data, target) for m in (forest(), LinearSVC(), SVC())]
    explainers = [Explainer(model, data) for model in models]
    for explainer in explainers:
        explainer.why(7)  # an earlier question must leave no trace
    here = [repr(explainer.why(3, budget=AMPLE)) for explainer in explainers]
    there = subprocess.run(
        [sys.executable, "-c", REPEAT],
        input=pickle.dumps((models, data)),
        env=os.environ | {"PYTHONHASHSEED": "1"},
        capture_output=True,
        check=True,
    )
    assert json.loads(there.stdout) == here
