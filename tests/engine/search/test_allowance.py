"""A model that is costly or stalls: the caps on its rows, and the budget."""

import pickle
import sqlite3
import threading

import numpy as np
import pandas as pd
import pytest
import sklearn

from engine.oracles.checks import AMPLE
from ratherthan import Explainer, ModelError, QuestionError, Rules
from ratherthan.search import CancelToken
from ratherthan.search.cancelling import CancelledError
from ratherthan.search.opaque import allowance

WEIGHTS = np.array([1, 1, 3, 1, 2, 1, 1, 3])


class Remote:
    """Counts the rows of each call, and stalls in the calls whose numbers are in `stalls`."""

    classes_ = np.array(["no", "yes"])

    def __init__(self, line=5_500):
        self.line, self.sent, self.stalls, self.released = line, [], (), None

    def predict_proba(self, rows):
        self.sent.append(len(rows))
        if len(self.sent) in self.stalls:
            self.released.wait()
        chance = 1 / (1 + np.exp((self.line - rows.to_numpy(float) @ WEIGHTS + 0.5) / 1000))
        return np.column_stack([1 - chance, chance])

    def predict(self, rows):
        return self.classes_[self.predict_proba(rows).argmax(axis=1)]


@pytest.fixture
def data():
    table = pd.DataFrame(np.random.default_rng(0).integers(1_000, size=(300, 8))).add_prefix("x")
    table.loc[0] = 0
    return table


@pytest.fixture
def stalling(data, monkeypatch):
    monkeypatch.setattr(allowance, "GRACE", 0.5)
    model = Remote()
    explainer = Explainer(model, data)
    model.sent, model.released = [], threading.Event()
    yield model, explainer
    model.released.set()


def test_no_call_has_more_rows_than_the_cap_and_the_answer_is_the_same(data):
    model = Remote()
    capped = Explainer(model, data, rows_a_call=250)
    answer = capped.smallest_change(0, budget=AMPLE)
    assert capped.predictions().tolist() == Remote().predict(data).tolist()
    assert max(model.sent) == 250
    assert answer.to_dict() == Explainer(Remote(), data).smallest_change(0, budget=AMPLE).to_dict()


QUESTIONS = {
    "why": lambda explainer: explainer.why(0, budget=AMPLE).contrasts,
    "smallest_change": lambda explainer: explainer.smallest_change(0, budget=AMPLE).contrasts,
    "advise": lambda explainer: explainer.advise(0, budget=AMPLE).contrasts,
    "query": lambda explainer: explainer.query(0, "x2 > 900", budget=AMPLE).holds,
    "audit": lambda explainer: explainer.audit([0], n_jobs=1).status.tolist() == ["ok"],
}


@pytest.mark.parametrize("question", QUESTIONS)
def test_a_question_keeps_within_its_rows_and_still_finds_a_way(data, question):
    model = Remote()
    explainer = Explainer(model, data, rows_a_question=5_000)
    for _ in range(2):
        model.sent.clear()
        assert QUESTIONS[question](explainer)
        assert sum(model.sent) <= 5_000


def test_a_capped_answer_claims_no_proof_that_its_rows_did_not_give(data):
    assert Explainer(Remote(), data).why(0, budget=AMPLE).proved_to == 1
    answer = Explainer(Remote(), data, rows_a_question=5_000).why(0, budget=AMPLE)
    assert (answer.exact, answer.proved_to) == (False, 0)
    assert answer.method.reason.endswith("it stops at 5,000 rows")
    assert "The 5,000 rows or the time allowed ran out" in answer.assurance()


def test_the_caps_go_with_the_explainer_to_other_processes(data):
    explainer = Explainer(Remote(), data, rows_a_call=99, rows_a_question=5_000)
    calls = pickle.loads(pickle.dumps(explainer)).classifier.calls
    assert (calls.rows_a_call, calls.rows_a_question) == (99, 5_000)


@pytest.mark.parametrize(
    ("caps", "message"),
    [
        ({"rows_a_call": 0}, "rows_a_call must be a whole number"),
        ({"rows_a_question": 2.5}, "rows_a_question must be a whole number"),
        ({"rows_a_question": 500}, "8 columns needs a cap of at least 4,400 rows, not 500"),
    ],
)
def test_a_cap_that_cannot_work_is_refused(data, caps, message):
    with pytest.raises(QuestionError, match=message):
        Explainer(Remote(), data, **caps)


def test_probabilities_lead_to_a_way_that_no_real_or_random_row_shows(data):
    explainer = Explainer(Remote(line=11_900), data, Rules(fixed=["x0"]))
    (contrast,) = explainer.smallest_change(0, budget=AMPLE).contrasts
    assert len(contrast.pairs) == 7


def test_one_stalled_call_leaves_the_best_way_found(stalling):
    model, explainer = stalling
    model.stalls = [2]
    answer = explainer.why(0, budget=1.5)
    assert (answer.exact, answer.out_of_time) == (False, True)


@pytest.mark.parametrize("first", [1, 3])
def test_a_model_that_stops_answering_is_named_as_the_cause(stalling, first):
    model, explainer = stalling
    model.stalls = range(first, 10**6)
    with pytest.raises(ModelError, match="has not answered"):
        explainer.why(0, budget=0.2)
    model.stalls = ()
    assert explainer.smallest_change(0, budget=AMPLE).contrasts


def test_a_question_is_cancelled_in_the_middle_of_a_stalled_call(stalling):
    model, explainer = stalling
    model.stalls, token = [1], CancelToken()
    threading.Timer(0.05, token.cancel).start()
    with pytest.raises(CancelledError):
        token.run(lambda: explainer.why(0, budget=AMPLE))


def test_a_model_that_is_tied_to_its_thread_is_called_there(data):
    database = sqlite3.connect(":memory:")

    def model(rows):
        return rows.x0 > database.execute("select 500").fetchone()[0]

    assert Explainer(model, data).smallest_change(0).contrasts[0].instead == {"x0": 501}
    database.close()


def test_a_model_keeps_the_settings_of_the_thread_that_asks(data):
    def model(rows):
        assert sklearn.get_config()["transform_output"] == "pandas"
        return rows.x0 > 500

    with sklearn.config_context(transform_output="pandas"):
        explainer = Explainer(model, data)
        assert explainer.classifier.calls.works_in_any_thread
        assert explainer.smallest_change(0).contrasts
