"""A new kind of model takes one file: this one adds a kind, and asks it every question."""

import numpy as np
import pandas as pd
import pytest

from ratherthan import Explainer, Rules
from ratherthan.models.forms import UnreadableError
from ratherthan.search import choose
from ratherthan.search.searcher import Searcher


class Checklist:
    """Approves whoever meets every minimum."""

    classes_ = np.array(["approved", "refused"])

    def __init__(self, **minimums):
        self.minimums = minimums

    def predict(self, rows):
        passes = (rows[list(self.minimums)] >= pd.Series(self.minimums)).all(axis=1)
        return np.where(passes, "approved", "refused")


class ChecklistSearcher(Searcher):
    """Knows which columns a checklist reads, and labels a row without calling it."""

    name = "checklist"

    def __init__(self, classifier, table, _labels):
        if not isinstance(classifier.model, Checklist):
            raise UnreadableError("it is no checklist")
        super().__init__(classifier, table)
        names = [column.name for column in table.columns]
        self.minimums = {
            names.index(name): least for name, least in classifier.model.minimums.items()
        }
        self.columns, self.rows_labelled = sorted(self.minimums), 0

    def label(self, row):
        self.rows_labelled += 1
        passes = all(row.values[index] >= least for index, least in self.minimums.items())
        return "approved" if passes else "refused"

    def labels_without_model(self, rows):
        return list(map(self.label, rows))


TABLE = pd.DataFrame({"income": [1, 5, 3, 6], "shoe": [4, 2, 3, 1], "years": [1, 4, 2, 3]})
RULES = Rules(groups={"standing": ["income", "years"]})
REFUSED = pd.Series(["refused"] * 4)
BOTH = {"income": 4, "years": 3}
QUESTIONS = {
    "why": (lambda ask: [way.instead for way in ask.why(0).contrasts], [BOTH]),
    "smallest_change": (lambda ask: ask.smallest_change(0).contrasts[0].instead, BOTH),
    "advise": (lambda ask: ask.advise(0).contrasts[0].instead, BOTH),
    "group_scores": (lambda ask: ask.group_scores(0).scores["standing"].x_resp, 1),
    "beside_shap": (lambda ask: ask.beside_shap(0).values["shoe"], 0),
    "compare": (lambda ask: ask.compare(0, 1).to_surrogate, (("income", "years"),)),
    "nearest": (lambda ask: {each.row for each in ask.nearest(0)}, {1, 3}),
    "deciding_rule": (lambda ask: ask.deciding_rule(1).values, {"income": 5, "years": 4}),
    "disagreements": (lambda ask: ask.compare(2, other=lenient()).surrogate, "approved"),
    "query": (lambda ask: ask.query(0, "income >= 4", mode="every").holds, True),
    "counterfactuals": (lambda ask: len(list(ask.counterfactuals(0, among="minimal"))), 6),
    "twins": (lambda ask: ask.twins(0, "years").holds, True),
    "contingencies": (lambda ask: len(ask.contingencies(0, "years").minimal), 1),
    "program": (lambda ask: "@classify" in ask.program(0).text, True),
    "audit": (lambda ask: ask.audit(n_jobs=1)["smallest"].tolist(), [2, 1, 2, 1]),
    "start_audit": (lambda ask: len(list(ask.start_audit([0]).steps(1))) > 0, True),
    "route": (lambda ask: ask.route(0, BOTH).is_direct, True),
    "fairness": (lambda ask: favourable_rates(ask), [0.0, 1.0]),
    "mistakes": (lambda ask: ask.mistakes(REFUSED).to_dict()["wrong"], 2),
    "flips": (lambda ask: ask.flips(lenient()).cases[0].rows.tolist(), [2]),
}
# On so few rows, these need no search.
ONLY_PREDICTIONS = ("fairness", "flips")


def favourable_rates(explainer):
    review = explainer.fairness("shoe", bands=[3], favourable="approved")
    return sorted(review.to_frame()["favourable"])


def lenient():
    return Explainer(Checklist(income=2), TABLE)


@pytest.fixture
def explainer(monkeypatch):
    monkeypatch.setattr(choose, "KINDS", [ChecklistSearcher, *choose.KINDS])
    return Explainer(Checklist(**BOTH), TABLE, RULES)


def test_every_question_is_asked_here():
    assert set(QUESTIONS) == {name for name in vars(Explainer) if not name.startswith("_")}


@pytest.mark.parametrize("name", QUESTIONS)
def test_the_question_is_answered_by_the_new_kind(explainer, name):
    if name == "beside_shap":
        pytest.importorskip("shap")
    question, expected = QUESTIONS[name]
    assert question(explainer) == expected
    assert explainer.searcher.rows_labelled > 0 or name in ONLY_PREDICTIONS


def test_the_answer_names_the_kind_and_uses_what_it_knows(explainer):
    answer = explainer.why(0)
    assert (answer.method.describe(), answer.exact) == ("Checklist search", True)
    assert answer.scores["shoe"].tier_text == "never decides"


def test_other_models_pass_it_by(explainer):
    other = Explainer(lambda rows: rows.income > 3, TABLE)
    assert other.method.name == "opaque"
    assert other.method.reason.startswith("it is no checklist")
