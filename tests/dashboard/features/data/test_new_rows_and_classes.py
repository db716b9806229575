"""New rows beside a reference table, and the names of a model's class codes."""

import io
from pathlib import Path

import pandas as pd
import pytest
from sklearn.tree import DecisionTreeClassifier

from dashboard.features.data.test_data_page import go, pick, trained, upload, visit, with_table
from dashboard.features.saved_work.test_saved_work import open_work, save, warnings  # noqa: F401
from dashboard.own_files import AGE, HOURS, csv, model, people
from dashboard.pages import run, session_of, texts
from ratherthan import Explainer
from ratherthan_dashboard.features.shared.top_bar import DATA
from ratherthan_dashboard.work.data import upload_state
from ratherthan_dashboard.work.data.upload_state import UploadState

CODES = Path(__file__).parents[1] / "saved_work" / "version-1-codes.json"
GRADES = pd.DataFrame({"size": range(30), "grade": [1] * 10 + [2] * 10 + [3] * 10})


def applicants():
    """One has a value beyond the table's."""
    rows = people(3, seed=5).drop(columns="income")
    return rows.assign(person_id=["A1", "A2", "A3"], **{HOURS: [12.5, 99.0, 40.0]})


def test_new_rows_are_explained_and_audited_against_the_table(save):  # noqa: F811
    explainer, new = Explainer(model(), people()), applicants()
    page = upload(trained(with_table()), "New rows", "today.csv", csv(new, sep=";", decimal=","))
    assert texts(go(page), "headline") == [explainer.why(new.iloc[[0]]).headline()]
    loaded = session_of(page).uploads.loaded
    assert [loaded.row_name(row) for row in (0, *loaded.new_rows)] == [
        "person_id 00070",
        "A1",
        "A2",
        "A3",
    ]
    assert loaded.predictions(pd.Index([122, 0])).tolist() == [
        *model().predict(new.iloc[[2]]),
        *model().predict(people().iloc[[0]]),
    ]
    assert loaded.accuracy == session_of(page).uploads.setup.training.trained.accuracy
    content = save(page)

    run(visit(page, "app_pages/audit.py").button(key="run_audit").click())
    session_of(page).work.audit.wait(60)
    saved = pd.read_csv(io.BytesIO(session_of(page).work.audit.results().csv()))
    assert (saved["row"].tolist(), saved["id"].tolist()) == ([0, 1, 2], ["A1", "A2", "A3"])
    assert saved["contrast"].tolist() == explainer.audit(new, n_jobs=1)["contrast"].tolist()

    again = open_work(with_table(), content)
    assert "today" in again.info[0].value
    upload(trained(again, "bayes"), "New rows", "today.csv", csv(new, sep=";", decimal=","))
    assert (session_of(again).question, warnings(again)) == (session_of(page).question, [])


def test_new_rows_that_lack_a_column_are_refused_and_the_work_stays():
    page = trained(with_table())
    before = session_of(page).uploads.loaded
    upload(page, "New rows", "today.csv", csv(applicants().drop(columns=AGE)))
    assert AGE in texts(page, "problem")[0]
    assert session_of(page).uploads.loaded is before
    assert not run(page.button(key="icon_new_rows").click()).button(key="go").disabled


def test_a_new_row_without_an_id_has_its_one_hot_group_joined(monkeypatch):
    table = pd.DataFrame({"c_a": [1, 0, 0] * 4, "c_b": [0, 1, 0] * 4, "c_c": [0, 0, 1] * 4})
    fitted = DecisionTreeClassifier().fit(table, ["no", "yes", "no"] * 4)
    monkeypatch.setattr(upload_state, "load_upload", lambda *_: fitted)
    uploads = UploadState()
    uploads.take_table("table.csv", csv(table))
    uploads.take_model("model.skops", b"")
    uploads.take_new_rows("one.csv", csv(table.iloc[[1]]))
    uploads.refresh()
    loaded = uploads.loaded
    assert (loaded.row_name(12), loaded.row_name(1)) == ("new row 0", "row 1")
    assert loaded.values(12) == loaded.values(1) == {"c": "b"}
    assert loaded.predictions().iloc[-1] == loaded.answer(12, (), None, 5).fact == "yes"


@pytest.fixture
def with_grades(monkeypatch):
    xgboost = pytest.importorskip("xgboost")
    fitted = xgboost.XGBClassifier(n_estimators=5, n_jobs=1)
    fitted.fit(GRADES[["size"]], GRADES["grade"] - 1)
    monkeypatch.setattr(upload_state, "load_upload", lambda *_: fitted)
    return lambda: upload(with_table(csv(GRADES)), "Model file", "grades.json", b"model")


def test_class_codes_are_matched_shown_changed_and_saved(with_grades, save):  # noqa: F811
    page = with_grades()
    assert any("0 is 1, 1 is 2 and 2 is 3" in note for note in texts(page, "note"))
    assert session_of(page).uploads.loaded.accuracy == 1
    swapped = session_of(pick(page, "class_0", "3")).uploads.loaded
    assert (swapped.explainer.classes, swapped.verdict(0, ()).label) == ([3, 2, 1], 3)
    again = visit(open_work(with_grades(), save(page)), DATA)
    assert session_of(again).uploads.loaded.explainer.classes == [3, 2, 1]
    run(again.button(key="matched_classes").click())
    assert session_of(again).uploads.loaded.explainer.classes == [1, 2, 3]


def test_the_codes_in_version_1_open_as_the_classes_that_they_meant(with_grades):
    session = session_of(open_work(with_grades(), CODES.read_bytes()))
    assert session.question.foil == 3
    audit = session.parameters_by_page(session.question)["audit"]
    assert audit == {"outcome": "1", "rather_than": "2"}


def test_a_columns_range_leaves_out_its_code():
    table = pd.DataFrame({"days": [*range(20), *[999] * 40], "outcome": ["a"] * 20 + ["b"] * 40})
    page = trained(with_table(csv(table)))
    assert page.dataframe[0].value["Values"][0] == "0 to 19; as a code, 999"
