"""A claim that nothing works is put to the model, and a set-up that cannot move it is named."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression
from sklearn.preprocessing import StandardScaler
from sklearn.tree import DecisionTreeClassifier

from engine.samples import ESTIMATORS
from ratherthan import Doubt, Explainer, Rules

QUESTIONS = ["why", "smallest_change", "advise"]


@pytest.fixture(scope="module")
def table():
    rng = np.random.default_rng(0)
    return pd.DataFrame({"age": rng.integers(18, 70, 3000), "debt": rng.integers(0, 9, 3000)})


@pytest.mark.parametrize("question", QUESTIONS)
@pytest.mark.parametrize(
    ("rows", "cause"), [(1, "only one row"), (4, "four rows may be too few"), (3000, "a scaler")]
)
def test_an_outcome_that_no_row_gets_is_said_first_with_its_cause(table, rows, cause, question):
    scaled = StandardScaler().set_output(transform="pandas").fit_transform(table)
    model = LogisticRegression().fit(scaled, table.age > 40)
    answer = getattr(Explainer(model, table[:rows]), question)(0)
    assert answer.doubt == Doubt("no_row", rows)
    assert answer.headline().startswith("No row of the table gets False.")
    assert cause in answer.headline()
    assert answer.to_dict()["doubt"]["kind"] == "no_row"


def test_rules_that_leave_no_way_raise_no_doubt(table):
    model = DecisionTreeClassifier().fit(table, table.age > 40)
    answer = Explainer(model, table, Rules(fixed=["age"])).why(0)
    assert (answer.status, answer.doubt) == ("no_counterfactual", None)


def blind_to_one_row(table, method):
    """Return a model whose insides say no throughout, and a table with one row that gets yes."""
    model = ESTIMATORS[method]().fit(table, table.age > 40)
    table = table[table.age < 30].reset_index(drop=True)
    table = pd.concat([table] * 4, ignore_index=True)
    table = table[(table.age != 25) | (table.debt != 4) | (table.index == table.index[-1] - 1)]
    table = table.reset_index(drop=True)
    table.loc[len(table) - 2] = 25, 4
    honest = model.predict
    model.predict = lambda rows: honest(rows) | ((rows.age == 25) & (rows.debt == 4)).to_numpy()
    return model, table


@pytest.mark.parametrize("method", ["trees", "additive"])
@pytest.mark.parametrize("rules", [Rules(), Rules(only_up=["age"], forbid=["debt > 7"])])
def test_no_change_works_is_never_said_when_an_allowed_row_gets_the_foil(
    table, method, rules, monkeypatch
):
    monkeypatch.setattr("ratherthan.search.compiled.CompiledSearcher.check", lambda *_: None)
    explainer = Explainer(*blind_to_one_row(table, method), rules)
    assert explainer.method.name == method
    row = {"age": 19, "debt": 0}
    for question in QUESTIONS:
        assert getattr(explainer, question)(row).contrasts[0].instead == {"age": 25, "debt": 4}
    assert explainer.query(row, "debt > 2").holds


@pytest.mark.parametrize("question", QUESTIONS)
def test_a_foil_that_only_an_empty_cell_gives_is_not_called_impossible(table, question):
    table = table.assign(debt=table.debt.mask(table.index % 9 == 1))
    explainer = Explainer(DecisionTreeClassifier().fit(table, table.debt.isna()), table)
    answer = getattr(explainer, question)(0)
    assert (answer.status, answer.certainty) == ("undecided", "nothing found")
    assert answer.headline().startswith("The model says True once debt is empty")
    assert "leaves the cells filled" in answer.assurance()
    fixed = explainer.with_rules(Rules(fixed=["debt"]))
    assert getattr(fixed, question)(0).status == "no_counterfactual"


@pytest.mark.parametrize("method", ["trees", "additive"])
def test_a_column_said_not_to_work_alone_is_tried_at_its_extremes(table, method):
    model = ESTIMATORS[method]().fit(table, table.age + table.debt > 74)
    honest, row = model.predict, {"age": 20.5, "debt": 0}
    model.predict = lambda rows: honest(rows) | ((rows.age == 20.5) & (rows.debt == 8)).to_numpy()
    explainer = Explainer(model, table)
    assert explainer.method.name == method
    assert explainer.smallest_change(row).contrasts[0].instead == {"debt": 8}


@pytest.mark.parametrize(
    "where",
    [
        lambda rows: rows.debt.isna(),
        lambda rows: rows.income == 1 / 3,
        lambda rows: rows.income == 1e6 / 3,
        lambda rows: rows.debt.isna() & (rows.income > 0),
    ],
    ids=["blank", "least", "greatest", "blank beside a value"],
)
def test_the_check_at_load_meets_blanks_and_extremes_outside_its_sample(table, where):
    table = table.assign(
        income=np.random.default_rng(1).uniform(5, 9, len(table)), debt=table.debt * 1.0
    )
    table.loc[[1, 4], "income"], table.loc[7, "debt"] = [1 / 3, 1e6 / 3], np.nan
    model = DecisionTreeClassifier().fit(table, table.age > 40)
    honest = model.predict
    model.predict = lambda rows: honest(rows) ^ where(rows).to_numpy()
    assert Explainer(model, table).method.name == "opaque"
