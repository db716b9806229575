"""The command on a table and a model of one's own."""

import joblib
import pandas as pd
import pytest
from sklearn.compose import make_column_transformer
from sklearn.linear_model import LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier

from dashboard.commands import run, without_record
from ratherthan import Explainer
from ratherthan.files import models
from ratherthan_dashboard.server import launch

TABLE = pd.DataFrame({"income": [1.5, 2.5, 3.5, 4.5, 5.5, 6.5], "debt": [3, 1, 2, 3, 1, 2]})
CSV = TABLE.to_csv(index=False)
OUTCOMES = ["no"] * 3 + ["yes"] * 3


def fit(outcomes=OUTCOMES, table=TABLE):
    return DecisionTreeClassifier(random_state=0).fit(table, outcomes)


@pytest.fixture
def files(tmp_path, monkeypatch):
    """Save a table and a model. The slow trial of a model file has its own tests."""
    monkeypatch.setattr(models.trial, "run", lambda *_: b"")

    def files(text=CSV, model=None, encoding="utf-8"):
        (tmp_path / "t.csv").write_text(text, encoding=encoding)
        joblib.dump(model or fit(), tmp_path / "m.joblib")
        return "--data", tmp_path / "t.csv", "--model", tmp_path / "m.joblib"

    return files


def answer(*arguments):
    status, out, err = run("why", "--row", 0, "--json", *arguments)
    assert status == 0, err
    return without_record(out), err


def test_a_messy_file_gives_pythons_answer_and_notes(files):
    text = "Loans\n\n" + TABLE.rename(columns=str.upper).to_csv(sep=";", decimal=",", index=False)
    found, err = answer(*files(text), "--row", 4)
    assert found == Explainer(fit(), TABLE).why(4).to_dict()
    assert "Note: Matched 'INCOME' to the model's 'income'." in err


def test_reader_options_and_threshold_are_used(files):
    table = TABLE.rename(columns={"debt": "dług"})
    model = DecisionTreeClassifier(max_depth=1).fit(table, [0, 1, 0, 1, 1, 1])
    text = "a:b\n" + table.to_csv(sep=":", index=False)
    options = "--encoding cp1250 --separator : --header-row 2 --threshold 0.3"
    found, _ = answer(*files(text, model, "cp1250"), *options.split())
    assert found == Explainer(model, table, threshold=0.3).why(0).to_dict()
    assert found["fact"] != model.predict(table)[0]


def test_another_sheet_can_be_chosen(files, tmp_path):
    with pd.ExcelWriter(tmp_path / "t.xlsx") as book:
        TABLE.to_excel(book, sheet_name="all", index=False)
        TABLE[:1:-1].to_excel(book, sheet_name="some", index=False)
    given = (*files(), "--data", tmp_path / "t.xlsx")
    found, err = answer(*given)
    assert (found["fact"], "sheet 'all'" in err) == ("no", True)
    assert answer(*given, "--sheet", "some")[0]["fact"] == "yes"


@pytest.mark.parametrize(
    ("labels", "typed"),
    [((0, 1), "1"), ((0.0, 1.0), "1"), ((False, True), "true"), (("01", "1"), "1")],
)
def test_a_label_is_matched_as_text(files, labels, typed):
    model = fit([labels[0]] * 3 + [labels[1]] * 3)
    found, _ = answer(*files(model=model), "--rather-than", typed)
    assert (found["status"], repr(found["foil"])) == ("ok", repr(labels[1]))


def test_a_model_without_names_gets_a_stated_guess_or_the_features(files):
    model = fit(table=TABLE.to_numpy())
    text = TABLE.assign(id=range(101, 107), outcome=OUTCOMES).to_csv(index=False)
    guessed, err = answer(*files(text, model))
    assert "gets 'income', 'debt', in that order" in err
    text = (
        TABLE.assign(age=TABLE.income * 7, rent=TABLE.income * 3).iloc[:, ::-1].to_csv(index=False)
    )
    status, _, err = run("why", "--row", 0, *files(text, model))
    assert (status, "--features" in err) == (2, True)
    assert answer(*files(text, model), "--features", "income, debt")[0] == guessed


