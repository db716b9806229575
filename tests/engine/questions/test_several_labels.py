"""A foil of several labels: both oracles, its words and its refusals."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.tree import DecisionTreeClassifier

from engine.oracles import hostile, real_values
from engine.oracles.checks import AMPLE, check_smallest, check_why
from engine.oracles.random_models import METHODS, generator, scenario
from engine.oracles.reference import Grid, Truth
from engine.oracles.ruled import check_under_rules, provable_rows, with_rules
from ratherthan import Explainer, QuestionError, Rules

pytestmark = [
    pytest.mark.filterwarnings("ignore:Found unknown categories"),
    pytest.mark.filterwarnings("ignore:X does not have valid feature names"),
    pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning"),
]


def with_more_classes(rng, model, data):
    """Fit a model anew to four to six classes, which lie in no one order."""
    ranks = data.apply(lambda cells: pd.factorize(cells, sort=True)[0]).rank(pct=True).to_numpy()
    first, second = (ranks @ rng.normal(size=(data.shape[1], 2))).T
    turn = np.arctan2(first - first.mean(), second - second.mean()) + rng.normal(size=len(data)) / 5
    classes = turn.argsort().argsort() * rng.integers(4, 7) // len(data)
    model = clone(model)
    last = model.steps[-1][1] if hasattr(model, "steps") else model
    if getattr(last, "loss", None) == "exponential":
        last.set_params(loss="log_loss")
    return model.fit(data, classes)


def some_labels(rng, model, fact):
    others = rng.permutation([label for label in model.classes_.tolist() if label != fact]).tolist()
    return tuple(others[: rng.integers(2, len(others))])


@pytest.mark.seeds(1)
@pytest.mark.parametrize("large", [False, pytest.param(True, marks=pytest.mark.slow)])
@pytest.mark.parametrize("kind", ["random forest", "histogram boosting", "logistic"])
def test_against_brute_force(kind, large, seed):
    case = scenario(kind, seed, large=large, wide=large and seed % 2 == 0)
    rng, method = generator(kind, seed, "several"), METHODS[kind]
    model = with_more_classes(rng, case.model, case.data)
    explainer = Explainer(model, case.data, weights=case.weights)
    for row in case.rows[2 * large :]:
        values = row if isinstance(row, dict) else case.data.iloc[[row]].to_dict("records")[0]
        grid = Grid(model.predict, case.data, values, case.categorical, case.weights)
        foil, depth = some_labels(rng, model, grid.fact), int(rng.integers(2, 5))
        truth = Truth(grid, foil)
        check_why(explainer.why(row, list(foil), depth, AMPLE), truth, depth, method)
        check_smallest(explainer.smallest_change(row, foil, AMPLE), truth, method)
        # The cheapest way to any of the labels is the cheapest of the ways to each.
        advices = [
            explainer.advise(row, each, AMPLE, plans=1, sturdy=False) for each in (foil, *foil)
        ]
        least, *each = (a.contrasts[0].effort if a.contrasts else np.inf for a in advices)
        assert least == pytest.approx(min(each))


@pytest.mark.seeds(1)
@pytest.mark.parametrize("flows", [False, True])
@pytest.mark.parametrize("kind", ["random forest", "logistic"])
def test_under_rules_and_graphs(kind, flows, seed):
    case, rng = scenario(kind, seed), generator(kind, seed, flows)
    model = with_more_classes(rng, case.model, case.data)
    case = replace(case, model=model, threshold=None, weights=None)
    explainer, laws = with_rules(rng, case, flows=flows)
    for row, values in provable_rows(case, explainer):
        grid = Grid(model.predict, case.data, values, case.categorical, None, laws)
        truth = Truth(grid, some_labels(rng, model, grid.fact))
        check_under_rules(explainer.why(row, truth.foil, 3, AMPLE), truth, METHODS[kind])


@pytest.mark.seeds(1)
@pytest.mark.parametrize("kind", ["xgboost", "logistic", "Gaussian Bayes"])
def test_against_real_values(kind, seed):
    (model, table, rows), rng = hostile.scenario(kind, seed), generator(kind, seed, "several")
    model = with_more_classes(rng, model, table)
    rules = Rules(special={"sentinel": []} if "sentinel" in table else {})
    explainer = Explainer(model, table, rules)
    for row in rows[:2]:
        foils = some_labels(rng, model, model.predict(table.loc[[row]])[0])
        answers, faults = real_values.faults(
            explainer, model.predict, table, row, rng, AMPLE, foils=foils
        )
        assert faults == []
        assert {answer.method.name for answer in answers} == {explainer.method.name} != {"opaque"}


@pytest.fixture(scope="module")
def grades():
    table = pd.DataFrame({"marks": range(0, 100, 2)})
    grade = np.array([*"DCBA"])[table.marks // 25]
    return Explainer(DecisionTreeClassifier().fit(table, grade), table)


def test_the_words_and_the_json(grades):
    answer = grades.why(0, ["B", "A"])
    assert answer.question() == "Why D rather than B or A?"
    assert answer.headline() == (
        "Had marks been 50 or more rather than 0, the model would have said B or A. "
        "The nearest such change gives B."
    )
    assert answer.to_dict()["foil"] == ["B", "A"]
    assert grades.why(0, ["A", "A"]).foil == "A"
    assert grades.why(0, {"A", "D"}).status == "foil_true"


def test_the_other_questions_take_them(grades):
    advised = grades.with_rules(Rules(favourable="A")).advise(0, ["B", "A"])
    assert advised.headline() == "To get B or A, raise marks from 0 to 50. That gives B."
    assert {each.outcome for each in grades.nearest(0, ["C", "A"], count=50)} == {"C", "A"}
    assert grades.query(0, "marks < 75", "every", rather_than=["C", "B"]).holds is False
    assert grades.query(0, "marks < 76", "every", rather_than=["C", "B"]).holds
    statuses = grades.audit([0, 15, 30, 45], ["B", "A"], n_jobs=1)["status"]
    assert statuses.tolist() == ["ok", "ok", "foil_true", "foil_true"]
    assert grades.program(0, ["B", "A"]).text.count("\nwanted(") == 2


@pytest.mark.parametrize(
    ("foil", "cause"),
    [
        ([], "one or more"),
        (["A", None], "one or more"),
        (["A", "E"], "never gives 'E'"),
        ([["A"]], "a list"),
    ],
)
def test_a_wrong_list_is_refused(grades, foil, cause):
    with pytest.raises(QuestionError, match=cause):
        grades.why(0, foil)
