"""The commands on new rows, on a model that keeps no class names, and with words for outcomes."""

import json
from importlib.metadata import version

import joblib
import numpy as np
import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from dashboard.commands import run, without_record
from ratherthan import Explainer, Rules
from ratherthan.files import models
from ratherthan.fingerprints import Fingerprints
from ratherthan_dashboard.server import launch
from ratherthan_dashboard.work.data.upload_state import UploadState

RANDOM = np.random.default_rng(0)
INPUTS = pd.DataFrame(RANDOM.integers(1, 30, (90, 2)), columns=["income", "debt"])
GRADES = np.digitize(INPUTS["income"] - INPUTS["debt"], [-6, 6]) + 1
PAST = INPUTS.assign(customer=[f"C{n}" for n in range(90)], grade=GRADES)
MODEL = DecisionTreeClassifier(max_depth=3, random_state=0).fit(INPUTS, (GRADES < 3).astype(int))
RULES = Rules(outcomes={"0": "repaid", "1": "paid late"}, groups={"money": ["income", "debt"]})
NEW = "Customer;Debt;Income\nA7;25;3\nA8;2;500\nA9;20,5;4\nA9;1;1\n"
FILES = "--reference", "past.csv", "--data", "new.csv", "--model", "m.joblib"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    """The slow trial of a model file has its own tests."""
    monkeypatch.setattr(models.trial, "run", lambda *_: b"")
    monkeypatch.chdir(tmp_path)
    PAST.to_csv("past.csv", index=False)
    (tmp_path / "new.csv").write_text(NEW)
    (tmp_path / "one.csv").write_text("income,debt,customer\n3,25,A7\n")
    joblib.dump(MODEL, "m.joblib")
    RULES.save("rules.toml")


def printed(*arguments):
    status, out, err = run(*arguments)
    assert status == 0, err
    return out


def test_json_is_a_record_of_the_decision_whatever_the_batch():
    options = "--rules", "rules.toml", "--threshold", 0.4, "--json"
    out = printed("why", *FILES, "--id", "a7", *options)
    assert out == printed("why", *FILES, "--data", "one.csv", *options)
    explainer, row = Explainer(MODEL, INPUTS, RULES, 0.4), {"income": 3, "debt": 25}
    assert without_record(out) == explainer.why(row).to_dict()
    record, prints = json.loads(out)["record"], Fingerprints.of(explainer)
    assert (record["id"], record["values"], record["label"]) == ("A7", row, 1)
    assert record["probability"] == MODEL.predict_proba(pd.DataFrame([row]))[0, 1]
    assert (record["cut_off"], record["version"]) == (0.4, version("ratherthan"))
    assert list(record["fingerprints"].values()) == [prints.table, prints.model, prints.rules]


@pytest.mark.parametrize(
    ("command", "said"),
    [
        (["why", "--rather-than", "Repaid"], "Why “paid late” rather than repaid?"),
        (["groups", "--rather-than", "paid late"], "already says “paid late”"),
        (["query", "--fixed", "debt", "--rather-than", "paid late"], "already says “paid late”"),
        (["advise"], "To get repaid, "),
        (["program"], "% Why paid late rather than repaid?"),
        (["compare"], "Why “paid late” for customer A7 but repaid for reference row"),
        (["compare", "--other-id", "A8"], "but repaid for customer A8?"),
        (["compare", "--other-model", "m.joblib"], "Both models say “paid late”"),
    ],
)
def test_every_question_takes_a_new_row_and_words_its_outcome(command, said):
    assert said in printed(*command, *FILES, "--id", "A7", "--rules", "rules.toml")


def test_an_audit_writes_the_new_rows_with_their_numbers_and_ids():
    options = "--rules", "rules.toml", "--outcome", "paid late", "--out", "o.csv", "--jobs", 1
    assert "paid late 3" in printed("audit", *FILES, *options)
    written = pd.read_csv("o.csv")
    assert written[["row", "customer", "fact"]].to_numpy().tolist() == [
        [0, "A7", 1],
        [2, "A9", 1],
        [3, "A9", 1],
    ]


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ([], "new.csv has 4 rows; give --row N or --id VALUE"),
        (["--id", "C1"], "No row of new.csv has 'C1' in 'customer'"),
        (["--id", "A9"], "2 rows of new.csv have 'A9' in 'customer'; choose one with --row"),
        (["--id", "A7", "--row", 0], "not both"),
        (["--id", "A7", "--id-column", "client"], "--id-column names 'client'"),
        (["--row", 0, "--classes", "a,b,c"], "The model has 2 classes"),
    ],
)
def test_a_row_that_is_not_clear_is_refused(options, cause):
    status, out, err = run("why", *FILES, *options)
    assert (status, out, cause in err) == (2, "", True), err


