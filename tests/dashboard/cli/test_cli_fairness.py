import json

import joblib
import pytest
from sklearn.linear_model import LogisticRegression

from dashboard.commands import run, without_record
from engine.audit.reviewed import blind, population
from ratherthan import Explainer


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Stand in a folder with a table and two models, whose labels do not say which is wanted."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("ratherthan.files.models.trial.run", lambda *_: None)
    data = population(count=600).replace({"approved": 0, "declined": 1, "b": "<b>\x1b"})
    data = data.astype({"truth": int})
    data.to_csv("t.csv", index=False)
    for name, columns in {"m": ["income", "postcode"], "other": ["income"]}.items():
        model = LogisticRegression().fit(data[columns], (blind(data) == "declined") * 1)
        joblib.dump(model, f"{name}.joblib")
    return Explainer(joblib.load("m.joblib"), data), ("--data", "t.csv", "--model", "m.joblib")


def test_fairness_prints_what_python_gives_and_keeps_text_as_text(files, tmp_path):
    explainer, given = files
    asked = "fairness", *given, "--column", "group", "--no-advice"
    status, _, err = run(*asked)
    assert (status, "Say which outcome people want" in err) == (2, True)
    status, out, _ = run(*asked, "--favourable", 0, "--target", "truth", "--json")
    expected = explainer.fairness("group", "truth", favourable=0, advice=False)
    assert (status, without_record(out)) == (0, expected.to_dict())
    _, out, err = run(*asked, "--favourable", 0, "--where", "age > 30", "--report", "r.html")
    assert "\x1b" not in out
    assert f"for {(population(count=600)['age'] > 30).sum()} rows" in out
    assert "--target" in err
    report = (tmp_path / "r.html").read_text().partition("<main>")[2].partition("</main>")[0]
    assert "&lt;b&gt;" in report
    assert "<b>" not in report
    assert "rt-proved" not in report


def test_mistakes_need_true_outcomes_and_a_second_model_does_not(files):
    explainer, given = files
    assert run("mistakes", *given)[::2] == (
        2,
        "ratherthan: Name the column of true outcomes with --target.\n",
    )
    out = run("mistakes", *given, "--target", "truth", "--budget", 0.1)[1]
    assert out.startswith(explainer.mistakes("truth").headline())
    out = run("mistakes", *given, "--other-model", "other.joblib", "--json", "--report", "r.html")[
        1
    ]
    assert [next(iter(each["through"])) for each in json.loads(out)["cases"]] == ["postcode"] * 2
