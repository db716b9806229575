"""Saved work: its file, and the dashboard's saving and opening of it."""

import json
from pathlib import Path

import pytest
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import LabelEncoder, StandardScaler
from sklearn.tree import DecisionTreeClassifier
from streamlit.testing.v1 import AppTest

from dashboard.own_files import AGE, JOB, csv, model, opening_row, people
from dashboard.pages import (
    TIMEOUT,
    open_page,
    part,
    run,
    session_of,
    texts,
)
from ratherthan import DataError, Explainer, Rules
from ratherthan.fingerprints import Fingerprints
from ratherthan_dashboard.server.launch import APP
from ratherthan_dashboard.work.data import upload_state
from ratherthan_dashboard.work.data.upload_state import UploadState
from ratherthan_dashboard.work.question import OWN, PageQuestion
from ratherthan_dashboard.work.saved_file import SavedWork

# As the first release wrote it. Never edit it: every later release must open it.
SAMPLE = (Path(__file__).parent / "version-1.json").read_bytes()


def changed(**parts):
    content = json.loads(SAMPLE)
    for path, value in parts.items():
        *above, key = path.split("__")
        place = content
        for name in above:
            place = place[name]
        place[key] = value
    return json.dumps(content).encode()


def upload(page, label, name, content):
    (zone,) = [zone for zone in page.file_uploader if zone.label == label]
    return zone.upload(name, content)


def open_work(page, content):
    run(page.button(key="saved_work").click())
    page.button(key="saved_work").click()  # a browser would rerun the dialog alone
    return run(upload(page, "Saved work", "work.json", content))


@pytest.fixture
def save(monkeypatch):
    written, to_json = [], SavedWork.to_json
    monkeypatch.setattr(SavedWork, "to_json", lambda work: written.append(to_json(work)) or "")

    def saving(page):
        run(page.button(key="saved_work").click())
        return written[-1].encode()

    return saving


@pytest.fixture
def load(monkeypatch):
    def loading(page, table, kind="tree"):
        monkeypatch.setattr(upload_state, "load_upload", lambda *_: model(kind))
        page.switch_page("app_pages/data.py").query_params.clear()
        run(upload(run(page), "Table file", "people.csv", csv(table)))
        return run(upload(page, "Model file", "model.skops", kind.encode()))

    return loading


def blank():
    return AppTest.from_file(str(APP), default_timeout=TIMEOUT)


def warnings(page):
    return [each.value for each in page.warning]


def test_the_version_1_sample_opens_whole_and_saves_the_same(save):
    page = open_work(open_page(example="tennis"), SAMPLE)
    # Another scikit-learn may train another tree.
    assert [text for text in warnings(page) if "different model" not in text] == []
    asked, work = session_of(page).question, session_of(page).causal
    assert (asked.example, asked.row, asked.edits) == ("tennis", 3, (("Wind", "strong"),))
    assert asked.rules.fixed == ("Humidity",)
    assert session_of(page).page == "compare"
    assert part(page, "other_row").text == "day 5"
    assert session_of(page).known_columns == {"tennis": ("Wind",)}
    assert work.titles()[work.asked.here.model] == "Lamp"
    assert work.answer().answers[0].names == ("switch",)

    page.switch_page("app_pages/compare.py")
    again = json.loads(save(page))
    assert again == json.loads(
        changed(table_work__model=again["table_work"]["model"], version=2, other_tables=[])
    )
    assert len(session_of(open_work(page, SAMPLE)).causal.own) == 1


def test_a_cut_off_and_a_second_model_come_back(save):
    link = {"example": "tennis", "model": "tree", "row": "2", "threshold": "0.4"}
    first = blank().switch_page("app_pages/compare.py")
    first.query_params.update(link | {"compare": "models"})
    headline = texts(run(first), "headline")
    second = open_work(run(blank().switch_page("app_pages/causal.py")), save(first))
    assert (texts(second, "headline"), warnings(second)) == (headline, [])
    assert session_of(second).question.threshold == 0.4


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"{", "not JSON"),
        (b"[]", "not saved work"),
        (changed(version=3, new_key=1), "version 3.*Upgrade"),
        (changed(colour=1), "unknown key, 'colour'"),
        (changed(table_work__question__row=3), "'table_work.question.row' must be text"),
        (changed(table_work__model={"title": ""}), "lacks 'table_work.model.fingerprint'"),
    ],
    ids=range(6),
)
def test_a_bad_file_is_refused_with_its_cause(content, cause):
    with pytest.raises(DataError, match=cause):
        SavedWork.from_json(content)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_that_an_editor_saved_again_reads_the_same(encoding):
    text = SAMPLE.decode().replace("Lamp", "Lampe à Zürich")
    saved = SavedWork.from_json(text.replace("\n", "\r\n").encode(encoding))
    assert saved == SavedWork.from_json(text)
    assert "Lampe à Zürich" in saved.to_json()