def test_a_boosters_codes_are_matched_told_and_open_to_change():
    lightgbm = pytest.importorskip("lightgbm")
    model = lightgbm.LGBMClassifier(n_estimators=10, min_child_samples=5, n_jobs=1, verbose=-1)
    model.fit(INPUTS, GRADES).booster_.save_model("m.txt")
    asked = "why", "--data", "past.csv", "--model", "m.txt", "--id", "C4", "--json"
    _, out, err = run(*asked)
    assert json.loads(out)["fact"] == model.predict(INPUTS)[4]
    assert "matched to 'grade': 0 is 1, 1 is 2 and 2 is 3" in err
    changed = json.loads(printed(*asked, "--classes", "3,2,1"))
    assert (changed["fact"], changed["record"]["classes"]) == (
        4 - json.loads(out)["fact"],
        [3, 2, 1],
    )


def test_two_models_that_number_their_classes_alike_can_be_compared():
    xgboost = pytest.importorskip("xgboost")
    codes = (GRADES < 3).astype(int)
    xgboost.XGBClassifier(n_estimators=5, n_jobs=1).fit(INPUTS, codes).save_model("m.json")
    INPUTS.assign(late=np.where(codes, "yes", "no")).to_csv("past.csv", index=False)
    assert "Both models say yes" in printed(
        "compare", *FILES, "--row", 0, "--other-model", "m.json"
    )


def test_a_comparison_says_when_rules_limit_what_is_proved():
    rows = {"income": 3, "debt": 25}, {"income": 28, "debt": 2}
    explainer = Explainer(MODEL, INPUTS)
    assert explainer.compare(*rows).assurance().startswith("Proved: every decisive set is")
    limited = explainer.with_rules(Rules(only_up=["debt"])).compare(*rows)
    assert limited.assurance().startswith("Proved under the rules: every decisive set that they")


@pytest.mark.parametrize(
    ("options", "keywords"),
    [([], {}), (["--least-effort"], {"sturdy": False}), (["--margin", 0.1], {"margin": 0.1})],
)
def test_advice_has_pythons_defaults(options, keywords):
    advice = Explainer(MODEL, INPUTS).advise({"income": 3, "debt": 25}, **keywords)
    out = printed("advise", *FILES, "--id", "A7", "--json", *options)
    assert without_record(out) == advice.to_dict()


def test_suggested_rules_are_saved_beside_those_in_force_and_never_over_a_file():
    table = INPUTS.rename(columns={"debt": "age"}) + 18
    table.to_csv("aged.csv", index=False)
    joblib.dump(DecisionTreeClassifier(max_depth=2).fit(table, GRADES), "m.joblib")
    Rules(fixed=["income"]).save("rules.toml")
    asked = "suggest", "--data", "aged.csv", "--model", "m.joblib", "--rules", "rules.toml"
    assert "age" in printed(*asked, "--out", "more.toml")
    saved = Rules.load("more.toml")
    assert (saved.fixed, saved.protected) == (("income",), ("age",))
    assert run(*asked, "--out", "rules.toml")[0] == 2


def test_a_notice_gives_the_reasons_against_the_outcome_that_is_wanted(tmp_path):
    asked = "why", *FILES, "--row", 0, "--rules", "rules.toml", "--notice", "n.html", "--json"
    status, _, err = run(*asked)
    assert (status, "which outcome the person wants" in err) == (2, True)
    reasons = json.loads(printed(*asked, "--rather-than", "repaid"))["reason_texts"]
    page = (tmp_path / "n.html").read_text(encoding="utf-8").lower()
    assert [words for words in ("a7", "paid late", *reasons) if words not in page] == []


def test_the_dashboard_is_given_the_new_rows_and_the_classes(monkeypatch):
    served = []
    monkeypatch.setattr(launch, "serve", lambda _, given, *__, **___: served.append(given))
    assert run(*FILES, "--classes", "good,bad", "--no-browser")[0] == 0
    uploads = UploadState(served[0].choices)
    uploads.refresh()
    assert (uploads.loaded.explainer.classes, len(uploads.loaded.new_rows)) == (["good", "bad"], 4)
    assert len(uploads.loaded.explainer.inputs) == len(PAST)