@pytest.mark.parametrize(
    ("text", "flag", "fix"),
    [
        ("income;debt\n1.500;1\n6.500;2\n", "--decimal", ["--decimal", "."]),
        ("day,n\n01/02/2024,1\n03/04/2024,2\n", "--day-first", ["--month-first"]),
        ("n,m\n" + "".join(f"{n},1\n" for n in range(40)) + "x,1\n", "--kind", ["--kind=n=text"]),
        ("1,2\n3,4\n", "--header-row", ["--header-row", "0"]),
    ],
)
def test_a_refusal_names_the_option_that_cures_it(files, monkeypatch, text, flag, fix):
    served = []
    monkeypatch.setattr(launch, "serve", lambda _, given, *__, **___: served.append(given))
    table = files(text)[:2]
    status, _, err = run(*table)
    assert (status, served, len(err.splitlines()), f"Use {flag}" in err) == (2, [], 1, True)
    assert run(*table, *fix)[0] == 0
    given = served[0].choices
    assert (given.table.content, given.model) == (table[1], None)
    assert sum(value not in (None, {}) for value in vars(given.reading).values()) == 1


def test_the_dashboard_gets_the_loaded_model(files, monkeypatch):
    served = []
    monkeypatch.setattr(launch, "serve", lambda _, given, *__, **___: served.append(given))
    assert run(*files(), "--threshold", 0.2)[0] == 0
    model = served[0].choices.model.model
    assert (list(model.predict(TABLE)), served[0].threshold) == (
        OUTCOMES,
        0.2,
    )
    assert run(*files(), "--threshold", 20)[0] == 2
    assert len(served) == 1


@pytest.mark.parametrize(
    ("text", "options", "cause"),
    [
        (CSV, ["--row", 6], "t.csv has no row 6; rows run from 0 to 5"),
        (CSV, ["--rather-than", "maybe"], "'no', 'yes'"),
        (CSV, ["--threshold", "nan"], "threshold"),
        (CSV, ["--model", "absent.pkl"], "absent.pkl"),
        (CSV, ["--model", __file__], "test_cli_files.py: "),
        (CSV, ["--kind", "debt"], "COLUMN=KIND"),
        (CSV, ["--features", ""], "--features"),
        (CSV, ["--example", "loan"], "leave out --data, --model"),
        (CSV.replace("debt", "age"), [], "needs 'debt'"),
        ("", [], "t.csv: "),
    ],
)
def test_a_refusal_is_one_line(files, text, options, cause):
    status, out, err = run("why", "--row", 0, *files(text), *options)
    assert (status, out, len(err.splitlines())) == (2, "", 1)
    assert cause in err


def test_control_characters_are_spelled_out(files):
    table = TABLE.rename(columns={"income": "in\x1b[2Jcome"})
    model = fit(["no\nProved"] * 3 + ["y\u202ees\x9b"] * 3, table)
    given = files(table.to_csv(index=False), model)
    status, out, _ = run("why", "--row", 0, *given)
    assert (status, out.splitlines()[0]) == (0, r"Why no\nProved rather than y\u202ees\x9b?")
    assert r"in\x1b[2Jcome" in out
    assert answer(*given)[0]["fact"] == "no\nProved"


def test_a_scaler_beside_the_model_is_applied(files, tmp_path):
    scaler = StandardScaler().fit(TABLE)
    model = fit(table=scaler.transform(TABLE))
    joblib.dump(scaler, tmp_path / "scaler.joblib")
    found, _ = answer(*files(model=model), "--step", tmp_path / "scaler.joblib")
    assert found == Explainer(make_pipeline(scaler, model), TABLE).why(0).to_dict()


def test_the_refusal_shows_a_line_of_the_mapping_that_settles_it(files, tmp_path):
    given = files(TABLE.assign(debt=list("cabcab")).to_csv(index=False))
    status, _, err = run("why", "--row", 0, *given)
    assert status == 2
    assert 'lines such as values."debt"."a" = 0' in err
    lines = (f'values."debt"."{word}" = {code}\n' for code, word in enumerate("abc", start=1))
    (tmp_path / "map.toml").write_text("".join(lines))
    found, _ = answer(*given, "--mapping", tmp_path / "map.toml")
    assert found == Explainer(fit(), TABLE).why(0).to_dict()


def test_a_new_category_and_a_scale_need_no_file(files):
    frame = pd.DataFrame({"rate": [0.1, 0.2, 0.3, 0.7, 0.8, 0.9], "town": list("abcabc")})
    encoder = OneHotEncoder(handle_unknown="ignore")
    steps = make_column_transformer((encoder, ["town"]), remainder="passthrough")
    model = make_pipeline(steps, LogisticRegression(C=100)).fit(frame, OUTCOMES)
    given = files("rate,town\n10%,a\n90%,new\n", model)
    for flag, value in (("--keep-unknown", "town"), ("--percent", "rate=fraction")):
        assert f"{flag} {value}" in run("why", "--row", 0, *given)[2]
        given = (*given, flag, value)
    assert answer(*given)[0]["contrasts"][0]["actual"] == {"rate": 0.1}
