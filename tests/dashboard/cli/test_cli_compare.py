"""`ratherthan compare`."""

import json

import joblib
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from dashboard.commands import run
from ratherthan_datasets import EXAMPLES

LOAN = ("compare", "--example", "loan", "--row", 0)


@pytest.fixture(autouse=True)
def quick_loading(monkeypatch):
    """Checking a model file in a process of its own is slow, and is tested elsewhere."""
    monkeypatch.setattr("ratherthan.files.models.load_path", joblib.load)


def test_two_rows():
    status, out, _ = run(*LOAN, "--other-row", 7)
    assert status == 0
    assert "Age alone accounts for it: with row 7's age, row 0 is approved." in out


def test_the_second_row_defaults_to_the_nearest_with_another_outcome():
    found = json.loads(run(*LOAN, "--json")[1])
    assert (found["other_row"], found["to_surrogate"], found["exact"]) == (4, [["Age"]], True)


def test_a_second_model_of_an_example(tmp_path):
    assert "The models agree on all 8 rows." in run(*LOAN, "--other-example-model", "rule")[1]
    table = EXAMPLES["loan"].table()
    model = DecisionTreeClassifier().fit(table[["Age"]], table["Loan"])
    joblib.dump(model, tmp_path / "age.joblib")
    out = run(*LOAN, "--other-model", tmp_path / "age.joblib")[1]
    assert "Only the first model reads income and Area." in out
    assert "The models disagree on 1 of 8 rows: 3" in out


def test_two_model_files_with_different_columns(tmp_path):
    table = pd.DataFrame({"term": range(10), "debt": [0, 1] * 5})
    table.to_csv(tmp_path / "rows.csv", index=False)
    for name, outcomes in (("term", table["term"] > 6), ("debt", table["debt"] > 0)):
        joblib.dump(
            DecisionTreeClassifier().fit(table[[name]], outcomes), tmp_path / f"{name}.joblib"
        )
    files = ("--model", tmp_path / "term.joblib", "--other-model", tmp_path / "debt.joblib")
    found = json.loads(
        run("compare", "--data", tmp_path / "rows.csv", *files, "--row", 1, "--json")[1]
    )
    assert (found["fact"], found["surrogate"]) == (False, True)
    assert (found["rule"], found["other_rule"]) == ({"term": 1}, {"debt": 1})
    assert found["causes"] == [{"actual": {"term": 1}, "other": {"debt": 1}}]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("--other-row", 8), "loan has no row 8"),
        (("--other-example-model", "forest"), "loan has no model 'forest'"),
        (("--other-threshold", 0.3), "Give --other-model FILE, or leave out --other-threshold."),
    ],
)
def test_refusals(arguments, message):
    status, out, err = run(*LOAN, *arguments)
    assert (status, out, err.count("\n")) == (2, "", 1)
    assert message in err