def test_a_refused_file_changes_nothing():
    page = open_page(example="tennis", row=1)
    before = session_of(page).question
    for content, cause in [
        (changed(table_work__question__row="99"), "no row 99"),
        (changed(table_work__rules="fixed = ['Moon']"), "'Moon'"),
        (changed(causal_work__source="none"), "gallery has no question"),
        (changed(page="../app"), "no page"),
    ]:
        (problem,) = texts(open_work(page, content), "problem")
        assert cause in problem
        assert session_of(page).question == before
        assert session_of(page).causal is None


def test_own_work_waits_for_its_files_and_says_if_they_differ(save, load):
    first = load(blank(), people())
    session_of(first).uploads.change(id_column=None)
    run(first)
    asked = PageQuestion(OWN, session_of(first).uploads.name, 7).under(Rules(fixed=[AGE]))
    first.switch_page("app_pages/why.py").query_params.update(asked.link())
    headline = texts(run(first), "headline")
    content = save(first)
    assert b"00077" not in content

    same = open_work(run(blank().switch_page("app_pages/data.py")), content)
    assert "opens once" in same.info[0].value
    load(same, people())
    assert (texts(same, "headline"), warnings(same)) == (headline, [])
    assert session_of(same).uploads.setup.id_column is None
    assert session_of(same).question.rules.fixed == (AGE,)

    other = open_work(load(blank(), people(seed=1), "logistic"), content)
    assert [text.split(":")[0] for text in warnings(other)] == [
        "This is a different table",
        "This is a different model",
    ]
    assert session_of(other).question.row == 7


def test_a_trained_model_and_an_example_come_back_from_one_file(save):
    def with_table(page):
        page.switch_page("app_pages/data.py").query_params.clear()
        return run(upload(run(page), "Table file", "people.csv", csv(people())))

    first = with_table(blank())
    session_of(first).uploads.change(target=JOB)
    run(first).selectbox(key="model_kind").select("tree")
    first.multiselect(key="left_out").select(AGE)
    run(first.button(key="train").click())
    session_of(first).uploads.second().refresh()
    session_of(first).uploads.second().train("logistic", [])
    own = PageQuestion(OWN, session_of(first).uploads.name, 7)
    example = PageQuestion("tennis", "tree", 2).under(Rules(fixed=["Wind"]))
    for question in (own, example):
        first.switch_page("app_pages/rules.py").query_params.update(question.link())
        run(first)

    again = open_work(run(blank().switch_page("app_pages/data.py")), save(first))
    assert session_of(again).question == example
    assert "once you load people.csv on" in again.info[0].value.replace("\\", "")
    assert warnings(with_table(again)) == []
    assert session_of(again).question == own
    for of in (lambda uploads: uploads, UploadState.second):
        then, now = (of(session_of(page).uploads).loaded for page in (first, again))
        assert Fingerprints.of(now.explainer) == Fingerprints.of(then.explainer)
    assert AGE not in session_of(again).uploads.loaded.explainer.labels


def test_a_mapping_and_a_step_are_kept(save, monkeypatch):
    table = people().drop(columns="person_id")
    coded = table.drop(columns="income").assign(**{JOB: LabelEncoder().fit_transform(table[JOB])})
    scaler = StandardScaler().fit(coded)
    fitted = DecisionTreeClassifier(random_state=0).fit(scaler.transform(coded), table["income"])
    monkeypatch.setattr(upload_state, "load_upload", lambda *_: fitted)
    monkeypatch.setattr(upload_state, "load_step_upload", lambda *_: scaler)

    def load_all(page):
        files = {"Table": csv(table), "Model": b"model", "Step": b"scaler"}
        for noun, content in files.items():
            run(upload(page, f"{noun} file", noun, content))
        return page

    first = load_all(run(blank().switch_page("app_pages/data.py")))
    assert first.button(key="go").disabled
    field = next(each for each in first.text_input if each.label == "None")
    field.set_value("2")  # a word here, though pandas reads it as empty
    run(first.button(key="map").click())
    run(first.button(key="go").click()).switch_page("app_pages/why.py")
    explainer = Explainer(make_pipeline(scaler, fitted), coded)
    headline = [explainer.why(opening_row(explainer)).headline()]
    assert texts(first, "headline") == headline

    again = load_all(open_work(run(blank().switch_page("app_pages/data.py")), save(first)))
    assert (texts(again, "headline"), warnings(again)) == (headline, [])


def test_settings_from_before_mappings_and_steps_still_open():
    reading = {"sheet": None, "separator": ";", "kinds": {"zip": "category"}}
    files = {"reading": reading, "roles": {}, "features": None, "one_hot": None}
    settings = SavedWork.from_json(changed(table_work__files=files)).table_work.files
    assert (settings.reading.separator, settings.reading.mapping, settings.steps) == (";", None, [])
